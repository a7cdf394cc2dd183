"""A hidden Markov model of gaze: an eye drifts a little between epochs, and sometimes jumps.

It lets a dim eye borrow strength from its neighbouring epochs without blurring a bright eye's
brief glance.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from foveate.core.arrays import Floats

_MAX_RADIUS_DEG = 12.0
_DRIFT_DEG = 0.13  # in one epoch
_JUMP_CHANCE = 0.06
_AT_TARGET = 0.25  # the share of jumps that aim at the target
_AT_TARGET_SD_DEG = 0.4
_AWAY_SCALE_DEG = 4.0
_LEAST_LOG_LIKELIHOOD = -30.0  # keeps single precision clear of its slow, subnormal numbers


@dataclass(frozen=True, eq=False)
class Grid:
    points_deg: Floats  # (point, 2): fine near the fovea, and coarse where the fibres fade
    radius_deg: Floats
    prior: Floats
    transition: Floats  # (from, to)


@cache
def gaze_grid() -> Grid:
    points, areas = _rings()
    radius = np.hypot(*points.T)
    at_target = areas * np.exp(-0.5 * (radius / _AT_TARGET_SD_DEG) ** 2)
    away = areas * (1 + (radius / _AWAY_SCALE_DEG) ** 2) ** -1.5
    prior = _AT_TARGET * at_target / at_target.sum() + (1 - _AT_TARGET) * away / away.sum()
    squared = ((points[:, None] - points) ** 2).sum(axis=2)
    drift = areas * np.exp(-0.5 * squared / _DRIFT_DEG**2)
    transition = (1 - _JUMP_CHANCE) * drift / drift.sum(1, keepdims=True) + _JUMP_CHANCE * prior
    return Grid(points, radius, prior.astype(np.float32), transition.astype(np.float32))


def smooth(log_likelihood: Floats) -> tuple[Floats, Floats]:
    """The posterior of gaze at each (epoch, hypothesis, point), and each hypothesis's chance."""
    grid = gaze_grid()
    peak = log_likelihood.max(axis=2, keepdims=True)
    likelihood = np.exp(np.maximum(log_likelihood - peak, _LEAST_LOG_LIKELIHOOD), dtype=np.float32)
    posterior, scales = np.empty_like(likelihood), np.empty(peak.shape, np.float32)
    expected = grid.prior
    for belief, seen, scale in zip(posterior, likelihood, scales, strict=True):
        np.multiply(expected, seen, out=belief)
        belief /= belief.sum(axis=1, keepdims=True, out=scale)
        expected = belief @ grid.transition
    likelihood /= scales
    later = np.ones_like(likelihood[0])
    for belief, seen in zip(posterior[::-1], likelihood[::-1], strict=True):
        belief *= later
        later = (later * seen) @ grid.transition.T
    evidence = (peak + np.log(scales)).sum(axis=(0, 2), dtype=np.float64)
    chances = np.exp(evidence - evidence.max())
    return posterior, chances / chances.sum()


def _rings() -> tuple[Floats, Floats]:
    """The grid's points, and the area that each stands for."""
    points: list[complex] = []
    areas: list[float] = []
    radius = 0.0
    while radius < _MAX_RADIUS_DEG:
        spacing = 0.2 + 0.04 * radius**2
        count = 2 * round(math.pi * radius / spacing) or 1
        points.extend(radius * np.exp(2j * math.pi * np.arange(count) / count))
        areas.extend([2 * math.pi * max(radius, spacing / 8) * spacing / count] * count)
        radius += spacing
    return np.column_stack([np.real(points), np.imag(points)]), np.array(areas)
