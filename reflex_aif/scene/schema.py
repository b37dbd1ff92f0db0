"""The keys of a scene. Units are SI, angles are radians, and positions are in the world frame."""

import re
from numbers import Real
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from reflex_aif.brain.parameters import Lesions, Parameters
from reflex_aif.chooser import ChooserSettings
from reflex_aif.chooser.cue import MAX_CUE_TARGETS
from reflex_aif.chooser.heft import MAX_BOXES, HeftSettings
from reflex_aif.errors import unknown
from reflex_aif.limits import MAX_DELAY, MAX_OBSTACLES, MAX_TARGETS, MAX_TRIALS, RATE, ticks
from reflex_aif.output.manifest import FORMAT_VERSION
from reflex_aif.scene.cubes import CubesSection, errand_time
from reflex_aif.scene.events import Hint, Jump, Pulse, Push, SensorFailure, Tap, Vibration
from reflex_aif.scene.fields import Chance, Duration, Index, Modest, Seconds, Triple
from reflex_aif.scene.laboratory import Block, MusclesSection, Vision
from reflex_aif.scene.target import ROBOT_ONLY, Target
from reflex_aif.scene.things import FRICTION, Obstacle, Table, Wall, solid_things
from reflex_aif.section import AnyCase, Count, Number, Section
from reflex_aif.world.hardware import HardwareSection
from reflex_aif.world.things import Thing

HUMAN_DELAY = 0.025  # s, around the spinal loop
TYPICAL_DELAY = 0.001  # s, of a robot's senses


class ArmSection(Section):
    model: Annotated[str, Field(min_length=1)]
    hand: str | None = None
    start: tuple[Modest, ...] | None = None
    base_rpy: Triple = (0.0, 0.0, 0.0)
    base: str | None = None
    mass: Annotated[Number, Field(gt=0, le=1e6)] | None = None

    @property
    def is_human(self) -> bool:
        return self.model.lower() == "human"


class WorldSection(Section):
    payload: Annotated[Number, Field(ge=0, le=1e4)] = 0.0
    mass_scale: float | tuple[float, ...] = 1.0

    @field_validator("mass_scale", mode="before")
    @classmethod
    def _factors(cls, value: Any) -> Any:
        for factor in value if isinstance(value, list | tuple) else [value]:
            if (
                isinstance(factor, bool)
                or not isinstance(factor, Real)
                or not 0.01 <= float(factor) <= 100
            ):
                raise ValueError(
                    f"it is {str(value)[:60]}. Give a number from 0.01 to 100, or one a joint"
                )
        return value


class Proprioception(Section):
    delay: Annotated[Number, Field(ge=0, le=MAX_DELAY)] = 0.0
    noise: Annotated[Number, Field(ge=0, le=1)] = 0.0


class CameraSection(Section):
    rate: Annotated[Number, Field(ge=1, le=RATE)] = 30.0
    delay: Annotated[Number, Field(ge=0, le=MAX_DELAY)] = 0.032
    noise: Annotated[Number, Field(ge=0, le=1)] = 0.001


class Cue(Section):
    target: Index
    agent: Annotated[Literal["efe", "greedy", "exact"], AnyCase] = "efe"
    reward_probability: Chance = 0.8
    reliability: Chance = 1.0
    preference_precision: Annotated[Number, Field(ge=1e-6, le=1e6)] = 4.0


class PayoffChange(Section):
    trial: Index
    probabilities: tuple[Chance, ...]


class PayoffSection(Section):
    switch_rate: Chance = 0.0
    reverse_every: Annotated[Count, Field(ge=1, le=MAX_TRIALS)] | None = None
    changes: tuple[PayoffChange, ...] = ()


