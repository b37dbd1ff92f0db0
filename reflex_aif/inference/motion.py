"""Carrying a belief forward when its first 2n numbers are positions q and velocities v.

    a = ā − W (Y (x − μ) + w)        v ← v + a Δ        q ← q + (v + θ a Δ) Δ

Y says how the forces that resist the motion depend on the beliefs x, and W turns force into
acceleration. w is a white noise of force. θ is ½ if the acceleration is steady over the step.
"""

from typing import Annotated

from reflex_aif.compiled import Array, Record, inner, unsigned
from reflex_aif.inference.errors import Errors, value
from reflex_aif.inference.gaussian import MAX_BELIEFS, Gaussian, add_mixture, covary, padded
from reflex_aif.limits import MAX_JOINTS

_Vector = Annotated[Array, (MAX_JOINTS,)]
_Matrix = Annotated[Array, (MAX_JOINTS, MAX_JOINTS)]
_Wide = Annotated[Array, (MAX_JOINTS, MAX_BELIEFS)]


class Step(Record):
    seconds: float  # Δ
    acceleration: _Vector  # ā
    mobility: _Matrix  # W
    noise: _Vector  # the variance of w
    promptness: _Vector  # θ
    slack: _Vector  # the variance that q gains besides
    force_covariance: _Matrix  # Y P Yᵀ
    with_force: _Wide  # Y P
    with_acceleration: _Wide  # W Y P
    half: _Matrix


@inner
def doubt_forces(belief: Gaussian, forces: Errors, step: Step) -> None:
    """Find how uncertain the forces are, given Y as the rows of `forces`. Call this first."""
    for i in range(forces.rows):
        covary(belief, forces, i, step.with_force[i])
        for j in range(i + 1):
            shared = value(forces, j, step.with_force[i])
            step.force_covariance[i, j] = step.force_covariance[j, i] = shared


@inner
def advance(belief: Gaussian, n: int, step: Step) -> None:
    """P ← A P Aᵀ + the noise, for the A above: first along P's rows, then along its columns."""
    dt, p, size, cross = step.seconds, belief.covariance, belief.size, step.with_acceleration
    for i in range(n):
        step.force_covariance[i, i] += step.noise[i]
    for i in range(n):
        for k in range(padded(size)):
            cross[i, k] = 0.0
        add_mixture(cross[i], step.mobility[i], step.with_force, n, size)
        for k in range(n):
            step.half[i, k] = 0.0
            for m in range(n):
                step.half[i, k] += step.mobility[i, m] * step.force_covariance[m, k]
    for i in range(n):
        late, v = step.promptness[i] * dt * dt, unsigned(n + i)
        belief.mean[i] += dt * belief.mean[v] + late * step.acceleration[i]
        belief.mean[v] += dt * step.acceleration[i]
        for k in range(padded(size)):
            p[i, k] += dt * p[v, k] - late * cross[i, k]
            p[v, k] -= dt * cross[i, k]
    for i in range(n):
        for j in range(n):
            both = 0.0  # the covariance of a_i and a_j
            for m in range(n):
                both += step.half[i, m] * step.mobility[j, m]
            late, own = step.promptness[j] * dt * dt, step.promptness[i] * dt * dt
            q_with_a = own * both - cross[j, i] - dt * cross[j, n + i]
            v_with_a = dt * both - cross[j, n + i]
            p[i, j] += dt * p[i, n + j] + late * q_with_a
            p[i, n + j] += dt * q_with_a
            p[n + i, j] += dt * p[n + i, n + j] + late * v_with_a
            p[n + i, n + j] += dt * v_with_a
        p[i, i] += step.slack[i]
    for i in range(2 * n):
        for k in range(unsigned(i + 1), unsigned(size)):
            p[k, i] = p[i, k]
