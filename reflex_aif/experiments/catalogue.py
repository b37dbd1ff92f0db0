"""The experiments, by name, in the order of the page. Each is in the module of its name."""

from reflex_aif.experiments.attenuation import ATTENUATION
from reflex_aif.experiments.base import Experiment
from reflex_aif.experiments.clamp_size import CLAMP_SIZE
from reflex_aif.experiments.deafferentation import DEAFFERENTATION
from reflex_aif.experiments.delay_compensation import DELAY_COMPENSATION
from reflex_aif.experiments.delayed_feedback import DELAYED_FEEDBACK
from reflex_aif.experiments.error_clamp import ERROR_CLAMP
from reflex_aif.experiments.evoked_recovery import EVOKED_RECOVERY
from reflex_aif.experiments.force_field import FORCE_FIELD
from reflex_aif.experiments.generalisation import GENERALISATION
from reflex_aif.experiments.gradual import GRADUAL
from reflex_aif.experiments.reaching import REACHING
from reflex_aif.experiments.relearning import RELEARNING
from reflex_aif.experiments.rotation import ROTATION
from reflex_aif.experiments.savings import SAVINGS
from reflex_aif.experiments.seen_and_felt import SEEN_AND_FELT
from reflex_aif.experiments.speed_accuracy import SPEED_ACCURACY
from reflex_aif.experiments.spontaneous_recovery import SPONTANEOUS_RECOVERY
from reflex_aif.experiments.stretch import STRETCH
from reflex_aif.experiments.target_jump import TARGET_JUMP
from reflex_aif.experiments.target_size import TARGET_SIZE
from reflex_aif.experiments.tendon_tap import TENDON_TAP
from reflex_aif.experiments.vibration import VIBRATION

EXPERIMENTS: dict[str, Experiment] = {
    experiment.name: experiment
    for experiment in (
        REACHING,
        TENDON_TAP,
        STRETCH,
        TARGET_JUMP,
        VIBRATION,
        SEEN_AND_FELT,
        ATTENUATION,
        DEAFFERENTATION,
        DELAY_COMPENSATION,
        SPEED_ACCURACY,
        FORCE_FIELD,
        ROTATION,
        SPONTANEOUS_RECOVERY,
        GENERALISATION,
        ERROR_CLAMP,
        CLAMP_SIZE,
        TARGET_SIZE,
        DELAYED_FEEDBACK,
        SAVINGS,
        RELEARNING,
        GRADUAL,
        EVOKED_RECOVERY,
    )
}
