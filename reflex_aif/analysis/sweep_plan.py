"""Which runs a sweep is made of, and how one of them is done on any machine."""

import contextlib
import hashlib
import itertools
import json
import math
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from reflex_aif import __version__
from reflex_aif.analysis.measures import block_ends
from reflex_aif.arm.catalogue import ARMS
from reflex_aif.arm.meshes import BUNDLED_URDF
from reflex_aif.checks import check_whole
from reflex_aif.errors import DivergenceError, InputError
from reflex_aif.limits import MAX_CONDITIONS, MAX_RUNS
from reflex_aif.protocol import Factory
from reflex_aif.results import Results
from reflex_aif.scene.complete import completed, scene_arm
from reflex_aif.scene.files import load_scene
from reflex_aif.scene.saved import ArmFiles, read_arm_files, scene_files, with_arm_files
from reflex_aif.scene.schema import Scene
from reflex_aif.simulation import Simulation, run

Row = dict[str, Any]

_COUNTS = ("trials", "hits", "rewards")
FIGURES = (*_COUNTS, "mean_endpoint_error", "max_endpoint_error", "mean_effort", "regret")
_NO_TRACE = {"record.rate": 0.001}  # the least: a sample every 1000 s
_REHEARSED_TICKS = 3000


@dataclass(frozen=True)
class Run:
    """All that a worker needs."""

    scene: Scene
    seed: int
    files: ArmFiles
    controller: Factory | None


class Plan:
    """Every combination of the varied values, a *condition*, with each seed.

    Runs are numbered with the first key changing slowest, and the seed fastest.
    """

    def __init__(
        self,
        scene: Scene,
        vary: Mapping[str, Iterable[Any]],
        seeds: int,
        controller: Factory | None = None,
    ) -> None:
        check_whole("seeds", seeds, 1)
        self.scene, self.vary, self._controller = scene, _checked(vary), controller
        count = math.prod(map(len, self.vary.values()))
        self.runs = count * int(seeds)
        if count > MAX_CONDITIONS or self.runs > MAX_RUNS:
            raise InputError(
                f"the sweep has {count:,} combinations and {self.runs:,} runs, and the limits are "
                f"{MAX_CONDITIONS:,} and {MAX_RUNS:,}. Give fewer values or seeds"
            )
        self.seeds = range(scene.seed, scene.seed + int(seeds))
        load_scene(scene, {"seed": self.seeds[-1]})
        self.conditions = [
            dict(zip(self.vary, values, strict=True))
            for values in itertools.product(*self.vary.values())
        ]
        self._scenes = [load_scene(scene, changes | _NO_TRACE) for changes in self.conditions]
        arms = {each.arm: each for each in (*self._scenes, scene)}
        schemas = {section: scene_arm(each) for section, each in arms.items()}
        for each in self._scenes:
            completed(each, schemas[each.arm])
        self._completed = completed(scene, schemas[scene.arm])
        by_model = {section.model: each for section, each in arms.items()}
        self._files = {model: read_arm_files(each) for model, each in by_model.items()}
        self._homes = {scene.arm.model: "arm"}
        for model in (m for m in by_model if self._files[m] and m != scene.arm.model):
            self._homes[model] = f"arms/{len(self._homes)}"

    def __getitem__(self, index: int) -> Run:
        condition, seed = divmod(index, len(self.seeds))
        scene = self._scenes[condition]
        return Run(scene, self.seeds[seed], self._files[scene.arm.model], self._controller)

    def label(self, index: int) -> Row:
        condition, seed = divmod(index, len(self.seeds))
        return self.conditions[condition] | {"seed": self.seeds[seed]}

    def files(self) -> dict[str, bytes]:
        """The scene before any key is varied, and every arm of the user's that a run has."""
        return scene_files(self._completed, self._files[self.scene.arm.model]) | {
            f"{home}/{name}": content
            for model, home in self._homes.items()
            for name, content in self._files[model].items()
        }

    @property
    def arms(self) -> dict[str, str]:
        """Where `files` has each URDF that a varied key names."""
        return {
            changes.get("arm.model", each.arm.model): f"{home}/{BUNDLED_URDF}"
            for changes, each in zip(self.conditions, self._scenes, strict=True)
            if changes.keys() & {"arm", "arm.model"} and self._files[each.arm.model]
            for home in [self._homes[each.arm.model]]
        }

    def fingerprint(self) -> str:
        """A digest of all that decides the rows. Where the files lie does not."""
        table = self.scene.model_dump()
        if self.scene.arm.model not in ARMS:
            del table["arm"]["model"]
        described = [__version__, table, self.vary, len(self.seeds)]
        if self._controller:  # its code may have been edited, so no two sweeps count as the same
            described.append(uuid.uuid4().hex)
        digest = hashlib.sha256(json.dumps(described).encode())
        for files in self._files.values():
            for content in files.values():
                digest.update(content)
        return digest.hexdigest()[:16]

    def rehearse(self) -> None:
        """Begin a run with each word, and each key's first and last value.

        That compiles what the workers will need, once, so that they find the cache warm.
        """
        first = self.conditions[0]
        chosen = {0} | {
            self.conditions.index(first | {key: value})
            for key, values in self.vary.items()
            for value in (values[-1], *(v for v in values if isinstance(v, str)))
        }
        for scene in (self._scenes[i] for i in sorted(chosen)):
            with (
                contextlib.suppress(DivergenceError),
                Simulation(scene, self._controller) as simulation,
            ):
                simulation.step(min(scene.task.trial_ticks, _REHEARSED_TICKS))


