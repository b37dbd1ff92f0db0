"""Learning a curl field: the errors, the force on a channel, and co-contraction."""

from typing import TYPE_CHECKING, Any

import numpy as np

from reflex_aif.compiled import Array
from reflex_aif.experiments.base import Check, Data, Experiment, home
from reflex_aif.experiments.measures import band, bars, reaches, smooth
from reflex_aif.results import Results
from reflex_aif.scene.builtin import built_in_scenes
from reflex_aif.simulation import run
from reflex_aif.view.style import GREY

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CYCLE = 8  # targets
CURL = 15.0  # N s/m
PRACTICE = [{"trials": CYCLE}, {"trials": 12 * CYCLE, "curl": CURL}]
PROBES = [{"trials": 4, "curl": CURL}, {"trials": 1, "channel": True}] * CYCLE
CHANNELS: list[Any] = [*PRACTICE, *PROBES, {"trials": CYCLE, "channel": True}]
AHEAD = [block | {"targets": [2]} for block in CHANNELS]


def _run(seed: int, blocks: list[Any], **parameters: float) -> Results:
    changes = {f"controller.{key}": value for key, value in parameters.items()}
    return run(built_in_scenes()["force-field"], {"seed": seed, "blocks": blocks, **changes})


def _exposure(seed: int, trials: int, catch: float, learning: bool) -> Data:
    """Sideways errors in mm, and paths in cm. Each cycle is sorted by target."""
    exposed = {"trials": trials, "curl": CURL, "catch": catch}
    results = _run(seed, [{"trials": CYCLE}, exposed, {"trials": CYCLE}], learning=learning)
    table, error = results.trials, 1e3 * results.trials["sideways_error"]
    field = np.flatnonzero((table["block"] == 1) & (table["catch"] == 0))
    to_each = [field[table["target"][field] == target] for target in range(CYCLE)]
    washout = np.flatnonzero(table["block"] == 2)
    cycles: dict[str, list[int]] = {
        "first": [rows[0] for rows in to_each],
        "last": [rows[-1] for rows in to_each],
        "after": washout[np.argsort(table["target"][washout])].tolist(),
    }
    data = {"error": error, "catch": table["catch"].astype(float)}
    for name, rows in cycles.items():
        data[name] = error[rows]
        paths = [results.reach(row)["hand_position"][:40] for row in rows]
        data[f"{name}_paths"] = 100 * (np.array(paths) - home())[..., :2]
    return data


def _compensation(results: Results) -> Array:
    """The force on the channel over curl × speed: among field trials, and after them."""
    table = results.trials
    share = -table["channel_force"] / (CURL * table["peak_speed"])
    return np.asarray(share[table["channel"] == 1].reshape(2, CYCLE).mean(axis=1))


def _co_contraction(results: Results, cycles: int) -> Array:
    """The excitation that a muscle and its antagonist have in common, in each cycle."""
    excitation = smooth(reaches(results, "muscle_excitation").swapaxes(1, 2), 1)[: cycles * CYCLE]
    common = np.minimum(excitation[:, ::2], excitation[:, 1::2])
    return np.asarray(common.reshape(cycles, -1).mean(axis=1))


def simulate(seed: int) -> Data:
    off = _exposure(seed, 3 * CYCLE, 0.0, learning=False)
    eight, one = _run(seed, CHANNELS), _run(seed, AHEAD)
    unbraced = _run(seed, [PRACTICE[0], {"trials": 2 * CYCLE, "curl": CURL}], bracing=0)
    return {
        **_exposure(seed, 150, 0.1, learning=True),
        **{f"off_{key}": value for key, value in off.items()},
        "channel": np.concatenate([_compensation(eight), _compensation(one)]),
        "lasting": _compensation(_run(seed, AHEAD[1:], field_slow_lifetime=1e5)),
        "tone": _co_contraction(eight, 13),
        "unbraced": _co_contraction(unbraced, 3),
    }


def judge(data: Data) -> list[Check]:
    return [*_judge_errors(data), *_judge_channel(data), *_judge_tone(data)]


def _judge_errors(data: Data) -> list[Check]:
    """Errors keep their sign, so that the scatter of a person's plans averages out."""
    first, last, off_first, off_last, off_after = (
        data[key].mean() for key in ("first", "last", "off_first", "off_last", "off_after")
    )
    catches = data["error"][data["catch"] == 1]
    pushed, after = data["off_first"].mean(axis=0), data["after"].mean(axis=0)
    mirror = np.corrcoef(pushed, -after)[0, 1]
    return [
        Check(
            "The sideways error falls with practice",
            "by at least a third, from the first reach to each target to the last, and to under "
            "30% of that with learning off",
            f"{first:.1f} mm to {last:.1f} mm, a fall of {1 - last / first:.0%}",
            abs(last) <= min(2 / 3 * first, 0.3 * off_last),
        ),
        Check(
            "Catch trials err the other way",
            "at least 90% of them",
            f"{np.mean(catches < 0):.0%}, with a mean of {catches.mean():.1f} mm",
            bool(np.mean(catches < 0) >= 0.9),
        ),
        Check(
            "After-effects mirror the errors of an arm that has not learnt",
            "opposite at every target, and their sizes correlate over targets by at least 0.7",
            f"{after.mean():.1f} mm against {pushed.mean():.1f} mm; r = {mirror:.2f}",
            bool((after * pushed < 0).all() and mirror >= 0.7),
        ),
        Check(
            "With learning off the error stays, and leaves no after-effect",
            "it falls by under 10%, and the after-effect is under a fifth of it",
            f"{off_first:.1f} mm to {off_last:.1f} mm, then {off_after:.1f} mm",
            off_last > 0.9 * off_first and abs(off_after) < 0.2 * off_first,
            control=True,
        ),
    ]


