"""The keys of a scene. Units are SI, angles are radians, and positions are in the world frame."""

from typing import Annotated, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from reflex_aif.brain.parameters import Lesions, Parameters
from reflex_aif.chooser import ChooserSettings
from reflex_aif.chooser.heft import HeftSettings
from reflex_aif.limits import MAX_TRIALS
from reflex_aif.output.manifest import FORMAT_VERSION
from reflex_aif.scene.consistency import check_consistent
from reflex_aif.scene.cubes import CubesSection, errand_time
from reflex_aif.scene.events import Hint, Jump, Pulse, Push, SensorFailure, Tap, Vibration
from reflex_aif.scene.laboratory import Block, MusclesSection, Vision
from reflex_aif.scene.sections import (
    ArmSection,
    CameraSection,
    Cue,
    Intervention,
    PayoffSection,
    Proprioception,
    RecordSection,
    Task,
    WorldSection,
)
from reflex_aif.scene.target import Target
from reflex_aif.scene.things import Obstacle, Table, Wall, solid_things
from reflex_aif.section import Count, Section
from reflex_aif.world.hardware import HardwareSection
from reflex_aif.world.things import Thing

HUMAN_DELAY = 0.025  # s, around the spinal loop
TYPICAL_DELAY = 0.001  # s, of a robot's senses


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
        check_consistent(self)
        return self
