"""The controller's parameters, which are also a scene's [controller] table."""

from typing import Annotated

from pydantic import Field

from reflex_aif.brain.visuomotor.priors import Adaptation
from reflex_aif.limits import MAX_CORTICAL_DELAY
from reflex_aif.section import Number, Section

_FORMER = {"adaptation_limit_deg": 36.6}  # defaults that release 0.1 saved, even for a robot
Lifetime = Annotated[Number, Field(ge=0.01, le=1e9)]


class _AnyArm(Section):
    force_predictions: bool = True
    """Predict tendon force as well as position and velocity. Without it, reaches lag and sag."""

    reflex_precision: Annotated[Number, Field(ge=0, le=1000)] = 1.0
    """A factor on the reflexes' default precision. At 0 the arm is limp; too high, it shakes."""

    sensory_precision: Annotated[Number, Field(ge=0, le=1e12)] = 1e4
    """rad⁻², of the sensed posture. Too high, beliefs cling to the senses and ignore the goal."""

    prior_precision: Annotated[Number, Field(gt=0, le=1e12)] = 1e6
    """rad⁻², of the posture predicted from the last update. Too high, beliefs ignore the senses."""

    goal_rate: Annotated[Number, Field(ge=0.1, le=50)] = 45.0
    """1/s, at which the hand is expected to return to its path. Too low, paths are loose."""

    learning: bool = True
    """Infer the load, and on the human arm the force field and the map to the seen hand."""


class _RobotOnly(Section):
    hand_stiffness: Annotated[Number, Field(ge=0, le=1e5)] = 0.0
    """N/m with which a robot's hand resists a push. At 0 it is as stiff as its reflexes make it."""

    contact_precision: Annotated[Number, Field(ge=0.01, le=1e4)] = 1.0
    """A factor on how sure a robot is that nothing brushes its hand. Raise it to weigh finely."""


class Parameters(Adaptation, _RobotOnly, _AnyArm):
    """None depends on the arm: gains follow from its inertia and the senses' age.

    Those added here, and those of `Adaptation`, act only on the human arm.
    """

    visual_precision: Annotated[Number, Field(ge=0, le=1e7)] = 4e4
    """m⁻², of the seen hand."""

    attenuation: Annotated[Number, Field(ge=1, le=1e6)] = 400.0
    """How many times more precise the tendons are held to be at rest than in movement."""

    co_contraction: Annotated[Number, Field(ge=0, le=1)] = 0.02
    """The least activation of any muscle, for each unit of `reflex_precision`."""

    cortical_delay: Annotated[Number, Field(ge=0, le=MAX_CORTICAL_DELAY)] = 0.025
    """s that the loop through the brain takes, beyond the one through the spine."""

    planning_time: Annotated[Number, Field(ge=0, le=10)] = 0.05
    """s from seeing a target to setting out."""

    felt_spread: Annotated[Number, Field(ge=0, le=1)] = 0.012
    """m by which the felt hand is expected to be off. At 0, vision corrects nothing."""

    offset_lifetime: Lifetime = 1.25
    """s for which that error, and the seen hand's, are expected to last."""

    field_fast_spread: Annotated[Number, Field(ge=0.01, le=100)] = 3.0
    """N s/m, of the part of a force field that passes. Too low, a catch trial undoes much."""

    field_fast_lifetime: Lifetime = 0.7
    """s for which that part is expected to last."""

    field_slow_spread: Annotated[Number, Field(ge=0, le=100)] = 1.3
    """N s/m, of the part that stays. The higher, the sooner and more fully a field is learnt."""

    field_slow_lifetime: Lifetime = 300.0
    """s for which that part is expected to last. The longer, the more fully a field is learnt."""

    field_tuning_deg: Annotated[Number, Field(ge=18, le=90)] = 40.0
    """The width of the units, tuned to the hand's direction, through which a field is learnt."""

    field_memory: Annotated[Number, Field(ge=0.01, le=1e9)] = 0.25
    """m of the hand's travel, over which it is judged how uncertain the field is."""

    bracing: Annotated[Number, Field(ge=0, le=2)] = 1.0
    """Co-contraction goes as the field's inferred spread to this power. At 0 it is fixed."""

    stillness_spread: Annotated[Number, Field(ge=1e-3, le=1e3)] = 0.7
    """rad/s²: how closely the tendons fix the expected acceleration, at rest."""

    tendon_persistence: Annotated[Number, Field(ge=0, le=1)] = 0.5
    """The share of a late tendon signal that is expected still to hold."""

    coasting_time: Lifetime = 0.4
    """s in which motion that no force keeps up is expected to die away."""

    torque_noise: Annotated[Number, Field(ge=0.01, le=1e3)] = 1.5
    """N m that are expected to go unexplained in each 4 ms, during movement."""

    force_attenuation: Annotated[Number, Field(ge=0, le=1)] = 0.085
    """The power of `attenuation` that divides the precision of the evidence for a force."""

    attenuation_hold: Annotated[Number, Field(ge=0, le=1e3)] = 0.5
    """s for which attenuation outlasts a movement."""

    attenuation_recovery: Lifetime = 0.1
    """s in which it then fades."""

    attenuation_threshold: Annotated[Number, Field(ge=0, le=1)] = 0.003
    """The share of the arm's length by which a hand must be off its path to call for it."""

    @property
    def human_only(self) -> list[str]:
        """The keys in use that a robot does not have."""
        others = {*_AnyArm.model_fields, *_RobotOnly.model_fields}
        changed = self.model_dump(exclude_defaults=True, exclude=others)
        return [f"controller.{k}" for k, value in changed.items() if value != _FORMER.get(k)]

    @property
    def robot_only(self) -> list[str]:
        """The keys in use that the human arm does not have."""
        return list(self.model_dump(exclude_defaults=True, include=set(_RobotOnly.model_fields)))


class Lesions(Section):
    """Damage to the nervous system: a scene's [lesions] table."""

    deafferented: bool = False
    attenuation_lost: bool = False
    delay_compensation_lost: bool = False
    load_inference_lost: bool = False
    """A robot infers neither a payload nor a force on its hand."""

    reflex_gain: Annotated[Number, Field(ge=0, le=100)] = 1.0
    """A factor on the errors of position and velocity, and not on those of force."""

    @property
    def human_only(self) -> list[str]:
        """The keys in use that a robot does not have."""
        shared = {"reflex_gain", "load_inference_lost"}
        return [f"lesions.{key}" for key in self.model_dump(exclude_defaults=True, exclude=shared)]
