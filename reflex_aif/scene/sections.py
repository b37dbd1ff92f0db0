"""A scene's small tables: the arm, its senses, the task, its payoffs and what a user did."""

import re
from numbers import Real
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from reflex_aif.brain.parameters import Parameters
from reflex_aif.errors import unknown
from reflex_aif.limits import MAX_DELAY, MAX_TRIALS, RATE, ticks
from reflex_aif.scene.fields import Chance, Duration, Index, Modest, Seconds, Triple
from reflex_aif.section import AnyCase, Count, Number, Section


class ArmSection(Section):
    model: Annotated[str, Field(min_length=1)]
    hand: str | None = None
    start: tuple[Modest, ...] | None = None
    base_rpy: Triple = (0.0, 0.0, 0.0)
    base: str | None = None
    mass: Annotated[Number, Field(gt=0, le=1e6)] | None = None

    @property
    def is_human(self) -> bool:
        return self.model.lower() == "human"


class WorldSection(Section):
    payload: Annotated[Number, Field(ge=0, le=1e4)] = 0.0
    mass_scale: float | tuple[float, ...] = 1.0

    @field_validator("mass_scale", mode="before")
    @classmethod
    def _factors(cls, value: Any) -> Any:
        for factor in value if isinstance(value, list | tuple) else [value]:
            if (
                isinstance(factor, bool)
                or not isinstance(factor, Real)
                or not 0.01 <= float(factor) <= 100
            ):
                raise ValueError(
                    f"it is {str(value)[:60]}. Give a number from 0.01 to 100, or one a joint"
                )
        return value


class Proprioception(Section):
    delay: Annotated[Number, Field(ge=0, le=MAX_DELAY)] = 0.0
    noise: Annotated[Number, Field(ge=0, le=1)] = 0.0


class CameraSection(Section):
    rate: Annotated[Number, Field(ge=1, le=RATE)] = 30.0
    delay: Annotated[Number, Field(ge=0, le=MAX_DELAY)] = 0.032
    noise: Annotated[Number, Field(ge=0, le=1)] = 0.001


class Cue(Section):
    target: Index
    agent: Annotated[Literal["efe", "greedy", "exact"], AnyCase] = "efe"
    reward_probability: Chance = 0.8
    reliability: Chance = 1.0
    preference_precision: Annotated[Number, Field(ge=1e-6, le=1e6)] = 4.0


class PayoffChange(Section):
    trial: Index
    probabilities: tuple[Chance, ...]


class PayoffSection(Section):
    switch_rate: Chance = 0.0
    reverse_every: Annotated[Count, Field(ge=1, le=MAX_TRIALS)] | None = None
    changes: tuple[PayoffChange, ...] = ()


class Task(Section):
    order: Annotated[Literal["choose", "cycle"], AnyCase] = "choose"
    instruction: Annotated[Literal["reach", "relax"], AnyCase] = "reach"
    corrections: bool = True
    trials: Annotated[Count, Field(ge=1, le=MAX_TRIALS)] = 100
    movement_time: Annotated[Number, Field(ge=0.05, le=600)] = 0.6
    hold_time: Seconds = 0.3
    window: Duration | None = None
    return_time: Duration | None = None

    @property
    def judged_after(self) -> float:
        return self.window or round(self.movement_time + 0.4, 6)

    @property
    def back_after(self) -> float:
        return self.return_time or round(self.movement_time + 0.2, 6)

    @property
    def trial_ticks(self) -> int:
        return ticks(self.hold_time) + ticks(self.judged_after) + ticks(self.back_after)


class Intervention(Section):
    """What a user did during a run: at `time` since it began, `key` was set to `value`."""

    time: Annotated[Number, Field(ge=0, le=1e10)]
    key: Annotated[str, AnyCase]
    value: bool | float | tuple[float, ...]

    @model_validator(mode="after")
    def _valid(self) -> Self:
        table, _, name = self.key.partition(".")
        if table == "controller":
            Parameters.checked({name: self.value})
        elif self.key == "world.payload":
            WorldSection.checked({name: self.value})
        elif self.key == "push" or self.target is not None:
            _Vector.checked({"value": self.value})
        else:
            keys = ("push", "world.payload", "controller.KEY", "targets.INDEX.position")
            raise ValueError(unknown("key to intervene on", self.key, keys))
        return self

    @property
    def target(self) -> int | None:
        found = re.fullmatch(r"targets\.([0-9]{1,9})\.position", self.key)
        return int(found[1]) if found else None


class _Vector(Section):
    value: Triple


class RecordSection(Section):
    rate: Annotated[Number, Field(ge=0.001, le=RATE)] = 100.0
