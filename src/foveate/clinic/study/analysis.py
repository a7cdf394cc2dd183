"""All of a study's statistics."""

from dataclasses import dataclass

from foveate.clinic.study.accuracy import Accuracy, VerdictAccuracy, accuracies, verdict_accuracy
from foveate.clinic.study.agreement import Agreement, agreement
from foveate.clinic.study.observations import StudyData
from foveate.clinic.study.repeatability import Repeatability, repeatability
from foveate.clinic.study.testability import Testability, testability
from foveate.core.findings import Finding


@dataclass(frozen=True)
class StudyResult:
    """A part that the data cannot support is None, or empty."""

    n_children: int
    n_visits: int
    n_exams: int
    simulated: bool
    testability: Testability
    repeatability: Repeatability | None
    agreement: Agreement | None
    roc: tuple[Accuracy, ...]
    screening: VerdictAccuracy | None
    findings: tuple[Finding, ...]


def analyze_study(
    data: StudyData,
    *,
    retest_days: float | None = None,
    cutoff_logmar: float | None = None,
    cutoff_difference_logmar: float | None = None,
) -> StudyResult:
    """Without a cut-off, the one with the highest sum of sensitivity and specificity is used."""
    sittings = [each for each in data.sittings if each.exams or each.card or each.verdict]
    return StudyResult(
        n_children=len({each.child for each in sittings}),
        n_visits=len({(each.child, each.visit) for each in sittings}),
        n_exams=sum(len(each.exams) for each in sittings),
        simulated=data.simulated,
        testability=testability(sittings),
        repeatability=repeatability(sittings, retest_days),
        agreement=agreement(sittings),
        roc=accuracies(sittings, cutoff_logmar, cutoff_difference_logmar),
        screening=verdict_accuracy(sittings),
        findings=data.findings,
    )
