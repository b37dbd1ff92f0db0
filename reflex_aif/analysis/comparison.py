"""One scene, played by our controller, the tuned baselines and any of the user's."""

import contextlib
import math
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from reflex_aif.analysis.measures import measure, torque_change_bound
from reflex_aif.analysis.parallel import check_workers, process_pool
from reflex_aif.analysis.rehearsal import rehearsals
from reflex_aif.analysis.table import Comparison, Row
from reflex_aif.analysis.tuning import Search, best_guess, retreat, stages
from reflex_aif.arm.model import Arm
from reflex_aif.baselines import BASELINES
from reflex_aif.baselines.base import Gains
from reflex_aif.checks import check_whole
from reflex_aif.controller.active_inference import ActiveInference
from reflex_aif.errors import DivergenceError, InputError, SensorFault, unknown
from reflex_aif.limits import RATE
from reflex_aif.protocol import Factory, Guest
from reflex_aif.scene.complete import completed, scene_arm
from reflex_aif.scene.files import load_scene
from reflex_aif.scene.saved import read_arm_files, with_arm_files
from reflex_aif.scene.schema import Scene
from reflex_aif.simulation import SceneSource, Simulation

OURS = "reflex-aif"
BUILT_IN = (OURS, *BASELINES)
GENERATIONS = 9
LEISURE = 1.1  # times what a reach needs, if it needs more than the scene gives
MAX_GENERATIONS = 10_000
MAX_SECONDS = 1000  # that a scene lasts: each run is recorded at every millisecond
MAX_TRIAL_SECONDS = 30  # the search plays thousands of trials


class _Stopped(Exception):
    pass


class Contest:
    """A comparison whose inputs have been checked. The arguments are those of `compare`."""

    def __init__(
        self,
        scene: SceneSource,
        controllers: Mapping[str, Factory],
        only: Iterable[str] | None,
        generations: int,
        jobs: int | None,
    ) -> None:
        _check_plain(scene := load_scene(scene))
        scene = load_scene(scene, {"task.order": "cycle", "record.rate": RATE})
        if scene.arm.is_human:  # the others are given the true target, so ours plans for it too
            scene = load_scene(scene, {"controller.planning_noise_deg": 0})
        self._arm, self.arm_files = scene_arm(scene), read_arm_files(scene)
        self.scene = completed(_unhurried(scene, self._arm), self._arm)
        _check_length(self.scene)
        check_whole("generations", generations, 0, MAX_GENERATIONS)
        check_workers(jobs)
        _check_guests(controllers, self._arm)
        self._generations, self._jobs = int(generations), jobs
        names = _chosen(only)
        self._untuned: dict[str, Factory | None] = {OURS: None} if OURS in names else {}
        self._untuned |= controllers
        delay = scene.proprioception.delay
        self._guesses = {n: BASELINES[n].guess(self._arm, delay) for n in names if n != OURS}
        if not self._untuned and not self._guesses:
            raise InputError(f"no controller is chosen. Choose from: {', '.join(BUILT_IN)}")
        self._steps_each = 1 + (sum(n + 1 for n in stages(generations)) if generations else 0)
        self.steps = len(self._untuned) + len(self._guesses) * self._steps_each

    def run(
        self,
        advance: Callable[[int], None] = lambda _: None,
        stopped: Callable[[], bool] = lambda: False,
    ) -> Comparison:
        """`advance` is told how many of `steps` are done. `stopped` ends it, keeping whole rows."""
        rows: dict[str, Row] = {}
        done = 0

        def report(steps: int = 1) -> None:
            nonlocal done
            advance(done := done + steps)
            if stopped():
                raise _Stopped

        with contextlib.suppress(_Stopped), with_arm_files(self.scene, self.arm_files) as scene:
            for name, factory in self._untuned.items():
                rows[name] = self._play(scene, name, factory, {}, report)
                report()
            for name in self._guesses:
                end = done + self._steps_each
                rows[name] = self._tune_and_play(scene, name, report)
                report(end - done)
        whole = len(rows) == len(self._untuned) + len(self._guesses)
        status = "finished" if whole else "interrupted"
        bound = torque_change_bound(self._arm)
        return Comparison(self.scene, rows, self._generations, status, bound, self.arm_files)

    def _tune_and_play(self, scene: Scene, name: str, report: Callable[..., None]) -> Row:
        kind, arm, delay = BASELINES[name], self._arm, scene.proprioception.delay
        tuned = self._guesses[name]
        if self._generations:
            tour, full = rehearsals(scene, arm)
            with process_pool(self._jobs, batch_size=2) as pool:
                search = Search(kind, best_guess(kind, arm, delay, tour), pool, report)
                tuned = search.run(tour, full, self._generations, scene.seed)
        if not (row := self._play(scene, name, kind.with_gains(tuned), tuned, report)).failure:
            return row
        milder = retreat(kind, arm, delay, tuned)
        rows = [self._play(scene, name, kind.with_gains(g), g, report) for g in milder]
        return min(rows, key=lambda row: row.measures.rms_path_error if row.measures else math.inf)

    def _play(
        self,
        scene: Scene,
        name: str,
        factory: Factory | None,
        gains: Gains,
        report: Callable[[int], None],
    ) -> Row:
        with Simulation(scene, factory) as simulation:
            world = simulation.world
            drives = np.empty((simulation.total_ticks, len(world.drive)))
            with contextlib.suppress(DivergenceError, SensorFault):
                for tick, drive in enumerate(drives):
                    if tick % 500 == 0:
                        report(0)
                    simulation.step()
                    drive[:] = world.drive
            results, effort = simulation.results(), self._arm.effort
            commands = None if self._arm.muscles else drives.clip(-effort, effort)
            measures = None if results.failure else measure(results, commands)
            return Row(name, simulation.trials_judged, measures, results.failure, gains)


