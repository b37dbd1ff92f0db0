"""Tables and lines that spreadsheets and terminals show as they are."""

import contextlib
import csv
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray

_ROWS_AT_A_TIME = 20_000


@contextlib.contextmanager
def table_writer(path: Path, header: list[str]) -> Iterator[Any]:
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(header)
        yield table


def write_columns(path: Path, columns: Mapping[str, "NDArray[Any]"]) -> None:
    """Of numbers or text. A value that recurs is spelt once, as that is most of the work."""
    with path.open("w", newline="", encoding="utf-8") as file:
        file.write(",".join(columns) + "\n")
        for at in range(0, max(map(len, columns.values())), _ROWS_AT_A_TIME):
            cells = [_spelt(values[at : at + _ROWS_AT_A_TIME]) for values in columns.values()]
            file.write("\n".join(map(",".join, zip(*cells, strict=True))) + "\n")


def _spelt(values: "NDArray[Any]") -> list[str]:
    import numpy as np  # which the command's help does without

    if values.dtype == object:
        texts = {text: _quoted(inert(printable(text))) for text in set(values)}
        return list(map(texts.__getitem__, values))
    distinct, codes = np.unique(values, return_inverse=True)
    return list(np.array(list(map(repr, distinct.tolist())), object)[codes].tolist())


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if set(text) & set(',;"') else text


def inert(cell: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@"))
    return f"'{cell}" if risky else cell


def printable(text: str) -> str:
    """One line, with any control character spelt out, so that a terminal runs none."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
