"""Whether a scene's tables, each valid by itself, make sense together."""

from typing import TYPE_CHECKING

from reflex_aif.chooser.cue import MAX_CUE_TARGETS
from reflex_aif.chooser.heft import MAX_BOXES
from reflex_aif.errors import InputError
from reflex_aif.limits import MAX_OBSTACLES, MAX_TARGETS, RATE, ticks
from reflex_aif.scene.cubes import CubesSection
from reflex_aif.scene.sections import Cue
from reflex_aif.scene.target import ROBOT_ONLY
from reflex_aif.scene.things import FRICTION

if TYPE_CHECKING:
    from reflex_aif.scene.schema import Scene


def check_consistent(scene: "Scene") -> None:
    if not 1 <= len(scene.targets) <= MAX_TARGETS:
        raise ValueError(f"targets: there are {len(scene.targets)}. Give 1 to {MAX_TARGETS}")
    reach = ticks(scene.task.judged_after)
    for key in ("pushes", "pulses", "taps", "vibrations"):
        _check_events(scene, key, reach + ticks(scene.task.back_after), "the trial ends")
    _check_laboratory(scene)
    _check_hardware(scene)
    _check_events(scene, "jumps", reach, "the reach is judged")
    _check_events(scene, "hints", reach, "the reach is judged")
    for i, hint in enumerate(scene.hints):
        _check_index(f"hints.{i}.target", hint.target, len(scene.targets), "targets")
    for i, change in enumerate(scene.payoffs.changes):
        if len(change.probabilities) != len(scene.targets):
            raise ValueError(
                f"payoffs.changes.{i}.probabilities has {len(change.probabilities)} numbers. "
                f"Give one for each of the {len(scene.targets)} targets"
            )
    _check_interventions(scene)
    if scene.cue:
        _check_cue(scene, scene.cue)
    if scene.cubes:
        _check_cubes(scene, scene.cubes)
    if scene.heft:
        _check_heft(scene)


def check_playable(scene: "Scene") -> None:
    """Refuse slips that would give a wrong run. Such a scene still opens, so its results can."""
    for i, change in enumerate(scene.payoffs.changes):
        if change.trial >= scene.task.trials:
            raise InputError(
                f"payoffs.changes.{i}.trial is {change.trial}, but the trials are 0 to "
                f"{scene.task.trials - 1}. Lower it, raise task.trials, or remove the change"
            )
    if (delay := scene.feedback_delay) is not None:
        needed = round(scene.task.movement_time + scene.vision.lag + delay + 0.2, 6)
        if scene.task.judged_after < needed:
            raise InputError(
                f"task.window is {scene.task.judged_after:g}, so a reach would be over before its "
                f"cursor is shown. Remove it, or raise it to {needed:g}"
            )
    end = scene.task.trials * scene.task.trial_ticks / RATE
    for i, fault in enumerate(scene.faults):
        if fault.time >= end:
            raise InputError(
                f"faults.{i}.time is {fault.time:g}, but the run ends at {end:g} s. "
                "Lower it, raise task.trials, or remove the fault"
            )


def _check_interventions(scene: "Scene") -> None:
    end = scene.task.trials * scene.task.trial_ticks
    for i, done in enumerate(scene.interventions):
        key = f"interventions.{i}"
        _check_index(f"{key}: the target", done.target or 0, len(scene.targets), "targets")
        if ticks(done.time) > end:
            raise ValueError(
                f"{key}.time is {done.time:g}, but the run ends at {end / RATE:g} s. "
                "Lower it, raise task.trials, or drop them all with interventions = []"
            )


def _check_laboratory(scene: "Scene") -> None:
    human_only = [
        k for k in ("vision", "muscles") if getattr(scene, k).model_dump(exclude_defaults=True)
    ]
    human_only += [k for k in ("taps", "vibrations") if getattr(scene, k)]
    human_only += scene.lesions.human_only + ["task.corrections"] * (not scene.task.corrections)
    human_only += scene.controller.human_only
    for i, block in enumerate(scene.blocks):
        human_only += [f"blocks.{i}.{key}" for key in block.human_only]
        for target in block.targets or ():
            _check_index(f"blocks.{i}.targets", target, len(scene.targets), "targets")
        if (block.targets or block.shuffle) and scene.task.order != "cycle":
            raise ValueError(f'blocks.{i}.targets are taken in turn. Set task.order = "cycle"')
    if human_only and not scene.arm.is_human:
        raise ValueError(f'{human_only[0]} needs arm.model = "human". Set that, or remove it')


