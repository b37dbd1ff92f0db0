"""A simulated group: one scene or table, played by people who differ."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from reflex_aif.analysis.group_results import FILES, SCENE, SETTINGS, Group
from reflex_aif.analysis.parallel import check_workers, gather
from reflex_aif.analysis.players import Bodiless, Embodied
from reflex_aif.analysis.roles import cast
from reflex_aif.errors import InputError
from reflex_aif.scene.files import load_scene
from reflex_aif.scene.schema import Scene
from reflex_aif.tables.reading import TableSource, is_table, read_table
from reflex_aif.tables.scenes import table_settings
from reflex_aif.tables.sheet import Sheet

if TYPE_CHECKING:
    from reflex_aif.simulation import SceneSource


class Study:
    """A group that has been checked, and is ready to run.

    With a `sheet`, the schedules are the table's and `scene` comes from `table_settings`.
    """

    def __init__(
        self,
        scene: Scene,
        participants: int | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        body: bool = True,
        sheet: Sheet | None = None,
    ) -> None:
        if not scene.arm.is_human:
            raise InputError(
                f"participants need the human arm, and so does --no-body, but arm.model is "
                f"{scene.arm.model!r}. Try the scene rotation, or run this one without them"
            )
        roles = cast(scene, participants, sheet)
        if not body:
            check_workers(jobs)
            if scheduler is not None:
                raise InputError("--no-body runs in one process. Remove --scheduler")
        self._players = Embodied(scene, roles, jobs, scheduler) if body else Bodiless(scene, roles)
        self.planned, self._body = len(roles), body
        self.files = (*FILES, SETTINGS if sheet else SCENE)
        self._row_for_row = sheet is not None and participants is None

    def run(
        self,
        advance: Callable[[int], None] = lambda done: None,
        stopped: Callable[[], bool] = lambda: False,
    ) -> Group:
        """After Ctrl-C, or once `stopped()`, the group holds those who had finished."""
        done = gather(self._players, advance, stopped)
        done.sort(key=lambda person: person.number)
        return Group(self._players.scene, done, self.planned, self._body, self._row_for_row)


def run_group(
    scene: "SceneSource | TableSource",
    participants: int | None = None,
    changes: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    *,
    body: bool = True,
    columns: Mapping[str, str] | None = None,
) -> Group:
    """Play a scene of the human arm, or a table of trials, once for each participant.

    A table has by default a person for each of its participants, and `columns` maps our names to
    its own. With the body the people share all the cores, unless `jobs` says otherwise.
    """
    source: Any = scene
    if is_table(source):
        sheet = read_table(source, columns)
        return Study(table_settings(changes), participants, jobs, scheduler, body, sheet).run()
    if columns:
        raise InputError("columns names those of a table, and this is a scene. Remove it")
    return Study(load_scene(source, changes), participants, jobs, scheduler, body).run()
