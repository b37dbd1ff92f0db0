"""Scene files as people write them."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reflex_aif as aif
from reflex_aif.scene.builtin import built_in_scenes

LEAST = '[arm]\nmodel = "kuka"\n\n[[targets]]\nposition = [0.5, 0.3, 0.5]\n'


def load(folder, content):
    path = folder / "mine.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return aif.load_scene(path)


@pytest.mark.parametrize(
    "text", ["\ufeff" + LEAST, LEAST.replace("\n", "\r\n"), LEAST.upper(), f"\n\n{LEAST}\n  \n"]
)
def test_the_way_a_file_was_saved_changes_nothing(tmp_path, text):
    assert load(tmp_path, text) == load(tmp_path, LEAST)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (LEAST + "radious = 1", "targets.0: unknown key 'radious'. Did you mean 'radius'"),
        (LEAST + "radius = nan", "targets.0.radius is nan"),
        (LEAST + "radius = true", "true is not a number"),
        (LEAST + "radius = 0,01", "line 6"),
        (LEAST + "Position = [0, 0, 0]", "given twice"),
        (LEAST.replace(", 0.5]", "]"), "Give three"),
        (LEAST.replace("[[targets]]", "[targets]"), r"\[\[ \]\]"),
        (LEAST + "[chooser]\nrule = 'efee'", "Did you mean 'efe'"),
        (LEAST + "[task]\ntrials = 2.5", "task.trials is 2.5"),
        (LEAST + "[[pushes]]\ntrial = 100\ntime = 0\nduration = 1\nforce = [0, 0, 1]", "0 to 99"),
        (LEAST + "[[pushes]]\ntime = 200\nduration = 1\nforce = [0, 0, 1]", "pushes.0.time"),
        (LEAST + "[[interventions]]\ntime = 211\nkey = 'push'\nvalue = [0, 0, 1]", "ends at 210 s"),
        ("format_version = 2\n" + LEAST, "Upgrade"),
        ("", "arm is missing"),
        (LEAST.encode("utf-16"), "UTF-8"),
        pytest.param("a = " + "[" * 5000, "nests too deeply", id="deep"),
        pytest.param("#" * 10_000_001, "10 MB", id="large"),
    ],
)
def test_a_fault_is_named_with_its_file(tmp_path, content, cause):
    with pytest.raises(aif.InputError, match=cause) as caught:
        load(tmp_path, content)
    assert "mine.toml" in str(caught.value)


def test_changes_reach_into_tables_and_lists_and_leave_the_source_alone():
    scene = aif.load_scene()
    changed = aif.load_scene(scene, {"targets.1.position.2": 0.7, "World.Payload": 1})
    assert (changed.targets[1].position, changed.world.payload) == ((0.5, 0.0, 0.7), 1)
    assert scene == aif.load_scene()
    with pytest.raises(aif.InputError, match="from 0 to 2"):
        aif.load_scene(scene, {"targets.3.radius": 1})


def dotted_keys(node, prefix=""):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield f"{prefix}{key}"
        if isinstance(value, dict | tuple):
            yield from dotted_keys(value, f"{prefix}{key}.")


ANYTHING = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.floats(0, 2) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


@settings(max_examples=300)
@given(st.sampled_from(list(dotted_keys(aif.load_scene("one-reach").model_dump()))), ANYTHING)
def test_any_value_in_any_key_runs_or_is_refused_in_words(key, value):
    with (
        contextlib.suppress(aif.ReflexAifError),
        aif.Simulation(aif.load_scene("one-reach", {key: value})) as simulation,
    ):
        simulation.step(400)
        assert simulation.time == 0.4


@pytest.mark.parametrize("name", built_in_scenes())
def test_every_built_in_scene_runs_and_repeats_from_its_saved_copy(tmp_path, name):
    with aif.Simulation(name) as first:
        while not first.trials_judged:
            first.step(4500)
        results = first.results()
    with aif.Simulation(results.save(tmp_path) / "scene.toml") as second:
        second.step(first.world.ticks)
        assert second.results().summary == results.summary
