"""The report shows what happened, and holds for runs of every shape."""

import contextlib
import itertools
import re
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from helpers import command
from matplotlib.image import imread
from scipy import stats

import reflex_aif
from reflex_aif.scene.builtin import built_in_scenes
from reflex_aif.scene.complete import scene_arm
from reflex_aif.view.report import draw_report
from reflex_aif.view.style import figure

pytestmark = pytest.mark.filterwarnings("error")

SHORT = {"task.trials": 4}


class Idle:
    def __init__(self, arm, torque=0.0):
        self.torque = np.full(arm.joints, torque)

    def reach(self, target, duration):
        pass

    def act(self, senses):
        return self.torque


@pytest.fixture(scope="module")
def main_job():
    return reflex_aif.run("three-targets", SHORT)


@pytest.fixture
def draw(tmp_path):
    def drawn(results):
        with figure(tmp_path / "report.png", 16, 9) as canvas:
            draw_report(canvas, results)
        return canvas

    return drawn


def titles(canvas):
    return [axes.get_title("left") for axes in canvas.axes]


def panel(canvas, words):
    (axes,) = [axes for axes in canvas.axes if words in axes.get_title("left")]
    return axes


def shows(canvas, words):
    return any(words in title for title in titles(canvas))


def chain_scene(folder, kinds, length, axes):
    """A chain of this total length in m, with a joint of each of `kinds`."""
    step, parts = length / len(kinds), ['<link name="link0"/>']
    for i, kind in enumerate(kinds):
        inertia = 0.1 * step**2
        travel = step if kind == "prismatic" else 3
        parts.append(
            f'<link name="link{i + 1}"><inertial><origin xyz="{step / 2} 0 0"/><mass value="1"/>'
            f'<inertia ixx="{inertia}" iyy="{inertia}" izz="{inertia}" ixy="0" ixz="0" iyz="0"/>'
            f'</inertial></link><joint name="joint{i}" type="{kind}"><parent link="link{i}"/>'
            f'<child link="link{i + 1}"/><origin xyz="{step if i else 0} 0 0"/>'
            f'<axis xyz="{axes[i % len(axes)]}"/>'
            f'<limit lower="{-travel}" upper="{travel}" effort="1e5" velocity="100"/></joint>'
        )
    parts.append(
        f'<link name="hand"/><joint name="wrist" type="fixed"><parent link="link{len(kinds)}"/>'
        f'<child link="hand"/><origin xyz="{step} 0 0"/></joint>'
    )
    path = folder / "chain.urdf"
    path.write_text(f'<robot name="chain">{"".join(parts)}</robot>')
    bend = np.array([0.2 * step if k == "prismatic" else -2 / len(kinds) for k in kinds])
    target = reflex_aif.load_arm(path).hand_position(0.6 * bend)
    return {
        "arm": {"model": str(path), "start": bend.tolist()},
        "task": {"trials": 1},
        "targets": [{"position": target.tolist()}],
    }


def crowded(texts):
    boxes = [text.get_window_extent() for text in texts]
    return any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))


def test_the_story_is_in_reading_order(main_job, draw):
    canvas = draw(main_job)
    story = "arm", "beliefs", "Choices", "epistemic", "The error", "largest error", "reflexes"
    story += "rotor", "friction", "lag", "load"
    for number, (title, words) in enumerate(zip(titles(canvas), story, strict=True), 1):
        assert title.startswith(f"{number}. ") and words in title
    corners = [(-round(a.get_position().y1, 3), a.get_position().x0) for a in canvas.axes]
    assert corners == sorted(corners)
    assert canvas.texts[0].get_text().startswith("4 of 4 reaches hit")


def test_the_errors_are_the_trace_s_and_shrink(main_job, draw):
    canvas, reaches = draw(main_job), [main_job.reach(trial) for trial in range(4)]
    errors = [
        np.degrees(r["sensed_joint_position"] - r["predicted_joint_position"]) for r in reaches
    ]
    lines = panel(canvas, "The error").lines
    np.testing.assert_allclose(np.transpose([line.get_ydata() for line in lines]), errors[0])
    np.testing.assert_allclose(lines[0].get_xdata()[[0, -1]], [0, 1], atol=1e-9)
    largest = panel(canvas, "largest error").lines[0].get_ydata()
    np.testing.assert_allclose(largest, [abs(error).max() for error in errors])
    assert largest[0] > 10 * largest[3]
    for share in panel(canvas, "reflexes").lines:
        assert share.get_ydata()[0] > 2 * share.get_ydata()[3]


