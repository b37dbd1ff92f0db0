"""The closed loop: world, controller and task, one millisecond at a time."""

import heapq
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from reflex_aif.arm.model import Arm
from reflex_aif.checks import check_whole
from reflex_aif.chooser import Rule
from reflex_aif.compiled import Array
from reflex_aif.controller.active_inference import ActiveInference
from reflex_aif.controller.torque_adapter import TorqueAdapter
from reflex_aif.errors import DivergenceError, InputError, SensorFault
from reflex_aif.limits import MAX_RESULT_BYTES, RATE, ticks
from reflex_aif.protocol import Controller, Factory, Guest
from reflex_aif.results import Results
from reflex_aif.scene.complete import completed, scene_arm
from reflex_aif.scene.consistency import check_playable
from reflex_aif.scene.files import load_scene
from reflex_aif.scene.saved import read_arm_files
from reflex_aif.scene.schema import Scene
from reflex_aif.scene.sections import Intervention
from reflex_aif.scene.seen import show_things
from reflex_aif.task.probes import probe_scripts
from reflex_aif.task.setup import build_world, sensor_scripts
from reflex_aif.task.trace import Recorder, Source, sample_count, width
from reflex_aif.task.trials import Trials, trial_layout
from reflex_aif.world.muscular import MuscularWorld

SceneSource = str | Path | Mapping[str, Any] | Scene


