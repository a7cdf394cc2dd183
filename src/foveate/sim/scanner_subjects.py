"""Simulated children for the scanner: their eyes, their squint and their attention."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from foveate.core.errors import InputError
from foveate.optics.eye import (
    CORNEA_AXIS_SD_DEG,
    CORNEA_FAST_AXIS_DEG,
    CORNEA_NM,
    CORNEA_SD_NM,
    Eye,
)
from foveate.optics.instrument import EYES

Point = tuple[float, float]

_KINDS: dict[str, dict[str, Any]] = {
    "aligned": {},
    "restless": {"attention": 1 / 3},
    "small_squint": {"squint_deg": (1.6, 0.0), "attention": 0.7},
    "large_squint": {"squint_deg": (-9.0, 0.0), "squinting_eye": "right", "attention": 0.7},
    "blurred": {"left_defocus_d": 2.0},
    "never_looks": {"attention": 0.0},
    "nobody": {"eyes": {}},
}
KINDS = tuple(_KINDS)


@dataclass(frozen=True)
class SimulatedEye:
    optics: Eye
    brightness: float = 1.0  # the pupil and the fundus together; 1 is a typical eye


@dataclass(frozen=True)
class Subject:
    """Gaze is in degrees from the scan's centre: x to the child's right, y up."""

    eyes: Mapping[str, SimulatedEye]  # those that are in the beam
    gaze_deg: Point = (0.0, 0.0)  # where the child looks when attending
    squint_deg: Point = (0.0, 0.0)
    squinting_eye: str = "left"
    right_defocus_d: float = 0.2
    left_defocus_d: float = 0.2
    attention: float = 1.0  # the share of the time spent looking at `gaze_deg`
    glance_s: float = 0.8
    jitter_deg: float = 0.15
    blinks_per_s: float = 0.15

    def __post_init__(self) -> None:
        numbers = (*self.gaze_deg, *self.squint_deg, self.right_defocus_d, self.left_defocus_d)
        if not all(map(math.isfinite, numbers)) or not 0 <= self.attention <= 1:
            raise InputError("Give numbers for gaze, squint and defocus, and 0 to 1 for attention.")
        if self.squinting_eye not in EYES:
            raise InputError(f'The squinting eye is "{self.squinting_eye}". Write right or left.')


def subject(kind: str = "aligned", seed: int = 0) -> Subject:
    """A child of one of the `KINDS`, with eyes drawn from the population."""
    name = kind.lower().replace("-", "_")
    if name not in _KINDS:
        raise InputError(f'"{kind}" is not a simulated child. Choose from {", ".join(KINDS)}.')
    rng = np.random.default_rng([seed, 1])
    brightness = rng.lognormal(0, 0.3)
    eyes = {
        eye: SimulatedEye(_draw_eye(eye, rng), brightness * rng.lognormal(0, 0.15)) for eye in EYES
    }
    return Subject(**{"eyes": eyes, **_KINDS[name]})


def with_optics(child: Subject, **changes: float) -> Subject:
    """Set these fields of both eyes' optics. The left cornea's axis mirrors the one given."""
    eyes = {}
    for name, eye in child.eyes.items():
        optics = replace(eye.optics, **changes)
        if name == "left" and "cornea_fast_axis_deg" in changes:
            optics = replace(optics, cornea_fast_axis_deg=180 - optics.cornea_fast_axis_deg)
        eyes[name] = replace(eye, optics=optics)
    return replace(child, eyes=eyes)


def _draw_eye(eye: str, rng: np.random.Generator) -> Eye:
    return Eye(
        cornea_nm=abs(rng.normal(CORNEA_NM, CORNEA_SD_NM)),
        cornea_fast_axis_deg=rng.normal(CORNEA_FAST_AXIS_DEG[eye], CORNEA_AXIS_SD_DEG),
        henle_deg=rng.uniform(7.5, 15),
        henle_peak_deg=rng.uniform(1.4, 2.2),
        henle_sharpness=rng.uniform(0.7, 1.8),
        depolarisation=rng.uniform(0.1, 0.4),
    )
