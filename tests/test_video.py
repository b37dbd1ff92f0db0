"""Videos, read back by decoders, and the moments that they are drawn from."""

import os
import sys
import tracemalloc
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pybullet
import pytest
import trimesh
from helpers import command
from matplotlib.figure import Figure
from PIL import Image, ImageSequence
from scipy import stats

import reflex_aif as aif
from reflex_aif.arm.catalogue import ARMS
from reflex_aif.arm.solid import frame
from reflex_aif.cli.main import app
from reflex_aif.view.body import plot_payload
from reflex_aif.view.motion.pieces import Camera, Piece
from reflex_aif.view.motion.playback import Live, Replay
from reflex_aif.view.motion.raster import Raster
from reflex_aif.view.motion.reel import cut
from reflex_aif.view.motion.shapes import as_mesh
from reflex_aif.view.motion.sheet import GROUND, shortened, text_width
from reflex_aif.view.motion.stage_setup import set_stage
from reflex_aif.view.motion.video import Film

HEADLESS = {name: value for name, value in os.environ.items() if name != "DISPLAY"}


@pytest.fixture(scope="module")
def main_job():
    return aif.run("three-targets", {"task.trials": 20})


def test_a_gif_holds_the_frames_that_were_drawn(tmp_path, main_job):
    assert aif.save_video(main_job, tmp_path / "a.gif", "1", speed=3) == "trial 1 at 3× speed"
    film = Film(main_job, tmp_path / "a.gif", "1", 3)
    with Image.open(tmp_path / "a.gif") as gif:
        assert (gif.n_frames, gif.info["duration"], gif.info["loop"]) == (14, 50, 0)
        frames = [np.asarray(f.convert("RGB"), int) for f in ImageSequence.Iterator(gif)]
    for i in (0, 4, 13):
        assert abs(frames[i] - np.asarray(film.frame(2.1 + 0.15 * i))).mean() < 2
    assert (abs(frames[0] - frames[6]).max(axis=2) > 60).mean() > 0.01


def test_run_and_view_write_the_same_mp4_with_no_display(tmp_path):
    film = ["--speed", 4, "--video"]
    words = ["run", "human-targets", "--set", "task.trials=1", "--no-figure", "--out", "o"]
    done = command(*words, *film, "o/a.mp4", cwd=tmp_path, env=HEADLESS)
    assert done.returncode == 0, done.stderr
    assert "shows trial 0" in done.stdout
    assert command("view", "o", *film, "new/b.MP4", cwd=tmp_path, env=HEADLESS).returncode == 0
    films = []
    for name in ("o/a.mp4", "new/b.MP4"):
        with av.open(tmp_path / name) as file:
            films.append(np.array([f.to_ndarray(format="rgb24") for f in file.decode(video=0)]))
    length = aif.load_scene("human-targets").task.trial_ticks / 1000
    assert films[0].shape == (round(25 * length / 4), 720, 1280, 3)
    np.testing.assert_array_equal(*films)


def test_a_long_run_gives_a_short_film_of_its_start_and_end(main_job):
    reel = cut(main_job)
    assert reel.contents == "trials 0–3, 18–19"
    times = np.array(list(reel.times(20)))
    assert np.array_equal(np.unique((times + 1e-9) // 2.1), [0, 1, 2, 3, 18, 19])
    assert len(times) == 20 * 6 * 2.1
    assert cut(main_job, "ALL").seconds == pytest.approx(42)
    slow = aif.run("one-reach", {"task.window": 70, "record.rate": 1})
    assert cut(slow).seconds <= 30
    assert "3× speed" in cut(slow).contents


def test_memory_does_not_grow_with_the_film(tmp_path, main_job):
    film, held = Film(main_job, tmp_path / "a.gif", "0-5", 8), []
    tracemalloc.start()
    try:
        film.write(lambda _: held.append(tracemalloc.get_traced_memory()[0]))
    finally:
        tracemalloc.stop()
    assert held[-1] - held[10] < 896 * 504  # less than one frame


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["run", "--video", "mine.gif"], "--overwrite"),
        (["run", "--video", "a.gif", "--video-trials", "3-100"], "0 to 99"),
        (["run", "--video", "a.gif", "--speed", "nan"], "from 0.05 to 8"),
        (["view", "."], "no summary.json"),
    ],
)
def test_a_bad_request_is_refused_before_the_run(tmp_path, monkeypatch, words, cause):
    (tmp_path / "mine.gif").write_text("mine")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(aif.InputError, match=cause):
        app(words, standalone_mode=False)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ({"path": "a.avi"}, ".gif or .mp4"),
        ({"path": Path(__file__, "a.gif")}, "cannot write"),
        ({"trials": 3}, "Give text"),
        ({"speed": "2"}, "Give a number"),
        ({"results": "out"}, "load_results"),
    ],
)
def test_a_bad_argument_is_named(tmp_path, main_job, mistake, cause):
    with pytest.raises(aif.InputError, match=cause):
        aif.save_video(**{"results": main_job, "path": tmp_path / "a.gif"} | mistake)


