"""What an analysis noticed, beside its result."""

from dataclasses import dataclass

RESEARCH_NOTICE = "Research software, not a medical device."
SIMULATED_NOTICE = "Simulated data: not a measurement of a person."


@dataclass(frozen=True)
class Finding:
    """A stable snake_case code for scripts, and a message that tells the operator what to do."""

    code: str
    message: str
