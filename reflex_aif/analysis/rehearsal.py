"""The reaches on which baselines are tuned: the scene's conditions, with other targets."""

import math
from typing import NamedTuple, cast

import numpy as np

from reflex_aif.analysis.measures import torque_change_bound
from reflex_aif.arm.model import Arm
from reflex_aif.baselines.base import Baseline, Gains
from reflex_aif.compiled import Array
from reflex_aif.errors import DivergenceError
from reflex_aif.limits import RATE, ticks
from reflex_aif.scene.schema import Scene
from reflex_aif.scene.target import Target
from reflex_aif.simulation import Simulation

SPREAD = 0.15  # rad: how far a rehearsed posture is from one that reaches a scored target
STRIDE = 10  # ticks between looks at the hand
TRIALS = 10  # at most, in the full rehearsal
STOPS = 5  # at most, on the tour
DWELL = 0.15  # s at each
DIVERGED = 1e9  # arm's lengths
MARGIN = 0.95  # of the bound on torque change, since other reaches will differ a little
PENALTY = 4  # the power of the excess over that, by which a cost is multiplied


class Leg(NamedTuple):
    goal: Array
    length: int  # ticks until the next leg
    weight: float  # in the mean square error; a rehearsal's sum to 1
    trial: int | None = None  # of the scene, whose pushes it takes


class Rehearsal:
    """A series of reaches. To the simulation it is one long trial, whose goal this moves."""

    def __init__(self, scene: Scene, home: Array, legs: list[Leg], seed: int, bound: float) -> None:
        self.legs, self._bound = legs, bound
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
        """RMS distance in m from the reference, raised if the torque changes by over the bound.

        The reference is the minimum-jerk path, wherever the joints' speeds allow that.
        A run stops once it must end above `ceiling`, and is extrapolated.
        A diverged run costs many arm's lengths, and the more the sooner it diverged.
        """
        duration, total, share = self.scene.task.movement_time, 0.0, 0.0
        whole = sum(leg.length for leg in self.legs)
        with Simulation(self.scene, kind.with_gains(gains)) as simulation:
            world, controller = simulation.world, cast(Baseline, simulation.controller)
            tracking = controller.state.tracking
            planned, allowed = tracking.reference.pose.hand, world.arm.joints * self._bound**2

            def penalty(count: int) -> float:
                excess = tracking.squared_changes / (count * allowed * MARGIN**2)
                return float(max(excess, 1.0) ** (PENALTY / 2))

            try:
                for goal, length, weight, _ in self.legs:
                    controller.reach(goal, duration)
                    onset, looks = world.ticks, range(length, 0, -STRIDE)[::-1]
                    for look in looks:
                        simulation.step(onset + look - 1 - world.ticks)
                        hand = world.hand_position
                        simulation.step()  # in which the reference comes to that same moment
                        total += weight / len(looks) * math.dist(hand, planned) ** 2
                        share += weight / len(looks)
                        if math.sqrt(total) * penalty(whole) > ceiling:
                            return math.sqrt(total / min(share, 1.0)) * penalty(world.ticks)
            except DivergenceError:
                return DIVERGED * world.arm.length * (2 - world.ticks / simulation.total_ticks)
            return math.sqrt(total) * penalty(whole)


def rehearsals(scene: Scene, arm: Arm) -> tuple[Rehearsal, Rehearsal]:
    """A quick tour for the search, and a full rehearsal, timed as the scene is.

    The tour goes from each target to the nearest next one, so that few ticks test many postures.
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
    bound = torque_change_bound(arm)
    return Rehearsal(scene, home, tour, noise, bound), Rehearsal(scene, home, full, noise, bound)


def _nearby(arm: Arm, target: Array, random: np.random.Generator) -> Array:
    """A reachable target: the hand of a posture scattered about one that reaches `target`."""
    q, unit = arm.start, np.where(arm.sliding, arm.length, 1.0)
    for _ in range(20):  # damped least squares; being near is enough
        jacobian, gap = arm.jacobian(q), target - arm.hand_position(q)
        gram = jacobian @ jacobian.T + (gap @ gap + (0.03 * arm.length) ** 2) * np.eye(3)
        q = np.clip(q + jacobian.T @ np.linalg.solve(gram, gap), arm.lower, arm.upper)
    q = np.clip(q + random.normal(0, SPREAD * unit), arm.lower, arm.upper)
    return arm.hand_position(q)
