"""The task, trial by trial: hold at the start, choose, reach, judge, return."""

import math
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator
from functools import cached_property
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from reflex_aif.arm.model import Arm
from reflex_aif.chooser import Chooser, Rule
from reflex_aif.compiled import Array
from reflex_aif.controller.active_inference import ActiveInference
from reflex_aif.controller.prospects import TYPICAL_REACH, prospects, typical_work
from reflex_aif.limits import RATE, ticks
from reflex_aif.protocol import Controller
from reflex_aif.scene.events import Hint, Jump
from reflex_aif.scene.schema import Scene
from reflex_aif.task.abilities import check_abilities
from reflex_aif.task.attempt import Attempt, goal_columns
from reflex_aif.task.games import game_of
from reflex_aif.task.inquest import Inquest
from reflex_aif.task.laboratory import LABORATORY_COLUMNS, Laboratory, uses_laboratory
from reflex_aif.task.sightings import Sightings
from reflex_aif.task.trace import Source
from reflex_aif.world.world import World

_CONTACTS = {"contacts": int, "self_contacts": int, "peak_contact_force": float}
_CARRYING = {"cube_mass": float, "felt_mass": float, "felt_mass_sd": float, "lifts": int}


def _beliefs(scene: Scene) -> dict[str, str]:
    """The columns with a value for each target, and the chooser's names for them."""
    names = (
        *(("alpha", "beta") if scene.learns_payoffs else ()),
        "pragmatic",
        "epistemic",
        "hit_chance",
    )
    return {name: name for name in names} | {"believed_payoff": "mean", "expected_effort": "effort"}


def trial_layout(scene: Scene) -> np.dtype[np.void]:
    """The columns of trials.csv."""
    return np.dtype(
        [
            ("trial", int),
            ("target", int),
            ("onset_time", float),
            ("end_time", float),
            ("hit", int),
            ("reward", int),
            ("endpoint_error", float),
            ("effort", float),
            ("first_target", int),
            ("miss_cause", int),
            ("start_error", float),
            *((name, float) for name in goal_columns(scene)),
            *(_CARRYING.items() if scene.cubes else ()),
            *(LABORATORY_COLUMNS if uses_laboratory(scene) else ()),
            *(_CONTACTS.items() if scene.things else ()),
            *((name, float, (len(scene.targets),)) for name in ("payoff", *_beliefs(scene))),
        ]
    )


