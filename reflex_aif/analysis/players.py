"""The two ways in which a group's people make their reaches: with the body, and without."""

import contextlib
from collections.abc import Iterator, Sequence

import numpy as np

from reflex_aif.analysis.bodiless import without_body
from reflex_aif.analysis.curves import Table, condition_columns
from reflex_aif.analysis.group_results import Participant
from reflex_aif.analysis.parallel import check_workers, outcomes
from reflex_aif.analysis.participants import parameters_of
from reflex_aif.analysis.roles import Role
from reflex_aif.errors import DivergenceError, InputError
from reflex_aif.scene.complete import scene_arm
from reflex_aif.scene.files import load_scene
from reflex_aif.scene.schedule import place_targets, rows_of, schedule_of
from reflex_aif.scene.schema import Scene
from reflex_aif.tables.scenes import as_played, scene_of

NO_TRACE = {"record.rate": 0.001}
_OF_THE_SCENE = ("trial", "target", "first_target", "block", "catch")  # a table has none of these
_EVENTS = ("pushes", "pulses", "taps", "vibrations", "jumps", "hints", "interventions")


class Embodied:
    """Each person is a whole simulation, in a worker process."""

    def __init__(
        self, scene: Scene, roles: Sequence[Role], jobs: int | None, scheduler: str | None
    ) -> None:
        from reflex_aif.simulation import Simulation  # which loads the physics engine

        check_workers(jobs, scheduler)
        self._workers = jobs, scheduler
        own = {part: scene_of(scene, part.rows) for part in {r.reaches for r in roles} if part}
        self._jobs = [(own[role.reaches] if role.reaches else scene, role) for role in roles]
        with Simulation(load_scene(self._jobs[0][0], NO_TRACE)) as simulation:
            with contextlib.suppress(DivergenceError):
                simulation.step()  # compile here, once, so that the workers find the cache warm
            completed = simulation.scene.model_copy(update={"record": scene.record})
        self.scene = scene if own else completed

    def __iter__(self) -> Iterator[Participant]:
        return (person for _, person in outcomes(_take_part, self._jobs, *self._workers))


class Bodiless:
    """Each person is one compiled loop over their trials, in this process."""

    def __init__(self, scene: Scene, roles: Sequence[Role]) -> None:
        for key in _needing_the_body(scene, roles):
            raise InputError(f"{key} needs the body. Remove it, or run without --no-body")
        self.scene, self._roles = scene, roles
        if not roles[0].reaches:
            arm = scene_arm(scene)
            self._offsets = [t.position for t in scene.targets] - arm.hand_position(arm.start)
            self._radii = np.array([target.radius for target in scene.targets])
        without_body(scene.controller, rows_of(0), 0)  # compiles

    def __iter__(self) -> Iterator[Participant]:
        return map(self._play, self._roles)

    def _play(self, role: Role) -> Participant:
        seed, place = int(role.changes["seed"]), {}
        if role.reaches:
            rows = as_played(role.reaches.rows)
        else:
            rows, block, catch, target = schedule_of(self.scene.model_copy(update={"seed": seed}))
            place_targets(rows, self._offsets[target], self._radii[target])
            place = {"trial": np.arange(len(rows)), "target": target, "block": block}
            place |= {"catch": catch, **condition_columns(rows)}
        person = parameters_of(self.scene, role.changes)
        return _participant(role, place | without_body(person, rows, seed, self.scene.vision.lag))


def _needing_the_body(scene: Scene, roles: Sequence[Role]) -> Iterator[str]:
    yield from (key for key in (*_EVENTS, "wall", "cue") if getattr(scene, key))
    for table in ("lesions", "world"):
        changed = getattr(scene, table).model_dump(exclude_defaults=True)
        yield from (f"{table}.{key}" for key in changed)
    used = {
        "vision.offset": any(scene.vision.offset),
        'task.instruction = "relax"': scene.task.instruction == "relax",
        'task.order = "choose"': scene.task.order == "choose" and len(scene.targets) > 1,
    }
    yield from (key for key, value in used.items() if value)
    yield from (f"targets.{i}.{key}" for i, t in enumerate(scene.targets) for key in t.asks)
    for key in ("curl", "channel"):
        yield from (f"blocks.{i}.{key}" for i, b in enumerate(scene.blocks) if getattr(b, key))
        if any(role.reaches and role.reaches.rows[key].any() for role in roles):
            yield f"the table's {key}"


def _take_part(job: tuple[Scene, Role]) -> Participant:
    from reflex_aif.simulation import Simulation

    scene, role = job
    with Simulation(load_scene(scene, role.changes | NO_TRACE)) as simulation:
        with contextlib.suppress(DivergenceError):
            simulation.run()
        results = simulation.results()
    trials = {name: values for name, values in results.trials.items() if values.ndim == 1}
    return _participant(role, trials, results.failure)


def _participant(role: Role, trials: Table, failure: str = "") -> Participant:
    """A table's conditions are given back as it listed them."""
    if role.reaches and role.given:
        count = len(trials["hit"])
        listed = {"trial": role.given["trial"], **condition_columns(role.reaches.rows)}
        made = {k: v for k, v in trials.items() if k not in listed and k not in _OF_THE_SCENE}
        trials = {name: values[:count] for name, values in (listed | made | role.given).items()}
    return Participant(role.number, role.changes, trials, failure, role.labels, role.reaches)
