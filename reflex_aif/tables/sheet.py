"""A table's cells, and their meaning as numbers, truth values and labels."""

import math
import re
import unicodedata
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reflex_aif.compiled import Array, Indices
from reflex_aif.errors import InputError, TableWarning, unknown

_MISSING = dict.fromkeys(("", "na", "nan", "n/a", "#n/a", "<na>", "none", "null"), math.nan)
_TRUTH = {"true": 1.0, "yes": 1.0, "y": 1.0, "false": 0.0, "no": 0.0, "n": 0.0}
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


class Column(NamedTuple):
    heading: str  # as the user wrote it
    texts: list[str]  # each different cell, once
    codes: Indices  # into those, for each row


class Member(NamedTuple):
    """A participant is the pair of a group and a name. Each is empty if it has no column."""

    group: str
    name: str
    indices: Indices  # of their rows in the table


@dataclass(frozen=True, eq=False)
class Sheet:
    source: str
    columns: dict[str, Column]  # by our names
    others: list[str]  # the headings that were passed over
    lines: Indices  # each row's number, as a spreadsheet shows it; from 0 for a mapping
    delimiter: str = ""

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def require(self, *names: str) -> None:
        for name in (name for name in names if name not in self):
            headings = [*(column.heading for column in self.columns.values()), *self.others]
            raise InputError(
                f"{self.source} has no column {name}. Add it, or name yours with --column "
                f"{name}=THEIRS. Its columns are: {', '.join(headings):.400}"
            )

    def numbers(
        self, name: str, low: float = -math.inf, high: float = math.inf, default: Any = math.nan
    ) -> Array:
        """A blank cell takes the default, and so does every row if there is no such column."""
        limits = f" from {low:g}" * math.isfinite(low) + f" up to {high:g}" * math.isfinite(high)
        values = self._parsed(name, _MISSING, f"Give a number{limits}")
        self.refuse((values < low) | (values > high), name, f"Give a number{limits}")
        if name in self and high >= 1000 and self.delimiter != ";":
            _, texts, codes = self.columns[name]
            unclear = np.array([bool(_THOUSANDS.fullmatch(text)) for text in texts])
            self.refuse(unclear[codes], name, "That comma may mark thousands. Use a point, or none")
        return np.where(np.isnan(values), default, values)

    def flags(
        self,
        name: str,
        default: Any = False,
        cure: str = "Give 1 or 0, true or false, or yes or no",
    ) -> NDArray[np.bool_]:
        values = self._parsed(name, _MISSING | _TRUTH, cure)
        self.refuse(~np.isnan(values) & (values != 0) & (values != 1), name, cure)
        return np.asarray(np.where(np.isnan(values), default, values), bool)

    def blanks(self, name: str) -> NDArray[np.bool_]:
        _, texts, codes = self.columns[name]
        return np.array([text.lower() in _MISSING for text in texts])[codes]

    def labels(self, name: str) -> NDArray[np.object_]:
        if name not in self:
            return np.full(len(self), "", object)
        _, texts, codes = self.columns[name]
        return np.array(texts, object)[codes]

    def members(self) -> list[Member]:
        """In order of first appearance. Their rows may be interleaved."""
        groups, names = self.labels("group"), self.labels("participant")
        if "participant" in self:
            self.refuse(names == "", "participant", "Name the participant on every row")
        key = np.zeros(len(self), int)
        for column in (self.columns[name] for name in ("group", "participant") if name in self):
            self._doubt_spellings(column)
            key = key * len(column.texts) + column.codes
        order = np.argsort(key, kind="stable")
        parts = np.split(order, np.flatnonzero(np.diff(key[order])) + 1)
        return [Member(groups[p[0]], names[p[0]], p) for p in sorted(parts, key=lambda p: p[0])]

    def refuse(self, wrong: NDArray[np.bool_], name: str, cure: str) -> None:
        """Raise for the first row that is wrong, if any is."""
        if wrong.any():
            row, (heading, texts, codes) = wrong.argmax(), self.columns[name]
            cell = f"{texts[codes[row]]!r:.60}" if texts[codes[row]] else "blank"
            raise InputError(f"{self.source}, row {self.lines[row]}: {heading} is {cell}. {cure}")

    def warn(self, doubt: str) -> None:
        warnings.warn(f"{self.source}: {doubt}", TableWarning, stacklevel=3)

    def doubt_order(self, people: list[Member]) -> None:
        if "trial" not in self:
            return
        _, texts, codes = self.columns["trial"]
        numbers = np.array([float(text) if text.isdecimal() else math.nan for text in texts])[codes]
        for person in people:
            if (back := np.diff(numbers[person.indices]) <= 0).any():
                cure = "" if person.name else ". If people differ, add --column participant=THEIRS"
                self.warn(
                    f"trial does not rise at row {self.lines[person.indices[back.argmax() + 1]]}. "
                    f"Each person's rows are taken in the table's order{cure}"
                )
                return

    def _doubt_spellings(self, column: Column) -> None:
        seen: dict[str, str] = {}
        for text in column.texts:
            first = seen.setdefault(unicodedata.normalize("NFKC", text).casefold().strip("."), text)
            if first != text:
                self.warn(
                    f"{column.heading} has both {first!r} and {text!r}, which count as two. "
                    "If they are one, spell them alike"
                )
                return

    def _parsed(self, name: str, words: dict[str, float], cure: str) -> Array:
        if name not in self:
            return np.full(len(self), math.nan)
        _, texts, codes = self.columns[name]
        values: Array = np.array([_number(text, words) for text in texts])[codes]
        self.refuse(np.isinf(values), name, cure)
        return values


def _number(text: str, words: dict[str, float]) -> float:
    """Infinity, if it is none."""
    try:
        return float(text.replace(",", ".").replace("−", "-").removesuffix("°"))
    except ValueError:
        return words.get(text.lower(), math.inf)


def named(labels: Sequence[tuple[str, str]], name: str | None, source: str) -> int:
    """Which group and name is meant by NAME or GROUP/NAME. None suits one who is alone.

    Someone with no name goes by their number, as in the results.
    """
    names = ["/".join(filter(None, label)) or str(i) for i, label in enumerate(labels)]
    found = [i for i, (_, own) in enumerate(labels) if name in (None, own or str(i), names[i])]
    if not found:
        raise InputError(f"{source}: {unknown('participant', str(name), names):.600}")
    if len(found) > 1:
        raise InputError(
            f"{source}: that could be any of {len(found):,} participants. "
            f"Choose one, such as --participant {names[found[0]]}"
        )
    return found[0]
