"""Refusing, before a run starts, a goal that its controller has no way to be told of."""

import inspect

from reflex_aif.controller.active_inference import ActiveInference
from reflex_aif.errors import InputError
from reflex_aif.protocol import Controller
from reflex_aif.scene.schema import Scene

_METHODS = {
    "posture": ("reach_posture(q, duration)",),
    "velocity": ("pursue(duration)", "see_target(position, age, noise)"),
}


def check_abilities(scene: Scene, controller: Controller) -> None:
    name = type(controller).__name__
    if scene.cubes and (lack := _lack(controller, "rpy", "reach")):
        raise InputError(f"[cubes] need an orientation, which {name} cannot take: {lack}")
    if scene.heft and not isinstance(controller, ActiveInference):
        raise InputError(f"[heft] needs a belief about the load, which {name} lacks. Remove [heft]")
    for i, target in enumerate(scene.targets):
        if target.force and isinstance(controller, ActiveInference):
            controller.checked_force(target.force, f"targets.{i}.force")
        for key in target.asks:
            if lack := _lack(controller, key, "pursue" if target.velocity else "reach"):
                raise InputError(
                    f"targets.{i}.{key} is a goal that {name} cannot take: "
                    f"{lack}. Add that, or remove the key"
                )


def _lack(controller: Controller, key: str, taker: str) -> str:
    """What the controller would need for this key, if anything."""
    if key in _METHODS:
        for call in _METHODS[key]:
            if not callable(getattr(controller, call.partition("(")[0], None)):
                return f"it has no method {call}"
        return ""
    try:
        inspect.signature(getattr(controller, taker)).bind_partial(**{key: None})
    except TypeError:
        return f"its {taker}() has no argument {key}="
    return ""
