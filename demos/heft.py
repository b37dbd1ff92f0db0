"""Which box is heavy? Four agents meet the same boxes, and only the heavy one pays.

A lift costs, and earns nothing but knowledge. Expected free energy values that knowledge, a greedy
agent does not, and exact planning shows what can be earned. The last agent chooses as the first
does, but its brain cannot infer a load, so a lift tells it nothing.
"""

import argparse
from pathlib import Path

import reflex_aif
from reflex_aif.view.carrying import plot_earnings, plot_lifts
from reflex_aif.view.style import colour, figure

AGENTS = {
    "Expected free energy": {"heft.agent": "efe"},
    "Greedy": {"heft.agent": "greedy"},
    "Exact planning": {"heft.agent": "exact"},
    "No load inference": {"heft.agent": "efe", "lesions.load_inference_lost": True},
}


def main(path: Path, gui: bool, trials: int) -> None:
    if gui:
        reflex_aif.watch("heft", {"task.trials": trials})
    runs = [reflex_aif.run("heft", keys | {"task.trials": trials}) for keys in AGENTS.values()]
    most = max(1, *(results.trials["lifts"].max() for results in runs))

    with figure(path, 12, 7) as canvas:
        canvas.suptitle("Lifting boxes to find the heavy one", size=15, weight="bold")
        panels = canvas.subplot_mosaic([list(AGENTS), ["earnings"] * len(AGENTS)])
        for i, (name, results) in enumerate(zip(AGENTS, runs, strict=True)):
            plot_lifts(panels[name], results)
            panels[name].set(ylim=(0, 1.25 * most))
            panels[name].set_title(name, color=colour(i))
            plot_earnings(panels["earnings"], results, name, colour(i))
            summary = results.summary
            print(
                f"{name:<21} {summary['rewards']} of {trials} paid, {summary['lifts']} lifts, "
                f"earned {summary['earnings']:.2f}"
            )
        panels["earnings"].lines[0].set_linewidth(5)  # or exact planning would hide it
        panels["earnings"].legend()
    print(f"Saved {path}")


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--trials", type=int, default=12, help="for each agent")


if __name__ == "__main__":
    from _launcher import launch

    launch(main, gui=True, add_options=add_options)
