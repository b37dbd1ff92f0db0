"""The reaches on which baselines are tuned: the scene's conditions, with other targets."""

from typing import NamedTuple

import numpy as np

from reflex_aif.analysis.measures import minimum_jerk
from reflex_aif.arm.model import Arm
from reflex_aif.baselines.base import Baseline, Gains
from reflex_aif.compiled import Array
from reflex_aif.errors import DivergenceError
from reflex_aif.limits import RATE, ticks
from reflex_aif.scene.schema import Scene, Target
from reflex_aif.simulation import Simulation

SPREAD = 0.15  # rad: how far a rehearsed posture is from one that reaches a scored target
STRIDE = 10  # ticks between looks at the hand
TRIALS = 10  # at most, in the full rehearsal
STOPS = 5  # at most, on the tour
DWELL = 0.15  # s at each
STRAIN = 100.0  # on the tour, a squared error counts this many times while an actuator saturates


class Leg(NamedTuple):
    goal: Array
    length: int  # ticks until the next leg
    weight: float  # in the mean square error; a rehearsal's sum to 1
    trial: int | None = None  # of the scene, whose pushes it takes


class Rehearsal:
    """A series of reaches. To the simulation it is one long trial, whose goal this moves."""

    def __init__(
        self, scene: Scene, home: Array, legs: list[Leg], seed: int, strain: float = 1.0
    ) -> None:
        self.legs, self._strain = legs, strain
        onsets = np.cumsum([0, *(leg.length for leg in legs)]) / RATE
        self.scene = scene.model_copy(
            update={
                "seed": seed,
                "arm": scene.arm.model_copy(update={"start": scene.arm.start}),  # found only once
                "chooser": type(scene.chooser)(),
                "payoffs": type(scene.payoffs)(),
                "record": scene.record.model_copy(update={"rate": 0.001}),
                "task": scene.task.model_copy(
                    update={"trials": 1, "hold_time": 0.0, "window": onsets[-1] + 1}
                ),
                "targets": (Target(position=tuple(home.tolist())),),
                "pushes": tuple(
                    push.model_copy(update={"trial": 0, "time": onset + push.time})
                    for leg, onset in zip(legs, onsets, strict=False)
                    for push in scene.pushes
                    if push.trial == leg.trial
                ),
            }
        )

    def cost(self, kind: type[Baseline], gains: Gains, ceiling: float) -> float:
        """RMS path error in m. A run stops once it must end above `ceiling`, and is extrapolated.

        A diverged run costs many arm's lengths, and the more the sooner it diverged.
        """
        duration, total, share = self.scene.task.movement_time, 0.0, 0.0
        with Simulation(self.scene, kind.with_gains(gains)) as simulation:
            world = simulation.world
            start = world.hand_position
            try:
                for goal, length, weight, _ in self.legs:
                    simulation.controller.reach(goal, duration)
                    onset, looks = world.ticks, np.arange(length, 0, -STRIDE)[::-1]
                    ideal = minimum_jerk(start, goal, looks / RATE, duration)
                    for look, point in zip(looks.tolist(), ideal, strict=True):
                        simulation.step(onset + look - world.ticks)
                        error = world.hand_position - point
                        strained = (abs(world.senses.force) >= world.arm.effort).any()
                        factor = self._strain if strained else 1.0
                        total += factor * weight / len(looks) * float(error @ error)
                        share += weight / len(looks)
                        if total > ceiling * ceiling:
                            return float(np.sqrt(total / min(share, 1.0)))
                    start = goal
            except DivergenceError:
                return 10 * world.arm.length * (2 - world.ticks / simulation.total_ticks)
        return float(np.sqrt(total))


def rehearsals(scene: Scene, arm: Arm) -> tuple[Rehearsal, Rehearsal]:
    """A quick tour for the search, and a full rehearsal, timed as the scene is.

    The tour goes from each target to the nearest next one, so that few ticks test many postures.
    It is too brief for chatter to spoil the path, so it marks saturation down instead.
    The first reach meets the load unprepared, and counts for as much as it does in the scene.
    """
    random, task = np.random.default_rng([scene.seed, 1]), scene.task
    home, count = arm.hand_position(arm.start), min(task.trials, TRIALS)
    scored = np.array([target.position for target in scene.targets])
    goals = [_nearby(arm, scored[trial % len(scored)], random) for trial in range(count)]
    hold, noise = Leg(home, ticks(task.hold_time), 0.0), int(random.integers(2**62))

    def weight(trial: int, among: int) -> float:
        return (1 - 1 / task.trials) / (among - 1) if trial else 1 / task.trials

    full = [hold]
    for trial, goal in enumerate(goals):
        full.append(Leg(goal, ticks(task.judged_after), weight(trial, count), trial))
        full.append(Leg(home, ticks(task.back_after) + hold.length, 0.0))
    order, left = [0], list(range(1, min(count, STOPS)))
    while left:
        gaps = [np.linalg.norm(goals[trial] - goals[order[-1]]) for trial in left]
        order.append(left.pop(int(np.argmin(gaps))))
    length = ticks(task.movement_time + DWELL)
    tour = [hold, *(Leg(goals[trial], length, weight(trial, len(order)), trial) for trial in order)]
    return Rehearsal(scene, home, tour, noise, STRAIN), Rehearsal(scene, home, full[:-1], noise)


def _nearby(arm: Arm, target: Array, random: np.random.Generator) -> Array:
    """A reachable target: the hand of a posture scattered about one that reaches `target`."""
    q, unit = arm.start, np.where(arm.sliding, arm.length, 1.0)
    for _ in range(20):  # damped least squares; being near is enough
        jacobian, gap = arm.jacobian(q), target - arm.hand_position(q)
        gram = jacobian @ jacobian.T + (gap @ gap + (0.03 * arm.length) ** 2) * np.eye(3)
        q = np.clip(q + jacobian.T @ np.linalg.solve(gram, gap), arm.lower, arm.upper)
    q = np.clip(q + random.normal(0, SPREAD * unit), arm.lower, arm.upper)
    return arm.hand_position(q)
