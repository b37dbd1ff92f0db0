"""The properties of a sound controller. Each plays its runs, and gives its figures by name.

The limits scale with the reach and the arm. They leave room for a plain PD law, which stops short
under friction and sags under a load.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reflex_aif.arm.dynamics import GRAVITY
from reflex_aif.compiled import Array
from reflex_aif.limits import ticks
from reflex_aif.testing.bench import Bench, Run

DELAY = 0.01  # s
LOAD = 0.03  # of the arm's mass
PUSH = 0.1  # of the arm's weight
HELD, NEAR, NEAR_LADEN = 0.05, 0.2, 0.3  # of the reach's distance
CALM = 0.25  # rad/s
OVERSHOOT = 0.07  # rad
_ENDING = ticks(0.25)  # over which a run is judged to have settled


class Figure(NamedTuple):
    value: float
    limit: float
    unit: str


Figures = dict[str, Figure]


def still(bench: Bench) -> Figures:
    """Given no goal, the hand stays where it starts."""
    run = bench.hold()
    drift = Figure(_farthest(run.hand, bench.home), HELD * bench.distance, "m")
    return {"drift": drift, "speed": _speed(bench, run)}


def reach(bench: Bench) -> Figures:
    """The hand gets to a target, and the arm comes to rest."""
    return _settled(bench, bench.plain, bench.target, NEAR)


def limits(bench: Bench) -> Figures:
    """No joint leaves its range, and no motor is asked for more than it has.

    The world's stops would hide the first. So the reach is made again, and the controller is told
    that the joint which did most to move the hand has room for only a third of its movement. This
    reach is slow, so that what counts is where the joint is sent, and not how well it tracks.
    """
    arm = bench.arm
    moved = bench.plain.q[-1] - arm.start
    joint = np.argmax(abs(moved) * np.linalg.norm(arm.jacobian(arm.start), axis=0))
    lower, upper = arm.lower.copy(), arm.upper.copy()
    room = abs(moved[joint]) / 3
    if moved[joint] > 0:
        upper[joint] = min(arm.start[joint] + room, upper[joint])
    else:
        lower[joint] = max(arm.start[joint] - room, lower[joint])
    run = bench.reach(told=replace(arm, lower=lower, upper=upper), slower=2)
    beyond = abs(run.q - run.q.clip(lower, upper)) / arm.travel
    asked = abs(np.vstack([bench.plain.command, run.command])) / arm.effort
    return {
        "range": Figure(float(beyond.max()), OVERSHOOT, "rad"),
        "effort": Figure(float(asked.max()), 1.0, "of a motor's effort"),
    }


def delay(bench: Bench) -> Figures:
    """It reaches with senses that come late."""
    return _settled(bench, bench.reach({"proprioception.delay": DELAY}), bench.target, NEAR)


def load(bench: Bench) -> Figures:
    """It reaches with a mass in the hand, of which it is not told."""
    run = bench.reach({"world.payload": LOAD * float(bench.arm.mass.sum())})
    return _settled(bench, run, bench.target, NEAR_LADEN)


def push(bench: Bench) -> Figures:
    """Pushed towards the target while it holds still, the hand comes back."""
    along = (bench.target - bench.home) / bench.distance
    run = bench.hold(PUSH * bench.arm.mass.sum() * GRAVITY * along)
    return _settled(bench, run, bench.home, HELD)


def repeat(bench: Bench) -> Figures:
    """A second controller from the factory, given the same senses, gives the same torques."""
    difference = abs(bench.plain.command - bench.reach().command).max()
    return {"difference": Figure(float(difference), 0.0, "N m")}


def _settled(bench: Bench, run: Run, goal: Array, near: float) -> Figures:
    error = Figure(_farthest(run.hand[-_ENDING:], goal), near * bench.distance, "m")
    return {"error": error, "speed": _speed(bench, run)}


def _farthest(hand: Array, goal: Array) -> float:
    return float(np.linalg.norm(hand - goal, axis=1).max())


def _speed(bench: Bench, run: Run) -> Figure:
    """The RMS of the least quiet joint. An arm may shake hard and hardly move its hand."""
    speeds = np.sqrt(np.square(run.v[-_ENDING:] / bench.arm.travel).mean(axis=0))
    return Figure(float(speeds.max()), CALM, "rad/s")


class Property(NamedTuple):
    measure: Callable[[Bench], Figures]
    figures: tuple[str, ...]


CONTRACT = {
    "still": Property(still, ("drift", "speed")),
    "reach": Property(reach, ("error", "speed")),
    "limits": Property(limits, ("range", "effort")),
    "delay": Property(delay, ("error", "speed")),
    "load": Property(load, ("error", "speed")),
    "push": Property(push, ("error", "speed")),
    "repeat": Property(repeat, ("difference",)),
}
PROPERTIES = tuple(CONTRACT)
