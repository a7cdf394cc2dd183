"""Simulated children for the acuity exam, and a masked observer who watches one."""

import random
from dataclasses import replace
from typing import Any, Literal

from foveate.core.display import Display
from foveate.core.errors import InputError
from foveate.core.frames import Frame
from foveate.core.units import logmar_from_cpd
from foveate.sim.chooser import Chooser
from foveate.sim.racer import Racer
from foveate.sim.traits import KINDS, draw_traits
from foveate.sim.viewer import Viewer

__all__ = ["KINDS", "MODELS", "Viewer", "child", "observer_answer"]

MODELS: dict[str, type[Chooser | Racer]] = {"chooser": Chooser, "racer": Racer}


def child(
    kind: str,
    display: Display,
    *,
    logmar: float | None = None,
    seed: int | None = None,
    sitting: int = 0,
    rate_hz: float = 60,
    model: str = "racer",
    **traits: Any,
) -> Viewer:
    """`seed` picks the child, and `sitting` how they behave on the day. `traits` override."""
    if model not in MODELS:
        raise InputError(f'"{model}" is not a model. The models are {", ".join(MODELS)}.')
    rng = random.Random(seed)
    drawn = replace(draw_traits(kind, rng, logmar), **traits)
    return MODELS[model](drawn, display, random.Random(rng.getrandbits(48) + sitting), rate_hz)


def observer_answer(
    frame: Frame, viewer: Viewer, rng: random.Random, accuracy: float = 0.85
) -> Literal["left", "right"]:
    """The side that an observer names: right at this `accuracy` if the child saw, else a guess."""
    grating = next(patch for patch in frame.patches if patch.cpd)
    traits = viewer.traits
    seen = logmar_from_cpd(grating.cpd or 0) > rng.gauss(traits.logmar, traits.spread_logmar)
    correct = rng.random() < (accuracy if seen else 0.5)
    return "left" if (grating.x_px < viewer.display.centre_px[0]) == correct else "right"
