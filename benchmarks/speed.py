"""Time every command and API entry, on small and large inputs. Run it on an idle machine.

It needs the `all` extra. Usage: python benchmarks/speed.py [ticks] [commands] [api] [growth]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import loops
import numpy as np

import reflex_aif as aif
from reflex_aif.arm.catalogue import ARMS
from reflex_aif.gym import MotorDrive, TargetChoice
from reflex_aif.testing import check_controller

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from chains import snake

ROUNDS = 11
# A child's peak memory starts at its parent's, so a small process stands between.
STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e3)
"""


def scenes(folder):
    """Each built-in arm, and chains of 2 and 30 joints, with targets within reach."""
    arms = {name: {"model": name} for name in ARMS}
    for joints in (2, 30):
        (path := folder / f"{joints}.urdf").write_text(snake(joints, axes=[(1, 0, 0), (0, 1, 0)]))
        arms[f"{joints} joints"] = {"model": str(path), "start": [2 / joints] * joints}
    return {name: scene(section, 3) for name, section in arms.items()}


def scene(section, targets):
    arm, random = aif.load_arm(**section), np.random.default_rng(0)
    postures = arm.start + random.normal(0, 0.5 / np.sqrt(arm.joints), (targets, arm.joints))
    places = [{"position": arm.hand_position(q).tolist()} for q in postures]
    return aif.load_scene({"arm": section, "targets": places})


def balls(count):
    """On a ring below the main job's targets."""
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return [{"position": [0.6 * np.cos(a), 0.6 * np.sin(a), 0.2], "radius": 0.03} for a in angles]


def write_tables(folder):
    """Of 10 and of 1,000 simulated people, with 200 trials each."""
    schedule = {"target_deg": [45, 135] * 100, "rotation_deg": [0] * 40 + [45] * 160}
    for people in (10, 1000):
        aif.run_group(schedule, people, body=False).save(folder / f"people-{people}")


def ticks(folder):
    print("Loop: bare PyBullet µs, this loop µs, ratio")

    def row(label, task, loop):
        arm = aif.load_arm(task.arm.model, start=task.arm.start)
        pairs = [(loops.bare(arm), loop()) for _ in range(ROUNDS)]
        bare, whole = (statistics.median(t) / loops.TICKS * 1e6 for t in zip(*pairs, strict=True))
        print(f"  {label}: {bare:.1f}, {whole:.1f}, {whole / bare:.2f}")

    for name, task in scenes(folder).items():
        row(name, task, lambda task=task: loops.ours(task))
    main, many = aif.load_scene(), scene({"model": "kuka"}, 100)
    dense = aif.load_scene(main, {"record.rate": 1000})
    row("kuka, 100 targets", many, lambda: loops.ours(many))
    for count in (1, 50):
        crowded = aif.load_scene(main, {"obstacles": balls(count)})
        row(f"kuka, seeing {count} obstacles", main, lambda task=crowded: loops.ours(task))
    row("kuka, recording every tick", main, lambda: loops.ours(dense))
    row("kuka, one step() a tick", main, lambda: loops.ours(main, stride=1))
    row("published AIC in NumPy", main, lambda: loops.ours(main, controller=loops.PublishedAIC))
    row("leanest AIC in NumPy", main, lambda: loops.leanest_aic(aif.load_arm()))


