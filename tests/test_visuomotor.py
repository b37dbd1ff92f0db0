"""Learning a turned cursor: the equations, the protocols, and the body against no body."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from scipy.stats import t

import reflex_aif as aif
from reflex_aif.analysis.bodiless import without_body
from reflex_aif.brain.parameters import Parameters
from reflex_aif.brain.visuomotor.implicit import perceived_error
from reflex_aif.scene.schedule import place_targets, schedule_of

HOME = aif.load_arm("human").hand_position(aif.load_arm("human").start)
PLAIN, DARK = {"trials": 8}, {"vision": False}


def rows_for(blocks, directions=(90,), radius=0.003):
    rows = schedule_of(aif.load_scene("rotation", {"blocks": blocks})).rows
    angles = np.radians(np.resize(directions, len(rows)))
    place_targets(rows, 0.1 * np.column_stack([np.cos(angles), np.sin(angles)]), radius)
    return rows


def steady(blocks, directions=(90,), lag=0.0, **keys):
    """The middle person, with no noise."""
    person = Parameters.checked({"planning_noise_deg": 0} | keys)
    return without_body(person, rows_for(blocks, directions), 0, lag)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.floats(-60, 60), st.floats(-180, 180), st.floats(0, 0.5))
def test_the_perceived_error_has_the_least_free_energy(hand, cursor, precision):
    p = Parameters()
    felt = 1 / (4 * p.cursor_spread_deg * p.cursor_spread_growth * p.adaptation_limit_deg)
    weights, cues = [precision, felt, p.prediction_spread_deg**-2], np.array([cursor, hand, 0])

    def energy(error):
        return -np.cos(np.radians(cues - error)) @ weights

    grid = np.linspace(-180, 180, 721)
    near = grid[np.argmin([energy(x) for x in grid])]
    least = minimize_scalar(energy, bounds=(near - 1, near + 1)).fun
    assert energy(perceived_error(p, hand, cursor, precision)) <= least + 1e-9


@pytest.mark.parametrize("width", [20, 38])
def test_one_reach_teaches_a_gaussian_over_directions(width):
    away = np.array([0, 15, -30, 60, 120])
    first = {"trials": 1, "clamp_deg": -8}
    learnt = [
        steady([first, {"trials": 1}], (90, 90 + x), generalisation_deg=width)["implicit_deg"][1]
        for x in away
    ]
    assert learnt / learnt[0] == pytest.approx(np.exp(-((away / width) ** 2) / 2), abs=0.002)


def test_with_no_forgetting_a_clamp_drifts_to_the_limit():
    keys = {"fast_retention": 1, "slow_retention": 1, "habituation_deg": 1e9}
    strongest = Parameters().cursor_spread_deg / Parameters().cursor_spread_growth
    clamp = [{"trials": 3000, "clamp_deg": -strongest}]
    drift = steady(clamp, adaptation_limit_deg=15, **keys)["hand_angle_deg"][-1]
    assert drift == pytest.approx(15, rel=0.02)


def test_the_first_aim_follows_bayes_rule():
    p, turn = Parameters(adaptation_rate=0), 45.0
    means, doubt = np.array([1, -1]) * p.rotation_size_deg, p.rotation_size_deg**2 / 4
    noise, hazard = p.own_error_deg**2, p.rotation_hazard
    chance, stayed, visits, variance = np.zeros(2), np.zeros(2), np.zeros(2), np.full(2, doubt)
    aims = []
    for _ in range(4):
        stays = chance * stayed / (visits + p.reluctance)
        prior = stays + (1 - stays.sum()) * hazard
        aims.append(-prior @ means)
        joint = prior * t.pdf(turn, 3, means, np.sqrt(noise + variance))
        after = joint / (joint.sum() + (1 - prior.sum()) * t.pdf(turn, 3, 0, np.sqrt(noise)))
        gain = after * variance / (variance + noise)
        means = means + gain * (turn - means)
        variance = (1 - gain) * variance + after * p.rotation_drift_deg**2
        stayed, visits, chance = stayed + chance * after, visits + chance, after
    ours = steady([{"trials": 4, "rotation_deg": turn}], adaptation_rate=0, patience=1e9)
    assert ours["aim_deg"] == pytest.approx(aims, abs=1e-6)
    assert aims[-1] < -1


def bends(values):
    return abs(np.diff(values, 2, axis=0)).max()


def test_nothing_jumps_with_the_rotations_size():
    curves = [
        steady([PLAIN, {"trials": 80, "rotation_deg": size}], (60, 80, 100, 120))["hand_angle_deg"]
        for size in range(4, 91, 2)
    ]
    cycles = np.reshape(curves, (len(curves), -1, 4)).mean(axis=2)
    assert abs(np.diff(cycles, axis=0)).max() < 4
    assert bends(cycles) < 1.5


def test_a_later_cursor_teaches_the_map_less_by_degrees_and_the_aim_makes_it_up():
    blocks = [{"trials": 200, "rotation_deg": -45}]
    late = [steady(blocks, (45, 135, 225, 315), lag) for lag in np.arange(0, 5.1, 0.25)]
    implicit, total = ([x[k][-8:].mean() for x in late] for k in ("implicit_deg", "hand_angle_deg"))
    assert (np.diff(implicit) < 0).all()
    assert implicit[-1] < implicit[0] / 2
    assert bends(implicit) < 1.5
    assert np.ptp(total) < 5


def test_an_aim_goes_stale_in_the_dark_but_is_soon_found_again():
    turned = {"trials": 80, "rotation_deg": -60}
    aim = steady([turned, {"trials": 100} | DARK, turned], (45, 135, 225, 315))["aim_deg"]
    assert aim[79] > 20
    assert abs(aim[180]) < 3
    assert aim[183] > aim[3] + 15


def test_a_pause_takes_the_fast_part_and_leaves_the_slow():
    clamp = {"trials": 40, "clamp_deg": -8}
    after = [
        steady([clamp, {"trials": 1, "pause": seconds} | DARK])["implicit_deg"][-1]
        for seconds in (0, Parameters().fast_lifetime, 1e6)
    ]
    assert after[2] > 5
    assert after[1] - after[2] == pytest.approx((after[0] - after[2]) / np.e)
    assert after[0] > after[2] + 2


def test_under_a_mirror_the_map_drives_the_hand_the_wrong_way():
    blocks = [{"trials": 60, "mirror_deg": 90}]
    assert steady(blocks, (85,), aim=False)["hand_angle_deg"][-1] < -15  # +10 would hit


def test_a_gain_is_learnt():
    error = steady([{"trials": 40, "gain": 1.5}])["endpoint_error"]
    assert error[[0, -1]] == pytest.approx([0.05, 0], abs=1e-4)


def test_blocks_lay_out_ramps_probes_and_shuffled_targets():
    blocks = [
        {"trials": 2, "rotation_deg": 10},
        {"trials": 4, "rotation_deg": 30, "ramp": True},
        {"trials": 40, "rotation_deg": 30, "probe_every": 4, "shuffle": True, "report_aim": True},
    ]
    schedule = schedule_of(aif.load_scene("rotation", {"blocks": blocks}))
    rows, passes = schedule.rows, schedule.target[6:].reshape(10, 4)
    assert rows["rotation_deg"][:10].tolist() == [10, 10, 15, 20, 25, 30, 30, 30, 30, 0]
    for probed in (~rows["vision"], rows["aim_straight"], ~rows["report_aim"]):
        assert np.flatnonzero(probed[6:]).tolist() == list(range(3, 40, 4))
    assert (np.sort(passes) == [0, 1, 2, 3]).all()
    assert len(np.unique(passes, axis=0)) > 3


@pytest.mark.parametrize(
    ("block", "changes"),
    [
        ({"rotation_deg": 45, "report_aim": True}, {}),
        ({"rotation_deg": 45}, {"vision.delay": 0.28, "task.corrections": False}),
        ({"rotation_deg": -120, "pause": 5}, {"task.corrections": False}),
        ({"rotation_deg": 45, "feedback_delay": 0.5}, {}),
        ({"clamp_deg": 3.5, "target_radius": 0.003}, {}),
        ({"mirror_deg": 90, "gain": 1.2}, {}),
    ],
)
def test_the_body_learns_as_no_body_does(block, changes):
    blocks = [{"trials": 4}, {"trials": 24} | block, {"trials": 4} | DARK]
    results = aif.run("rotation", {"blocks": blocks, "record.rate": 1} | changes)
    scene, trials = results.scene, results.trials
    rows = rows_for(blocks, (60, 80, 100, 120), 0.01)
    bodiless = without_body(scene.controller, rows, scene.seed, scene.vision.lag)
    for column in ("hand_angle_deg", "aim_deg", "implicit_deg", "reported_aim_deg"):
        gap = np.nan_to_num(trials[column] - bodiless[column]).reshape(-1, 4).mean(axis=1)
        assert np.sqrt(np.mean(gap**2)) < 2
        assert (np.isnan(trials[column]) == np.isnan(bodiless[column])).all()
    for column in rows.dtype.names:
        assert trials[column] == pytest.approx(1.0 * rows[column], abs=0.01, nan_ok=True)


def test_a_late_cursor_is_shown_only_after_the_reach_and_its_delay():
    blocks = [{"trials": 1, "feedback_delay": 0.5}]
    reach = aif.run("rotation", {"blocks": blocks, "record.rate": 1000}).reach(0)
    shown = reach["time"][np.isfinite(reach["cursor_position"][:, 0])] - reach["time"][0]
    assert shown[shown > 0][0] == pytest.approx(0.13 + 0.3 + 0.5, abs=0.003)


def test_imagining_a_reach_teaches_nothing_and_uses_up_no_noise():
    def angles(imagine):
        scene = aif.load_scene("rotation", {"blocks": [{"trials": 4, "rotation_deg": 30}]})
        with aif.Simulation(scene) as simulation:
            while not simulation.done:
                simulation.step(400)
                if imagine:
                    simulation.controller.foresee(HOME + np.array([0.1, 0, 0]), 0.3, 0.5)
            return simulation.results().trials["hand_angle_deg"]

    assert angles(True) == pytest.approx(angles(False), abs=1e-9)


@pytest.mark.parametrize(
    ("scene", "changes", "words"),
    [
        ("one-reach", {"blocks": [{"trials": 1, "gain": 2}]}, "blocks.0.gain needs"),
        ("rotation", {"blocks": [{"trials": 1, "ramp": True, "clamp_deg": 2}]}, "only one of"),
        ("rotation", {"blocks.0.feedback_delay": 1, "task.window": 1}, "before its cursor"),
    ],
)
def test_a_protocol_that_cannot_be_played_is_refused(scene, changes, words):
    with pytest.raises(aif.InputError, match=words):
        aif.run(scene, changes)
