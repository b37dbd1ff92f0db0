"""Noticing that one of a robot's sensors has failed. The brain then does without it."""

import math
from typing import Annotated

from reflex_aif.arm.chain import PerJoint
from reflex_aif.arm.model import Arm
from reflex_aif.brain.state import BLIND, Brain
from reflex_aif.brain.terms import Term
from reflex_aif.compiled import Indices, inner
from reflex_aif.limits import MAX_JOINTS
from reflex_aif.protocol import POSITION, VELOCITY, Signals

KINDS = ("", "frozen", "offset", "lost")
SOUND, FROZEN, OFFSET, LOST = range(4)

CONVINCED = 25.0  # nats in favour of a frozen sensor
SUSPICIOUS = 1.0  # at which its reading is set aside meanwhile
DITHER_MEMORY = 50  # samples
NOISY = 0.35  # dither; motion alone does not turn a joint about so often
COARSEST = 0.01  # rad, of an encoder's step
AT_ODDS = 0.005  # rad/s between a velocity and the position's rate of change
LEFT_BEHIND = 0.01  # rad from its expected position, which a sound joint would not sit still at
STICKY = 0.001  # of a joint's strength: the friction from which it may stick
PUSH = 0.3  # of its strength
PATIENCE = 0.1  # s for which a sense may be missing, or contradicted
GROSS = 10.0  # standard deviations at which a position is contradicted
UNSTATED = 0.01  # s by which a sample may be older than it says, without that counting
OUT_OF_SIGHT = 0.25  # s without a frame, after which the camera is no help


class Faults(Term):
    """List it before the senses that it guards."""

    kind: Annotated[Indices, (3, MAX_JOINTS)]
    last: Signals  # reading
    change: PerJoint  # the last that the position made
    bend: PerJoint  # that, less the one before
    changed: PerJoint  # when
    step: PerJoint  # the least change that has been seen: the encoder's resolution, or more
    dither: PerJoint  # the chance that noise alone turns the position about
    suspicion: Signals  # the log odds of a frozen sensor
    heard: Signals  # when there last was one; NaN if never
    strength: PerJoint
    contradicted: PerJoint  # s for which a position has been

    def prepare(self, brain: Brain, arm: Arm) -> None:
        self.step[:], self.last[:], self.heard[:] = math.inf, math.nan, math.nan
        self.strength[: arm.joints] = arm.strength

    def notice(self, brain: Brain) -> None:
        afferents, n = brain.afferents, brain.schema.joints
        if not afferents.fresh:
            return
        alive = False  # if no reading changes, the arm may simply be held
        for i in range(n):
            alive |= afferents.latest[POSITION, i] != self.last[POSITION, i]
        for i in range(n):
            for sense in range(3):
                reading = afferents.latest[sense, i]
                if not math.isnan(reading):
                    self.heard[sense, i] = afferents.time
                    if reading != self.last[sense, i]:
                        _changed(self, brain, sense, i, reading)
                    elif alive:
                        _repeated(self, brain, sense, i)
                    doubted = (
                        self.kind[sense, i] in (FROZEN, OFFSET)
                        or self.suspicion[sense, i] >= SUSPICIOUS
                    )
                    if doubted:
                        afferents.latest[sense, i] = math.nan

    def sense(self, brain: Brain) -> None:
        """Set aside a position that its joint's velocity and the dynamics contradict.

        If several are contradicted at once, it is the belief that is wrong.
        """
        afferents, belief, n = brain.afferents, brain.belief, brain.schema.joints
        count = 0
        for i in range(n):
            count += _contradiction(brain, i) > 0
        for i in range(n):
            error = _contradiction(brain, i)
            alone = error > 0 and count == 1
            self.contradicted[i] = self.contradicted[i] + brain.step.seconds if alone else 0.0
            if alone:
                afferents.latest[POSITION, i] = math.nan
            else:
                belief.covariance[i, i] += error * error
            if self.contradicted[i] > PATIENCE:
                self.kind[POSITION, i] = OFFSET
            if self.step[i] < COARSEST * brain.travel[i]:
                rounding = self.step[i] ** 2 / 12
                afferents.variance[POSITION, i] = max(afferents.variance[POSITION, i], rounding)

    def learn(self, brain: Brain) -> None:
        """Without one of its encoders the arm can go on only while a camera shows the hand."""
        time = brain.afferents.time
        for i in range(brain.schema.joints):
            for sense in range(3):
                if self.kind[sense, i] in (SOUND, LOST):
                    self.kind[sense, i] = LOST if time - self.heard[sense, i] > PATIENCE else SOUND
            if self.kind[POSITION, i] and not time - brain.afferents.sighted < OUT_OF_SIGHT:
                brain.alarm = BLIND