def _checked(vary: Mapping[str, Iterable[Any]]) -> dict[str, list[Any]]:
    """The keys in lower case, and their values as plain numbers, text, lists and tables."""
    if not isinstance(vary, Mapping):
        raise InputError('vary maps keys to their values, such as {"world.payload": [0, 1]}')
    checked: dict[str, list[Any]] = {}
    for given, values in vary.items():
        key = str(given).strip().lower()
        if key in checked:
            raise InputError(f"{key} is varied twice. Give all its values at once")
        if key == "seed":
            raise InputError("seed cannot be varied. Give --seeds N, and --seed for the first")
        if key.partition(".")[0] == "record":
            raise InputError(f"{key} changes nothing, as a sweep keeps no traces. Remove it")
        if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
            raise InputError(f"{key} is given {values!r}. Give a list of values")
        some = itertools.islice(values, MAX_CONDITIONS + 1)
        texts = [json.dumps(value, default=_plain) for value in some]
        if not texts or len(set(texts)) < len(texts):
            raise InputError(f"{key} needs one or more values, and each only once")
        checked[key] = [json.loads(text) for text in texts]
    return checked


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


def perform(job: Run) -> Row:
    """The run's status, reason and figures. Nothing that goes wrong in it ends the sweep."""
    try:
        with with_arm_files(job.scene, job.files) as scene:
            results = run(scene, {"seed": job.seed}, job.controller)
            return {"status": "finished", "reason": ""} | _figures(results)
    except DivergenceError as error:
        return unfinished("diverged", str(error))
    except Exception as error:
        return unfinished("failed", f"{type(error).__name__}: {error}")


def unfinished(status: str, reason: str) -> Row:
    """It has no figures: those of the trials before a blow-up would flatter the run."""
    return {"status": status, "reason": reason} | dict.fromkeys(FIGURES)


def _figures(results: Results) -> Row:
    trials = results.trials
    chosen = trials["payoff"][np.arange(len(trials["target"])), trials["target"]]
    figures = results.summary | {
        "mean_effort": float(trials["effort"].mean()),
        "regret": float((trials["payoff"].max(axis=1) - chosen).sum()),
    }
    ends = block_ends(results.scene, trials) if results.scene.blocks else {}
    by_block = {f"{name}_{i}": mean for i, end in ends.items() for name, mean in end.items()}
    return {name: figures[name] for name in FIGURES} | by_block
