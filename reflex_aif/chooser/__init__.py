"""Beliefs about each target's payoff, and the rules that choose a target. No engine is needed.

- `chooser` is the object to start from. Its `settings` fill its `state`, and `learning` and `body`
  update that after each outcome.
- `rules` lists the ways to choose, of which ours is `free_energy`. They value the targets with the
  help of `ranking`, and `picking` turns the values into a choice.
- `cue` and `heft` are tasks of several steps, which are solved by `planning`.
- `payoffs` is the truth to be learnt, and `bodiless` runs the chooser against it.
"""

from reflex_aif.chooser.bodiless.bandit import Bandit, BanditResults, run_bandit
from reflex_aif.chooser.bodiless.run import BanditTrials
from reflex_aif.chooser.chooser import Chooser
from reflex_aif.chooser.cue import CUE_RULES, CuePlanner, CueSettings, CueTask, run_cue
from reflex_aif.chooser.payoffs import Payoffs, Uniform
from reflex_aif.chooser.rules import RULES, VALUE_UNITS
from reflex_aif.chooser.settings import ChooserSettings
from reflex_aif.chooser.state import Rule

__all__ = [
    "CUE_RULES",
    "RULES",
    "VALUE_UNITS",
    "Bandit",
    "BanditResults",
    "BanditTrials",
    "Chooser",
    "ChooserSettings",
    "CuePlanner",
    "CueSettings",
    "CueTask",
    "Payoffs",
    "Rule",
    "Uniform",
    "run_bandit",
    "run_cue",
]
