"""Reaches with a ball in the way, and a judge that shares nothing with the brain's spheres."""

import itertools

import numpy as np
import pybullet
from helpers import reaching

import reflex_aif as aif
from reflex_aif.arm.catalogue import urdf_path

RADIUS = 0.07
ROOM = 0.03  # m around the ball, at the start and in some posture on the target


def past_ball(model, target, centre, **changes):
    """The first reach of a new brain on typical hardware, and its way back."""
    ball = {"position": list(centre), "radius": RADIUS}
    keys = {"obstacles": [ball], "hardware__profile": "typical", "record__rate": 200} | changes
    return aif.run(reaching([target], model, **keys))


class Judge:
    """PyBullet's own collision meshes, in a client of their own."""

    def __init__(self, model):
        self.arm, self.client = aif.load_arm(model), pybullet.connect(pybullet.DIRECT)
        self.robot = self.call("loadURDF", str(urdf_path(model)), useFixedBase=True)
        joints = range(self.call("getNumJoints", self.robot))
        names = [self.call("getJointInfo", self.robot, j)[1].decode() for j in joints]
        self.joints = [names.index(name) for name in self.arm.joint_names]

    def call(self, name, *arguments, **keywords):
        return getattr(pybullet, name)(*arguments, **keywords, physicsClientId=self.client)

    def gap(self, postures, centre, radius=RADIUS, size=None):
        """The least distance of any link from a ball or a box, up to 10 cm."""
        if size is None:
            shape = self.call("createCollisionShape", pybullet.GEOM_SPHERE, radius=radius)
        else:
            half = np.divide(size, 2)
            shape = self.call("createCollisionShape", pybullet.GEOM_BOX, halfExtents=half)
        thing = self.call("createMultiBody", 0, shape, basePosition=centre)
        least = min((point[8] for point in self._points(postures, thing)), default=0.1)
        self.call("removeBody", thing)
        return least

    def own_gap(self, postures):
        """The same between links that are at least four joints apart."""
        links = [self.joints[0] - 1, *self.joints]
        pairs = [(a, b) for a, b in itertools.combinations(links, 2) if b - a >= 4]
        points = (p for a, b in pairs for p in self._points(postures, self.robot, a, b))
        return min((point[8] for point in points), default=0.1)

    def _points(self, postures, other, *links):
        for q in postures:
            for joint, angle in zip(self.joints, q, strict=True):
                self.call("resetJointState", self.robot, joint, angle)
            yield from self.call("getClosestPoints", self.robot, other, 0.1, *links)

    def cases(self, count, seed):
        """Targets, each with a ball centred on the straight path, that leaves room at both ends."""
        arm, random = self.arm, np.random.default_rng(seed)
        home = arm.hand_position(arm.start)
        while count:
            q = np.clip(arm.start + random.normal(0, 0.6, arm.joints), arm.lower, arm.upper)
            target = arm.hand_position(q)
            centre = home + random.uniform(0.35, 0.65) * (target - home)
            near = np.linalg.norm(target - home) < 0.7 * arm.length
            if near and self.gap([arm.start, q], centre) > ROOM and self.own_gap([q]) > ROOM:
                count -= 1
                yield target, centre

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pybullet.disconnect(self.client)
