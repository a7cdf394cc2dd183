"""What makes one simulated child differ from another."""

import math
import random
from dataclasses import dataclass, replace
from typing import Literal

from foveate.core.errors import InputError


@dataclass(frozen=True)
class Traits:
    logmar: float  # the grating seen in half of the attended showings
    spread_logmar: float = 0.07  # the SD of the threshold from one showing to the next
    latency_s: float = 0.25
    lapse: float = 0.02  # the share of showings that go unattended, at the start
    fatigue_per_min: float = 0.0  # how fast that share grows
    fixation_s: float = 0.4  # the median, when nothing holds the eyes
    side_bias: float = 0.0  # from -1, always left, to 1, always right
    blind_side: Literal["left", "right"] | None = None
    stares: bool = False
    nystagmus_deg: float = 0.0
    # The tracker's view of this child.
    noise_deg: float = 0.35  # for each axis and sample
    offset_deg: float = 0.5
    loss: float = 0.02


KINDS = (
    *("adult", "infant", "restless", "blind", "absent", "staring"),
    *("slow", "low_vision", "one_sided", "nystagmus"),
)


def draw_traits(kind: str, rng: random.Random, logmar: float | None = None) -> Traits:
    """A random child of this kind. Every kind but the adult is an infant at heart."""
    if kind not in KINDS:
        raise InputError(f'"{kind}" is not a simulated child. They are {", ".join(KINDS)}.')
    traits = _adult(rng) if kind == "adult" else _unusual(kind, _infant(rng), rng)
    return traits if logmar is None or kind == "blind" else replace(traits, logmar=logmar)


def _adult(rng: random.Random) -> Traits:
    return Traits(
        logmar=rng.uniform(0.0, 0.6),
        spread_logmar=rng.uniform(0.05, 0.09),
        latency_s=rng.uniform(0.2, 0.3),
        lapse=rng.uniform(0.01, 0.05),
    )


def _infant(rng: random.Random) -> Traits:
    return Traits(
        logmar=rng.uniform(0.4, 1.2),
        spread_logmar=rng.uniform(0.06, 0.12),
        latency_s=rng.uniform(0.25, 0.6),
        lapse=rng.uniform(0.05, 0.3),
        fatigue_per_min=rng.uniform(0.0, 0.1),
        fixation_s=rng.uniform(0.3, 0.6),
        side_bias=rng.uniform(-0.4, 0.4),
        noise_deg=0.8,
        offset_deg=rng.uniform(0.6, 1.4),
        loss=rng.uniform(0.03, 0.3),
    )


def _unusual(kind: str, infant: Traits, rng: random.Random) -> Traits:
    return {
        "infant": infant,
        "restless": replace(
            infant,
            lapse=rng.uniform(0.3, 0.45),
            loss=rng.uniform(0.3, 0.5),
            fatigue_per_min=rng.uniform(0.05, 0.15),
            side_bias=rng.uniform(-0.8, 0.8),
        ),
        "blind": replace(infant, logmar=math.inf),  # to gratings: attention getters are seen
        "absent": replace(infant, loss=1.0),
        "staring": replace(infant, stares=True),
        "slow": replace(infant, latency_s=rng.uniform(1.5, 5), fixation_s=rng.uniform(1, 2.5)),
        "low_vision": replace(infant, logmar=rng.uniform(1.5, 2.1)),
        "one_sided": replace(infant, blind_side=rng.choice(("left", "right"))),
        "nystagmus": replace(infant, nystagmus_deg=rng.uniform(1.5, 3.5)),
    }[kind]
