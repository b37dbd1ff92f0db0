"""The fit to a table of choices, and recovery on its schedules.

Each simulated person is drawn from a model's priors, and takes the place of one participant.
"""

import argparse
import time

import numpy as np

from reflex_aif.fitting.choices import CHOICES
from reflex_aif.fitting.search import Search
from reflex_aif.tables.choices import read_choices

DEFAULT = [name for name in CHOICES.models if name not in CHOICES.on_request]


def fit(name: str, person) -> tuple:
    """The BIC, and the estimate."""
    model, counted = CHOICES.models[name], np.isfinite(person.target) & ~person.forced
    replay = model.replay(person, np.zeros_like(counted))
    search = Search(model, replay, counted)
    estimate = search.estimate(search.mode())
    log_likelihood = replay(estimate.values)["log_likelihood"][counted].sum()
    return len(model.parameters) * np.log(counted.sum()) - 2 * log_likelihood, estimate


def compare(people: list, names: list[str]) -> None:
    bics = {}
    for name in names:
        fit(name, people[0])  # compiles
        began = time.process_time()
        bics[name], estimates = zip(*(fit(name, person) for person in people), strict=True)
        print(
            f"{name}: mean BIC {np.mean(bics[name]):.1f}, above that of {names[0]} for "
            f"{np.greater(bics[name], bics[names[0]]).sum()} of {len(people)}; medians "
            f"{np.median([e.values for e in estimates], axis=0).round(2)}; "
            f"{(time.process_time() - began) / len(people):.2f} s a search",
            flush=True,
        )


def recover(name: str, people: list, count: int, random: np.random.Generator) -> None:
    model, rows, picked = CHOICES.models[name], [], dict.fromkeys(DEFAULT, 0)
    for i in range(count):
        truth = [p.at(random.normal()) for p in model.parameters]
        person = model.simulate(truth, people[i % len(people)], random)
        fits = {rival: fit(rival, person) for rival in DEFAULT}
        picked[min(fits, key=lambda rival: fits[rival][0])] += 1
        rows.append([truth, *fits[name][1][:3]])
    print(f"{count} people who follow {name} are taken for {picked}")
    for p, (truth, found, low, high) in zip(model.parameters, np.array(rows).T, strict=True):
        r = np.corrcoef(p.scaled(truth), p.scaled(found))[0, 1]
        covered = np.mean((low <= truth) & (truth <= high))
        print(f"  {p.name}: r {r:.2f}, covered {covered:.0%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--model", nargs="*", default=list(CHOICES.models))
    parser.add_argument("--people", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    people, random = read_choices(options.table), np.random.default_rng(options.seed)
    compare(people, options.model)
    for name in DEFAULT if options.people else ():
        recover(name, people, options.people, random)


if __name__ == "__main__":
    main()
