"""Tables and lines that spreadsheets and terminals show as they are."""

import contextlib
import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any


@contextlib.contextmanager
def table_writer(path: Path, header: list[str]) -> Iterator[Any]:
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(header)
        yield table


def inert(cell: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@"))
    return f"'{cell}" if risky else cell


def printable(text: str) -> str:
    """One line, with any control character spelt out, so that a terminal runs none."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
