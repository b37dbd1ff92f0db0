"""The base of every table in a scene, and how its faults are put into words."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Self, cast, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from reflex_aif.errors import InputError, unknown


def _not_a_truth_value(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"{str(value).lower()} is not a number")
    return value


def _lower_case(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


Number = Annotated[float, BeforeValidator(_not_a_truth_value)]
Count = Annotated[int, BeforeValidator(_not_a_truth_value)]
AnyCase = BeforeValidator(_lower_case)


class Section(BaseModel):
    """A table whose keys are checked, in any letter case, and cannot change afterwards."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        if not isinstance(table, Mapping):
            return table
        lowered: dict[str, Any] = {}
        for key, value in table.items():
            name = str(key).lower()
            if name not in cls.model_fields:
                raise ValueError(unknown("key", str(key), cls.model_fields))
            if name in lowered:
                raise ValueError(f"the key {name!r} is given twice. Remove one")
            lowered[name] = value
        return lowered

    def with_default(self, **defaults: Any) -> Self:
        """A copy with other defaults for the keys that were not given. They stay not given."""
        given = self.model_fields_set - {k for k in defaults if getattr(self, k) in (None, "")}
        values = dict(self) | {key: value for key, value in defaults.items() if key not in given}
        return cast(Self, type(self).model_construct(_fields_set=set(given), **values))

    @classmethod
    def bounds(cls, key: str) -> tuple[float, float]:
        """The least and the most that a number may be."""
        field = cls.model_fields[key]
        rules = list(field.metadata)
        for option in get_args(field.annotation):  # a key that may be None has its rules inside
            rules += [r for note in get_args(option)[1:] for r in getattr(note, "metadata", ())]
        low = max((getattr(rule, "ge", -math.inf) for rule in rules), default=-math.inf)
        return low, min((getattr(rule, "le", math.inf) for rule in rules), default=math.inf)

    @classmethod
    def checked(cls, table: Mapping[str, Any]) -> Self:
        """The section for `table`, or an InputError that names each key at fault."""
        try:
            return cls.model_validate(table)
        except ValidationError as error:
            raise InputError("\n".join(map(_explain, error.errors()[:10]))) from None


def _explain(fault: Mapping[str, Any]) -> str:
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "value_error":
        return f"{key}: {fault['ctx']['error']}".removeprefix(": ")
    if fault["type"] == "missing":
        return f"{key} is missing. Add it"
    wanted = {
        "model_type": f"It should be a table, written [{key}]",
        "tuple_type": "It should be a list: numbers in [ ], or tables each under [[ ]]",
    }.get(fault["type"], fault["msg"].replace("Input", "It").replace("Tuple", "It"))
    return f"{key} is {str(fault['input'])[:60]}. {wanted.replace(' after validation', '')}"
