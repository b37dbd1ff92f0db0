"""A simulated group: one scene, run by people who differ."""

import contextlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from reflex_aif.analysis.curves import Table
from reflex_aif.analysis.measures import block_ends
from reflex_aif.analysis.participants import TRAITS, participant
from reflex_aif.checks import check_whole
from reflex_aif.errors import DivergenceError, InputError
from reflex_aif.output.destination import publish
from reflex_aif.output.disk import write_files
from reflex_aif.output.manifest import write_summary
from reflex_aif.output.text import table_writer
from reflex_aif.parallel import check_workers, outcomes
from reflex_aif.scene.files import load_scene
from reflex_aif.scene.saved import scene_files
from reflex_aif.scene.schema import Scene
from reflex_aif.simulation import SceneSource, Simulation

FILES = ("scene.toml", "trials.csv", "participants.csv")  # beside the summary
MAX_PARTICIPANTS = 10_000
MAX_GROUP_TRIALS = 10_000_000
NO_TRACE = {"record.rate": 0.001}


@dataclass(frozen=True, eq=False)
class Participant:
    number: int
    changes: dict[str, float]  # to the scene, which repeat this person's run
    trials: Table  # without the columns that have a value for each target
    failure: str  # what went wrong, if the run diverged


@dataclass(frozen=True, eq=False)
class Group:
    scene: Scene  # with every default filled in
    participants: list[Participant]  # whose runs ended, in order
    planned: int

    @property
    def finished(self) -> list[Participant]:
        return [person for person in self.participants if not person.failure]

    @property
    def diverged(self) -> list[Participant]:
        return [person for person in self.participants if person.failure]

    @property
    def status(self) -> str:
        if len(self.participants) < self.planned:
            return "interrupted"
        return "diverged" if self.diverged else "finished"

    @cached_property
    def trials(self) -> Table:
        """One tidy table: a row for each trial of each participant."""
        tables = [
            {"participant": np.full(len(person.trials["trial"]), person.number), **person.trials}
            for person in self.participants
        ]
        names = tables[0] if tables else ()
        return {name: np.concatenate([table[name] for table in tables]) for name in names}

    @property
    def summary(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "participants": self.planned,
            "finished": len(self.finished),
            "diverged": [person.number for person in self.diverged],
            "blocks": self._block_ends() if self.finished else [],
        }

    def _block_ends(self) -> list[dict[str, Any]]:
        """The mean and SD between people, at the end of each block."""
        people = [block_ends(self.scene, person.trials) for person in self.finished]

        def spread(block: int, name: str) -> dict[str, float | None]:
            means = [ends[block][name] for ends in people]
            sd = float(np.std(means, ddof=1)) if len(means) > 1 else None
            return {"mean": float(np.mean(means)), "sd": sd}

        return [{"block": i, **{k: spread(i, k) for k in end}} for i, end in people[0].items()]

    def save(self, folder: str | Path, overwrite: bool = False) -> Path:
        """Write trials.csv, participants.csv, summary.json and scene.toml."""
        return publish(folder, self.write, overwrite)

    def write(self, folder: Path) -> None:
        """Fill an empty folder."""
        header = ["participant", "seed", *TRAITS, "trials", "failure"]
        with table_writer(folder / "participants.csv", header) as table:
            for p in self.participants:
                table.writerow([p.number, *p.changes.values(), len(p.trials["trial"]), p.failure])
        names = self.participants[0].trials if self.participants else ()
        with table_writer(folder / "trials.csv", ["participant", *names]) as table:
            for p in self.participants:
                rows = zip(*(values.tolist() for values in p.trials.values()), strict=True)
                table.writerows((p.number, *row) for row in rows)
        write_summary(folder, self.summary)
        write_files(folder, scene_files(self.scene, {}))


class Study:
    """A group that has been checked, and is ready to run."""

    def __init__(
        self, scene: Scene, participants: int, jobs: int | None = None, scheduler: str | None = None
    ) -> None:
        check_whole("participants", participants, 1, MAX_PARTICIPANTS)
        if not scene.arm.is_human:
            raise InputError(
                f"participants need the human arm, but arm.model is {scene.arm.model!r}. "
                "Try the scene rotation, or run this one without participants"
            )
        if (total := participants * scene.task.trials) > MAX_GROUP_TRIALS:
            raise InputError(
                f"the group would make {total:,} trials, and the limit is {MAX_GROUP_TRIALS:,}. "
                "Use fewer participants or trials"
            )
        check_workers(jobs, scheduler)
        self._scene, self._count = scene, int(participants)
        self._jobs, self._scheduler = jobs, scheduler
        with Simulation(load_scene(scene, NO_TRACE)) as simulation:
            with contextlib.suppress(DivergenceError):
                simulation.step()  # compile here, once, so that the workers find the cache warm
            self._completed = simulation.scene.model_copy(update={"record": scene.record})

    def run(
        self,
        advance: Callable[[int], None] = lambda done: None,
        stopped: Callable[[], bool] = lambda: False,
    ) -> Group:
        """After Ctrl-C, or once `stopped()`, the group holds those who had finished."""
        jobs = [(self._scene, number) for number in range(self._count)]
        done: list[Participant] = []
        with contextlib.suppress(KeyboardInterrupt):
            for _, person in outcomes(_take_part, jobs, self._jobs, self._scheduler):
                done.append(person)
                advance(len(done))
                if stopped():
                    break
        return Group(self._completed, sorted(done, key=lambda p: p.number), self._count)


def run_group(
    scene: SceneSource,
    participants: int,
    changes: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Group:
    """Run a scene of the human arm once for each participant, by default on all the cores."""
    return Study(load_scene(scene, changes), participants, jobs, scheduler).run()


def _take_part(job: tuple[Scene, int]) -> Participant:
    scene, number = job
    changes = participant(scene, number)
    with Simulation(load_scene(scene, changes | NO_TRACE)) as simulation:
        with contextlib.suppress(DivergenceError):
            simulation.run()
        results = simulation.results()
    trials = {name: values for name, values in results.trials.items() if values.ndim == 1}
    return Participant(number, changes, trials, results.failure)