def process(folder, *words):
    """Seconds and peak MB of a fresh Python process."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    line = [sys.executable, "-c", STOPWATCH, sys.executable, *words]
    return tuple(map(float, subprocess.check_output(line, cwd=folder, env=environment).split()))


def commands(folder):
    write_tables(folder)
    print("Command: seconds, times the imports, MB")
    imports = min(process(folder, "-c", "import numpy, numba, pybullet")[0] for _ in range(5))
    print(f"  importing NumPy, Numba and PyBullet: {imports:.2f}")
    for line, repeats in {
        "--help": 3,
        "scenes": 3,
        "run --set task.trials=1 --no-figure": 5,
        "run one-reach": 2,
        "run": 2,
        "run human-targets": 2,
        "run pick-and-place": 1,
        "run heft": 1,
        "run people-10/trials.csv --no-body": 2,
        "run people-1000/trials.csv --no-body": 1,
        "fit people-10/trials.csv": 1,
        "fit people-1000/trials.csv --model reflex-aif": 1,
        "view results/one-reach --video reach.mp4 --overwrite": 1,
        "bandit": 2,
        "bandit --runs 3000 --trials 1500 --probabilities .1,.2,.3,.4,.5,.6": 1,
        "compare --generations 0": 2,
        "reproduce tendon-tap": 1,
        "sweep one-reach --vary world.payload=0,1,2 --seeds 10": 1,
    }.items():
        seconds, peak = min(
            process(folder, "-m", "reflex_aif", *line.split()) for _ in range(repeats)
        )
        print(f"  {line}: {seconds:.2f}, {seconds / imports:.1f}, {peak:.0f}")


def api(folder):
    print("Call: ms")
    arm, results = aif.load_arm(), aif.run(changes={"task.trials": 10})
    controller, senses = aif.ActiveInference(arm), aif.Senses(arm.start, np.zeros(7))
    few, many = aif.Chooser(3), aif.Chooser(100)
    reach, sweep = aif.run("one-reach"), {"world.payload": [0, 1, 2]}
    person = aif.run_group("rotation", body=False).trials
    for label, call in {
        "load_scene": aif.load_scene,
        "load_arm": aif.load_arm,
        "Arm.inverse_dynamics": lambda: arm.inverse_dynamics(arm.start, arm.start, arm.start),
        "Simulation": lambda: aif.Simulation().close(),
        "ActiveInference.act": lambda: controller.act(senses),
        "Chooser, 3 targets": lambda: few.update(few.choose(), 1),
        "Chooser, 100 targets": lambda: many.update(many.choose(), 0),
        "run, 10 trials": lambda: aif.run(changes={"task.trials": 10}),
        "Results.save": lambda: results.save(folder / "saved", overwrite=True),
        "load_results": lambda: aif.load_results(folder / "saved"),
        "save_report": lambda: aif.save_report(results, folder / "report.png"),
        "save_video, one reach": lambda: aif.save_video(reach, folder / "v.mp4", overwrite=True),
        "run_bandit, 100 trials": lambda: aif.run_bandit([0.2, 0.5, 0.8], 100),
        "compare, untuned": lambda: aif.compare(generations=0),
        "sweep, 3 runs of one reach": lambda: aif.sweep("one-reach", sweep, jobs=1),
        "run_group, one person": lambda: aif.run_group("rotation", 1, jobs=1),
        "run_group, 1,000 with no body": lambda: aif.run_group("rotation", 1000, body=False),
        "fit, one person": lambda: aif.fit(person),
        "check_controller": lambda: check_controller(aif.ActiveInference),
        **environments(),
    }.items():
        call()
        count, seconds = timeit.Timer(call).autorange()
        print(f"  {label}: {1e3 * seconds / count:.3g}")


def environments():
    """Each step is of a new episode once the last has ended."""

    def stepper(env, action):
        env.reset(seed=0)
        return lambda: any(env.step(action)[2:4]) and env.reset()

    human, choice = MotorDrive(), TargetChoice()
    kuka = MotorDrive("three-targets", {"arm.start": [0] * 7})  # balanced, with no torque
    return {
        "MotorDrive.reset, human": MotorDrive().reset,
        "MotorDrive.step of 10 ms, human": stepper(human, -np.ones(6)),
        "MotorDrive.step of 10 ms, kuka": stepper(kuka, np.zeros(7)),
        "TargetChoice.step": stepper(choice, 0),
    }


def growth(folder):
    print("Trials: seconds, peak MB, trace MB")
    for trials in (10, 1000, 10_000):
        words = ["run", "--set", f"task.trials={trials}", "--out", str(trials)]
        seconds, peak = process(folder, "-m", "reflex_aif", *words)
        trace = (folder / str(trials) / "trace.npz").stat().st_size / 1e6
        print(f"  {trials}: {seconds:.1f}, {peak:.0f}, {trace:.0f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (ticks, commands, api, growth)}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or parts:
            parts[name](Path(scratch))
