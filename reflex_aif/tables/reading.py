"""Finding our columns in a file, a mapping of columns or a DataFrame.

A file is UTF-8 or UTF-16, with commas, semicolons or tabs between cells, and may have decimal
commas. Blank rows, and a title above the header, are passed over.
"""

import codecs
import csv
import difflib
import io
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from reflex_aif.errors import InputError, unknown
from reflex_aif.files import read_limited, user_path
from reflex_aif.limits import MAX_TABLE_BYTES, MAX_TABLE_ROWS
from reflex_aif.section import Section
from reflex_aif.tables.sheet import Column, Sheet
from reflex_aif.world.conditions import Conditions

TableSource = str | Path | Mapping[str, Any] | Sheet  # or a DataFrame

LABELS = ("group", "participant", "trial")
MEASURED = ("hand_angle_deg", "reported_aim_deg")
REACHING = (*Conditions.__annotations__, *MEASURED)
CHOICES = ("target", "reward", "forced")
KNOWN = (*LABELS, *REACHING, *CHOICES)

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xls", ".xlsx")  # the last two, to be told the cure
_ONLY_OF_BLOCKS = {
    "trials": "Repeat the row",
    "ramp": "Give each row its own rotation_deg",
    "shuffle": "Put the rows in the order that you want",
    "probe_every": "Give each probe a vision of 0",
}
_TITLE_ROWS = 50
_ROWS_AT_A_TIME = 500
_LONGEST_CELL = 200


def is_table(source: Any) -> bool:
    """Rather than a scene, whose mapping has mappings inside."""
    if isinstance(source, str | Path):
        return str(source).lower().endswith(_TABLE_SUFFIXES)
    if hasattr(source, "items"):
        return not any(isinstance(value, Mapping | Section) for _, value in source.items())
    return isinstance(source, Sheet)


def read_table(source: TableSource, columns: Mapping[str, str] | None = None) -> Sheet:
    """`columns` maps our names to the table's own. Columns that are not ours are passed over."""
    if isinstance(source, Sheet):
        return source
    renamed = {_plain(ours): _plain(theirs) for ours, theirs in (columns or {}).items()}
    for ours in renamed.keys() - KNOWN:
        raise InputError(f"{unknown('column', ours, KNOWN)}. Ours comes first, as OURS=THEIRS")
    wanted = {name: name for name in KNOWN if name not in renamed.values()} | renamed
    if isinstance(source, str | Path):
        sheet = _from_file(user_path(source), wanted)
    elif hasattr(source, "items"):
        sheet = _from_columns(source, wanted)
    else:
        raise InputError(f"a table is a path, a mapping or a DataFrame, not {source!r:.60}")
    for ours in (ours for ours in renamed if ours not in sheet):
        headings = [*sheet.others, *(column.heading for column in sheet.columns.values())]
        raise InputError(f"{sheet.source}: {unknown('column', renamed[ours], headings):.600}")
    if not len(sheet):
        raise InputError(f"{sheet.source} has no trials. Give a row for each, under the header")
    for name, (_, texts, codes) in sheet.columns.items():
        long = np.array([len(text) > _LONGEST_CELL for text in texts])
        sheet.refuse(long[codes], name, f"Keep to {_LONGEST_CELL} characters, and close any quote")
    _doubt_headings(sheet)
    return sheet


def _plain(heading: str) -> str:
    """So that "Hand angle (deg)" is hand_angle_deg."""
    return re.sub(r"[\W_]+", "_", str(heading).lower().replace("°", " deg")).strip("_")


def _from_file(path: Path, wanted: dict[str, str]) -> Sheet:
    content = read_limited(path, MAX_TABLE_BYTES)
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    _check_size(str(path), max(content.count(b"\n"), content.count(b"\r")) - 1)
    file = io.TextIOWrapper(io.BytesIO(content), "utf-16" if wide else "utf-8-sig", newline="")
    try:
        top = list(itertools.islice(file, _TITLE_ROWS))
        at, delimiter = _find_header(top, set(wanted.values()))
        rows = csv.reader(itertools.chain(top[at:], file), delimiter=delimiter)
        headings = [heading.strip() for heading in next(rows, [])]
        lines: list[int] = []
        blocks = _blocks(path, enumerate(rows, at + 2), len(headings), lines)
        found, others = _gather(str(path), headings, wanted, blocks)
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 or UTF-16 text. Save it as CSV UTF-8") from None
    except csv.Error as error:
        raise InputError(f"{path} is not a CSV ({error}). Look for an unclosed quote") from None
    return Sheet(str(path), found, others, np.array(lines, int), delimiter)


