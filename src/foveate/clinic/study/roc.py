"""The ROC curve of any score, where a higher one suggests disease."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from foveate.clinic.study.intervals import (
    Z_95,
    Estimate,
    design_effect,
    wilson_interval,
)
from foveate.core.arrays import Floats


@dataclass(frozen=True)
class Case:
    child: str
    diseased: bool
    score: float


@dataclass(frozen=True)
class Point:
    """What follows from calling every score at or above `cutoff` positive."""

    cutoff: float
    sensitivity: float
    specificity: float


def curve(cases: Sequence[Case]) -> tuple[Point, ...]:
    """A point for each distinct score, highest first. Needs diseased and healthy cases."""
    diseased, healthy = (np.sort(_scores(cases, status)) for status in (True, False))
    cutoffs = np.union1d(diseased, healthy)[::-1]
    sensitivities = 1 - diseased.searchsorted(cutoffs) / len(diseased)
    specificities = healthy.searchsorted(cutoffs) / len(healthy)
    rows = np.column_stack([cutoffs, sensitivities, specificities])
    return tuple(Point(*row) for row in rows.tolist())


def area(cases: Sequence[Case]) -> Estimate | None:
    """The area under the curve, with DeLong's variance summed by child, on the logit scale."""
    diseased, healthy = _scores(cases, True), _scores(cases, False)
    if not len(diseased) or not len(healthy):
        return None
    placements = (_share_below(diseased, healthy), 1 - _share_below(healthy, diseased))
    value = float(placements[0].mean())
    groups = [[case.child for case in cases if case.diseased == status] for status in (True, False)]
    fewest = min(len(set(children)) for children in groups)
    if fewest < 2 or np.allclose(np.concatenate(placements), value):
        # No variance can be estimated. An area's is at most that of a share of the smaller group.
        return Estimate(value, wilson_interval(value, fewest))
    influences = np.concatenate(
        [
            (each - value) / len(each) / math.sqrt(1 - 1 / len(set(children)))
            for each, children in zip(placements, groups, strict=True)
        ]
    )
    variance = influences @ influences * design_effect(influences, groups[0] + groups[1])
    margin = Z_95 * math.sqrt(variance) / (value * (1 - value))
    return Estimate(
        value, (float(expit(logit(value) - margin)), float(expit(logit(value) + margin)))
    )


def _scores(cases: Sequence[Case], diseased: bool) -> Floats:
    return np.array([case.score for case in cases if case.diseased == diseased], dtype=float)


def _share_below(scores: Floats, others: Floats) -> Floats:
    """For each score, the share of the others below it. A tie counts half."""
    others = np.sort(others)
    below = others.searchsorted(scores) + others.searchsorted(scores, side="right")
    return below / (2 * len(others))
