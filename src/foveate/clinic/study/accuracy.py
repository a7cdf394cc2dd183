"""Sensitivity and specificity against a diagnosis. A case with no result is never a pass."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from foveate.clinic.study import roc
from foveate.clinic.study.intervals import Estimate, Share, share
from foveate.clinic.study.observations import Sitting, grouped

_BELOW_RANGE = math.inf
_DECIMALS = 6  # so that equal differences tie

Scoring = Callable[[Sequence[Sitting]], float | None]  # None: no result


@dataclass(frozen=True)
class Accuracy:
    """Of one score. `auc` and the shares count a case with no result as positive."""

    score: str  # "eye", "worse_eye" or "eye_difference"
    auc: Estimate
    auc_with_result: Estimate | None
    cutoff_logmar: float | None  # None if only below_range and no result are positive
    cutoff_fitted: bool  # chosen on these data, which flatters the two shares
    sensitivity: Share | None
    specificity: Share | None
    no_result: dict[str, int]  # by "diseased" and "healthy"
    curve: tuple[roc.Point, ...]


@dataclass(frozen=True)
class VerdictAccuracy:
    """Of the screening. A `retest` counts against both shares."""

    sensitivity: Share | None
    specificity: Share | None
    diseased: dict[str, int]  # visits by verdict
    healthy: dict[str, int]


def accuracies(
    sittings: Sequence[Sitting], cutoff_logmar: float | None, difference_logmar: float | None
) -> tuple[Accuracy, ...]:
    """By eye if any child's eyes have different diagnoses at a visit, and otherwise by visit."""
    visits = _diagnosed_visits([sitting for sitting in sittings if sitting.exams])
    if any(len({sitting.diagnosis for sitting in visit}) > 1 for visit in visits):
        eyes = [[sitting] for visit in visits for sitting in visit]
        found = [_accuracy("eye", _worse_eye, eyes, cutoff_logmar)]
    else:
        monocular = [visit for visit in visits if any(each.eye != "both" for each in visit)]
        found = [_accuracy("worse_eye", _worse_eye, visits, cutoff_logmar)]
        if any(_eye_difference(visit) is not None for visit in monocular):
            found.append(_accuracy("eye_difference", _eye_difference, monocular, difference_logmar))
    return tuple(each for each in found if each)


def verdict_accuracy(sittings: Sequence[Sitting]) -> VerdictAccuracy | None:
    visits = _diagnosed_visits([sitting for sitting in sittings if sitting.verdict])
    if not visits:
        return None
    diseased, healthy = (
        [visit[0] for visit in visits if any(each.diagnosis for each in visit) == status]
        for status in (True, False)
    )
    return VerdictAccuracy(
        share([each.verdict == "refer" for each in diseased], [each.child for each in diseased]),
        share([each.verdict == "pass" for each in healthy], [each.child for each in healthy]),
        dict(Counter(str(each.verdict) for each in diseased).most_common()),
        dict(Counter(str(each.verdict) for each in healthy).most_common()),
    )


def _diagnosed_visits(sittings: Sequence[Sitting]) -> list[list[Sitting]]:
    diagnosed = (sitting for sitting in sittings if sitting.diagnosis is not None)
    return grouped(diagnosed, lambda sitting: (sitting.child, sitting.visit))


def _accuracy(
    name: str, scoring: Scoring, units: Sequence[Sequence[Sitting]], cutoff: float | None
) -> Accuracy | None:
    scores = [scoring(unit) for unit in units]
    cases = [
        roc.Case(unit[0].child, bool(unit[0].diagnosis), math.inf if score is None else score)
        for unit, score in zip(units, scores, strict=True)
    ]
    auc = roc.area(cases)
    if auc is None:
        return None
    curve = roc.curve(cases)
    used = cutoff
    if used is None:
        used = max(curve, key=lambda point: point.sensitivity + point.specificity).cutoff
    diseased, healthy = ([c for c in cases if c.diseased == status] for status in (True, False))
    with_result = [case for case, score in zip(cases, scores, strict=True) if score is not None]
    n_diseased = sum(case.diseased for case in with_result)
    return Accuracy(
        score=name,
        auc=auc,
        auc_with_result=roc.area(with_result),
        cutoff_logmar=used if math.isfinite(used) else None,
        cutoff_fitted=cutoff is None,
        sensitivity=share([c.score >= used for c in diseased], [c.child for c in diseased]),
        specificity=share([c.score < used for c in healthy], [c.child for c in healthy]),
        no_result={
            "diseased": len(diseased) - n_diseased,
            "healthy": len(healthy) - (len(with_result) - n_diseased),
        },
        curve=curve,
    )


def _logmar(sitting: Sitting) -> float | None:
    """An `at_least` stands at its bound, which is all that the exam showed."""
    score = sitting.score
    if score and score.outcome == "below_range":
        return _BELOW_RANGE
    return score.logmar if score else None


def _worse_eye(visit: Sequence[Sitting]) -> float | None:
    """Both eyes together stand in only where neither was tested alone."""
    logmars = [_logmar(each) for each in [e for e in visit if e.eye != "both"] or visit]
    known = [logmar for logmar in logmars if logmar is not None]
    return max(known) if len(known) == len(logmars) or _BELOW_RANGE in known else None


def _eye_difference(visit: Sequence[Sitting]) -> float | None:
    """Needs both eyes, and a measurement of the worse: two bounds are never equal eyes."""
    eyes = [(_logmar(each), each.score) for each in visit if each.eye != "both"]
    known = [(logmar, score) for logmar, score in eyes if logmar is not None and score]
    if len(known) < 2:
        return None
    (better, _), (worse, score) = sorted(known, key=lambda eye: eye[0])
    if worse == _BELOW_RANGE:
        return _BELOW_RANGE
    return None if score.outcome == "at_least" else round(worse - better, _DECIMALS)
