"""What can be set about the chooser: the keys of a scene's [chooser] table."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
    model_validator,
)

from reflex_aif.chooser.rules import RULES
from reflex_aif.errors import unknown
from reflex_aif.section import AnyCase, Count, Number, Section


def _wanted(description: str) -> WrapValidator:
    """Give one message for a key of several forms, where pydantic would give one a form."""

    def check(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        try:
            return handler(value)
        except ValidationError:
            raise ValueError(f"it should be {description}, not {str(value)[:60]}") from None

    return WrapValidator(check)


Share = Annotated[Number, Field(ge=0, le=1)]
Positive = Annotated[Number, Field(ge=1e-6, le=1e6)]
_Count = Annotated[Number, Field(ge=0.5, le=1e6)]
Prior = Annotated[
    _Count | tuple[_Count, ...], _wanted("a number from 0.5 to 1e6, or a list with one a target")
]


class ChooserSettings(Section):
    """docs/chooser.md says what each key does. A rule ignores those meant for another."""

    rule: Annotated[str, AnyCase] = "efe"
    effort_cost: Annotated[Number, Field(ge=0, le=1000)] = 0.0
    preference_precision: Annotated[
        Positive | Literal["auto"], AnyCase, _wanted('a number from 1e-6 to 1e6, or "auto"')
    ] = "auto"
    choice_precision: Positive | None = None
    repeat: Annotated[Number, Field(ge=-100, le=100)] = 0.0
    prior_alpha: Prior = 1.0
    prior_beta: Prior = 1.0
    change_rate: Annotated[
        Share | Literal["infer"], AnyCase, _wanted('a chance from 0 to 1, or "infer"')
    ] = 0.0
    horizon: Annotated[Count, Field(ge=0, le=10**9)] | None = None
    variance_weight: Annotated[Number, Field(ge=0, le=1e6)] = 5.0
    learning_rate: Annotated[
        Annotated[Number, Field(gt=0, le=1)] | Literal["average"],
        AnyCase,
        _wanted('a number above 0 and at most 1, or "average"'),
    ] = 0.1
    initial_value: Annotated[Number, Field(ge=-100, le=100)] = 0.5
    exploration: Annotated[Literal["epsilon-greedy", "softmax"], AnyCase] = "epsilon-greedy"
    epsilon: Share = 0.1
    temperature: Positive = 0.1

    @field_validator("rule")
    @classmethod
    def _known(cls, rule: str) -> str:
        if rule not in RULES:
            raise ValueError(unknown("rule", rule, RULES))
        return rule

    @model_validator(mode="after")
    def _repeat_has_a_softmax(self) -> Self:
        if self.repeat and self.choice_precision is None:
            raise ValueError(f"repeat is {self.repeat:g}, which needs a choice_precision. Give one")
        return self