@inner
def _changed(faults: Faults, brain: Brain, sense: int, i: int, reading: float) -> None:
    """Learn how the sensor behaves. Only a joint that is nearly still shows a position's noise."""
    change = reading - faults.last[sense, i]
    faults.last[sense, i], faults.suspicion[sense, i] = reading, 0.0
    if sense != POSITION or math.isnan(change):
        return
    faults.step[i], faults.changed[i] = min(faults.step[i], abs(change)), brain.afferents.time
    if abs(change) > 4 * abs(brain.belief.mean[brain.schema.joints + i]) * brain.time_step:
        turned = change * faults.change[i] < 0 and abs(change) > 1.5 * faults.step[i] + 1e-9
        faults.dither[i] += (turned - faults.dither[i]) / DITHER_MEMORY
    faults.change[i], faults.bend[i] = change, change - faults.change[i]


@inner
def _repeated(faults: Faults, brain: Brain, sense: int, i: int) -> None:
    """A frozen sensor repeats itself for sure. A sound one does so only by chance."""
    evidence = -math.log(1 - faults.dither[i]) if faults.dither[i] > NOISY else 0.0
    if sense == POSITION:
        evidence += _stopped_dead(faults, brain, i)
    elif sense == VELOCITY:
        speed = faults.change[i] / brain.time_step * (faults.changed[i] == brain.afferents.time)
        apart = (
            abs(speed - faults.last[VELOCITY, i])
            > AT_ODDS * brain.travel[i]
            + (_blur(faults, brain, i) + abs(faults.bend[i])) / brain.time_step
        )
        evidence += faults.suspicion[POSITION, i] >= SUSPICIOUS or apart
    if evidence:
        faults.suspicion[sense, i] += evidence
    else:
        faults.suspicion[sense, i] /= 2
    if faults.suspicion[sense, i] > CONVINCED:
        faults.kind[sense, i] = FROZEN


@inner
def _blur(faults: Faults, brain: Brain, i: int) -> float:
    """The most by which noise and rounding can change a position."""
    step = min(faults.step[i], COARSEST * brain.travel[i])
    return float(2 * step + 5 * math.sqrt(brain.afferents.variance[POSITION, i]))


@inner
def _stopped_dead(faults: Faults, brain: Brain, i: int) -> bool:
    """Whether a joint stopped more suddenly, or sits against more torque, than is likely.

    A joint that is known to have friction may be stopped, and held, by that and a push together.
    """
    chain, body, q = brain.schema, brain.body, faults.last[POSITION, i]
    if min(q - chain.lower[i], chain.upper[i] - q) < LEFT_BEHIND * brain.travel[i]:
        return False
    sticks = body.sure_friction[i] > STICKY * faults.strength[i]
    grip = 2 * (body.friction[i] + 2 * body.friction_doubt[i]) + sticks * PUSH * faults.strength[i]
    braking = 4 * abs(faults.bend[i]) + 2 * grip * brain.time_step**2 / brain.expected.inertia[i]
    gap, blur = abs(brain.gap[POSITION, i]), _blur(faults, brain, i)
    pulled = gap > blur + LEFT_BEHIND * brain.travel[i] and brain.stiffness[i] * gap > grip
    straining = abs(brain.efference.torque[i]) > 0.9 * chain.effort[i]
    return bool(abs(faults.change[i]) > blur + braking or (pulled and not straining))


@inner
def _contradiction(brain: Brain, i: int) -> float:
    """A position's error, if it is gross; otherwise 0."""
    afferents, belief = brain.afferents, brain.belief
    error = abs(afferents.latest[POSITION, i] - belief.mean[i])
    usual = math.sqrt(belief.covariance[i, i] + afferents.variance[POSITION, i])
    gross = GROSS * usual + UNSTATED * abs(afferents.latest[VELOCITY, i]) + 0.002 * brain.travel[i]
    return float(error) if error > gross else 0.0
