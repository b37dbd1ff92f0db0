"""A robot in MuJoCo, driven through the public API: a body that shares no code with ours.

Its links are the arm's. Its rotors, friction, motors and sensors are MuJoCo's and this file's.
"""

from collections import deque
from dataclasses import dataclass, field

import mujoco
import numpy as np
from chains import words

import reflex_aif as aif

DT = 1e-3
PANDA = {
    "rotors": [0.606, 0.606, 0.462, 0.462, 0.206, 0.206, 0.206],
    "friction": [1.137, 1.137, 1.137, 1.137, 0.763, 0.44, 0.248],
}
KUKA = {"rotors": [3.38] * 4 + [1.32, 1.16, 1.16], "friction": [1.0] * 4 + [0.5] * 3}
XARM = {"rotors": [0.4, 0.4, 0.2, 0.1, 0.1, 0.05], "friction": [2.0, 2.0, 1.5, 1.0, 1.0, 0.5]}
FIGURES = {"panda": PANDA, "kuka": KUKA, "xarm6": XARM}


def mjcf(arm, rotors, friction, viscosity, payload, elasticity=None, wall=None):
    """With `elasticity` in N m/rad, each link hangs on its rotor by a spring.

    A `wall` is a point on it and its normal. The hand alone touches it.
    """
    bodies = ""
    for i in range(arm.joints):
        moments, axes = np.linalg.eigh(arm.inertia[i])
        axes[:, 0] *= np.linalg.det(axes)
        moments[2] = min(moments[2], 0.999 * (moments[0] + moments[1]))  # or MuJoCo refuses it
        spring = (
            f'<joint stiffness="{elasticity}" damping="{1e-3 * elasticity}"/>' if elasticity else ""
        )
        bodies += (
            f'<body pos="{words(arm.offset[i])}" xyaxes="{words(arm.axes[i, :2])}">'
            f'<joint armature="{rotors[i]}" frictionloss="{friction[i]}" damping="{viscosity}" '
            f'solreffriction="0.002 1" solimpfriction="0.999 0.9999 0.001"/>{spring}'
            f'<inertial pos="{words(arm.centre[i])}" xyaxes="{words(axes.T[:2])}" '
            f'mass="{arm.mass[i]}" diaginertia="{words(moments)}"/>'
        )
    load = f'<inertial pos="0 0 0" mass="{payload}" diaginertia="1e-9 1e-9 1e-9"/>' * (payload > 0)
    if wall:
        # With its default `solimp`, a point that slides hops, even under a constant push.
        hard = 'friction="0.15" solref="0.005 1" solimp="0.01 0.95 0.0003"'
        place = f'pos="{words(wall[0])}" zaxis="{words(wall[1])}"'
        bodies = f'<geom type="plane" size="0 0 1" {place} {hard}/>{bodies}'
        load += f'<geom size="1e-4" density="0" {hard}/>'
    hand = f'<body name="hand" pos="{words(arm.hand)}">{load}</body>'
    world = f"<worldbody>{bodies}{hand}{'</body>' * arm.joints}</worldbody>"
    return f'<mujoco><option timestep="{DT}" cone="elliptic"/>{world}</mujoco>'


@dataclass
class Plant:
    arm: aif.Arm
    rotors: list
    friction: list
    viscosity: float = 0.21
    payload: float = 0.7
    elasticity: float | None = None
    wall: tuple | None = None
    lag: float = 0.004
    dead_ticks: int = 1
    noise: float = 1.0  # times a Panda's
    seed: int = 0
    samples: list = field(default_factory=list)  # position, velocity, force and hand, a tick each

    def __post_init__(self):
        figures = self.rotors, self.friction, self.viscosity, self.payload, self.elasticity
        self.model = mujoco.MjModel.from_xml_string(mjcf(self.arm, *figures, self.wall))
        self.data, self.random = mujoco.MjData(self.model), np.random.default_rng(self.seed)
        self.motors = slice(None, None, 2 if self.elasticity else 1)
        self.data.qpos[self.motors] = self.arm.start
        self.torque, self.commands = np.zeros(self.arm.joints), deque([0.0] * self.dead_ticks)
        self._sample()

    def step(self, command):
        self.commands.append(np.clip(command, -self.arm.effort, self.arm.effort))
        self.torque += DT / (DT + self.lag) * (self.commands.popleft() - self.torque)
        self.data.qfrc_applied[self.motors] = self.torque
        mujoco.mj_step(self.model, self.data)
        self._sample()

    def _sample(self):
        mujoco.mj_kinematics(self.model, self.data)
        truth = (
            self.data.qpos[self.motors],
            self.data.qvel[self.motors],
            self.torque + 0.4 * self.noise,
        )
        noise = self.noise * np.array([[4e-5], [0.006], [0.2]])
        q, v, force = self.random.normal(truth, noise)
        self.samples.append((q, v, force, self.data.body("hand").xpos.copy()))

    def senses(self, late=0, force=False, **more):
        q, v, torque, _ = self.samples[max(len(self.samples) - 1 - late, 0)]
        return aif.Senses(q, v, torque if force else None, **more)

    @property
    def hand(self):
        return self.samples[-1][3]

    @property
    def pressure(self):
        """N, with which the hand presses on the wall."""
        force = np.zeros(6)
        if self.data.ncon:
            mujoco.mj_contactForce(self.model, self.data, 0, force)
        return force[0]


def plant(model="panda", **changes):
    return Plant(aif.load_arm(model), **FIGURES[model] | changes)


def tour(arm, count, seed):
    """Places within 10 to 30 cm of the start and of one another."""
    random, home = np.random.default_rng(seed), arm.hand_position(arm.start)
    places = [home]
    while len(places) <= count:
        place = arm.hand_position(arm.start + random.normal(0, 0.3, arm.joints))
        if all(0.1 < np.linalg.norm(place - other) < 0.3 for other in (home, places[-1])):
            places.append(place)
    return places[1:]


@dataclass
class Reach:
    errors: np.ndarray  # m from the minimum-jerk path, at each tick
    drives: np.ndarray  # at each call of `act`

    @property
    def path_error(self):
        return np.sqrt(np.mean(self.errors**2))

    @property
    def torque_change(self):
        return np.sqrt(np.mean(np.diff(self.drives, axis=0) ** 2))


def reaches(body, controller, targets, sensing=Plant.senses, duration=1.0):
    """Hold still for 0.3 s, and then yield each reach with its rest of 0.2 s."""
    stride, start = round(1 / DT / controller.rate), body.hand
    for k, target in enumerate([start, *targets]):
        seconds = controller.time_needed(target, duration) if k else 0.1
        if k:
            controller.reach(target, duration)
        hands, drives = [], []
        for _ in range(round((seconds + 0.2) * controller.rate)):
            drives.append(controller.act(sensing(body)))
            for _ in range(stride):
                hands.append(body.hand)
                body.step(drives[-1])
        s = np.minimum(DT * np.arange(len(hands)) / seconds, 1)[:, None]
        path = start + (target - start) * s**3 * (10 - 15 * s + 6 * s**2)
        if k:
            yield Reach(np.linalg.norm(hands - path, axis=1), np.array(drives))
        start = target
