"""The world as the loop sees it: drive goes in, a millisecond passes, senses come out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from reflex_aif.arm.chain import place
from reflex_aif.arm.model import Arm
from reflex_aif.arm.solid import Solid
from reflex_aif.compiled import Array, bound
from reflex_aif.errors import DivergenceError
from reflex_aif.limits import TIME_STEP, ticks
from reflex_aif.protocol import POSITION, Senses
from reflex_aif.world.apparatus import Apparatus, act_on_hand
from reflex_aif.world.body import FASTEST, FLAILING, Body, actuate, read, sense
from reflex_aif.world.engine import Engine
from reflex_aif.world.hardware import Hardware, hardware_of
from reflex_aif.world.motors import fit_motors
from reflex_aif.world.sensors import NOISE_BLOCK, break_sensor, fit_sensors
from reflex_aif.world.things import Hulls, Thing

if TYPE_CHECKING:
    from reflex_aif.world.surroundings import Surroundings


class World:
    """`arm` is the true body. Write into `drive`, then `actuate` and `step`, then read `senses`."""

    def __init__(
        self,
        arm: Arm,
        delay: float = 0.0,
        noise: float = 0.0,
        seed: int | np.random.SeedSequence = 0,
        hardware: Hardware | None = None,
    ) -> None:
        self.hardware = hardware = hardware or hardware_of(arm)
        self.arm, self.ticks = self._fitted(arm), 0
        self._unladen, self._load = arm, Solid()
        n, still = arm.joints, np.zeros(arm.joints)
        self._box = Body.new()
        self._body = body = self._box[0]
        self.arm.fill(body.chain)
        fit_motors(body.motors, hardware)
        fit_sensors(body.sensors, hardware, noise)
        body.sensors.lag, body.joints.rotor_inertia[:n] = ticks(delay), hardware.rotor_inertia
        resisting = hardware.rotor_inertia, hardware.friction, hardware.viscosity
        body.joints.resists = bool(np.any(resisting))
        body.joints.ones[:] = body.joints.state[:] = 1.0
        self._random = np.random.default_rng(seed)
        self._apparatuses = Apparatus.new()
        self.apparatus = self._apparatuses[0]
        self.apparatus.home[:] = arm.hand_position(arm.start)
        self._pushes: dict[str, Array] = {}
        self.drive, self._applied = np.zeros(n), np.zeros(n)
        self.senses = Senses(arm.start, still, still, ticks(delay) * TIME_STEP)
        self.columns = {
            "time": (),
            "joint_position": (n,),
            "joint_velocity": (n,),
            "torque": (n,),
            "hand_position": (3,),
            "contact_force": (3,),
        }
        self._start_engine(arm, arm.start, still)
        self.surroundings: Surroundings | None = None
        self._effectors: list[Callable[[], None]] = []  # that act before the actuators
        self._receptors: list[Callable[[], None]] = []  # that sense after the joints
        self._actuate = bound(actuate, self._box, self.drive, self._applied)
        self._sense = bound(sense, self._box, self.senses.signals)
        body.state[:n, POSITION] = arm.start
        self._draw_noise()
        self._sense()

    def use_apparatus(self) -> None:
        self._effectors.append(bound(act_on_hand, self._apparatuses, self._box))

    def furnish(self, things: Sequence[Thing], hulls: Hulls, cubes: Sequence[Thing] = ()) -> None:
        """Let the links, whose shapes are `hulls`, collide with these things and each other."""
        from reflex_aif.world.cubes import Cubes  # most scenes never need these
        from reflex_aif.world.surroundings import Surroundings

        among = self.arm, things, hulls, self._box, self._applied
        self.surroundings = Cubes(*among, cubes, self._bear) if cubes else Surroundings(*among)
        if isinstance(self.surroundings, Cubes):
            self._receptors.append(self.surroundings.after_step)
        self._body.joints.resists = True

    def actuate(self) -> None:
        """Work out the forces of the coming step, from `drive` within the effort limits."""
        for effector in self._effectors:
            effector()
        if not self._actuate():
            raise self._divergence(f"the controller's drive was {self.drive}")
        if self.surroundings:
            self.surroundings.act()

    def step(self) -> None:
        self._advance()
        self.ticks += 1
        if not self.ticks % NOISE_BLOCK:
            self._draw_noise()
        if not self._sense():
            raise self._divergence(self._symptom())
        for receptor in self._receptors:
            receptor()

    def break_sensor(self, sense: int, joint: int, kind: str, size: float) -> None:
        break_sensor(self._body.sensors, sense, joint, kind, size)
        self._draw_noise()

    def _start_engine(self, arm: Arm, position: Array, velocity: Array) -> None:
        self.engine = Engine(arm, position, velocity)
        self._advance = self.engine.stepper(self._applied, self._body.state)

    def _fitted(self, arm: Arm) -> Arm:
        return replace(arm, friction=self.hardware.friction, damping=self.hardware.viscosity)

    def _draw_noise(self) -> None:
        sensors = self._body.sensors
        if sensors.noise.any():
            self._random.standard_normal(out=sensors.draws[: NOISE_BLOCK * 3 * self.arm.joints])

    def _symptom(self) -> str:
        speed, names = abs(self.joint_velocity), self.arm.joint_names
        if (speed < FASTEST).all():
            wildest = names[np.argmax(self._body.agitation)]
            return f"joint {wildest!r} is flailing, at over {FLAILING:g} rad/s on average"
        return f"joint {names[np.argmax(speed)]!r} passed {FASTEST:g} rad/s"

    def _divergence(self, sign: str) -> DivergenceError:
        return DivergenceError(f"the run diverged at {self.ticks * TIME_STEP:.3f} s: {sign}")

    def push(self, force: ArrayLike, pusher: str = "scene") -> None:
        """From now on, `pusher` presses on the hand with this force in N."""
        self._pushes[pusher] = np.array(force, float)
        self._body.push[:] = sum(self._pushes.values())

    def pulse(self, torque: ArrayLike) -> None:
        """From now on, turn the joints with this torque in N m."""
        self._body.pulse[: self.arm.joints] = torque

    def become(self, arm: Arm) -> None:
        """Change the body's masses, leaving its motion as it is."""
        self.engine.close()
        self._unladen = arm
        self.arm = arm = self._fitted(arm.carrying(self._load))
        self._start_engine(arm, self.joint_position, self.joint_velocity)
        effort = self._body.chain.effort.copy()
        arm.fill(self._body.chain).effort[:] = effort
        place(self._body.chain, self._body.q, self._body.pose)

    def _bear(self, load: Solid) -> None:
        self._load = load
        self.become(self._unladen)

    def readers(self, row: Array) -> list[Callable[[], None]]:
        return [bound(read, self._box, row)]

    @property
    def joint_position(self) -> Array:
        return self._body.q[: self.arm.joints].copy()

    @property
    def joint_velocity(self) -> Array:
        return self._body.v[: self.arm.joints].copy()

    @property
    def hand_position(self) -> Array:
        return self._body.pose.hand.copy()

    @property
    def outside_force(self) -> Array:
        """N on the arm, from pushes, the apparatus and the things that it touches."""
        return np.array(self._body.push + self._body.field + self._body.blocking)

    @property
    def contact_force(self) -> Array:
        """N on the hand's link, from what it touches."""
        return self._body.contact.copy()

    @property
    def saturation(self) -> Array:
        """s for which each actuator has been at its limit so far."""
        return self._body.saturation[: self.arm.joints].copy()

    @property
    def work(self) -> float:
        return float(self._body.work)

    def close(self) -> None:
        self.engine.close()
        if self.surroundings:
            self.surroundings.close()