def _check_hardware(scene: "Scene") -> None:
    used: dict[str, object] = {"hardware": scene.hardware.model_dump(exclude_defaults=True)}
    used |= {"camera": scene.camera, "table": scene.table, "obstacles": scene.obstacles}
    used["cubes"] = scene.cubes
    used["wall.friction"] = scene.wall and scene.wall.friction != FRICTION
    if (count := len(scene.obstacles)) > MAX_OBSTACLES:
        raise ValueError(f"obstacles: there are {count}. Give at most {MAX_OBSTACLES}")
    used |= {f"controller.{key}": True for key in scene.controller.robot_only}
    for i, target in enumerate(scene.targets):
        used |= {f"targets.{i}.{key}": True for key in target.asks if key in ROBOT_ONLY}
    for key, value in (used | {"faults": scene.faults}).items():
        if value and scene.arm.is_human:
            raise ValueError(f"{key} is for robots, and the human arm has muscles. Remove it")
    for i, fault in enumerate(scene.faults):
        if fault.sense == "camera" and not scene.camera:
            raise ValueError(f"faults.{i} is of a camera, and there is none. Add [camera]")


def _check_cue(scene: "Scene", cue: Cue) -> None:
    _check_index("cue.target", cue.target, len(scene.targets), "targets")
    if not 3 <= len(scene.targets) <= MAX_CUE_TARGETS:
        raise ValueError(f"cue: give 3 to {MAX_CUE_TARGETS} targets, the cue among them")
    others = scene.chooser.model_dump(exclude_defaults=True).keys() - {"effort_cost"}
    if others or scene.hints or scene.payoffs.model_dump(exclude_defaults=True):
        raise ValueError(
            "[cue] sets the payoffs and the agent itself. Remove [payoffs], [[hints]] and all "
            "of [chooser] but effort_cost, and choose with cue.agent"
        )


def _check_cubes(scene: "Scene", cubes: CubesSection) -> None:
    if not scene.table:
        raise ValueError("[cubes] stand on a table. Add [table], with its height")
    cubes.check_room(scene.table, scene.targets)
    used = {key: getattr(scene, key) for key in ("cue", "blocks", "jumps", "hints")}
    used["task.instruction"] = scene.task.instruction == "relax"
    used["interventions on a target"] = any(i.target is not None for i in scene.interventions)
    for key in (key for key, value in used.items() if value):
        raise ValueError(f"{key} cannot go with [cubes]. Remove one of them")


def _check_heft(scene: "Scene") -> None:
    if not scene.cubes:
        raise ValueError("[heft] needs [cubes], to stand for its boxes. Add that table")
    if scene.cubes.mass[0] == scene.cubes.mass[1]:
        raise ValueError("[heft] needs a heavy box. Raise the second number of cubes.mass")
    if not 2 <= len(scene.targets) <= MAX_BOXES:
        raise ValueError(f"heft: give 2 to {MAX_BOXES} targets, one above each box")
    given = [scene.chooser, scene.payoffs]
    if (
        any(section.model_dump(exclude_defaults=True) for section in given)
        or any(target.reward_probability < 1 for target in scene.targets)
        or scene.task.order != "choose"
    ):
        raise ValueError(
            "[heft] sets the payoffs and the agent itself. Remove [chooser], [payoffs], "
            "task.order and each reward_probability, and choose with heft.agent"
        )


def _check_events(scene: "Scene", key: str, last: int, ending: str) -> None:
    for i, event in enumerate(getattr(scene, key)):
        _check_index(f"{key}.{i}.trial", event.trial, scene.task.trials, "trials")
        if ticks(event.time) >= last:
            raise ValueError(
                f"{key}.{i}.time is {event.time:g}, but {ending} {last / RATE:g} s after the "
                "target's onset. Lower it, or raise task.window"
            )


def _check_index(key: str, index: int, count: int, things: str) -> None:
    if index >= count:
        raise ValueError(
            f"{key} is {index}, but the {things} are 0 to {count - 1}. Lower it, or add {things}"
        )
