"""Fitting a whole table, with its participants shared among workers."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from reflex_aif.analysis.parallel import check_workers, gather, outcomes
from reflex_aif.checks import check_whole
from reflex_aif.errors import InputError, unknown
from reflex_aif.fitting.model import Family, Person
from reflex_aif.fitting.person import Job, fit_person
from reflex_aif.fitting.results import FILES, RECOVERY, Fit
from reflex_aif.limits import MAX_PARTICIPANTS
from reflex_aif.tables.reading import TableSource, read_table
from reflex_aif.tables.sheet import Sheet

MAX_TRIALS_EACH = 50_000


class Fitting:
    """A table that has been checked, and is ready to be fitted."""

    def __init__(
        self,
        sheet: Sheet,
        models: str | Iterable[str] | None = None,
        recovery: bool = False,
        seed: int = 0,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        check_whole("seed", seed, 0)
        check_workers(jobs, scheduler)
        self._sheet, self._family, self._workers = sheet, _family_of(sheet), (jobs, scheduler)
        family, people = self._family, self._family.read(sheet)
        _check_size(sheet, people)
        names = _chosen(family, models)
        self._jobs = [Job(family, names, p, (seed, i), recovery) for i, p in enumerate(people)]
        self.planned, self.files = len(people), (*FILES, *[RECOVERY] * recovery)
        self._models = {name: family.models[name] for name in names}
        for model in self._models.values():  # compile here, once, for all the workers
            middle = [parameter.median for parameter in model.parameters]
            twin = model.simulate(middle, people[0], np.random.default_rng(0))
            model.replay(twin, np.zeros(len(twin.indices), bool))(middle)

    def run(
        self,
        advance: Callable[[int], None] = lambda done: None,
        stopped: Callable[[], bool] = lambda: False,
    ) -> Fit:
        """After Ctrl-C, or once `stopped()`, the fit holds those who were done."""
        done = dict(gather(outcomes(fit_person, self._jobs, *self._workers), advance, stopped))
        people = [done[index] for index in sorted(done)]
        return Fit(self._family, self._models, self._sheet, people, self.planned)


def fit(
    table: TableSource,
    models: str | Iterable[str] | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    recovery: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Fit:
    """Fit models to each participant in a table of reaches or of choices.

    `table` is a path, a DataFrame or a mapping of columns, and `columns` maps our names to its own.
    With `recovery`, each fit is simulated and fitted again. `seed` affects only the simulations.
    """
    done = Fitting(read_table(table, columns), models, recovery, seed, jobs, scheduler).run()
    if not done.people:
        raise KeyboardInterrupt
    return done


def _family_of(sheet: Sheet) -> Family:
    """Only that one is imported, since each takes a while to load."""
    if "target_deg" in sheet or "hand_angle_deg" in sheet:
        from reflex_aif.fitting.reaching import REACHING

        return REACHING
    if "target" in sheet or "reward" in sheet:
        from reflex_aif.fitting.choices import CHOICES

        return CHOICES
    headings = [*(column.heading for column in sheet.columns.values()), *sheet.others]
    raise InputError(
        f"{sheet.source} needs the columns target_deg and hand_angle_deg for reaches, or target "
        "and reward for choices. Name yours with --column OURS=THEIRS. "
        f"Its columns are: {', '.join(headings):.400}"
    )


def _check_size(sheet: Sheet, people: Sequence[Person]) -> None:
    if len(people) > MAX_PARTICIPANTS:
        raise InputError(
            f"{sheet.source} has {len(people):,} participants, and the limit is "
            f"{MAX_PARTICIPANTS:,}. Split the table"
        )
    if (longest := max(len(person.indices) for person in people)) > MAX_TRIALS_EACH:
        raise InputError(
            f"{sheet.source} has a participant with {longest:,} trials, and the limit is "
            f"{MAX_TRIALS_EACH:,}. Keep fewer, or name people with --column participant=THEIRS"
        )


def _chosen(family: Family, models: str | Iterable[str] | None) -> tuple[str, ...]:
    if models is None:
        return tuple(name for name in family.models if name not in family.on_request)
    words = [models] if isinstance(models, str) else models
    names = tuple(dict.fromkeys(n.strip().lower() for word in words for n in str(word).split(",")))
    for name in names or [""]:
        if name not in family.models:
            raise InputError(unknown(f"model of {family.name}", name, family.models))
    return names
