"""A sweep's memory on disk: a line for each run, added the moment it ends.

The file is named after the sweep's fingerprint, so no sweep can read another's runs.
"""

import json
from collections.abc import Mapping
from pathlib import Path

from reflex_aif.analysis.sweep_plan import Plan, Row
from reflex_aif.errors import InputError
from reflex_aif.files import user_path
from reflex_aif.output.destination import mend
from reflex_aif.output.disk import writing
from reflex_aif.output.manifest import SWEEP_JOURNALS


class Journal:
    """Finds what `out` holds of this sweep, to take it up where it stopped.

    `overwrite` spares an unfinished journal of the same sweep, so that repeating a command
    always resumes it.
    """

    def __init__(self, plan: Plan, out: str | Path | None, overwrite: bool) -> None:
        self.name = f"sweep-{plan.fingerprint()}.jsonl"
        self.resumed = False
        if out is None:
            return
        with writing(folder := user_path(out)):
            mend(folder)
            if (folder / self.name).exists():
                self.resumed = not (overwrite and len(self.read(folder)) == plan.runs)
            elif not overwrite and any(path.exists() for path in folder.glob(SWEEP_JOURNALS)):
                raise InputError(
                    f"{out} holds a different sweep: the scene, arm files, values, seeds or "
                    "release differ, or a controller is your own. Repeat its command to resume "
                    "it, choose another folder, or replace it with --overwrite (in Python, "
                    "overwrite=True)"
                )

    def read(self, folder: Path) -> dict[int, Row]:
        rows = {}
        for line in (folder / self.name).read_bytes().splitlines():
            try:
                index, row = json.loads(line)
            except (ValueError, TypeError):
                continue  # cut short, so that run is done again
            rows[index] = row
        return rows

    def add(self, folder: Path, rows: Mapping[int, Row]) -> None:
        # The line break comes first, to end any line that a killed sweep left half written.
        with writing(folder), (folder / self.name).open("a", encoding="ascii") as file:
            file.writelines("\n" + json.dumps(entry) for entry in rows.items())