def _judge_channel(data: Data) -> list[Check]:
    shares, lasting = data["channel"].mean(axis=0), data["lasting"][:, 1].mean()
    return [
        Check(
            "Late in the field, the force on a channel falls short of the ideal",
            "0.6 to 0.85 of curl × speed, among field trials and after them, for eight targets "
            "and for one",
            "{:.2f} and {:.2f} for eight; {:.2f} and {:.2f} for one".format(*shares),
            bool(((shares >= 0.6) & (shares <= 0.85)).all()),
            "0.7, SD 0.1 (Avraham et al. 2017)",
            built_in="The spread and lifetime of the field's slow part were fitted to this",
        ),
        Check(
            "If the field is expected to last, the force is nearly ideal",
            "over 0.85 after the field trials, for one target",
            f"{lasting:.2f}",
            bool(lasting > 0.85),
            control=True,
        ),
    ]


def _judge_tone(data: Data) -> list[Check]:
    tone, unbraced = data["tone"].mean(axis=0), data["unbraced"].mean(axis=0)
    early, late = tone[1:3].mean() / tone[0] - 1, tone[-2:].mean() / tone[0] - 1
    control = unbraced[1:].mean() / unbraced[0] - 1
    return [
        Check(
            "Co-contraction rises in a new field, and falls as that is learnt",
            "by over a quarter in the first 16 reaches; under half of that rise is left by "
            "reaches 81 to 96",
            f"{early:+.0%}, then {late:+.0%}",
            bool(early > 0.25 and late < early / 2),
            "A pattern only (Thoroughman & Shadmehr 1999)",
            built_in="A rule sets the tone by the field's spread, whose rise and fall are inferred",
        ),
        Check(
            "If uncertainty does not set the tone, there is no rise",
            "under a quarter of the intact rise",
            f"{control:+.0%}",
            bool(abs(control) < early / 4),
            control=True,
        ),
    ]


def draw(figure: "Figure", data: Data) -> None:
    panels = figure.subplot_mosaic("abcde;fffde", width_ratios=(1, 1, 1, 2, 2))
    *stages, channel, tone, curve = (panels[key] for key in "abcdef")
    titles = {"first": "First in the field", "last": "Last in the field", "after": "Field removed"}
    for axes, (key, title) in zip(stages, titles.items(), strict=True):
        for prefix, tint in (("off_", GREY), ("", "C0")):
            axes.plot(*data[f"{prefix}{key}_paths"][0].T, color=tint, linewidth=1.2)
        axes.set(title=title, xlabel="x (cm)", aspect="equal", xlim=(-13, 13), ylim=(-13, 13))
    stages[0].set_ylabel("y (cm)")
    caught = data["catch"] == 1
    curve.plot(np.ma.masked_array(data["error"], caught).mean(axis=0), c="C0", label="Learning")
    curve.plot(data["off_error"].mean(axis=0), c=GREY, label="Learning off")
    curve.plot(
        np.nonzero(caught)[1], data["error"][caught], "x", c="C4", ms=3, label="Catch trials"
    )
    curve.set(title="The largest sideways error", xlabel="Trial", ylabel="Leftward (mm)")
    curve.legend()
    channel.axhspan(0.6, 0.85, color="0.92")
    labels = ["Eight,\namong", "Eight,\nafter", "One,\namong", "One,\nafter"]
    bars(channel, labels, data["channel"], ["C0", "C0", "C2", "C2"])
    channel.set(title="Force on a channel", xlabel="Targets", ylabel="Share of the ideal")
    for key, tint, name in (("tone", "C0", "Intact"), ("unbraced", GREY, "Fixed tone")):
        band(tone, np.arange(data[key].shape[1]), data[key], tint, name)
    tone.set(title="Co-contraction", xlabel="Cycle in the field", ylabel="Shared excitation")
    tone.legend()


FORCE_FIELD = Experiment(
    "force-field",
    "Force-field adaptation",
    "Reaches of 10 cm to eight targets: 8 plain, 150 in a curl field of 15 N s/m, and 8 plain. "
    "In a tenth of the 150 the field is off without warning. With learning off there are 24 field "
    "trials. For the channel and co-contraction there are 96 with no catch trials, then 40 with "
    "every fifth in a channel, and then 8 in a channel, to eight targets or to one. The control "
    "for the channel starts in the field, and gives its slow part a lifetime of 100,000 s.",
    simulate,
    judge,
    draw,
)
