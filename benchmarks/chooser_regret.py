"""Every rule's regret on five problems, and `lookahead` against the exact Bayes optimum.

Each rule runs with its defaults, but for q-learning, which is tuned for each problem on other
seeds. On problem E the beliefs are told the rate of change. It takes about four minutes of one
core. The exit status is 1 if a rule misses its bar.
"""

import argparse
import itertools
import sys

import numpy as np

from reflex_aif.chooser import RULES, Uniform, run_bandit

CHANGING = {"switch_rate": 0.01, "change_rate": 0.01}
PROBLEMS = {  # payoffs, trials, runs, options
    "A": ([0.2, 0.5, 0.8], 100, 10_000, {}),
    "B": ([0.2, 0.5, 0.8], 10_000, 2000, {}),
    "C": (Uniform(10), 1000, 2000, {}),
    "D": ([0.6] + [0.5] * 9, 10_000, 1000, {}),
    "E": (Uniform(10), 1000, 1000, CHANGING),
}
TUNING_SEED = 10**9
EXPLORATION = [{"epsilon": epsilon} for epsilon in (0, 0.003, 0.03, 0.1)] + [
    {"exploration": "softmax", "temperature": temperature} for temperature in (0.005, 0.02, 0.1)
]


def tuned_q_learning(payoffs, trials: int, runs: int, options: dict) -> dict:
    """The best of 280 settings. Each round keeps the best sixth, and gives them more runs."""
    rates, starts = ("average", 0.003, 0.01, 0.03, 0.1, 0.2, 0.3, 0.5), (0.5, 0.75, 1, 3, 10)
    candidates = [
        {"learning_rate": rate, "initial_value": start, **exploration}
        for rate, start, exploration in itertools.product(rates, starts, EXPLORATION)
    ]
    world = {"switch_rate": options.get("switch_rate", 0.0)}
    for share in (100, 15, 2):

        def regret(settings: dict, runs: int = runs // share) -> float:
            results = run_bandit(
                payoffs, trials, runs, "q-learning", seed=TUNING_SEED, **world, **settings
            )
            return results.regret.mean()

        candidates = sorted(candidates, key=regret)[: len(candidates) // 6]
    return candidates[0]


def bayes_optimum(trials: int) -> float:
    """The least possible mean regret on three uniform payoffs, by backward induction.

    `value[pulls]` is the reward still to come, for each count of rewards from the three targets.
    Only sorted `pulls` are kept, since the targets are alike.
    """
    value: dict[tuple[int, ...], np.ndarray] = {}
    for done in reversed(range(trials)):
        later, value = value, {}
        for first, second in itertools.combinations_with_replacement(range(done + 1), 2):
            pulls = (first, second, done - first - second)
            if pulls[2] < second:
                continue
            value[pulls] = best = np.zeros(np.add(pulls, 1))
            for i in range(3):
                after = np.add(pulls, np.eye(3, dtype=int)[i])
                order = np.argsort(after)
                future = later[tuple(after[order])] if later else np.zeros(after[order] + 1)
                future = future.transpose(np.argsort(order)).swapaxes(i, 2)
                mean = np.arange(1, pulls[i] + 2) / (pulls[i] + 2)
                worth = mean * (1 + future[..., 1:]) + (1 - mean) * future[..., :-1]
                np.maximum(best, worth.swapaxes(i, 2), out=best)
    return 0.75 * trials - value[0, 0, 0].item()  # the best of three uniforms averages 3/4


def figure(regret: np.ndarray) -> str:
    return f"{regret.mean():.2f} ± {regret.std(ddof=1) / len(regret) ** 0.5:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1_000_000)
    seed = parser.parse_args().seed

    ratios: dict[str, list[float]] = {"efe": [], "lookahead": []}
    carried: dict = {}
    for name, (payoffs, trials, runs, options) in PROBLEMS.items():
        tuned = tuned_q_learning(payoffs, trials, runs, options)
        print(f"{name}: {runs:,} runs of {trials:,} trials; q-learning with {tuned}")
        means = {}
        for rule in RULES:
            settings = options | (tuned if rule == "q-learning" else {})
            results = run_bandit(payoffs, trials, runs, rule, seed=seed, **settings)
            means[rule], median = results.regret.mean(), np.median(results.regret)
            print(
                f"  {rule:<11}{figure(results.regret):>16}  median {median:6.1f}"
                f"  locked on {results.locked.mean():.1%}",
                flush=True,
            )
        carried = carried or tuned
        world = {"switch_rate": options.get("switch_rate", 0.0)}
        results = run_bandit(payoffs, trials, runs, "q-learning", seed=seed, **world, **carried)
        print(f"  q-learning as tuned for A: {figure(results.regret)}")
        for rule, shares in ratios.items():
            shares.append(means[rule] / means["thompson"])

    settings = CHANGING | {"change_rate": "infer"}
    inferred = run_bandit(*PROBLEMS["E"][:3], seed=seed, **settings).regret
    print(f"E with the rate inferred: efe {figure(inferred)}")
    uniform = run_bandit(Uniform(3), 100, 100_000, "lookahead", seed=seed).regret
    optimum = bayes_optimum(100)
    print(f"Three uniform payoffs: lookahead {figure(uniform)}, the optimum {optimum:.4f}")
    for rule, shares in ratios.items():
        print(f"{rule} over thompson:", *(f"{share:.3f}" for share in shares))

    bars = {
        "efe over thompson, at worst": (max(ratios["efe"]), 0.62),
        "lookahead over thompson, at worst": (max(ratios["lookahead"]), 0.8),
        "lookahead over thompson, second worst": (sorted(ratios["lookahead"])[-2], 0.6),
        "efe with the rate inferred, over known": (inferred.mean() / means["efe"], 1.15),
        "lookahead over the optimum": (uniform.mean() / optimum, 1.03),
    }
    for name, (ratio, bar) in bars.items():
        print(f"{name}: {ratio:.3f}, {'within' if ratio <= bar else 'ABOVE'} {bar}")
    sys.exit(any(ratio > bar for ratio, bar in bars.values()))


if __name__ == "__main__":
    main()
