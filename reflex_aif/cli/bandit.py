"""`reflex-aif bandit`: the chooser without a body."""

import contextlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from reflex_aif.cli.options import NoFigure, Out, Overwrite, Seed, destination_for
from reflex_aif.cli.terminal import announcing_compilation, polite_stop, progress, say
from reflex_aif.errors import InputError, unknown
from reflex_aif.output.manifest import REPORT, write_summary

if TYPE_CHECKING:
    from reflex_aif.chooser import Bandit
    from reflex_aif.chooser.bodiless.bandit import BanditResults

_MAX_TABLE = 10_000_000  # trials times targets times rules in trials.csv: about 600 MB
_LISTED = 8


def _option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text)


def bandit(
    probabilities: Annotated[
        str | None, _option("P,P,...", "Each target's chance of paying. By default 0.2,0.5,0.8.")
    ] = None,
    uniform: Annotated[
        int | None, _option("N", "Instead, N targets whose payoffs each run draws from 0 to 1.")
    ] = None,
    trials: Annotated[int, _option("N", "Choices in each run.")] = 100,
    runs: Annotated[int, _option("N", "Runs of each rule. Run r uses seed + r.")] = 1,
    rule: Annotated[
        str,
        _option(
            "A,B,...",
            "Rules to compare on the same luck: efe, one-step, variance, lookahead, thompson, "
            "bayes-ucb, q-learning; or all.",
        ),
    ] = "efe",
    change: Annotated[
        list[str] | None, _option("TRIAL:P,P,...", "New payoffs from this trial on. Repeatable.")
    ] = None,
    reverse_every: Annotated[
        int | None, _option("N", "Reverse the payoffs' order every N trials.")
    ] = None,
    switch_rate: Annotated[
        float, _option("P", "The chance a trial that all payoffs are redrawn.")
    ] = 0.0,
    settings: Annotated[
        list[str] | None,
        _option("KEY=VALUE", "Change a chooser key, such as change_rate=infer.", "--set"),
    ] = None,
    jobs: Annotated[
        int | None, _option("N", "Processes for a large job. By default one a core.")
    ] = None,
    seed: Seed = 0,
    out: Out = None,
    overwrite: Overwrite = False,
    no_figure: NoFigure = False,
) -> None:
    """Run the chooser without a body, and compare its rules."""
    from reflex_aif.chooser import Bandit, Uniform
    from reflex_aif.chooser.bodiless.tables import summarise, write_runs

    if uniform is not None and probabilities is not None:
        raise InputError("--probabilities and --uniform both set the payoffs. Give one")
    given = _numbers("--probabilities", "0.2,0.5,0.8" if probabilities is None else probabilities)
    payoffs = given if uniform is None else Uniform(uniform)
    world: dict[str, Any] = {
        "changes": [_change(text) for text in change or []],
        "reverse_every": reverse_every,
        "switch_rate": switch_rate,
    }
    keys = _keys(settings or [])
    bandits = [
        Bandit(payoffs, trials, runs, name, seed or 0, jobs=jobs, **world, **keys)
        for name in _rules(rule)
    ]
    if runs == 1 and trials * bandits[0].targets * len(bandits) > _MAX_TABLE:
        raise InputError(
            "trials.csv would be too large: --trials times targets times rules may be at most"
            f" {_MAX_TABLE:,}. Use fewer, or --runs 2, which writes no trials.csv"
        )
    names = ["runs.csv", *(["trials.csv"] if runs == 1 else [])]
    with (
        polite_stop() as stop,
        destination_for(out, "bandit", overwrite, no_figure, names) as destination,
        destination.draft() as folder,
    ):
        interrupted = _play(bandits, folder, stop.is_set)
        results = [job.results() for job in bandits]
        summary = {
            "probabilities": given if uniform is None else None,
            "uniform": uniform,
            **world,
            "trials": trials,
            "seed": seed or 0,
            "chooser": bandits[0].settings.model_dump(exclude={"rule"}),
            "interrupted": interrupted,
            **summarise(results),
        }
        write_runs(results, folder / "runs.csv")
        write_summary(folder, summary)
        if not no_figure and len(results[0].first_run.trial):
            with destination.drawing():
                _draw(results, folder / REPORT)
    _print_summary(summary, destination.folder)
    if interrupted:
        raise typer.Exit(130)


def _draw(results: list["BanditResults"], path: Path) -> None:
    from reflex_aif.view.bandit import save_bandit_report
    from reflex_aif.view.rules import save_rule_comparison

    if len(finished := [one for one in results if len(one.regret)]) > 1:
        save_rule_comparison(finished, path)
    else:
        save_bandit_report(results[0], path)


