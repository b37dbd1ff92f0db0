"""A target: a place for the hand, and whatever else is asked of the reach to it."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from reflex_aif.limits import MAX_VIA_POINTS
from reflex_aif.scene.fields import Chance, Modest, Triple
from reflex_aif.section import Number, Section

GOAL_KEYS = ("posture", "velocity", "rpy", "force", "via")
ROBOT_ONLY = ("velocity", "rpy", "force")
_EXCLUDED = {
    "posture": ("position", "velocity", "rpy", "force", "via"),
    "velocity": ("force", "via"),
}


class Target(Section):
    name: Annotated[str, Field(max_length=200, coerce_numbers_to_str=True)] = ""
    position: Triple = ()  # derived, if there is a posture
    radius: Annotated[Number, Field(gt=0, le=1e6)] = 0.01
    reward_probability: Chance = 1.0
    posture: Annotated[tuple[Modest, ...], Field(min_length=1)] | None = None
    velocity: Triple | None = None
    rpy: Triple | None = None
    force: Triple | None = None
    via: Annotated[tuple[Triple, ...], Field(max_length=MAX_VIA_POINTS)] | None = None
    tolerance_deg: Annotated[Number, Field(gt=0, le=180)] = 2.0
    force_tolerance: Annotated[Number, Field(gt=0, le=1e6)] = 0.1  # as a share of the force

    @property
    def asks(self) -> tuple[str, ...]:
        """The keys by which it is more than a point. A force of zero is none."""
        keys = (key for key in GOAL_KEYS if getattr(self, key))
        return tuple(key for key in keys if key != "force" or any(self.force or ()))

    @model_validator(mode="after")
    def _one_goal(self) -> Self:
        if not self.position and not self.posture:
            raise ValueError("position is missing. Add it, or a posture")
        given = {*self.asks, *({"position"} & self.model_fields_set)}
        for key, others in _EXCLUDED.items():
            for other in others:
                if {key, other} <= given:
                    raise ValueError(f"{key} and {other} cannot go together. Remove one")
        return self