class Task(Section):
    order: Annotated[Literal["choose", "cycle"], AnyCase] = "choose"
    instruction: Annotated[Literal["reach", "relax"], AnyCase] = "reach"
    corrections: bool = True
    trials: Annotated[Count, Field(ge=1, le=MAX_TRIALS)] = 100
    movement_time: Annotated[Number, Field(ge=0.05, le=600)] = 0.6
    hold_time: Seconds = 0.3
    window: Duration | None = None
    return_time: Duration | None = None

    @property
    def judged_after(self) -> float:
        return self.window or round(self.movement_time + 0.4, 6)

    @property
    def back_after(self) -> float:
        return self.return_time or round(self.movement_time + 0.2, 6)

    @property
    def trial_ticks(self) -> int:
        return ticks(self.hold_time) + ticks(self.judged_after) + ticks(self.back_after)


class Intervention(Section):
    """What a user did during a run: at `time` since it began, `key` was set to `value`."""

    time: Annotated[Number, Field(ge=0, le=1e10)]
    key: Annotated[str, AnyCase]
    value: bool | float | tuple[float, ...]

    @model_validator(mode="after")
    def _valid(self) -> Self:
        table, _, name = self.key.partition(".")
        if table == "controller":
            Parameters.checked({name: self.value})
        elif self.key == "world.payload":
            WorldSection.checked({name: self.value})
        elif self.key == "push" or self.target is not None:
            _Vector.checked({"value": self.value})
        else:
            keys = ("push", "world.payload", "controller.KEY", "targets.INDEX.position")
            raise ValueError(unknown("key to intervene on", self.key, keys))
        return self

    @property
    def target(self) -> int | None:
        found = re.fullmatch(r"targets\.([0-9]{1,9})\.position", self.key)
        return int(found[1]) if found else None


class _Vector(Section):
    value: Triple


class RecordSection(Section):
    rate: Annotated[Number, Field(ge=0.001, le=RATE)] = 100.0


