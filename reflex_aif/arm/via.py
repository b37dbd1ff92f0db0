"""The path of least jerk through via-points, which it passes without stopping."""

from typing import Any

import numpy as np

from reflex_aif.compiled import Array

_SHARES = np.linspace(0, 1, 201)


def via_states(start: Array, points: Array, end: Array) -> tuple[Array, Array]:
    """When each point is passed, and the position, velocity and acceleration there.

    The reach lasts one unit of time. A point is passed when a straight reach would have gone the
    same share of its length. The path of least jerk through them is a quintic spline.
    """
    from scipy.interpolate import make_interp_spline  # slow to import

    places = np.vstack([start, points, end])
    steps = np.linalg.norm(np.diff(places, axis=0), axis=1) + 1e-9
    gone = np.cumsum([0, *steps + 0.02 * steps.mean()])
    travelled = _SHARES**3 * (10 - 15 * _SHARES + 6 * _SHARES**2)
    times = np.interp(gone / gone[-1], travelled, _SHARES)
    still: Any = [(1, np.zeros(3)), (2, np.zeros(3))]
    spline = make_interp_spline(times, places, k=5, bc_type=(still, still))
    return times[1:-1], np.stack([spline(times[1:-1], order) for order in range(3)], axis=1)