def test_the_share_leaves_out_gravity_and_smoothing_leaves_out_noise(main_job, draw):
    arm, trace, still = reflex_aif.load_arm("kuka"), dict(main_job.trace), np.zeros(7)
    trace["torque"] = 10 + np.array(
        [arm.inverse_dynamics(q, still, still) for q in trace["joint_position"]]
    )
    jitter = 4 * np.cos(2 * np.pi * 40 * trace["time"])  # two whole cycles in 50 ms
    trace["reflex_torque"] = 1 + np.outer(jitter, np.ones(7))
    raw, smooth = panel(draw(replace(main_job, trace=trace)), "reflexes").lines
    np.testing.assert_allclose(raw.get_ydata(), 30, atol=0.5)
    np.testing.assert_allclose(smooth.get_ydata(), 10, atol=1)
    assert "50 ms" in smooth.get_label()


def test_the_body_is_shown_with_its_intervals_against_the_truth(draw):
    hardware = {"hardware.rotor_inertia": 2.0, "hardware.lag": 0.006}
    results = reflex_aif.run("three-targets", SHORT | hardware)
    canvas = draw(results)
    *_, bars, truth = (c.get_segments() for c in panel(canvas, "rotor").collections)
    assert np.all(np.array(truth)[..., 1] == 2)
    mean, sd = (results.trace[f"believed_rotor_inertia{k}"][-1] for k in ("", "_sd"))
    ends = np.transpose(stats.norm(mean, sd).interval(0.9)).clip(0)
    np.testing.assert_allclose(np.array(bars)[..., 1], ends, atol=1e-3)
    assert np.ptp(ends[6]) > 5 * np.ptp(ends[1])  # the last joint hardly turns
    believed, true, *_ = panel(canvas, "lag").lines
    assert true.get_ydata()[0] == 6
    assert believed.get_ydata()[-1] == 1e3 * results.trace["believed_lag"][-1]


def test_a_frozen_encoder_is_shown_beside_the_belief_and_the_truth(draw):
    results = reflex_aif.run("frozen-encoder")
    true, sensed, believed, *onsets = panel(draw(results), "failed sense").lines
    assert {onset.get_xdata()[0] for onset in onsets} == {4.8}
    after = true.get_xdata() > 4.81
    assert np.ptp(sensed.get_ydata()[after]) == 0
    assert np.ptp(true.get_ydata()[after]) > 20
    assert abs(believed.get_ydata() - true.get_ydata()).max() < 2
    assert results.summary["hits"] == 6


@pytest.mark.parametrize("camera", [True, False])
def test_the_command_tells_of_a_failed_sense(camera, tmp_path):
    scene = built_in_scenes()["frozen-encoder"].read_text(encoding="utf-8")
    blind = re.sub(r"\[camera\].*?\n\n", "", scene, flags=re.DOTALL)
    (tmp_path / "scene.toml").write_text(scene if camera else blind, encoding="utf-8")
    done = command("run", "scene.toml", "--no-figure", cwd=tmp_path)
    assert "Distrusted: the position of joint 'lbr_iiwa_joint_1'" in done.stdout
    assert (done.returncode == 0) == camera
    assert ("add a camera" in " ".join(done.stderr.split())) != camera
    assert "diverged" not in done.stdout and "[controller]" not in done.stderr


def test_results_with_none_of_the_body_s_signals_are_drawn(main_job, draw):
    kept = "joint_", "hand_position", "time", "free_energy"
    trace = {k: v for k, v in main_job.trace.items() if any(part in k for part in kept)}
    trace |= {"torque": main_job.trace["torque"], "believed_payload": trace["time"]}
    canvas = draw(replace(main_job, trace=trace))
    assert shows(canvas, "Free energy") and shows(canvas, "load")
    assert not shows(canvas, "reflexes") and not shows(canvas, "rotor")


def test_saved_results_give_the_same_picture(main_job, tmp_path):
    reflex_aif.save_report(main_job, tmp_path / "live.png")
    loaded = reflex_aif.load_results(main_job.save(tmp_path / "run"))
    reflex_aif.save_report(loaded, tmp_path / "loaded.png")
    assert np.array_equal(imread(tmp_path / "live.png"), imread(tmp_path / "loaded.png"))


