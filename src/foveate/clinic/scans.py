"""What a visit's scans say of alignment and focus."""

from collections.abc import Iterator
from dataclasses import dataclass

from foveate.clinic.criteria import Criteria
from foveate.clinic.reasons import Reason
from foveate.clinic.records import Visit

_SIDES = ("right", "left")


@dataclass(frozen=True)
class ScanEvidence:
    outcome: str  # of alignment alone
    n_exams: int
    binocularity: float | None
    focus: dict[str, str | None]


def scan_evidence(visit: Visit) -> ScanEvidence | None:
    results = [
        exam.latest.result
        for exam in visit.exams
        if exam.kind == "alignment" and exam.latest and not exam.set_aside
    ]
    if not results:
        return None
    gravest = min(results, key=lambda r: ("refer", "pass", "retest").index(r["outcome"]))
    focus = {side: _focus([r["eyes"][side]["focus"] for r in results]) for side in _SIDES}
    return ScanEvidence(gravest["outcome"], len(results), gravest["binocularity"], focus)


def scan_reasons(scans: ScanEvidence | None, criteria: Criteria) -> Iterator[Reason]:
    if scans is None:
        if criteria.require_alignment:
            text = "Alignment was not tested, and these criteria require it. Run the scanner."
            yield Reason("retest", "alignment_missing", text)
        else:
            yield Reason("pass", "alignment_not_tested", "Alignment was not tested.")
        return
    together = f"Both eyes fixated together in {scans.binocularity or 0:.0%} of the child's looks"
    if scans.outcome == "refer":
        yield Reason("refer", "misaligned", f"{together}, which suggests a squint.")
    elif scans.outcome == "pass":
        yield Reason("pass", "aligned", f"{together}, which is normal.")
    else:
        text = "The scanner saw too little steady looking to judge alignment. Scan again."
        yield Reason("retest", "alignment_uncertain", text)
    for side, focus in scans.focus.items():
        if focus == "poor" and criteria.refer_poor_focus:
            text = f"The {side} eye was out of focus on the target. It may need glasses."
            yield Reason("refer", "poor_focus", text)


def _focus(readings: list[str | None]) -> str | None:
    return next((reading for reading in ("poor", "good") if reading in readings), None)
