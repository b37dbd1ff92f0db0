"""The controller's parameters, which are also a scene's [controller] table."""

from typing import Annotated

from pydantic import Field

from reflex_aif.brain.visuomotor.priors import Adaptation
from reflex_aif.limits import MAX_CORTICAL_DELAY
from reflex_aif.section import Number, Section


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

    hand_stiffness: Annotated[Number, Field(ge=0, le=1e5)] = 0.0
    """N/m with which a robot's hand resists a push. At 0 it is as stiff as its reflexes make it."""

    contact_precision: Annotated[Number, Field(ge=0.01, le=1e4)] = 1.0
    """A factor on how sure a robot is that nothing brushes its hand. Raise it to weigh finely."""


class Parameters(Adaptation, _AnyArm):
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


HUMAN_ONLY = tuple(key for key in Parameters.model_fields if key not in _AnyArm.model_fields)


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