@pytest.mark.parametrize(
    ("scene", "changes"), [("one-reach", {}), ("three-targets", SHORT | {"task.order": "cycle"})]
)
def test_with_no_choice_accuracy_and_speed_take_the_room(scene, changes, draw):
    results = reflex_aif.run(scene, changes)
    canvas, reach = draw(results), results.reach(0)
    assert not shows(canvas, "Choices")
    dots = panel(canvas, "How near").collections[0].get_offsets()
    np.testing.assert_allclose(dots[:, 1], 1e3 * results.trials["endpoint_error"])
    # A minimum-jerk reach peaks at 15/8 of its mean speed.
    length = np.linalg.norm(reach["hand_position"][-1] - reach["hand_position"][0])
    peak = panel(canvas, "speed").lines[0].get_ydata().max()
    assert peak == pytest.approx(15 / 8 * length / 0.6, rel=0.03)


def test_a_payload_is_shown_beside_the_truth(draw):
    results = reflex_aif.run("three-targets", SHORT | {"world.payload": 2.0})
    believed, true = panel(draw(results), "load").lines
    assert list(true.get_ydata()) == [2, 2]
    assert believed.get_ydata()[-1] == results.trace["believed_payload"][-1]


def test_the_true_load_includes_the_cube_that_is_held(draw):
    results = reflex_aif.run("pick-and-place", {"task.trials": 2, "world.payload": 1})
    canvas, (first, second) = draw(results), results.trials["cube_mass"]
    true = panel(canvas, "Believed load").lines[1].get_ydata()
    np.testing.assert_allclose(true - 1, [0, first, 0, second, 0, 0])
    felt = panel(canvas, "mass delivered").lines[0].get_xydata()
    np.testing.assert_allclose(felt.T, [[first, second], results.trials["felt_mass"]])


def test_heft_is_reported_at_every_stage(draw):
    with reflex_aif.Simulation("heft") as simulation:
        assert not shows(draw(simulation.results()), "heavy")
        simulation.step(3000)
        assert shows(draw(simulation.results()), "Which is heavy")
        while not simulation.trials_judged:
            simulation.step(3000)
        results = simulation.results()
    canvas = draw(results)
    assert panel(canvas, "Earnings").lines[0].get_ydata()[-1] == results.summary["earnings"]
    believed = [line.get_ydata()[-1] for line in panel(canvas, "Which is heavy").lines]
    np.testing.assert_allclose(believed, results.trials["believed_payoff"][0])


def test_what_a_target_asks_for_is_shown_against_its_tolerance(draw):
    results = reflex_aif.run("press", {"task.trials": 2})
    canvas = draw(results)
    np.testing.assert_allclose(panel(canvas, "force").lines[0].get_ydata(), [1, 2])
    dots = panel(canvas, "turned").collections[0].get_offsets()
    np.testing.assert_allclose(dots[:, 1], np.degrees(results.trials["orientation_error"]))


def test_a_full_page_stays_legible(main_job, draw):
    factors = {"hit_chance": 0.5, "pragmatic": 1e4, "epistemic": 1e-5}
    trials = main_job.trials | {k: factor * main_job.trials[k] for k, factor in factors.items()}
    canvas = draw(replace(main_job, trials=trials))
    assert len(canvas.axes) == 12
    assert min(axes.get_position().width for axes in canvas.axes) > 0.18
    assert not crowded(panel(canvas, "epistemic").get_yticklabels())


def test_a_pushed_reach_is_the_one_shown(draw):
    push = {"trial": 2, "time": 0.2, "duration": 0.1, "force": [0, 30, 0]}
    canvas = draw(reflex_aif.run("three-targets", SHORT | {"pushes": [push]}))
    assert "trial 2" in panel(canvas, "The error").get_xlabel()


@pytest.mark.parametrize("ticks", [0, 1, 700, 1400])
def test_an_interrupted_run_says_so(ticks, draw):
    with reflex_aif.Simulation() as simulation:
        simulation.step(ticks)
        headline = draw(simulation.results()).texts[0].get_text()
    ending = "after 1 of 100 trials" if ticks > 1300 else "before any trial finished"
    assert headline.startswith(f"Interrupted {ending}")


def test_a_diverged_run_says_so(draw):
    with pytest.raises(reflex_aif.DivergenceError) as caught:
        reflex_aif.run(controller=lambda arm: Idle(arm, np.nan))
    headline, byline = (text.get_text() for text in draw(caught.value.results).texts)
    assert headline == "Stopped before any trial finished"
    assert "drive was" in byline