class Trials:
    """Runs between ticks. It sets goals and judges outcomes, and never moves the arm itself."""

    def __init__(
        self, scene: Scene, world: World, controller: Controller, schema: Arm, rule: Rule | None
    ) -> None:
        check_abilities(scene, controller)
        self.scene, self.world, self.controller, self._schema = scene, world, controller, schema
        self.game = game_of(scene, rule)
        self.sources: list[Source] = []  # of the trace
        self.rows = np.zeros(scene.task.trials, trial_layout(scene))
        self.judged = 0
        self._laboratory = Laboratory(scene, world, controller) if uses_laboratory(scene) else None
        self.positions = np.array([target.position for target in scene.targets])
        self.target: int | None = None  # that the hand is going to, or is at
        self._shifts = np.zeros_like(self.positions)  # by this trial's jumps
        self._velocities = np.array([target.velocity or (0, 0, 0) for target in scene.targets])
        self._onset = self._arrival = 0  # ticks
        self._reposed = False  # this trial has asked for an orientation or a posture
        self._camera, self._goal_columns = Sightings(scene), goal_columns(scene)
        self._luck = np.random.default_rng(scene.seed)
        self._surveyed, self._inquest = False, Inquest(world, scene.task)
        self._events: dict[int, list[Jump | Hint]] = defaultdict(list)
        events: list[Jump | Hint] = [*scene.jumps, *scene.hints]
        for event in sorted(events, key=lambda event: event.time):
            self._events[event.trial].append(event)

    def script(self, on_onset: Callable[[int], None]) -> Iterator[int]:
        """Play the task, yielding the number of ticks to wait before going on."""
        task, world, home = self.scene.task, self.world, self.world.hand_position
        laboratory = self._laboratory
        for trial in range(task.trials):
            self._prepare(trial)
            yield ticks(task.hold_time)
            self._onset, self._reposed, work = world.ticks, False, world.work
            self._inquest.begin()
            start_error = math.dist(world.hand_position, home)
            on_onset(trial)
            outcome = yield from self._play(trial)
            self._settle(trial, outcome | {"start_error": start_error}, world.work - work)
            self.target, self._shifts[:] = None, 0.0
            self._go_back(home)
            yield ticks(task.back_after)
            if laboratory:
                laboratory.hold()
            if world.surroundings:  # the way back counts too
                self.rows[list(_CONTACTS)][trial] = world.surroundings.tally()
                world.surroundings.forget()

    def move_target(self, target: int, position: ArrayLike) -> None:
        self.positions[target], self._surveyed = position, False
        if target == self.target:
            self._redirect(target)

    @property
    def places(self) -> Array:
        """Where each target is now."""
        moving = 0.0 if self.target is None else (self.world.ticks - self._onset) / RATE
        return np.array(self.positions + self._shifts + moving * self._velocities)

    @cached_property
    def _unit_of_effort(self) -> float:
        return typical_work(self._schema, self.scene.task.movement_time)

    def _prepare(self, trial: int) -> None:
        self.game.deal(trial)

    def _play(self, trial: int) -> Generator[int, None, dict[str, Any]]:
        """From the onset to the judgement. Returns what was measured, by column."""
        task, laboratory = self.scene.task, self._laboratory
        first = target = self._choose(trial)
        if laboratory:
            laboratory.begin(trial, self.places[target], self.scene.targets[target].radius)
        self._head_for(target, task.movement_time)
        for event in self._events.get(trial, ()):
            yield from self._attempt.until(self._onset + ticks(event.time))
            target = self._meet(event, trial, target)
        if laboratory and (shown := laboratory.feedback_time):
            yield from self._attempt.until(max(self._onset + ticks(shown), self.world.ticks))
            laboratory.show()
        yield from self._attempt.until(self._onset + ticks(task.judged_after))
        hand = self.world.hand_position
        errors = self._attempt.errors(laboratory.judged(hand) if laboratory else hand)
        cause = self._attempt.miss(errors, self._inquest)
        outcome: dict[str, Any] = dict.fromkeys(self._goal_columns, math.nan) | errors
        outcome |= {"target": target, "first_target": first, "miss_cause": cause}
        return outcome | (laboratory.end() if laboratory else {})

    def _choose(self, trial: int) -> int:
        task, chooser = self.scene.task, cast(Chooser, self.game.chooser)
        if not self._surveyed and isinstance(self.controller, ActiveInference):
            radii = [target.radius for target in self.scene.targets]
            chances, works = prospects(
                self.controller, self.positions, radii, task.movement_time, task.judged_after
            )
            chooser.expect(chances, works / self._unit_of_effort)
            self._surveyed = True
        choice = chooser.choose()
        if task.order == "choose":
            return choice
        return self._laboratory.in_turn(trial) if self._laboratory else trial % len(self.positions)

    def _head_for(self, target: int, duration: float) -> None:
        if target != self.target:
            goal = self.scene.targets[target]
            if self._laboratory and (radius := self._laboratory.radius):
                goal = goal.model_copy(update={"radius": radius})
            self._attempt = Attempt(goal, self._onset, self.world, self.controller, self._camera)
            self._reposed |= bool(goal.rpy or goal.posture)
        self.target, self._arrival = target, self.world.ticks + ticks(duration)
        self._attempt.set_out(self.positions[target] + self._shifts[target], duration)
        if self.scene.task.instruction == "relax" and isinstance(self.controller, ActiveInference):
            self.controller.relax()

    def _go_back(self, home: Array) -> None:
        """The hand's place alone would not undo a turn, and trials would not start alike."""
        controller, duration = self.controller, self.scene.task.movement_time
        if self._reposed and hasattr(controller, "reach_posture"):
            controller.reach_posture(self._schema.start.copy(), duration)
        else:
            controller.reach(home.copy(), duration)

    def _meet(self, event: Jump | Hint, trial: int, target: int) -> int:
        """Take in what happens during a reach. Returns the target from now on."""
        if isinstance(event, Jump):
            self._shifts[target] += event.shift
        else:
            chooser = cast(Chooser, self.game.chooser)  # a scene with a cue has no hints
            for reward in [1] * event.paid + [0] * event.unpaid:
                chooser.observe(event.target, reward)
            target = self._choose(trial)
        self._redirect(target)
        return target

    def _redirect(self, target: int) -> None:
        """Arrive as planned if there is time. A change as large as a reach takes as long as one."""
        change = math.dist(self._attempt.origin, self.positions[target] + self._shifts[target])
        if change or target != self.target:
            share = min(change / (TYPICAL_REACH * self._schema.length), 1.0) ** (1 / 3)
            needed = max(share * self.scene.task.movement_time, 0.05)
            self._head_for(target, max(needed, (self._arrival - self.world.ticks) / RATE))

    def _settle(self, trial: int, outcome: dict[str, Any], work: float) -> None:
        game, effort, target = self.game, work / self._unit_of_effort, outcome["target"]
        hit = not outcome["miss_cause"]
        reward = int(self._luck.random() < game.probabilities[target] and hit)
        game.settle(target, reward, hit, effort)
        outcome |= {"trial": trial, "hit": hit, "reward": reward, "effort": effort}
        outcome |= {"onset_time": self._onset / RATE, "end_time": self.world.ticks / RATE}
        outcome |= {key: getattr(game.chooser, name) for key, name in _beliefs(self.scene).items()}
        outcome["payoff"] = game.probabilities
        if self.world.surroundings:
            outcome |= zip(_CONTACTS, self.world.surroundings.tally(), strict=True)
        self.rows[trial] = tuple(outcome.get(name, 0) for name in self.rows.dtype.names or ())
        self.judged = trial + 1
