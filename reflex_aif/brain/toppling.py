"""The stiffness that gravity takes away, which the reflexes have to make up for."""

from reflex_aif.arm.algebra import add, clip, cross, scale, vector
from reflex_aif.arm.chain import Chain
from reflex_aif.arm.dynamics import GRAVITY
from reflex_aif.brain.state import Imagined
from reflex_aif.compiled import Array, inner

LONG_CHAIN = 8  # joints


@inner
def toppling(chain: Chain, body: Imagined, out: Array) -> None:
    """T is −∂g/∂q, without the part that steadies the arm.

    That part comes from links that hang: tilting one by δ raises the energy by ½ g r δ², where r
    is its downward first moment, counting all that it carries as if at its far end. A long
    chain has zigzag modes with next to no inertia, so it gets up to as much again as a margin.
    """
    n, pose = chain.joints, body.pose
    carried, first = body.payload, scale(body.payload, vector(pose.hand))
    end, hanging, margin = pose.hand[2], 0.0, clip(n / LONG_CHAIN - 1, 0.0, 1.0)
    for i in range(n - 1, -1, -1):
        own, top = body.link_factors[i] * chain.mass[i], pose.origin[i, 2]
        downward = own * (top - pose.centre[i, 2]) + carried * (top - end)
        hanging += max(downward, 0.0) + margin * abs(downward)
        carried, first, end = carried + own, add(first, scale(own, vector(pose.centre[i]))), top
        spin = vector(pose.spin[i])
        momentum = add(scale(carried, vector(pose.sweep[i])), cross(spin, first))
        for j in range(i + 1):
            tilt = spin[0] * pose.spin[j, 0] + spin[1] * pose.spin[j, 1]
            rise = cross(vector(pose.spin[j]), momentum)[2]
            out[i, j] = out[j, i] = GRAVITY * (hanging * tilt - rise)
