"""Active inference for motor control. Each name is imported when it is first used."""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from reflex_aif.analysis.comparison import compare as compare
    from reflex_aif.analysis.groups import run_group as run_group
    from reflex_aif.analysis.sweep import sweep as sweep
    from reflex_aif.arm.catalogue import load_arm as load_arm
    from reflex_aif.arm.model import Arm as Arm
    from reflex_aif.chooser import Chooser as Chooser
    from reflex_aif.chooser import run_bandit as run_bandit
    from reflex_aif.controller.active_inference import ActiveInference as ActiveInference
    from reflex_aif.errors import DivergenceError as DivergenceError
    from reflex_aif.errors import InputError as InputError
    from reflex_aif.errors import ReflexAifError as ReflexAifError
    from reflex_aif.errors import SensorFault as SensorFault
    from reflex_aif.fitting.fit import fit as fit
    from reflex_aif.protocol import Controller as Controller
    from reflex_aif.protocol import Senses as Senses
    from reflex_aif.results import Results as Results
    from reflex_aif.results import load_results as load_results
    from reflex_aif.scene.files import load_scene as load_scene
    from reflex_aif.scene.schema import Scene as Scene
    from reflex_aif.simulation import Simulation as Simulation
    from reflex_aif.simulation import run as run
    from reflex_aif.view.fit import save_fit_report as save_fit_report
    from reflex_aif.view.learning import save_group_report as save_group_report
    from reflex_aif.view.motion.video import save_video as save_video
    from reflex_aif.view.motion.viewer import watch as watch
    from reflex_aif.view.report import save_report as save_report

_HOMES = {
    "ActiveInference": "controller.active_inference",
    "Arm": "arm.model",
    "Chooser": "chooser",
    "Controller": "protocol",
    "DivergenceError": "errors",
    "InputError": "errors",
    "ReflexAifError": "errors",
    "Results": "results",
    "Scene": "scene.schema",
    "Senses": "protocol",
    "SensorFault": "errors",
    "Simulation": "simulation",
    "compare": "analysis.comparison",
    "fit": "fitting.fit",
    "load_arm": "arm.catalogue",
    "load_results": "results",
    "load_scene": "scene.files",
    "run": "simulation",
    "run_bandit": "chooser",
    "run_group": "analysis.groups",
    "save_fit_report": "view.fit",
    "save_group_report": "view.learning",
    "save_report": "view.report",
    "save_video": "view.motion.video",
    "sweep": "analysis.sweep",
    "watch": "view.motion.viewer",
}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
