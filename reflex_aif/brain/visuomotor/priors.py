"""The priors of visuomotor learning. The defaults are those of the fitted population's middle."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from reflex_aif.compiled import Record
from reflex_aif.section import Number, Section

Share = Annotated[Number, Field(ge=0, le=1)]
Spread = Annotated[Number, Field(ge=0.01, le=1e3)]
Amount = Annotated[Number, Field(ge=1e-3, le=1e9)]


class Adaptation(Section):
    """Keys of [controller]. The equations are in `implicit` and `contexts`, beside this module.

    `halving_delay`, `fast_lifetime`, `gain_rate` and `context_retention` were set by hand.
    """

    planning_noise_deg: Annotated[Number, Field(ge=0, le=90)] = 3.5
    """The standard deviation of a reach's planned direction."""

    report_noise_deg: Annotated[Number, Field(ge=0, le=90)] = 1.0
    """And that of a report of the aim."""

    cursor_spread_deg: Spread = 1.52
    """Of the seen cursor, when it is on the target."""

    cursor_spread_growth: Annotated[Number, Field(ge=0.01, le=10)] = 0.239
    """What that spread gains for each degree from the target."""

    hit_discount: Share = 0.415
    """The share of its precision that a cursor loses inside the target."""

    halving_delay: Amount = 1.0
    """s by which the cursor must be late to lose half of its precision."""

    adaptation_limit_deg: Annotated[Number, Field(ge=1, le=180)] = 89.0
    """The turn of the map at which proprioception pulls as hard as vision can."""

    prediction_spread_deg: Spread = 1.97
    """Of the hand's direction, as it is predicted from the plan."""

    aim_expectancy: Share = 0.0139
    """Where the cursor is expected: at 0 on the target, and at 1 on the aim."""

    adaptation_rate: Annotated[Number, Field(ge=0, le=20)] = 1.0
    """A factor on both of the map's rates."""

    fast_rate: Share = 0.959
    slow_rate: Share = 0.218
    """The share of the perceived error that each part of the map learns in a reach."""

    fast_retention: Share = 0.9634
    slow_retention: Share = 0.9982
    """Of each part of the map, from one reach to the next."""

    fast_lifetime: Amount = 30.0
    """s of a pause, in which the fast part fades."""

    habituation_deg: Amount = 50.9
    """The root of the summed squares of perceived errors at which the map's rates have halved."""

    generalisation_deg: Annotated[Number, Field(ge=20, le=1e3)] = 38.0
    """The standard deviation, over directions, of what one reach teaches the map."""

    gain_rate: Share = 0.2
    """The share of an error in the cursor's distance that the next reach makes up."""

    aim: bool = True
    """Infer whether the cursor has been turned, and aim against that."""

    own_error_deg: Spread = 3.63
    """The size of an error that is put down to oneself, and not to a turned cursor."""

    rotation_size_deg: Spread = 54.2
    """How far a turned cursor is expected to be turned. The prior's spread is half of this."""

    rotation_drift_deg: Spread = 4.89
    """And by how much that is expected to change in a reach."""

    rotation_hazard: Annotated[Number, Field(ge=1e-6, le=0.4)] = 0.00937
    """The chance that a turn one way begins, on any reach."""

    reluctance: Amount = 37.7
    """The reaches for which a turn must have lasted, before it is half expected to go on."""

    patience: Amount = 2430.0
    """The reaches in a turn after which its early lasting is forgotten."""

    report_factor: Amount = 7.34
    """Being asked for the aim divides `reluctance` by this."""

    context_retention: Share = 0.97
    """Of the belief in a turn, over a reach that does not test it."""


if TYPE_CHECKING:
    Priors = Adaptation
else:  # the same numbers, as compiled code reads them
    _fields = dict.fromkeys(Adaptation.model_fields, float)
    Priors = type("Priors", (Record,), {"__annotations__": _fields, "__module__": __name__})