class Simulation:
    """One run of a scene. Use it in a `with` block, or `close` it.

    `controller` puts your own in place of ours: it is called with the body schema, an `Arm`.
    `rule` puts your own choice rule in place of the scene's.
    """

    def __init__(
        self,
        scene: SceneSource = "three-targets",
        controller: Factory | None = None,
        rule: Rule | None = None,
    ) -> None:
        scene = load_scene(scene)
        schema = scene_arm(scene)
        self.arm_files = read_arm_files(scene)
        self.scene = scene = completed(scene, schema)
        check_playable(scene)
        if controller is not None and not callable(controller):
            raise InputError(
                "controller= takes a class or function that builds one from the Arm. "
                "To change keys, give Simulation(load_scene(scene, changes))"
            )
        self.controller: Controller = (controller or ActiveInference)(schema)
        self._ours = self.controller if isinstance(self.controller, ActiveInference) else None
        if ours := self._ours:
            if ours.rate != RATE:
                raise InputError(f"a scene runs at {RATE} Hz. Leave the controller's rate= out")
            ours.tune(**scene.controller.model_dump(exclude_defaults=True))
            ours.lesion(**scene.lesions.model_dump(exclude_defaults=True))
            show_things(scene, ours)
            if ours.participant:
                ours.participant.seed(scene.seed)
            used = {"controller": ours.parameters, "lesions": ours.lesions}
            self.scene = scene.model_copy(update=used)
        elif scene.lesions.model_dump(exclude_defaults=True):
            raise InputError("[lesions] apply only to the active-inference controller. Remove them")
        self.world = build_world(scene, schema)
        self._sensor_scripts = sensor_scripts(scene, self.world)
        self._respond = self._connect(schema)
        self.total_ticks = scene.task.trials * scene.task.trial_ticks  # at most, if it has cubes
        self._check_size([self.world])
        self._trials = _trials_of(scene)(scene, self.world, self.controller, schema, rule)
        sources: list[Source] = [self.world, *([ours] if ours else []), *self._trials.sources]
        self._check_size(sources)
        self._recorder = Recorder(sources, self.total_ticks, scene.record.rate)
        self.chooser = self._trials.game.chooser
        self._stopped = ""  # why no more steps can be taken
        self._failure = ""
        self._schema, self._interventions = schema, list(scene.interventions)
        self._probes = probe_scripts(scene, self.world)
        self._ranks = itertools.count()
        scripts = self._task(), self._replay(), *self._sensor_scripts
        self._agenda = [(0, next(self._ranks), script) for script in scripts]
        self._attend()

    def step(self, count: int = 1) -> None:
        """Let `count` milliseconds pass, or as many as the scene has left."""
        if self._stopped:
            self._check_running()
        if type(count) is not int or count < 0:
            check_whole("the number of milliseconds", count, 0)
        world, respond, recorder = self.world, self._respond, self._recorder
        first, end = world.ticks, world.ticks + count
        try:
            for tick in range(first, end if end < self.total_ticks else self.total_ticks):
                respond()  # from the world's senses to its drive: predict, compare, reflex
                world.actuate()
                if tick == recorder.due:
                    recorder.sample()
                world.step()
                if tick + 1 == self._due:  # time to choose, judge, return or push
                    self._attend()
                    if tick + 1 == self.total_ticks:
                        break
        except DivergenceError as divergence:
            error, alarm = divergence, self._ours and self._ours.alarm
            if isinstance(alarm, SensorFault):
                error = SensorFault(f"the run stopped at {self.time:.3f} s: {alarm}")
            self._stopped, self._failure = "has diverged", str(error)
            error.results = self.results()
            raise error from None
        except BaseException:  # such as Ctrl-C: half a tick can be neither finished nor undone
            self._stopped = "was cut off within a tick, and results() has its finished trials"
            raise

    def run(self) -> Results:
        """Step to the end."""
        self.step(self.total_ticks)
        return self.results()

    def intervene(self, key: str, value: Any) -> None:
        """Change something now, and note it in the results' scene so that the run repeats.

        `key` is "push" (a force on the hand, until the next), "world.payload", "controller.KEY"
        or "targets.INDEX.position".
        """
        self._check_running()
        change = Intervention.checked(
            {"time": self.time, "key": key, "value": np.asarray(value).tolist()}
        )
        if change.key.startswith("controller.") and not self._ours:
            raise InputError(f"{key} is a parameter of the active-inference controller, not yours")
        self._apply(change)
        self._interventions.append(change)

    def results(self) -> Results:
        """All that has happened so far."""
        rows = self._trials.rows[: self._trials.judged]
        return Results(
            self.scene.model_copy(update={"interventions": tuple(self._interventions)}),
            {name: rows[name].copy() for name in rows.dtype.names or ()},
            self._recorder.trace(writeable=self.done or bool(self._stopped)),
            status="diverged" if self._failure else "finished" if self.done else "interrupted",
            failure=self._failure,
            controller=type(self.controller).__name__,
            rule=self.chooser.rule,
            arm_files=self.arm_files,
        )

    @property
    def time(self) -> float:
        return self.world.ticks / RATE

    @property
    def trials_judged(self) -> int:
        return self._trials.judged

    @property
    def last_trial(self) -> dict[str, Any]:
        """The row of `results().trials` that was judged last; empty before the first."""
        rows, judged = self._trials.rows, self._trials.judged
        return {name: rows[name][judged - 1].tolist() for name in rows.dtype.names or () if judged}

    @property
    def target(self) -> int | None:
        """The target that the hand is going to or is at; None on the way back and at the start."""
        return self._trials.target

    @property
    def target_positions(self) -> Array:
        return self._trials.places

    @property
    def done(self) -> bool:
        return self.world.ticks >= self.total_ticks or bool(self._failure)

    def close(self) -> None:
        self._stopped = "is closed"
        self._agenda.clear()  # its scripts refer back here, and would keep the trace in memory
        self.world.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _connect(self, schema: Arm) -> Callable[[], object]:
        """What to call each tick, to have the controller read the senses and set the drive."""
        world, controller = self.world, self.controller
        muscles = schema.muscles if getattr(controller, "muscular", False) else None
        senses = world.afferents if muscles and isinstance(world, MuscularWorld) else world.senses
        if type(controller) is ActiveInference:
            return controller.wire(senses, world.drive)
        guest = Guest(controller, schema.channels if muscles else schema.joints)
        act, drive = guest.act, world.drive
        if schema.muscles and not muscles:
            act = TorqueAdapter(guest, schema.muscles, self.scene.controller.co_contraction).act

        def respond() -> None:
            drive[:] = act(senses)

        return respond

    def _task(self) -> Iterator[int]:
        yield from self._trials.script(self._start_probes)
        self.total_ticks = self.world.ticks

    def _start_probes(self, trial: int) -> None:
        for script in self._probes.pop(trial, ()):
            heapq.heappush(self._agenda, (self.world.ticks, next(self._ranks), script))

    def _replay(self) -> Iterator[int]:
        for change in sorted(self.scene.interventions, key=lambda change: change.time):
            yield ticks(change.time) - self.world.ticks
            self._apply(change)

    def _apply(self, change: Intervention) -> None:
        value: Any = change.value
        if change.key == "push":
            self.world.push(value, "user")
        elif change.key == "world.payload":
            self.world.become(self._schema.loaded(value, self.scene.world.mass_scale))
        elif change.target is not None:
            if change.target >= len(self.scene.targets):
                raise InputError(
                    f"{change.key}: the targets are 0 to {len(self.scene.targets) - 1}"
                )
            self._trials.move_target(change.target, value)
        elif self._ours:
            self._ours.tune(**{change.key.removeprefix("controller."): value})

    def _check_running(self) -> None:
        if self._stopped:
            raise InputError(f"this simulation {self._stopped}. Make a new one")

    def _attend(self) -> None:
        """Resume each script whose wait is over."""
        agenda, now = self._agenda, self.world.ticks
        while agenda and agenda[0][0] <= now:
            _, rank, script = heapq.heappop(agenda)
            if (wait := next(script, None)) is not None:
                heapq.heappush(agenda, (now + wait, rank, script))
        self._due = agenda[0][0] if agenda else -1

    def _check_size(self, sources: Sequence[Source]) -> None:
        scene = self.scene
        trace = 8 * sample_count(self.total_ticks, scene.record.rate) * sum(map(width, sources))
        size = trace + scene.task.trials * trial_layout(scene).itemsize
        if size > MAX_RESULT_BYTES:
            raise InputError(
                f"the results would take {size / 1e9:,.1f} GB, and the limit is "
                f"{MAX_RESULT_BYTES / 1e9:g} GB. Lower record.rate or task.trials"
            )


def _trials_of(scene: Scene) -> type[Trials]:
    if not scene.cubes:
        return Trials
    from reflex_aif.task.errands import Errands  # most scenes never need it

    return Errands


def run(
    scene: SceneSource = "three-targets",
    changes: Mapping[str, Any] | None = None,
    controller: Factory | None = None,
    rule: Rule | None = None,
) -> Results:
    """Simulate a scene to its end. The arguments are those of `load_scene` and `Simulation`."""
    with Simulation(load_scene(scene, changes), controller, rule) as simulation:
        return simulation.run()
