"""Keys that follow from others. They have values, but count as not given, so keep following."""

from collections.abc import Iterator, Mapping
from typing import Any

from reflex_aif.arm.catalogue import ARMS
from reflex_aif.scene.schema import HUMAN_DELAY, Scene
from reflex_aif.scene.sections import Task
from reflex_aif.section import Section

# Derived even where the value happens to be the plain default.
_OF_THE_ARM, _OF_THE_BLOCKS = {"proprioception.delay"}, {"task.trials", "task.order"}


def derived_values(scene: Scene) -> dict[str, Any]:
    """By dotted key."""
    always = _OF_THE_ARM | (_OF_THE_BLOCKS if scene.blocks else set())
    return {
        f"{place}.{key}": value
        for place, section in _sections(scene)
        for key, value in section
        if key not in section.model_fields_set
        and (value != type(section).model_fields[key].default or f"{place}.{key}" in always)
    }


def with_derived(scene: Scene, values: Mapping[str, Any]) -> Scene:
    """The scene with these values, by dotted key, for the keys that it does not give."""
    by_place: dict[str, dict[str, Any]] = {}
    for dotted, value in values.items():
        place, _, key = dotted.rpartition(".")
        by_place.setdefault(place, {})[key] = tuple(value) if isinstance(value, list) else value
    filled = {p: s.with_default(**by_place[p]) for p, s in _sections(scene) if p in by_place}
    update: dict[str, Any] = {place: s for place, s in filled.items() if "." not in place}
    for name in {place.partition(".")[0] for place in filled if "." in place}:
        update[name] = tuple(
            filled.get(f"{name}.{i}", s) for i, s in enumerate(getattr(scene, name))
        )
    return scene.model_copy(update=update)


def thawed(scene: Scene) -> Scene:
    """Release 0.1 wrote derived values as if given. Those that still match are derived again."""
    table = scene.model_dump(exclude_unset=True)
    task = Task.model_construct(movement_time=scene.task.movement_time)
    expected: list[tuple[dict[str, Any], str, Any]] = [
        (table["task"], "window", task.judged_after),
        (table["task"], "return_time", task.back_after),
        (table["task"], "trials", sum(block.trials for block in scene.blocks)),
        (table["proprioception"], "delay", HUMAN_DELAY if scene.arm.is_human else 0.0),
        *((target, "name", f"target {i}") for i, target in enumerate(table["targets"])),
    ]
    if (known := ARMS.get(scene.arm.model)) and scene.arm.hand == known.hand:
        expected += [(table["arm"], "hand", known.hand), (table["arm"], "start", known.start)]
    for section, key, value in expected:
        if section.get(key) == value:
            del section[key]
    return Scene.checked(table)


def _sections(scene: Scene) -> Iterator[tuple[str, Section]]:
    for name, value in scene:
        if isinstance(value, Section):
            yield name, value
        elif isinstance(value, tuple):
            yield from ((f"{name}.{i}", section) for i, section in enumerate(value))
