"""The real window, on a virtual display of the test's own, driven by xdotool."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import command
from PIL import ImageGrab

import reflex_aif as aif
from reflex_aif.view.motion.playback import Live
from reflex_aif.view.motion.sheet import GHOST, PANEL, PUSH

PATIENCE = 120  # s; only a failure waits so long
HEADLESS = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
QUICK = ["--set", "task.hold_time=0.1", "--set", "task.window=0.7", "--set", "task.return_time=0.6"]
QUICK += ["--out", "out", "--no-figure"]

# Pixels of the window, as it opens.
REFLEX, SENSORY, PAYLOAD, SPEED = 561, 605, 649, 693
TRACK_START, TRACK_END = 910, 1250
STAGE, TITLE, CORNER = np.s_[92:664, :880], np.s_[10:45, :400], np.s_[20:42, 640:870]
CLOCK = np.s_[492:512, 1130:]
FIRST_TARGET = (38, 166, 238)

needs_x = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)


class Desk:
    """A virtual display, with one command running on it."""

    def __init__(self, folder):
        words = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1280x720x24"]
        self.server = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        with self.server.stdout as pipe:
            self.name = f":{int(pipe.readline())}"
        self.folder, self.process = folder, None
        self.environment = HEADLESS | {"DISPLAY": self.name}

    def start(self, *words, program=("-m", "reflex_aif")):
        self.process = subprocess.Popen(
            [sys.executable, *program, *words],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def open(self, *words):
        self.start(*words)
        self.do("mousemove 60 120")
        self.until(lambda picture: showing(picture[300:305, 883:888], PANEL).all())

    def do(self, words):
        subprocess.run(["xdotool", *words.split()], env=self.environment, check=True)

    def look(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.name)).astype(int)

    def until(self, wanted):
        deadline = time.monotonic() + PATIENCE
        while not wanted(picture := self.look()):
            assert self.process.poll() is None, self.process.communicate()[0]
            assert time.monotonic() < deadline
            time.sleep(0.1)
        return picture

    def until_changed(self, region, words="sleep 0"):
        before = self.look()[region]
        self.do(words)
        return self.until(lambda picture: (picture[region] != before).any())

    def until_second_trial(self):
        """The truth is marked beside the beliefs once a reach has been judged."""
        self.until(lambda picture: picture[18:36, 1190:1260].max() > 100)

    def pause(self):
        """The word "Paused" adds half again to the lettering in the corner."""
        before = (self.look()[CORNER] > 100).sum()
        self.do("key space")
        return self.until(lambda picture: (picture[CORNER] > 100).sum() > 1.4 * before)

    def slide(self, y, share):
        x = round(TRACK_START + share * (TRACK_END - TRACK_START))
        self.until_changed(np.s_[y - 8 : y + 8, 880:], f"mousemove {x} {y} click 1")

    def finish(self):
        output = self.process.communicate(timeout=PATIENCE)[0]
        assert "Traceback" not in output
        return self.process.returncode, output

    def close(self):
        for process in (self.process, self.server):
            if process and process.poll() is None:
                process.terminate()
                process.wait()


def showing(picture, colour, within=6):
    return abs(picture - colour).max(axis=-1) <= within


def tinted(picture, colour):
    """Where the picture has this hue, however it is lit."""
    likeness = picture @ colour / (np.linalg.norm(picture, axis=-1) + 1) / np.linalg.norm(colour)
    return (likeness > 0.99) & (picture.max(axis=-1) > 90)


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    yield desk
    desk.close()


def assert_repeats(folder):
    """Run the saved scene with no window, as far as the saved results go."""
    saved = aif.load_results(folder)
    again = aif.run(folder / "scene.toml", {"task.trials": len(saved.trials["trial"]) + 1})
    for kept, repeated in ((saved.trials, again.trials), (saved.trace, again.trace)):
        for name, values in kept.items():
            np.testing.assert_array_equal(values, repeated[name][: len(values)], name)
    return saved


@needs_x
def test_an_untouched_run_ends_by_itself_as_a_headless_one_does(desk, tmp_path):
    settings = ["--set", "task.trials=3", "--set", "proprioception.noise=0.0005", *QUICK]
    desk.start("run", "--gui", "--speed", "4", *settings)
    assert desk.finish()[0] == 0
    assert command("run", *settings, "--out", "plain", cwd=tmp_path).returncode == 0
    for name in ("trials.csv", "scene.toml", "summary.json"):
        assert (tmp_path / "out" / name).read_bytes() == (tmp_path / "plain" / name).read_bytes()

    desk.open("view", "out", "--speed", "0.05")
    desk.until_changed(TITLE, f"mousemove {TRACK_START + 150} {PAYLOAD} click 1")  # the time
    desk.slide(PAYLOAD, 1)
    desk.slide(SPEED, 1)
    desk.do("key space")  # it was held at its end
    assert desk.finish()[0] == 0


@needs_x
def test_what_the_user_does_changes_the_run_and_is_saved(desk, tmp_path):
    desk.open("run", "--gui", *QUICK)
    desk.until_second_trial()
    desk.do("mousemove 60 300 mousedown 1 mousemove 260 300")
    desk.until(lambda picture: tinted(picture[STAGE], PUSH).sum() > 100)
    for _ in range(3):
        desk.until_changed(CLOCK)
    desk.do("mouseup 1")
    desk.until(lambda picture: tinted(picture[STAGE], PUSH).sum() < 100)

    desk.pause()
    for y, share in ((REFLEX, 0.25), (SENSORY, 0.5), (PAYLOAD, 0.2), (SPEED, 0.7)):
        desk.slide(y, share)
    desk.until_changed(CLOCK, "key Right")
    desk.until_changed(np.s_[REFLEX - 8 : REFLEX + 8, 880:], "key r")
    desk.until_changed(TITLE, "key space")
    for _ in range(3):
        desk.until_changed(CLOCK)
    desk.do("key Escape")
    status, output = desk.finish()
    assert status == 0, output

    results = assert_repeats(tmp_path / "out")
    pushes = [change for change in results.scene.interventions if change.key == "push"]
    slid = [change for change in results.scene.interventions if change.key != "push"]
    assert [change.value for change in slid] == [0.5, 1e5, 1.4, 1.0, 1e4, 0.0]
    paused_at = slid[0].time
    assert [c.time - paused_at for c in slid] == pytest.approx([0] * 3 + [0.02] * 3)
    assert pushes[-1].value == (0, 0, 0)

    calm = aif.run(
        results.scene, {"interventions": [], "task.trials": len(results.trials["trial"]) + 1}
    )
    during = slice(*np.searchsorted(calm.trace["time"], [pushes[0].time, pushes[-1].time]))
    force = np.array(pushes[-2].value)
    moved = results.trace["hand_position"][during] - calm.trace["hand_position"][during]
    assert (moved @ force).max() / np.linalg.norm(force) > 0.03
    assert force[2] == pytest.approx(0, abs=1e-3)  # the drag was level


@needs_x
def test_the_ghost_leads_and_a_dragged_target_is_reached(desk, tmp_path):
    desk.open("run", "one-reach", "--gui", "--speed", "0.05", *QUICK, "--set", "task.hold_time=0.3")
    ball = tinted(desk.pause()[STAGE], FIRST_TARGET)
    ghost_at_rest = tinted(desk.look()[STAGE], GHOST).sum()
    rows, columns = np.nonzero(ball)
    y, x = 92 + rows.max() - 12, int(np.median(columns[rows > rows.max() - 12]))
    desk.until_changed(STAGE, f"mousemove {x} {y} mousedown 1 mousemove {x} {y + 50}")
    desk.do(f"mouseup 1 mousemove {TRACK_START + 130} {SPEED} click 1 key space")
    desk.until(lambda picture: tinted(picture[STAGE], GHOST).sum() > ghost_at_rest + 1000)
    desk.do(f"mousemove {TRACK_END} {SPEED} click 1")
    assert desk.finish()[0] == 0

    results = aif.load_results(tmp_path / "out")
    assert {change.key for change in results.scene.interventions} == {"targets.0.position"}
    place = np.array(results.scene.interventions[-1].value)
    assert 0.03 < results.scene.targets[0].position[2] - place[2] < 0.3
    assert np.linalg.norm(results.reach(0)["hand_position"][-1] - place) < 0.01


@needs_x
@pytest.mark.parametrize("ending", ["closed", "display lost", "ctrl-c"])
def test_the_finished_trials_outlive_the_window(desk, tmp_path, ending):
    desk.open("run", "--gui", *QUICK)
    desk.until_second_trial()
    if ending == "closed":
        desk.do("search --name Bullet windowclose")
    elif ending == "display lost":
        desk.server.terminate()
    else:
        desk.process.send_signal(signal.SIGINT)
    assert desk.finish()[0] == (130 if ending == "ctrl-c" else 0)
    results = assert_repeats(tmp_path / "out")
    assert results.status == "interrupted"
    assert results.summary["hits"] >= 1


@needs_x
def test_a_demo_shows_a_controller_that_predicts_nothing(desk):
    demo = Path(__file__).parents[1] / "demos/compare_controllers.py"
    watch = f"import runpy, reflex_aif; spring = runpy.run_path({str(demo)!r})['Spring']; "
    watch += "print(reflex_aif.watch('one-reach', controller=spring, speed=2).status)"
    desk.start(program=("-c", watch))
    assert desk.finish() == (0, "finished\n")


def test_a_limp_arm_survives_the_return_of_its_reflexes():
    key = "controller.reflex_precision"
    with aif.Simulation(aif.load_scene("lecture", {"task.trials": 4})) as simulation:
        live = Live(simulation)
        for value, ticks in ((0.6, 4769), (0, 2370), (2, simulation.total_ticks)):
            live.change(key, value)
            assert live.show()[1][key] == value
            live.step(ticks)
        results = live.results()
    assert results.status == "finished"
    assert abs(results.trace["joint_velocity"][results.trace["time"] > 7.139]).max() < 15
    assert results.trials["endpoint_error"][-1] < 0.02
    again = aif.run(results.scene)
    np.testing.assert_array_equal(again.trace["torque"], results.trace["torque"])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("display", [{}, {"DISPLAY": "nonsense"}], ids=["unset", "unusable"])
def test_no_display_points_to_video(tmp_path, display):
    outcome = command("run", "--gui", cwd=tmp_path, env=HEADLESS | display)
    assert outcome.returncode == 2
    assert "no display" in outcome.stderr
    assert "--video" in outcome.stderr
    assert not list(tmp_path.iterdir())