def test_a_trace_may_hold_nan(main_job, draw):
    trace = {name: signal.copy() for name, signal in main_job.trace.items()}
    for name in trace.keys() - {"time"}:
        trace[name][np.arange(len(trace[name])) % 210 > 60] = np.nan  # part of every reach
    assert shows(draw(replace(main_job, trace=trace)), "reflexes")


def test_another_controller_shows_torques_in_place_of_predictions(draw):
    canvas = draw(reflex_aif.run("three-targets", SHORT, Idle))
    assert shows(canvas, "motors")
    assert not shows(canvas, "predicted") and not shows(canvas, "Free energy")


@pytest.mark.parametrize("rate", [0.001, 0.5, 4])
def test_a_low_record_rate(rate, draw):
    canvas = draw(reflex_aif.run("three-targets", SHORT | {"record.rate": rate}))
    assert ("record.rate" in canvas.texts[1].get_text()) == (rate < 1)


def test_awkward_names_stay_text(draw):
    names = ["$\\nope$", "_hidden", "long " * 40, "目標", "цель\nдва"]
    targets = [{"name": n, "position": [0.5, 0.15 * i - 0.3, 0.5]} for i, n in enumerate(names)]
    canvas = draw(reflex_aif.run("three-targets", SHORT | {"targets": targets}))
    labels = [text.get_text() for text in panel(canvas, "beliefs").get_legend().get_texts()]
    assert labels[:2] == names[:2] and labels[3:] == ["target 3", "цель два"]
    assert len(labels[2]) < 20


def test_a_hundred_targets_and_one_far_away(draw):
    places = np.random.default_rng(0).uniform([0.3, -0.4, 0.3], [0.6, 0.4, 0.8], (99, 3))
    targets = [{"position": place} for place in [*places.tolist(), [1e5, 0, 0]]]
    axes = draw(reflex_aif.run("three-targets", {"task.trials": 12, "targets": targets})).axes[0]
    assert np.ptp(axes.get_xlim()) < 5
    assert "too far off to show: 1" in axes.get_xlabel()


@pytest.mark.parametrize(
    ("kinds", "length", "axes"),
    [
        (["revolute"], 0.05, ["0 1 0"]),
        (["revolute"] * 2, 0.6, ["0 0 1"]),
        (["revolute", "prismatic", "revolute"], 20, ["0 1 0", "1 0 0"]),
        (["prismatic"], 1, ["0 0 1"]),
        (["revolute"] * 32, 2, ["0 1 0", "0 0 1"]),
    ],
    ids=["tiny", "level", "crane", "slider", "snake"],
)
def test_any_arm_is_framed(kinds, length, axes, tmp_path, draw):
    with reflex_aif.Simulation(chain_scene(tmp_path, kinds, length, axes)) as simulation:
        with contextlib.suppress(reflex_aif.DivergenceError):  # the picture must hold either way
            simulation.run()
        results = simulation.results()
    canvas = draw(results)
    stage = canvas.axes[0]
    links = [line for line in stage.lines if line.get_solid_capstyle() == "round"]
    points = np.vstack([line.get_xydata() for line in links])
    on_page = (stage.transData + stage.transAxes.inverted()).transform(points)
    assert len(links) >= scene_arm(results.scene).joints
    assert on_page.min() > 0.02 and on_page.max() < 0.98
    assert np.ptp(on_page, axis=0).max() > 0.5
    assert ("cm" in panel(canvas, "The error").get_ylabel()) == ("prismatic" in kinds)


@pytest.mark.parametrize("order", ["choose", "cycle"])
def test_a_long_run_is_thinned_and_not_copied(order, main_job, draw):
    count, samples = 10_000, 2_100_000
    trials = {k: np.resize(v, (count, *v.shape[1:])) for k, v in main_job.trials.items()}
    onset = 0.3 + 2.1 * np.arange(count)
    trials |= {"trial": np.arange(count), "onset_time": onset, "end_time": onset + 1}
    trials["endpoint_error"][4321] = 0.05
    trace = {k: np.broadcast_to(v[50], (samples, *v.shape[1:])) for k, v in main_job.trace.items()}
    trace["time"] = np.arange(samples) / 100
    scene = reflex_aif.load_scene(main_job.scene, {"task.order": order, "world.payload": 1})
    tracemalloc.start()
    try:
        canvas = draw(replace(main_job, scene=scene, trials=trials, trace=trace))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < trace["hand_position"].nbytes / 2
    assert max(len(line.get_xdata()) for axes in canvas.axes for line in axes.lines) <= 2000
    if order == "cycle":
        assert [4321, 50] in panel(canvas, "How near").collections[0].get_offsets().tolist()
