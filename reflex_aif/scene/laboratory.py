"""The keys that set up a motor-control experiment: what is seen, and blocks of trials."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from reflex_aif.limits import MAX_DELAY, MAX_TRIALS
from reflex_aif.scene.fields import Chance, Index, Triple
from reflex_aif.section import Count, Number, Section

Degrees = Annotated[Number, Field(ge=-180, le=180)]


class MusclesSection(Section):
    noise: Annotated[Number, Field(ge=0, le=5)] = 0.38


class Vision(Section):
    visible: bool = True
    delay: Annotated[Number, Field(ge=0, le=MAX_DELAY)] = 0.08
    offset: Triple = (0.0, 0.0, 0.0)


class Block(Section):
    trials: Annotated[Count, Field(ge=1, le=MAX_TRIALS)]
    targets: Annotated[tuple[Index, ...], Field(min_length=1)] | None = None
    rotation_deg: Degrees = 0.0
    clamp_deg: Degrees | None = None
    curl: Annotated[Number, Field(ge=-100, le=100)] = 0.0
    channel: bool = False
    vision: bool = True
    catch: Chance = 0.0

    @model_validator(mode="after")
    def _one_cursor(self) -> Self:
        if bool(self.rotation_deg) + (self.clamp_deg is not None) + (not self.vision) > 1:
            raise ValueError("give only one of rotation_deg, clamp_deg and vision = false")
        return self

    @property
    def changes_cursor(self) -> bool:
        return bool(self.rotation_deg) or not self.heeds_cursor

    @property
    def heeds_cursor(self) -> bool:
        return self.vision and self.clamp_deg is None