def _numbers(option: str, text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise InputError(
            f"{option} needs numbers with commas between, such as 0.2,0.5,0.8, not {text!r}"
        ) from None


def _change(text: str) -> tuple[int, list[float]]:
    trial, colon, values = text.partition(":")
    if not (colon and trial.isdecimal() and len(trial) < 20):
        raise InputError(f"--change {text} should be TRIAL:P,P,..., such as 50:0.8,0.5,0.2")
    return int(trial), _numbers("--change", values)


def _rules(text: str) -> list[str]:
    from reflex_aif.chooser import RULES

    names = [name.strip().lower() for name in text.split(",")]
    if len(set(names)) < len(names):
        raise InputError(f"--rule {text} names a rule twice. Give each once")
    return list(RULES) if names == ["all"] else names


def _keys(settings: list[str]) -> dict[str, Any]:
    from reflex_aif.chooser import ChooserSettings
    from reflex_aif.scene.files import parse_value

    keys, known = {}, [name for name in ChooserSettings.model_fields if name != "rule"]
    for setting in settings:
        key, equals, value = setting.partition("=")
        key = key.strip().lower().removeprefix("chooser.")
        if not equals:
            raise InputError(f"--set {setting} should be KEY=VALUE, such as change_rate=infer")
        if key == "rule":
            raise InputError(f"--set {setting} has an option of its own. Use --rule {value}")
        if key not in known:
            raise InputError(f"--set: {unknown('key', key, known)}")
        keys[key] = parse_value(value)
    return keys


def _play(bandits: list["Bandit"], folder: Path, stopped: Callable[[], bool]) -> bool:
    """Play the jobs, writing lone runs' trials as they come. Return True if asked to stop."""
    from reflex_aif.chooser.bodiless.tables import trials_writer

    first = bandits[0]
    each = first.runs * first.trials
    with contextlib.ExitStack() as stack:
        write = None
        if first.runs == 1:
            write = stack.enter_context(trials_writer(folder / "trials.csv", first.targets))
        stack.enter_context(announcing_compilation())
        advance = stack.enter_context(progress("Trials", len(bandits) * each))
        for index, job in enumerate(bandits):
            with contextlib.closing(job.play(partial(write, job.rule) if write else None)) as play:
                for done in play:
                    advance(index * each + done)
                    if stopped():
                        return True
    return False


def _print_summary(summary: dict[str, Any], folder: Path) -> None:
    if summary["interrupted"]:
        say("Interrupted. What had finished is saved.")
    rules = summary["rules"]
    changing = summary["changes"] or summary["reverse_every"] or summary["switch_rate"]
    if len(rules) > 1:
        _print_rules(rules, summary["trials"])
    else:
        _print_rule(rules[0], summary["trials"], None if changing else summary["probabilities"])
    if changing and not summary["chooser"]["change_rate"]:
        say("The payoffs change, but the beliefs never forget. Try --set change_rate=infer")
    say(f"Results are in {folder}")


def _print_rule(rule: dict[str, Any], trials: int, payoffs: list[float] | None) -> None:
    runs, pulls, error = rule["runs"], rule["mean_pulls"], rule["regret_standard_error"]
    say(f"Rule {rule['rule']}; runs: {runs:,}; trials in each: {trials:,}")
    if not runs:
        return
    spread = "" if error is None else f" on average (standard error {error:.2f})"
    say(f"Regret: {rule['mean_regret']:,.2f} rewards{spread}")
    if runs > 1:
        say(f"Locked on to a wrong target in {rule['locked_share']:.1%} of runs")
    for i in sorted(sorted(range(len(pulls)), key=lambda i: -pulls[i])[:_LISTED]):
        pays = f" pays {payoffs[i]:g}," if payoffs else ""
        say(f"  target {i}{pays} chosen on {pulls[i] / trials:.1%}")
    if len(pulls) > _LISTED:
        say(f"  and {len(pulls) - _LISTED} chosen no more often")


def _print_rules(rules: list[dict[str, Any]], trials: int) -> None:
    def with_error(value: float, error: float | None) -> str:
        return f"{value:,.2f}" + ("" if error is None else f" +/- {error:.2f}")

    say(f"Regret in rewards, with standard errors; trials in each run: {trials:,}")
    against = f"Less {rules[0]['rule']}'s"
    say(f"{'Rule':<11}{'Runs':>8}{'Mean':>20}{'Median':>10}{against:>20}{'Locked on':>11}")
    for rule in (rule for rule in rules if rule["runs"]):
        mean = with_error(rule["mean_regret"], rule["regret_standard_error"])
        gap = with_error(rule["paired_difference"], rule["paired_standard_error"])
        say(
            f"{rule['rule']:<11}{rule['runs']:>8,}{mean:>20}{rule['median_regret']:>10,.2f}"
            f"{'' if rule is rules[0] else gap:>20}{rule['locked_share']:>11.1%}"
        )