def compare(
    scene: SceneSource = "delay",
    controllers: Mapping[str, Factory] | None = None,
    only: Iterable[str] | None = None,
    generations: int = GENERATIONS,
    jobs: int | None = None,
) -> Comparison:
    """Measure controllers on the same reaches, with the targets taken in turn.

    `controllers` adds your own: each name has something that builds one from the `Arm`. `only`
    picks among the built-in ones. `generations` sets how long each baseline is tuned, in `jobs`
    processes; at 0 its gains are just scaled to the arm's inertia and the delay.
    """
    return Contest(scene, controllers or {}, only, generations, jobs).run()


def _unhurried(scene: Scene, arm: Arm) -> Scene:
    """Give every controller the time that the slowest reach needs, to the next 50 ms."""
    for i, target in enumerate(scene.targets):
        for key in set(target.asks) - {"rpy"}:
            raise InputError(
                f"targets.{i}.{key}: a comparison measures straight reaches to still points. "
                "Remove it, or run the scene with each controller"
            )
    brain, asked = ActiveInference(arm), scene.task.movement_time
    needed = max(brain.time_needed(target.position, asked, target.rpy) for target in scene.targets)
    if needed == asked:
        return scene
    return load_scene(scene, {"task.movement_time": math.ceil(20 * LEISURE * needed) / 20})


def _chosen(only: Iterable[str] | None) -> list[str]:
    words = BUILT_IN if only is None else [only] if isinstance(only, str) else only
    names = [name.strip().lower() for word in words for name in str(word).split(",")]
    for name in names:
        if name not in BUILT_IN:
            raise InputError(unknown("controller", name, BUILT_IN))
    return [name for name in BUILT_IN if name in names]


def _check_guests(controllers: Mapping[str, Factory], arm: Arm) -> None:
    if not isinstance(controllers, Mapping):
        raise InputError('controllers should be a dictionary, such as {"mine": MyController}')
    for name, factory in controllers.items():
        if not (isinstance(name, str) and name.strip() and name.isprintable()):
            raise InputError(f"a controller is named {name!r}. Name it with one line of text")
        if name in BUILT_IN:
            raise InputError(f"{name!r} is a built-in controller's name. Give yours another")
        if not callable(factory):
            raise InputError(
                f"controllers[{name!r}] cannot be called. Give its class, or a function that "
                "builds it from the arm"
            )
        Guest(factory(arm), arm.joints)


def _check_plain(scene: Scene) -> None:
    """Path error is measured from one straight path a trial, under conditions that stay put."""
    keys = ["blocks", "cue", "cubes", "jumps", "hints"]
    keys += ["pulses", "taps", "vibrations", "interventions"]
    extras = [key for key in keys if getattr(scene, key)]
    extras += ["lesions"] * bool(scene.lesions.model_dump(exclude_defaults=True))
    if extras:
        raise InputError(
            f"compare takes plain reaches, and this scene has {' and '.join(extras)}. "
            "Remove that, or choose a scene such as delay"
        )


def _check_length(scene: Scene) -> None:
    trial = scene.task.trial_ticks / RATE
    if trial > MAX_TRIAL_SECONDS:
        raise InputError(
            f"a trial lasts {trial:g} s, and a comparison's limit is {MAX_TRIAL_SECONDS} s. "
            "Lower task.movement_time, task.window, task.hold_time or task.return_time"
        )
    if (total := trial * scene.task.trials) > MAX_SECONDS:
        raise InputError(
            f"the scene lasts {total:,.0f} s, and a comparison's limit is {MAX_SECONDS:,} s. "
            "Lower task.trials"
        )
