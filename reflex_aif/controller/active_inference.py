"""The active-inference controller: a brain that predicts, above a spine that acts."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np

from reflex_aif.arm.model import Arm
from reflex_aif.brain.parameters import Lesions, Parameters
from reflex_aif.brain.senses.faults import KINDS
from reflex_aif.brain.state import BLIND, LOST, MISTIMED
from reflex_aif.checks import NUMBER
from reflex_aif.compiled import Array, bound
from reflex_aif.controller.anatomy import Person, Robot
from reflex_aif.controller.assembly import adjust, assemble, causes
from reflex_aif.controller.grasp import Belief, Grasp
from reflex_aif.controller.nervous_system import NervousSystem, tick
from reflex_aif.controller.obstacles import Obstacles
from reflex_aif.controller.participant import Briefing, Participant
from reflex_aif.controller.readout import PER_JOINT, read, read_hand
from reflex_aif.errors import DivergenceError, InputError, ReflexAifError, SensorFault
from reflex_aif.limits import FASTEST_RATE, HISTORY, RATE, SLOWEST_RATE
from reflex_aif.protocol import SENSES, Senses


class Fault(NamedTuple):
    sense: str  # position, velocity, force or camera
    joint: int | None
    kind: str  # frozen, offset or lost; for the camera, noisy


class ActiveInference(Obstacles, Grasp):
    """Moves an arm by predicting its proprioception. It needs no engine.

    `schema` is what the brain believes its body to be, and `act` is to be called `rate` times a
    second. The keywords are those of `Parameters`.
    """

    def __init__(self, schema: Arm, rate: float = RATE, **parameters: Any) -> None:
        if not isinstance(schema, Arm):
            raise InputError(f"the schema should be an Arm, from load_arm(), not {schema!r}")
        if not (isinstance(rate, NUMBER) and SLOWEST_RATE <= rate <= FASTEST_RATE):
            raise InputError(
                f"rate is {rate!r}. Give how many times a second act() will be called, "
                f"from {SLOWEST_RATE} to {FASTEST_RATE:,}"
            )
        self.schema, self.rate, self.muscular = schema, float(rate), schema.muscles is not None
        self._box = NervousSystem.new()
        self._anatomies = (Person if self.muscular else Robot).new()
        assemble(self.state, self.anatomy, schema, rate)
        if self.muscular:
            self.participant = Participant(self.state.brain, self._person.cursor)
        self.parameters, self.lesions = Parameters(), Lesions()
        self.tune(**parameters)
        recorded = [cause for cause in causes(self.anatomy) if cause[1].recorded]
        self._recorded = np.concatenate([np.arange(own.start, own.stop) for _, _, own in recorded])
        self.columns: dict[str, tuple[int, ...]] = dict.fromkeys(PER_JOINT, (schema.joints,))
        self.columns["free_energy"] = ()
        for suffix in ("", "_sd"):
            for name, kind, own in recorded:
                self.columns[f"believed_{name}{suffix}"] = (
                    () if kind.single else (own.stop - own.start,)
                )
        if self.muscular:
            self.columns["believed_hand_position"] = (3,)

    def tune(self, **changes: Any) -> None:
        """Change parameters, at any time."""
        parameters = Parameters.checked(self.parameters.model_dump() | changes)
        for key in parameters.robot_only:
            self._robot(key)
        self.parameters = parameters
        adjust(self.state, self.anatomy, self.parameters, self.lesions)

    def lesion(self, **changes: Any) -> None:
        """Damage the nervous system. The keywords are those of `Lesions`."""
        lesions = Lesions.checked(self.lesions.model_dump() | changes)
        if lesions.human_only and not self.muscular:
            raise InputError(f'{lesions.human_only[0]} needs the arm with muscles: model = "human"')
        if lesions.load_inference_lost:
            self._robot("lesions.load_inference_lost")
        self.lesions = lesions
        self.tune()

    def heed_cursor(self, heed: bool) -> None:
        """Tell the agent to bring the cursor to the target, or to ignore it and move straight."""
        if self.participant:
            self.participant.brief(Briefing(aims=heed, corrects=heed))

    def act(self, senses: Senses) -> Array:
        """One tick: take in the afferents, and return the torques or the excitations."""
        if not isinstance(senses, Senses):
            raise InputError("act() takes Senses(position, velocity)")
        drive = np.empty(self.schema.channels)
        if tick(*self._arguments(senses, drive)):
            raise self.alarm or InputError(
                f"the senses need values for each of {len(drive)} channels: none infinite, none "
                f"missing at first, and no older than {HISTORY * 3 // 4} calls. Their age is "
                f"{senses.age} s, and their position, velocity and force:\n{senses.signals}"
            )
        return drive

    def wire(self, senses: Senses, drive: Array) -> Callable[[], object]:
        """A quicker `act`, which always reads these `senses` and writes into this `drive`.

        It raises nothing. Once there is an `alarm`, the drive is NaN.
        """
        if not senses.signals.shape[1] == len(drive) == self.schema.channels:
            raise InputError("the controller's schema is of another kind of arm than the scene's")
        return bound(tick, *self._arguments(senses, drive))

    def readers(self, row: Array) -> list[Callable[[], None]]:
        """What fills `row` with the values named in `columns`, for the trace."""
        hand = [bound(read_hand, self._box, self._anatomies, row)] if self.muscular else []
        return [bound(read, self._box, self._anatomies, self._recorded, row), *hand]

    @property
    def state(self) -> NervousSystem:
        return self._box[0]

    @property
    def anatomy(self) -> Robot | Person:
        return self._anatomies[0]

    @property
    def beliefs(self) -> dict[str, Belief]:
        """About each hidden cause, by name."""
        belief, beliefs = self.state.brain.belief, {}
        for name, kind, own in causes(self.anatomy):
            mean, sd = (
                belief.mean[own].copy(),
                np.sqrt(belief.covariance.diagonal()[own].clip(0)),
            )
            beliefs[name] = Belief(mean.item(), sd.item()) if kind.single else Belief(mean, sd)
        return beliefs

    @property
    def noise(self) -> dict[str, Array]:
        """The inferred standard deviation of each joint's sensed position, velocity and force."""
        variance = self.state.brain.afferents.variance[:, : self.schema.joints]
        return dict(zip(SENSES, np.sqrt(variance), strict=True))

    @property
    def faults(self) -> list[Fault]:
        """The senses that it has stopped trusting."""
        if self.muscular:
            return []
        robot = cast(Robot, self.anatomy)
        kinds = robot.faults.kind
        found = [Fault(SENSES[s], int(j), KINDS[kinds[s, j]]) for s, j in np.argwhere(kinds)]
        return found + [Fault("camera", None, "noisy")] * bool(robot.camera.distrusted)

    @property
    def yielding(self) -> bool:
        """Whether a contact has blocked the hand, which now only leans toward its goal."""
        return not self.muscular and bool(cast(Robot, self.anatomy).force.blocked)

    @property
    def alarm(self) -> ReflexAifError | None:
        """Why the controller cannot go on, if it cannot."""
        if self.state.brain.alarm == MISTIMED:
            true_rate = self.rate / (cast(Robot, self.anatomy).clock.pace or 1e-9)
            return InputError(
                f"by how far the joints move, act() is called about {true_rate:.3g} times a "
                f"second, not {self.rate:g}. Give ActiveInference its rate=, and v in rad/s"
            )
        if self.state.brain.alarm == BLIND:
            _, joint, kind = self.faults[0]
            return SensorFault(
                f"the position of joint {self.schema.joint_names[joint or 0]!r} is {kind}, and no "
                "camera shows the hand. Stop the arm, and mend the encoder or add a camera"
            )
        if self.state.brain.alarm == LOST:
            return DivergenceError(
                "the brain's beliefs have blown up. Stop the arm, and check rate=, the senses' "
                "units and ages, and that the schema is of this arm"
            )
        return None

    @property
    def believed_position(self) -> Array:
        return self._row()[: self.schema.joints]

    @property
    def believed_payload(self) -> float:
        return float(self.state.brain.belief.mean[self.anatomy.payload.first])

    @property
    def free_energy(self) -> float:
        return float(self._row()[len(PER_JOINT) * self.schema.joints])

    @property
    def _person(self) -> Person:
        return cast(Person, self.anatomy)

    def _arguments(self, senses: Senses, drive: Array) -> tuple[Any, ...]:
        sample = senses.signals, senses.age, senses.seen, senses.seen_age
        return self._box, self._anatomies, *sample, drive

    def _row(self) -> Array:
        row = np.empty(sum(map(math.prod, self.columns.values())))
        read(self._box, self._anatomies, self._recorded, row)
        return row
