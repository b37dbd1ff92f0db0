"""An arm in its own headless PyBullet client, with nothing but gravity and torque to move it."""

import contextlib
import os
import sys
import weakref
from collections.abc import Callable, Iterator
from typing import Any, cast

import numpy as np

from reflex_aif.arm.dynamics import GRAVITY
from reflex_aif.arm.model import Arm
from reflex_aif.arm.solid import quaternion
from reflex_aif.compiled import Array
from reflex_aif.limits import TIME_STEP


@contextlib.contextmanager
def silenced() -> Iterator[None]:
    """Hide what PyBullet's C code prints."""
    sys.stdout.flush()
    sys.stderr.flush()
    saved = {stream: os.dup(stream) for stream in (1, 2)}
    with open(os.devnull, "w") as nowhere:  # noqa: PTH123
        try:
            for stream in saved:
                os.dup2(nowhere.fileno(), stream)
            yield
        finally:
            for stream, original in saved.items():
                os.dup2(original, stream)
                os.close(original)


with silenced():
    import pybullet as pybullet


class Engine:
    """The body is built from the arm's arrays, so no user's file can crash the engine."""

    def __init__(self, arm: Arm, position: Array, velocity: Array) -> None:
        self.client: int = pybullet.connect(pybullet.DIRECT)
        self._open = [self.client]
        self._disconnect = weakref.finalize(self, pybullet.disconnect, self.client)
        self.joints = list(range(arm.joints))
        here = {"physicsClientId": self.client}
        pybullet.setTimeStep(TIME_STEP, **here)
        pybullet.setGravity(0, 0, -GRAVITY, **here)
        moments, axes = np.linalg.eigh(arm.inertia)
        axes[:, :, 0] *= np.sign(np.linalg.det(axes))[:, None]
        self.body: int = pybullet.createMultiBody(
            baseMass=0,
            linkMasses=arm.mass.tolist(),
            linkCollisionShapeIndices=[-1] * arm.joints,
            linkVisualShapeIndices=[-1] * arm.joints,
            linkPositions=arm.offset.tolist(),
            linkOrientations=[quaternion(rows.T) for rows in arm.axes],
            linkInertialFramePositions=arm.centre.tolist(),
            linkInertialFrameOrientations=[quaternion(columns) for columns in axes],
            linkParentIndices=self.joints,
            linkJointTypes=[
                pybullet.JOINT_PRISMATIC if sliding else pybullet.JOINT_REVOLUTE
                for sliding in arm.sliding
            ],
            linkJointAxis=[[0, 0, 1]] * arm.joints,
            **here,
        )
        pybullet.changeDynamics(self.body, -1, linearDamping=0, angularDamping=0, **here)
        for i in self.joints:
            diagonal = moments[i].tolist()
            pybullet.changeDynamics(self.body, i, localInertiaDiagonal=diagonal, **here)
            if np.isfinite([arm.lower[i], arm.upper[i]]).any():
                lower, upper = np.clip([arm.lower[i], arm.upper[i]], -1e9, 1e9)
                pybullet.changeDynamics(
                    self.body, i, jointLowerLimit=lower, jointUpperLimit=upper, **here
                )
            pybullet.resetJointState(self.body, i, position[i], velocity[i], **here)
        pybullet.setJointMotorControlArray(  # each joint starts with a motor that brakes it
            self.body, self.joints, pybullet.VELOCITY_CONTROL, forces=[0.0] * arm.joints, **here
        )

    def stepper(self, torques: Array, state: Array) -> Callable[[], None]:
        """What takes one millisecond under `torques`, and puts each joint's q and v in `state`.

        It is most of a tick's Python, so all that it needs is looked up now.
        """
        body, joints, listed, mode = self.body, self.joints, torques.tolist, pybullet.TORQUE_CONTROL
        command, advance = pybullet.setJointMotorControlArray, pybullet.stepSimulation
        read, flat = pybullet.getJointStates, cast(Any, state.reshape(-1).data)
        client = self._open

        def step() -> None:
            # Targets and gains mean nothing under torque control, but skipping them takes
            # keywords, which are slow.
            u, at, [here] = listed(), 0, client
            command(body, joints, mode, u, u, u, u, u, here)
            advance(here)
            for flat[at], flat[at + 1], _, _ in read(body, joints, here):
                at += 2

        return step

    def close(self) -> None:
        self._disconnect()
        self.client = self._open[0] = -1  # PyBullet gives the number to the next client
