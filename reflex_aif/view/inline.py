"""The report of any kind of result, as a picture in memory."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from reflex_aif.analysis.group_results import Group
from reflex_aif.analysis.sweep import Sweep
from reflex_aif.analysis.table import Comparison
from reflex_aif.chooser.bodiless.bandit import BanditResults
from reflex_aif.fitting.results import Fit
from reflex_aif.notebook import Outcome
from reflex_aif.results import Results
from reflex_aif.view.bandit import save_bandit_report
from reflex_aif.view.comparison import save_comparison
from reflex_aif.view.fit import save_fit_report
from reflex_aif.view.learning import save_group_report
from reflex_aif.view.report import save_report
from reflex_aif.view.sweep import save_sweep


def report_png(outcome: Outcome) -> bytes | None:
    """None if it holds nothing to draw."""
    if not (save := _saver(outcome)):
        return None
    with tempfile.TemporaryDirectory() as folder:
        save(outcome, path := Path(folder, "inline.png"))
        return path.read_bytes()


def _saver(outcome: Outcome) -> Callable[[Any, Path], None] | None:
    match outcome:
        case Results():
            return save_report
        case Fit() if outcome.people:
            return save_fit_report
        case Group() if outcome.finished:
            return save_group_report
        case Comparison() if outcome.rows:
            return save_comparison
        case Sweep() if outcome.rows:
            return save_sweep
        case BanditResults() if len(outcome.regret):
            return save_bandit_report
    return None
