"""The keys that set up a motor-control experiment: what is seen, and blocks of trials."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from reflex_aif.brain.visuomotor.reach import USUAL_DELAY
from reflex_aif.limits import MAX_DELAY, MAX_TRIALS
from reflex_aif.scene.fields import Chance, Index, Triple
from reflex_aif.section import Count, Number, Section

Degrees = Annotated[Number, Field(ge=-180, le=180)]


class MusclesSection(Section):
    noise: Annotated[Number, Field(ge=0, le=5)] = 0.38


class Vision(Section):
    visible: bool = True
    delay: Annotated[Number, Field(ge=0, le=MAX_DELAY)] = USUAL_DELAY
    offset: Triple = (0.0, 0.0, 0.0)

    @property
    def lag(self) -> float:
        """s by which it is later than usual."""
        return max(self.delay - USUAL_DELAY, 0.0)


class Trial(Section):
    """The conditions of a trial: keys of a block, and columns of a table."""

    rotation_deg: Degrees = 0.0
    clamp_deg: Degrees | None = None
    mirror_deg: Annotated[Number, Field(ge=-360, le=360)] | None = None
    gain: Annotated[Number, Field(ge=0.25, le=4)] = 1.0
    vision: bool = True
    endpoint_only: bool = False
    feedback_delay: Annotated[Number, Field(ge=0, le=10)] = 0.0
    curl: Annotated[Number, Field(ge=-100, le=100)] = 0.0
    channel: bool = False
    aim_straight: bool | None = None  # by default, under a clamp and without vision
    report_aim: bool = False
    target_radius: Annotated[Number, Field(gt=0, le=0.5)] | None = None  # the target's own
    pause: Annotated[Number, Field(ge=0, le=1e8)] = 0.0


class Block(Trial):
    trials: Annotated[Count, Field(ge=1, le=MAX_TRIALS)]
    targets: Annotated[tuple[Index, ...], Field(min_length=1)] | None = None
    shuffle: bool = False
    ramp: bool = False
    probe_every: Annotated[Count, Field(ge=2, le=MAX_TRIALS)] | None = None
    catch: Chance = 0.0

    @model_validator(mode="after")
    def _one_cursor(self) -> Self:
        turned = bool(self.rotation_deg) or self.ramp or self.mirror_deg is not None
        if turned + (self.clamp_deg is not None) + (not self.vision) > 1:
            raise ValueError(
                "give only one of rotation_deg (or ramp, or mirror_deg), clamp_deg and "
                "vision = false"
            )
        return self

    @property
    def human_only(self) -> list[str]:
        """The keys in use that a robot does not have."""
        keys = {"rotation_deg", "clamp_deg", "mirror_deg", "gain", "ramp", "probe_every", "vision"}
        keys |= {"endpoint_only", "feedback_delay", "aim_straight", "report_aim", "pause"}
        return list(self.model_dump(include=keys, exclude_defaults=True))
