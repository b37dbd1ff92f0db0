"""A table of choices: which target each participant took, and whether it paid."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reflex_aif.compiled import Array, Indices
from reflex_aif.errors import InputError
from reflex_aif.limits import MAX_TARGETS
from reflex_aif.tables.reading import TableSource, read_table
from reflex_aif.tables.sheet import Sheet


@dataclass(frozen=True, eq=False)
class Choices:
    """One participant's part of a table. A name or a group is empty if it has no column."""

    name: str
    group: str
    indices: Indices  # of their rows in the table
    targets: int  # how many the whole table has
    target: Array  # from 0; NaN on a missed trial
    reward: Array  # NaN if no outcome was seen
    forced: NDArray[np.bool_]  # the outcome was seen, but the target was not chosen


def read_choices(source: TableSource, columns: Mapping[str, str] | None = None) -> list[Choices]:
    """The participants in order of first appearance. A doubt is given as a `TableWarning`."""
    sheet = read_table(source, columns)
    sheet.require("target", "reward")
    target, forced = sheet.numbers("target"), sheet.flags("forced")
    missed = np.isnan(target)
    sheet.refuse(
        ~missed & ((target < 0) | (target >= MAX_TARGETS) | (target != target.round())),
        "target",
        f"Give a whole number from 0 to {MAX_TARGETS - 1}, or a blank for a missed trial",
    )
    reward = sheet.flags(
        "reward", cure="Give 1 if it paid, 0 if it did not, or a blank. Amounts are not modelled"
    )
    sheet.refuse(missed & reward, "target", "That trial paid, so give its target")
    if (missed | forced).all():
        raise InputError(f"{sheet.source} has no free choice: every trial is missed or forced")
    seen = np.where(missed | sheet.blanks("reward"), np.nan, reward)
    if np.isnan(seen).all():
        raise InputError(f"{sheet.source}: reward is empty. Give 1 where a choice paid, or else 0")
    count, members = _count_targets(sheet, target[~missed]), sheet.members()
    sheet.doubt_order(members)
    return [
        Choices(name, group, i, count, target[i], seen[i], forced[i]) for group, name, i in members
    ]


def _count_targets(sheet: Sheet, taken: Array) -> int:
    """A target that nobody took would still take a share of every model's chances."""
    used = np.unique(taken)
    if used[0] > 0:
        raise InputError(
            f"{sheet.source}: the lowest target is {used[0]:g}, and targets are counted from 0. "
            f"Subtract {used[0]:g} from each"
        )
    count = int(used[-1]) + 1
    if len(used) < count:
        sheet.warn(
            f"the targets go up to {count - 1}, but only {len(used)} of them are ever taken. "
            "Number them 0, 1, 2 and so on, and leave a missed trial blank"
        )
    return max(count, 2)
