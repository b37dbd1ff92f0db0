"""The rotations of compiled code, and the hand's orientation, against SciPy's."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import reflex_aif as aif
from reflex_aif.arm.rotation import between, turn

STARTS = Rotation.random(20, 0)
AXES = np.vstack([np.eye(3), Rotation.random(17, 1).apply([1, 0, 0])])


def axes(rotation):
    return tuple(map(tuple, rotation.as_matrix().T))


@pytest.mark.parametrize("angle", [0, 1e-9, 1e-4, 1, 3, np.pi - 1e-5, np.pi - 1e-7, np.pi, 5])
def test_turning_and_the_turn_between_agree_with_scipy(angle):
    for k, axis in enumerate(AXES):
        start, by = STARTS[k], Rotation.from_rotvec(angle * axis)
        end = axes(by * start)
        assert np.allclose(turn(axes(start), tuple(angle * axis)), end, rtol=0, atol=1e-9)
        found = np.array(between(axes(start), end))
        assert np.linalg.norm(found) == pytest.approx(by.magnitude(), abs=1e-9)
        assert (Rotation.from_rotvec(found) * by.inv()).magnitude() < 1e-5


@pytest.mark.parametrize("model", ["kuka", "panda", "xarm6"])
def test_the_hands_rpy_is_its_rotation_by_urdfs_convention(model):
    arm = aif.load_arm(model)
    for q in [0 * arm.start, *np.random.default_rng(0).uniform(-2, 2, (10, arm.joints))]:
        matrix = Rotation.from_euler("xyz", arm.hand_rpy(q)).as_matrix()
        assert np.allclose(matrix, arm.hand_rotation(q))
