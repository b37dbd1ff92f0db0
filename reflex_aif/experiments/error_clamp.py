"""The error clamp of Kim, Parvin & Ivry (2019), eLife 8:e39882, Experiment 1."""

from typing import TYPE_CHECKING

import numpy as np

from reflex_aif.analysis.participants import participant
from reflex_aif.compiled import Array
from reflex_aif.experiments.base import Check, Data, Experiment
from reflex_aif.scene.builtin import built_in_scenes
from reflex_aif.scene.files import load_scene
from reflex_aif.simulation import run
from reflex_aif.view.learning import plot_mean
from reflex_aif.view.style import GREY

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CYCLE = 8  # targets
BASELINE, LATE, AFTER = slice(6, 15), slice(85, 95), 95  # cycles, from 0
# Mean and SD in degrees, computed from the authors' data for their 16 people with a small target.
DRIFT = 28.7, 11.8
AFTER_EFFECT = 24.8, 11.3
SOURCE = "small target, Kim, Parvin & Ivry 2019. The model was fitted to this group"


def simulate(seed: int) -> Data:
    """Each seed is one person of the group that `run error-clamp --participants` makes."""
    scene = load_scene(built_in_scenes()["error-clamp"], {"record.rate": 1})
    blocks = [block.model_dump(exclude_unset=True) for block in scene.blocks]
    person = participant(scene, seed)

    def cycles(changes: dict[str, object]) -> Array:
        angles = run(scene, {**person, **changes}).trials["hand_angle_deg"]
        return np.array(-angles.reshape(-1, CYCLE).mean(axis=1))  # away from the cursor

    on = cycles({"blocks": [*blocks[:3], blocks[3] | {"trials": CYCLE}]})
    brief = [{"trials": CYCLE}, blocks[2] | {"trials": 6 * CYCLE}]
    off = cycles({"blocks": brief, "controller.learning": False})
    return {"drift": on - on[BASELINE].mean(), "off": off - off[0]}


def _matches(claim: str, people: Array, published: tuple[float, float]) -> Check:
    mean, sd = published
    spread = f" (SD {people.std(ddof=1):.1f})" if len(people) > 1 else ""
    return Check(
        claim,
        "the mean is within one SD of people's",
        f"{people.mean():.1f}°{spread}",
        abs(people.mean() - mean) <= sd,
        f"{mean}° (SD {sd}): {SOURCE}",
        built_in="The map's limit and rates were fitted to this, and its lifetimes are parameters",
    )


def judge(data: Data) -> list[Check]:
    drift, off = data["drift"], data["off"][:, -1].mean()
    return [
        _matches("The hand drifts far beyond the error", drift[:, LATE].mean(axis=1), DRIFT),
        _matches("The drift outlasts the cursor", drift[:, AFTER], AFTER_EFFECT),
        Check(
            "With learning off there is no drift",
            "under 2° in the clamp's sixth cycle",
            f"{off:z.1f}°, against {drift[:, 20].mean():.1f}° with learning",
            abs(off) < 2,
            control=True,
        ),
    ]


def draw(figure: "Figure", data: Data) -> None:
    axes, cycle = figure.subplots(), np.arange(1.0, data["drift"].shape[1] + 1)
    axes.axvspan(15.5, 95.5, color="#F0F0F0")
    axes.plot(cycle, data["drift"][:30].T, color="C0", alpha=0.2, linewidth=0.6)
    plot_mean(axes, cycle, data["drift"], "C0", "Simulated group")
    plot_mean(axes, cycle[14:21], data["off"], GREY, "Learning off")
    means, sds = zip(DRIFT, AFTER_EFFECT, strict=True)
    axes.errorbar([90.5, 96], means, sds, fmt="o", color="C4", label="Kim et al. 2019, ± SD")
    axes.set(title="Drift under a clamp of 3.5° (shaded)", xlabel="Cycle of 8 trials")
    axes.set_ylabel("Hand angle, away from the cursor (°)")
    axes.legend(loc="upper left")


ERROR_CLAMP = Experiment(
    "error-clamp",
    "Implicit adaptation to an error clamp",
    "Each seed is a different person, who reaches 8 cm to eight targets: 40 trials without vision, "
    "80 with it, 640 with the cursor clamped 3.5° off the target, and 8 without vision. The drift "
    "is that of the clamp's last 80. Three parameters and the spread between people were fitted "
    "to this experiment, so agreement is a fit, not a prediction.",
    simulate,
    judge,
    draw,
)
