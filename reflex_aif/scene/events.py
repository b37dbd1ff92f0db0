"""What happens to the arm or the target at a set moment of a trial."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from reflex_aif.arm.muscles import HUMAN
from reflex_aif.errors import unknown
from reflex_aif.scene.fields import Duration, Index, Modest, Seconds, Triple
from reflex_aif.section import AnyCase, Count, Number, Section


def _muscle(name: str) -> str:
    if name not in HUMAN.names:
        raise ValueError(unknown("muscle", name, HUMAN.names))
    return name


Muscle = Annotated[str, AnyCase, AfterValidator(_muscle)]


class Event(Section):
    trial: Index = 0
    time: Seconds  # after the target's onset


class Push(Event):
    duration: Duration
    force: Triple


class Jump(Event):
    shift: Triple


class Hint(Event):
    target: Index
    paid: Annotated[Count, Field(ge=0, le=1000)] = 0
    unpaid: Annotated[Count, Field(ge=0, le=1000)] = 0


class Pulse(Event):
    duration: Duration
    torque: tuple[Modest, ...]


class Tap(Event):
    muscle: Muscle
    duration: Annotated[Number, Field(ge=0.002, le=1)] = 0.01
    stretch: Annotated[Number, Field(ge=0, le=0.02)] = 0.001


class Vibration(Event):
    muscle: Muscle
    duration: Duration
    frequency: Annotated[Number, Field(ge=0, le=200)] = 80.0


class SensorFailure(Section):
    time: Annotated[Number, Field(ge=0, le=1e10)]  # since the run began
    sense: Annotated[Literal["position", "velocity", "force", "camera"], AnyCase]
    joint: Index | None = None
    kind: Annotated[Literal["frozen", "offset", "noisy", "lost"], AnyCase] = "frozen"
    size: Modest = 0.05  # of an offset, or the standard deviation of a noise

    @model_validator(mode="after")
    def _placed(self) -> Self:
        if (self.joint is None) != (self.sense == "camera"):
            raise ValueError("give the joint, counted from 0, for any sense but the camera")
        return self