def test_mp4_without_its_extra_says_how_to_install_it(tmp_path, main_job, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(aif.InputError, match=r'pip install "\.\[video\]"'):
        aif.save_video(main_job, tmp_path / "a.mp4")


@pytest.mark.parametrize("scene", ["three-targets", "change-of-mind", "push"])
def test_a_replay_shows_what_the_window_showed(scene):
    with aif.Simulation(aif.load_scene(scene)) as simulation:
        live, seen = Live(simulation), []
        live.step(9)
        for _ in range(60):
            live.step(70)
            seen.append(live.show()[0])
        live.step(10)
        live.change("targets.1.position", [0.4, 0.1, 0.6])
        live.step(100)
        seen.append(live.show()[0])
        live.step(2500)
        replay = Replay(simulation.results())
    for then in seen:
        now = replay.at(then.time)
        assert (now.trial, now.target, now.outcome) == (then.trial, then.target, then.outcome)
        np.testing.assert_allclose(now.posture, then.posture, atol=1e-9)
        np.testing.assert_allclose(now.places, then.places)
        np.testing.assert_allclose(now.beliefs, then.beliefs)


@pytest.fixture(scope="module")
def heft():
    push = {"trial": 1, "time": 0.2, "duration": 0.1, "force": [0, 5, 0]}
    return aif.run("heft", {"task.trials": 2, "pushes": [push]})


def test_trials_of_unequal_length_are_cut_where_they_end(heft):
    onset, end = heft.trials["onset_time"][1], heft.trace["time"][-1]
    assert cut(heft, "1").stretches == [pytest.approx((onset - 0.3, end), abs=0.011)]
    replay = Replay(heft)
    assert [replay.at(onset + t).trial for t in (-0.31, -0.29)] == [0, 1]
    assert [replay.at(onset + t).push[1] for t in (0.15, 0.25, 0.35)] == [0, 5, 0]


def test_the_heavy_box_is_revealed_only_at_the_end(heft):
    film, end = Film(heft, Path("unwritten.gif"), None, None), heft.trials["end_time"][1]
    carried, judged = Replay(heft).at(end - 1), Replay(heft).at(end + 0.1)
    assert carried.errand.delivering and carried.target == heft.trials["target"][1]
    assert film.stage.heavy(carried) is None and np.isnan(carried.errand.masses).all()
    assert film.stage.heavy(judged) == heft.trials["payoff"][1].argmax()
    np.testing.assert_allclose(judged.beliefs[0], heft.trials["believed_payoff"][1])
    np.testing.assert_allclose(judged.places[carried.target], judged.errand.destination, atol=5e-3)
    lifted = heft.trace["time"][np.argmax(heft.trace["cube_held"] >= 0)] + 0.5
    assert not Replay(heft).at(lifted).errand.delivering
    for time in (0, lifted, end - 1, end + 0.1):
        film.frame(time)


def test_an_orientation_and_a_via_point_are_drawn_where_they_are():
    target = {"position": [0.6, 0, 0.8], "rpy": [0, np.pi / 2, 0], "via": [[0.5, 0.1, 0.7]]}
    results = aif.run("pose", {"task.trials": 1, "targets": [target]})
    stage = set_stage(results)
    pieces = stage.pieces(Replay(results).at(0), Camera(np.eye(4), 400, (50, 50)))
    arrows = [p.pose[:3, 2] for p in pieces if p.mesh is stage.props["arrow"]]
    np.testing.assert_allclose(arrows, [[1, 0, 0], [0, 0, -1]], atol=1e-9)
    assert target["via"][0] in [p.pose[:3, 3].tolist() for p in pieces]


def test_a_replay_owns_up_to_what_was_not_recorded():
    with aif.Simulation(aif.load_scene("three-targets", {"record.rate": 0.1})) as simulation:
        simulation.step(700)
        results = simulation.results()
        simulation.step(3000)
        assert cut(simulation.results()).contents == "trials 0–1"
    assert [Replay(results).at(time).outcome for time in (0.2, 0.5)] == ["", "cut short"]
    assert "record.rate is 0.1" in "".join(set_stage(results).notes)


def test_of_many_targets_the_best_believed_are_plotted_and_the_present_one_named():
    targets = [{"position": [0.5, 0.05 * i - 0.3, 0.5]} for i in range(12)]
    with aif.Simulation(aif.load_scene("three-targets", {"targets": targets})) as simulation:
        live = Live(simulation)
        stage, (moment, _) = set_stage(live.results()), live.show()
    moment = replace(moment, target=2, beliefs=np.tile(np.arange(12) / 12, (3, 1)))
    assert stage.featured(moment) == [6, 7, 8, 9, 10, 11]
    assert stage.labelled(moment) == [2, 6, 7, 8, 9, 10, 11]


def test_text_too_wide_for_its_place_ends_in_an_ellipsis():
    assert shortened("left", 14, 150) == "left"
    cut_off = shortened("W" * 18, 14, 150)
    assert cut_off.endswith("W…")
    assert 135 < text_width(cut_off, 14) <= 150


def test_the_ghost_is_where_the_arm_will_be(main_job):
    with aif.Simulation() as simulation:
        live = Live(simulation)
        live.step(499)
        ghost = live.show()[0].ghost
    now, later = main_job.trace["joint_position"][[50, 65]]
    assert abs(later - now).max() > 0.1
    np.testing.assert_allclose(ghost, later, atol=0.03)  # the body is not yet learnt
    replay = Replay(main_job)
    np.testing.assert_allclose(replay.at(0.5).ghost, ghost, atol=0.005)
    np.testing.assert_allclose(replay.at(0.29).ghost, main_job.scene.arm.start, atol=1e-3)
    belief = stats.beta(main_job.trials["alpha"][-1], main_job.trials["beta"][-1])
    np.testing.assert_allclose(replay.at(42).beliefs, [belief.mean(), *belief.interval(0.9)])


def test_a_replay_s_ghost_is_what_was_expected_and_not_what_was_perceived():
    changes = {"controller.reflex_precision": 0, "proprioception.delay": 0.03}
    with aif.Simulation(aif.load_scene("one-reach", changes)) as simulation:
        live = Live(simulation)
        live.step(499)
        ghost = live.show()[0].ghost
        live.step(300)
        replay = Replay(live.results())
    fall = abs(replay.at(0.65).posture - ghost).max()  # which draws the expectation a little
    assert abs(replay.at(0.5).ghost - ghost).max() < fall / 3


@pytest.mark.parametrize("model", ["kuka", "xarm6"])
def test_links_are_drawn_where_pybullet_draws_them(model, oracle):
    """The silhouettes agree with those of PyBullet's own loader and renderer."""
    scene = {"arm": {"model": model}, "targets": [{"position": [0.3, 0.3, 0.5]}]}
    results = aif.run(scene, {"task.trials": 1})
    stage, moment = set_stage(results), Replay(results).at(1.0)
    camera = Camera.framing(stage.extent, stage.directions, (0, 0, 300, 300), 600, (150, 150))
    links = [p for p in stage.pieces(moment, camera) if p.mesh in stage.links.values()]
    ours = abs(np.asarray(Raster(300, 300).draw(links, camera), int) - GROUND).max(axis=2) > 12

    body, client = oracle(ARMS[model].urdf)
    for joint in range(pybullet.getNumJoints(body, client)):
        name = pybullet.getJointInfo(body, joint, client)[1].decode()
        if name in stage.arm.joint_names:
            angle = moment.posture[stage.arm.joint_names.index(name)]
            pybullet.resetJointState(body, joint, angle, physicsClientId=client)
    lens = pybullet.computeProjectionMatrixFOV(np.degrees(2 * np.arctan(0.25)), 1, 0.1, 20)
    view = camera.view.T.ravel().tolist()
    theirs = pybullet.getCameraImage(300, 300, view, lens, physicsClientId=client)[4] >= 0
    assert (ours & theirs).sum() / (ours | theirs).sum() > 0.9


def test_a_translucent_piece_shows_only_in_front():
    ball, camera = as_mesh(trimesh.creation.icosphere(3)), Camera(np.eye(4), 400, (50, 50))
    solid = Piece(ball, frame((0, 0, -20)), (255, 0, 0))
    alone, before, behind = (
        np.asarray(Raster(100, 100).draw([solid, *others], camera), int)
        for others in [
            [],
            *([Piece(ball, frame((0, 0, z)), (0, 0, 255), 1, 0.5)] for z in (-15, -25)),
        ]
    )
    assert (alone[..., 0] > 40).sum() == pytest.approx(np.pi * 20**2, rel=0.06)
    assert 50 < before[50, 50, 0] < alone[50, 50, 0]
    assert before[50, 50, 2] > alone[50, 50, 2] + 40
    np.testing.assert_array_equal(behind, alone)


@pytest.mark.parametrize("kind", ["none", "stl", "dae", "broken.dae", "broken.stl", "broken.obj"])
def test_any_mesh_or_none_gives_a_picture(tmp_path, kind):
    visual = f'<visual><geometry><mesh filename="m.{kind}" scale="2 1 1"/></geometry></visual>'
    if kind in ("stl", "dae"):
        trimesh.creation.box([0.1, 0.05, 0.03]).export(tmp_path / f"m.{kind}")
    else:
        (tmp_path / f"m.{kind}").write_bytes(b"\xff\x00 not a mesh")
    (tmp_path / "arm.urdf").write_text(
        f"""<robot name="r"><link name="base"/><link name="hand"/>
        <link name="bar">{visual * (kind != "none")}<inertial><mass value="1"/>
          <inertia ixx="0.1" iyy="0.1" izz="0.1"/></inertial></link>
        <joint name="j" type="continuous"><parent link="base"/><child link="bar"/>
          <axis xyz="0 0 1"/></joint>
        <joint name="tip" type="fixed"><parent link="bar"/><child link="hand"/>
          <origin xyz="0.5 0 0"/></joint></robot>"""
    )
    arm = {"model": str(tmp_path / "arm.urdf")}
    results = aif.run({"arm": arm, "targets": [{"position": [0.4, 0.3, 0]}]}, {"task.trials": 1})
    film = Film(results, Path("unwritten.gif"), None, None)
    assert ("'bar'" in "".join(film.stage.notes)) == kind.startswith("broken")
    size = np.ptp(film.stage.links[0].corners.reshape(-1, 3), axis=0)
    if kind in ("stl", "dae"):
        np.testing.assert_allclose(size, [0.2, 0.05, 0.03], atol=1e-6)
    else:
        assert size[0] == pytest.approx(0.5, rel=0.1)
    np.testing.assert_array_equal(film.stage.directions, np.eye(3))  # planar, so from above
    assert (np.asarray(film.frame(0.6))[70:, :600].min(axis=2) > 120).sum() > 500


@pytest.mark.parametrize(
    "changes",
    [{"record.rate": 0.01}, {"controller.reflex_precision": 500}, {"targets.0.name": "$\x1b日本"}],
    ids=["one sample", "diverged", "odd name"],
)
@pytest.mark.filterwarnings("ignore:Note")
def test_an_awkward_run_is_filmed(tmp_path, changes):
    try:
        results = aif.run("one-reach", changes)
    except aif.DivergenceError as error:
        results = error.results
    aif.save_video(results, tmp_path / "a.gif", speed=8)
    Image.open(tmp_path / "a.gif").close()


def test_the_report_follows_a_changed_payload():
    change = {"time": 0.5, "key": "world.payload", "value": 2}
    axes = Figure().subplots()
    plot_payload(axes, aif.run("one-reach", {"interventions": [change]}))
    assert axes.lines[1].get_xydata()[:2].tolist() == [[0, 0], [0.5, 2]]


def test_the_lecture_scene_hits_with_errors_that_can_be_seen():
    results = aif.run("lecture", {"task.trials": 4})
    reach = results.reach(3)
    error = reach["sensed_joint_position"] - reach["predicted_joint_position"]
    assert np.degrees(abs(error).max()) > 2
    assert results.summary["hits"] == 4
