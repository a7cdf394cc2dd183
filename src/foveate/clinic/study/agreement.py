"""Bland-Altman agreement with acuity cards."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from foveate.clinic.study.intervals import (
    TAIL,
    Z_95,
    Estimate,
    Share,
    child_numbers,
    share,
    variance_interval,
)
from foveate.clinic.study.observations import Score, Sitting, difference_logmar, within_an_octave


@dataclass(frozen=True)
class Limits:
    """Of our logMAR minus the cards'. A negative bias means that we read better acuity."""

    n_pairs: int
    n_children: int
    bias_logmar: Estimate
    sd_logmar: float
    lower_logmar: Estimate
    upper_logmar: Estimate


@dataclass(frozen=True)
class Agreement:
    limits: Limits | None  # of the pairs that both methods measured; needs two children
    within_octave: Share  # of all pairs
    outcomes: dict[str, int]  # pairs by "ours / the cards'"
    pairs: tuple[tuple[Score, Score], ...]


def agreement(sittings: Sequence[Sitting]) -> Agreement | None:
    paired = [(each.child, each.score, each.card) for each in sittings if each.score and each.card]
    children = [child for child, _, _ in paired]
    pairs = tuple((ours, card) for _, ours, card in paired)
    within_octave = share([within_an_octave(*pair) for pair in pairs], children)
    if within_octave is None:
        return None
    differences = np.array([difference_logmar(*pair) for pair in pairs], dtype=float)
    measured = np.isfinite(differences)
    return Agreement(
        limits_of_agreement(differences[measured].tolist(), np.array(children)[measured].tolist()),
        within_octave,
        dict(Counter(f"{ours.outcome} / {card.outcome}" for ours, card in pairs).most_common()),
        pairs,
    )


def limits_of_agreement(differences: Sequence[float], children: Sequence[str]) -> Limits | None:
    """Limits for one pair, from the variance between children and that within them.

    Each child weighs the same. The limits' intervals combine those of the bias and of the two
    variances, by the method of variance estimates recovery (MOVER).
    """
    owner = child_numbers(children)
    counts = np.bincount(owner)
    if len(counts) < 2:
        return None
    means = np.bincount(owner, weights=differences) / counts
    parts = [(float(means.var(ddof=1)), len(counts) - 1)]
    if degrees := len(differences) - len(counts):
        within = np.sum((differences - means[owner]) ** 2) / degrees
        # The variance of the children's means already holds the rest of it.
        parts.append((float(within * (1 - np.mean(1 / counts))), degrees))
    bias = float(means.mean())
    margin = float(stdtrit(len(counts) - 1, 1 - TAIL) * math.sqrt(parts[0][0] / len(counts)))
    sd = _root_of_sum(parts)
    inward, outward = (math.hypot(margin, Z_95 * (end - sd.value)) for end in sd.interval)
    lower, upper = bias - Z_95 * sd.value, bias + Z_95 * sd.value
    return Limits(
        n_pairs=len(differences),
        n_children=len(counts),
        bias_logmar=Estimate(bias, (bias - margin, bias + margin)),
        sd_logmar=sd.value,
        lower_logmar=Estimate(lower, (lower - outward, lower + inward)),
        upper_logmar=Estimate(upper, (upper - inward, upper + outward)),
    )


def _root_of_sum(parts: Sequence[tuple[float, int]]) -> Estimate:
    """The standard deviation from independent variances, each with its degrees of freedom."""
    total = sum(variance for variance, _ in parts)
    offsets = [np.subtract(variance_interval(*part), part[0]) for part in parts]
    below, above = np.linalg.norm(offsets, axis=0)
    return Estimate(math.sqrt(total), (math.sqrt(total - below), math.sqrt(total + above)))