def _find_header(top: list[str], names: set[str]) -> tuple[int, str]:
    """The line and the delimiter that give the most of our names, or else the most cells."""

    def score(choice: tuple[int, str]) -> tuple[int, int]:
        cells = {*map(_plain, next(csv.reader([top[choice[0]]], delimiter=choice[1]), []))}
        return len(cells & names), sum(cell[:1].isalpha() for cell in cells)

    return max(itertools.product(range(len(top)), ",;\t"), key=score, default=(0, ","))


def _blocks(
    path: Path, rows: Iterator[tuple[int, list[str]]], width: int, lines: list[int]
) -> Iterator[Sequence[Sequence[str]]]:
    """Some rows at a time, as columns. `lines` takes the number of each that is not blank."""
    while block := list(itertools.islice(rows, _ROWS_AT_A_TIME)):
        kept = []
        for line, row in block:
            if "".join(row).strip():
                if len(row) != width and "".join(row[width:]).strip():
                    raise InputError(
                        f"{path}, row {line}: it has {len(row)} cells, and the header has {width}. "
                        "Name every column, and put quotes round a cell with a comma in it"
                    )
                kept.append(row if len(row) >= width else row + [""] * (width - len(row)))
                lines.append(line)
        if kept:
            yield list(zip(*kept, strict=False))


def _from_columns(source: Any, wanted: dict[str, str]) -> Sheet:
    given = [(str(heading), cells) for heading, cells in source.items()]
    ours = {h: np.asarray(cells, object) for h, cells in given if _plain(h) in wanted.values()}
    count = max((cells.size for cells in ours.values()), default=1)
    _check_size("the table", count)
    for heading, cells in ours.items():
        if cells.shape not in ((), (count,)):
            raise InputError(
                f"the table's column {heading} has the shape {cells.shape}. "
                f"Give one value, or one for each of the {count:,} rows"
            )
    block = [map(_text, np.broadcast_to(ours[h], count)) if h in ours else () for h, _ in given]
    found, others = _gather("the table", [heading for heading, _ in given], wanted, [block])
    return Sheet("the table", found, others, np.arange(count))


def _text(cell: Any) -> str:
    if isinstance(cell, float | np.floating):
        return "" if cell != cell else repr(float(cell)).removesuffix(".0")
    return "" if cell is None else str(cell)


def _gather(
    source: str,
    headings: list[str],
    wanted: dict[str, str],
    blocks: Iterable[Sequence[Iterable[str]]],
) -> tuple[dict[str, Column], list[str]]:
    """Our columns, and the other headings. A text that recurs is kept and parsed only once."""
    plain = [_plain(heading) for heading in headings]
    for twice in (name for name in wanted.values() if plain.count(name) > 1):
        raise InputError(f"{source} has two columns named {twice}. Rename or remove one")
    places = {ours: plain.index(theirs) for ours, theirs in wanted.items() if theirs in plain}
    seen: dict[int, dict[str, int]] = {
        place: defaultdict(itertools.count().__next__) for place in places.values()
    }
    codes: dict[int, list[int]] = {place: [] for place in seen}
    for block in blocks:
        for place, index in seen.items():
            codes[place] += map(index.__getitem__, map(str.strip, block[place]))
    found = {k: Column(headings[i], [*seen[i]], np.array(codes[i], int)) for k, i in places.items()}
    return found, [heading for i, heading in enumerate(headings) if heading and i not in seen]


def _check_size(source: str, rows: int) -> None:
    if rows > MAX_TABLE_ROWS:
        raise InputError(
            f"{source} has {rows:,} rows, and the limit is {MAX_TABLE_ROWS:,}. "
            "Split it by participant"
        )


def _doubt_headings(sheet: Sheet) -> None:
    kind = REACHING if "target_deg" in sheet else CHOICES if "reward" in sheet else KNOWN
    absent = {name.removesuffix("_deg"): name for name in (*LABELS, *kind) if name not in sheet}
    for heading in sheet.others[:1000]:
        if "target_deg" in sheet and (cure := _ONLY_OF_BLOCKS.get(_plain(heading))):
            sheet.warn(f"the column {heading!r:.60} is passed over, as a row is one trial. {cure}")
            continue
        stem = re.sub(r"_?(deg|degrees|rad|angle|id|s|ms|m|mm|cm)$", "", _plain(heading))
        for close in difflib.get_close_matches(stem, absent, n=1, cutoff=0.8):
            sheet.warn(
                f"the column {heading!r:.60} is passed over. If it is {absent[close]}, in our "
                f'units, add --column "{absent[close]}={heading:.60}"'
            )
