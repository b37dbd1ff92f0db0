"""Who is in a simulated group, and whose schedule each of them plays."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reflex_aif.analysis.curves import Table
from reflex_aif.analysis.participants import TRAITS, participant
from reflex_aif.checks import check_whole
from reflex_aif.errors import InputError
from reflex_aif.limits import MAX_PARTICIPANTS
from reflex_aif.scene.files import load_scene
from reflex_aif.scene.schema import Scene
from reflex_aif.tables.reaching import Reaches, read_reaching
from reflex_aif.tables.reading import MEASURED
from reflex_aif.tables.scenes import scene_of
from reflex_aif.tables.sheet import Sheet, named

MAX_GROUP_TRIALS = 10_000_000


@dataclass(frozen=True, eq=False)
class Role:
    number: int
    changes: dict[str, float]  # to the scene, which make this person
    labels: dict[str, Any]  # `participant`, and from a table perhaps `group` and `schedule`
    reaches: Reaches | None = None  # their part of a table
    given: Table | None = None  # what that adds to each row: its `trial`, and what was observed


def cast(scene: Scene, participants: int | None, sheet: Sheet | None = None) -> list[Role]:
    """By default a person for each schedule. Someone who is alone is the scene's own person.

    People are numbered group by group, as any run of numbers is evenly spread.
    """
    if participants is not None:
        check_whole("participants", participants, 1, MAX_PARTICIPANTS)
    schedules = _schedules(scene, sheet) if sheet else []
    count = int(participants or len(schedules) or 1)
    taken = [schedules[number * len(schedules) // count] for number in range(count) if schedules]
    _check_size(count, sum(len(r.rows) for r, _ in taken) or count * scene.task.trials)
    if participants is None and count == 1:
        people = [participant(scene, 0, {key: {} for key in TRAITS}) | {"seed": scene.seed}]
    else:
        people = [participant(scene, number) for number in range(count)]
    if not sheet:
        return [Role(n, changes, {"participant": n}) for n, changes in enumerate(people)]
    roles = []
    for number, (changes, (reaches, given)) in enumerate(zip(people, taken, strict=True)):
        labels: dict[str, Any] = {"group": reaches.group} if "group" in sheet else {}
        labels["participant"] = number
        if "participant" in sheet:
            labels["schedule" if participants else "participant"] = reaches.name
        roles.append(Role(number, changes, labels, reaches, given))
    return roles


def own_scene(settings: Scene, sheet: Sheet, name: str | None) -> Scene:
    """That of one person of a table, who is named as NAME or GROUP/NAME unless they are alone."""
    people = [(role, role.reaches) for role in cast(settings, None, sheet) if role.reaches]
    labels = [(reaches.group, reaches.name) for _, reaches in people]
    role, reaches = people[named(labels, name, sheet.source)]
    return load_scene(scene_of(settings, reaches.rows), role.changes)


def _schedules(scene: Scene, sheet: Sheet) -> list[tuple[Reaches, Table]]:
    people = read_reaching(sheet)
    groups = {group: i for i, group in enumerate(dict.fromkeys(p.group for p in people))}
    trial = sheet.labels("trial")
    if "trial" in sheet and all(map(_is_whole, sheet.columns["trial"].texts)):
        trial = trial.astype(int)
    schedules = []
    for person in sorted(people, key=lambda person: groups[person.group]):
        rows = person.rows.copy()
        rows["vision"] &= scene.vision.visible
        given = {"trial": trial[person.indices] if "trial" in sheet else np.arange(len(rows))}
        given |= {f"observed_{name}": getattr(person, name) for name in MEASURED if name in sheet}
        schedules.append((replace(person, rows=rows), given))
    return schedules


def _is_whole(text: str) -> bool:
    return text.isdecimal() and len(text) < 10 and str(int(text)) == text


def _check_size(people: int, trials: int) -> None:
    if people > MAX_PARTICIPANTS:
        raise InputError(
            f"the table has {people:,} participants, and the limit is {MAX_PARTICIPANTS:,}. "
            "Split it, or give fewer with --participants"
        )
    if trials > MAX_GROUP_TRIALS:
        raise InputError(
            f"the group would make {trials:,} trials, and the limit is {MAX_GROUP_TRIALS:,}. "
            "Use fewer participants or trials"
        )
