"""Where a simulated child's eyes point, moment by moment: glances, jitter and blinks."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from foveate.core.arrays import Floats
from foveate.optics.instrument import EYES
from foveate.sim.scanner_subjects import Subject

STEP_S = 0.01
_AWAY_DEG = (3.0, 12.0)
_SPELL_RANGE = (0.4, 1.6)  # a glance or a look away lasts this much of its mean
_JITTER_TIME_S = 0.25
_BLINK_S = (0.1, 0.25)


def wander(subject: Subject, rng: np.random.Generator) -> Iterator[tuple[Floats, bool]]:
    """For each step, both eyes' (x, y) from the attended point, and whether the lids are open."""
    squint_deg = np.outer([eye == subject.squinting_eye for eye in EYES], subject.squint_deg)
    steps = zip(_glances(subject, rng), _jitter(subject, rng), _lids(subject, rng), strict=False)
    for glance_deg, jitter_deg, is_open in steps:
        yield glance_deg + jitter_deg + squint_deg, is_open


def _glances(subject: Subject, rng: np.random.Generator) -> Iterator[Floats]:
    attending = rng.random() < subject.attention
    while True:
        if attending:
            mean_s, point_deg = subject.glance_s, np.zeros(2)
        else:
            odds = (1 - subject.attention) / subject.attention if subject.attention else 1
            mean_s, direction = subject.glance_s * odds, rng.uniform(0, 2 * math.pi)
            point_deg = rng.uniform(*_AWAY_DEG) * np.array([np.cos(direction), np.sin(direction)])
        yield from itertools.repeat(point_deg, round(mean_s * rng.uniform(*_SPELL_RANGE) / STEP_S))
        attending = not attending and subject.attention > 0


def _jitter(subject: Subject, rng: np.random.Generator) -> Iterator[Floats]:
    kept = math.exp(-STEP_S / _JITTER_TIME_S)
    kick_deg = subject.jitter_deg * math.sqrt(1 - kept**2)
    jitter_deg = rng.normal(0, subject.jitter_deg, (len(EYES), 2))
    while True:
        yield jitter_deg
        jitter_deg = kept * jitter_deg + rng.normal(0, kick_deg, jitter_deg.shape)


def _lids(subject: Subject, rng: np.random.Generator) -> Iterator[bool]:
    while True:
        if rng.random() < subject.blinks_per_s * STEP_S:
            yield from itertools.repeat(False, round(rng.uniform(*_BLINK_S) / STEP_S))
        yield True
