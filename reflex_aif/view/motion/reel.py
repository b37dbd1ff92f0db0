"""The stretches of a run that a film shows, and the time of each frame."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from reflex_aif.results import Results
from reflex_aif.view.motion.checks import check_speed, parse_trials
from reflex_aif.view.motion.moment import run_length, trial_starts

_WHOLE_RUN = 22.0  # s: a run no longer than this is shown whole
_EXCERPT = 13.0  # s of a longer one
_LONGEST_DEFAULT = 30.0  # s of film; very long trials are sped up to fit


@dataclass(frozen=True)
class Reel:
    trials: list[range]
    stretches: list[tuple[float, float]]  # of the run, in s
    speed: float

    @property
    def seconds(self) -> float:
        return sum(end - start for start, end in self.stretches) / self.speed

    @property
    def contents(self) -> str:
        """Such as "trials 0–3, 98–99"."""
        spans = ", ".join(f"{s[0]}–{s[-1]}" if len(s) > 1 else str(s[0]) for s in self.trials)
        noun = "trials" if sum(map(len, self.trials)) > 1 else "trial"
        return f"{noun} {spans}" + (f" at {self.speed:g}× speed" if self.speed != 1 else "")

    def frames(self, rate: int) -> int:
        return max(round(self.seconds * rate), 1)

    def times(self, rate: int) -> Iterator[float]:
        """The run's time at each frame."""
        stretches = iter(self.stretches)
        (start, end), passed = next(stretches), 0.0
        for frame in range(self.frames(rate)):
            while (time := start + frame * self.speed / rate - passed) >= end - 1e-9:
                passed += end - start
                start, end = next(stretches, (end, math.inf))
            yield time


def cut(results: Results, trials: str | None = None, speed: float | None = None) -> Reel:
    """By default a long run gives its first and last few trials, to show what was learnt."""
    check_speed(speed)
    starts, length = trial_starts(results), run_length(results)
    count = max(int(starts.searchsorted(length - 1e-9)), 1)
    edges = [*starts[:count].tolist(), length]
    if trials is not None:
        spans = parse_trials(trials, count)
    elif length <= _WHOLE_RUN or count <= 2:
        spans = [range(count)]
    else:
        few = max(int(_EXCERPT * count / length), 2)
        last = max(few // 3, 1)
        spans = [range(few - last), range(count - last, count)]
    stretches = [(edges[span.start], edges[span.stop]) for span in spans]
    seconds = Reel(spans, stretches, 1).seconds
    fitting = math.ceil(seconds / _LONGEST_DEFAULT) if trials is None else 1
    return Reel(spans, stretches, speed or max(fitting, 1))
