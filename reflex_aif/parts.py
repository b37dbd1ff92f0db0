"""A list of parts, and calling one method on each of them that has it, in compiled code too."""

import inspect
from collections.abc import Callable
from typing import Any, ClassVar, cast

from reflex_aif.compiled import Record, generic, inner


class Part(Record):
    """A record whose methods compiled code can call, by way of `each`."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for member in vars(cls).values():
            if inspect.isfunction(member):
                inner(member)


class Anatomy(Record):
    """A record whose fields are all parts. They are called in the order of the list."""

    known: ClassVar[dict[tuple[str, ...], dict[str, type]]] = {}

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        Anatomy.known[tuple(cls.__annotations__)] = dict(cls.__annotations__)

    def parts(self) -> dict[str, type]:
        """Each one's kind, by name."""
        return Anatomy.known[cast(Any, self).dtype.names]


def each(method: Callable[..., None]) -> Callable[..., None]:
    """A function of (anatomy, *arguments) that calls each part's own version of `method`."""
    name, (_, *parameters) = method.__name__, inspect.signature(method).parameters

    def calls(fields: tuple[str, ...]) -> dict[str, Any]:
        parts = Anatomy.known[fields]
        return {field: vars(kind)[name] for field, kind in parts.items() if name in vars(kind)}

    def in_python(anatomy: Any, *arguments: Any) -> None:
        for field, call in calls(anatomy.dtype.names).items():
            call(anatomy[field], *arguments)

    def unrolled(anatomy: Any, *_: Any) -> Any:
        scope, rest = calls(tuple(anatomy.fields)), ", ".join(parameters)
        lines = [f"_{field}(anatomy.{field}, {rest})" for field in scope] or ["pass"]
        scope = {f"_{field}": call for field, call in scope.items()} | {"__name__": __name__}
        exec(f"def each_{name}(anatomy, {rest}): {'; '.join(lines)}", scope)
        return scope[f"each_{name}"]

    return generic(in_python, unrolled)