class Scene(Section):
    format_version: Count = FORMAT_VERSION
    seed: Annotated[Count, Field(ge=0, lt=2**63)] = 0
    arm: ArmSection
    world: WorldSection = WorldSection.model_construct()
    hardware: HardwareSection = HardwareSection.model_construct()
    camera: CameraSection | None = None
    proprioception: Proprioception = Field(Proprioception.model_construct(), validate_default=True)
    vision: Vision = Vision.model_construct()
    muscles: MusclesSection = MusclesSection.model_construct()
    lesions: Lesions = Lesions.model_construct()
    wall: Wall | None = None
    table: Table | None = None
    obstacles: tuple[Obstacle, ...] = ()
    controller: Parameters = Parameters.model_construct()
    chooser: ChooserSettings = ChooserSettings.model_construct()
    payoffs: PayoffSection = PayoffSection.model_construct()
    cue: Cue | None = None
    cubes: CubesSection | None = None
    heft: HeftSettings | None = None
    blocks: tuple[Block, ...] = ()
    task: Task = Field(Task.model_construct(), validate_default=True)
    targets: tuple[Target, ...]
    pushes: tuple[Push, ...] = ()
    pulses: tuple[Pulse, ...] = ()
    taps: tuple[Tap, ...] = ()
    vibrations: tuple[Vibration, ...] = ()
    faults: tuple[SensorFailure, ...] = ()
    jumps: tuple[Jump, ...] = ()
    hints: tuple[Hint, ...] = ()
    interventions: tuple[Intervention, ...] = ()
    record: RecordSection = RecordSection.model_construct()

    @property
    def all_blocks(self) -> tuple[Block, ...]:
        """A scene with no blocks is one block of plain reaching."""
        return self.blocks or (Block(trials=self.task.trials),)

    @property
    def feedback_delay(self) -> float | None:
        """The longest, if any cursor is shown only after its reach."""
        late = [b.feedback_delay for b in self.blocks if b.endpoint_only or b.feedback_delay]
        return max(late, default=None)

    @property
    def things(self) -> list[Thing]:
        """What the links collide with. The human arm's wall is a spring at the hand instead."""
        return [] if self.arm.is_human else solid_things(self.wall, self.table, self.obstacles)

    @property
    def cube_things(self) -> list[Thing]:
        return self.cubes.things(self.table, self.targets) if self.cubes and self.table else []

    @property
    def learns_payoffs(self) -> bool:
        """Whether its chooser has a Beta belief about each target."""
        return not (self.cue or self.heft)

    @field_validator("format_version")
    @classmethod
    def _readable(cls, version: int) -> int:
        if version != FORMAT_VERSION:
            raise ValueError(f"this release reads {FORMAT_VERSION}, not {version}. Upgrade it")
        return version

    @field_validator("proprioception")
    @classmethod
    def _usual_delay(cls, section: Proprioception, info: ValidationInfo) -> Proprioception:
        if "arm" in info.data and info.data["arm"].is_human:
            return section.with_default(delay=HUMAN_DELAY)
        typical = "hardware" in info.data and info.data["hardware"].profile == "typical"
        return section.with_default(delay=TYPICAL_DELAY) if typical else section

    @field_validator("task")
    @classmethod
    def _task_of_blocks(cls, task: Task, info: ValidationInfo) -> Task:
        if total := sum(block.trials for block in info.data.get("blocks", ())):
            order = "choose" if info.data.get("cue") else "cycle"
            task = task.with_default(trials=total, order=order)
            if total > MAX_TRIALS:
                raise ValueError(
                    f"the blocks have {total:,} trials, and the limit is {MAX_TRIALS:,}"
                )
            if task.trials != total:
                raise ValueError(
                    f"trials is {task.trials}, but the blocks have {total}. "
                    "Remove it, and change the blocks' own, such as blocks.0.trials"
                )
        if info.data.get("cubes"):
            return task.with_default(window=errand_time(task.movement_time, info.data.get("heft")))
        return task

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not 1 <= len(self.targets) <= MAX_TARGETS:
            raise ValueError(f"targets: there are {len(self.targets)}. Give 1 to {MAX_TARGETS}")
        reach = ticks(self.task.judged_after)
        for key in ("pushes", "pulses", "taps", "vibrations"):
            self._check_events(key, reach + ticks(self.task.back_after), "the trial ends")
        self._check_laboratory()
        self._check_hardware()
        self._check_events("jumps", reach, "the reach is judged")
        self._check_events("hints", reach, "the reach is judged")
        for i, hint in enumerate(self.hints):
            _check_index(f"hints.{i}.target", hint.target, len(self.targets), "targets")
        for i, change in enumerate(self.payoffs.changes):
            if len(change.probabilities) != len(self.targets):
                raise ValueError(
                    f"payoffs.changes.{i}.probabilities has {len(change.probabilities)} numbers. "
                    f"Give one for each of the {len(self.targets)} targets"
                )
        self._check_interventions()
        if self.cue:
            self._check_cue(self.cue)
        if self.cubes:
            self._check_cubes(self.cubes)
        if self.heft:
            self._check_heft()
        return self

    def _check_interventions(self) -> None:
        end = self.task.trials * self.task.trial_ticks
        for i, done in enumerate(self.interventions):
            key = f"interventions.{i}"
            _check_index(f"{key}: the target", done.target or 0, len(self.targets), "targets")
            if ticks(done.time) > end:
                raise ValueError(
                    f"{key}.time is {done.time:g}, but the run ends at {end / RATE:g} s. "
                    "Lower it, raise task.trials, or drop them all with interventions = []"
                )

    def _check_laboratory(self) -> None:
        human_only = [
            k for k in ("vision", "muscles") if getattr(self, k).model_dump(exclude_defaults=True)
        ]
        human_only += [k for k in ("taps", "vibrations") if getattr(self, k)]
        human_only += self.lesions.human_only + ["task.corrections"] * (not self.task.corrections)
        human_only += self.controller.human_only
        for i, block in enumerate(self.blocks):
            human_only += [f"blocks.{i}.{key}" for key in block.human_only]
            for target in block.targets or ():
                _check_index(f"blocks.{i}.targets", target, len(self.targets), "targets")
            if (block.targets or block.shuffle) and self.task.order != "cycle":
                raise ValueError(f'blocks.{i}.targets are taken in turn. Set task.order = "cycle"')
        if human_only and not self.arm.is_human:
            raise ValueError(f'{human_only[0]} needs arm.model = "human". Set that, or remove it')

    def _check_hardware(self) -> None:
        used: dict[str, object] = {"hardware": self.hardware.model_dump(exclude_defaults=True)}
        used |= {"camera": self.camera, "table": self.table, "obstacles": self.obstacles}
        used["cubes"] = self.cubes
        used["wall.friction"] = self.wall and self.wall.friction != FRICTION
        if (count := len(self.obstacles)) > MAX_OBSTACLES:
            raise ValueError(f"obstacles: there are {count}. Give at most {MAX_OBSTACLES}")
        used |= {f"controller.{key}": True for key in self.controller.robot_only}
        for i, target in enumerate(self.targets):
            used |= {f"targets.{i}.{key}": True for key in target.asks if key in ROBOT_ONLY}
        for key, value in (used | {"faults": self.faults}).items():
            if value and self.arm.is_human:
                raise ValueError(f"{key} is for robots, and the human arm has muscles. Remove it")
        for i, fault in enumerate(self.faults):
            if fault.sense == "camera" and not self.camera:
                raise ValueError(f"faults.{i} is of a camera, and there is none. Add [camera]")

    def _check_cue(self, cue: Cue) -> None:
        _check_index("cue.target", cue.target, len(self.targets), "targets")
        if not 3 <= len(self.targets) <= MAX_CUE_TARGETS:
            raise ValueError(f"cue: give 3 to {MAX_CUE_TARGETS} targets, the cue among them")
        others = self.chooser.model_dump(exclude_defaults=True).keys() - {"effort_cost"}
        if others or self.hints or self.payoffs.model_dump(exclude_defaults=True):
            raise ValueError(
                "[cue] sets the payoffs and the agent itself. Remove [payoffs], [[hints]] and all "
                "of [chooser] but effort_cost, and choose with cue.agent"
            )

    def _check_cubes(self, cubes: CubesSection) -> None:
        if not self.table:
            raise ValueError("[cubes] stand on a table. Add [table], with its height")
        cubes.check_room(self.table, self.targets)
        used = {key: getattr(self, key) for key in ("cue", "blocks", "jumps", "hints")}
        used["task.instruction"] = self.task.instruction == "relax"
        used["interventions on a target"] = any(i.target is not None for i in self.interventions)
        for key in (key for key, value in used.items() if value):
            raise ValueError(f"{key} cannot go with [cubes]. Remove one of them")

    def _check_heft(self) -> None:
        if not self.cubes:
            raise ValueError("[heft] needs [cubes], to stand for its boxes. Add that table")
        if self.cubes.mass[0] == self.cubes.mass[1]:
            raise ValueError("[heft] needs a heavy box. Raise the second number of cubes.mass")
        if not 2 <= len(self.targets) <= MAX_BOXES:
            raise ValueError(f"heft: give 2 to {MAX_BOXES} targets, one above each box")
        given = [self.chooser, self.payoffs]
        if (
            any(section.model_dump(exclude_defaults=True) for section in given)
            or any(target.reward_probability < 1 for target in self.targets)
            or self.task.order != "choose"
        ):
            raise ValueError(
                "[heft] sets the payoffs and the agent itself. Remove [chooser], [payoffs], "
                "task.order and each reward_probability, and choose with heft.agent"
            )

    def _check_events(self, key: str, last: int, ending: str) -> None:
        for i, event in enumerate(getattr(self, key)):
            _check_index(f"{key}.{i}.trial", event.trial, self.task.trials, "trials")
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
