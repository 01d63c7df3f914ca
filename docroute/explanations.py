"""Why a document was, or was not, taken for a sender's."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from docroute.marks import Mark
from docroute.results import Candidate, Result

PICTURE_TITLE = b"A comparison drawn by docroute"


class Verdict(StrEnum):
    """Whether a document shows the logo in question."""

    YES = "yes"
    NO = "no"
    UNCERTAIN = "uncertain"


@dataclass(frozen=True)
class Evidence:
    """One comparison. Its distance is `offset` plus each measure times its weight, or 0."""

    candidate: Candidate
    weights: Mapping[str, float]
    offset: float
    flaw: str | None
    """Why it cannot be a match, whatever its distance."""
    picture: bytes = field(repr=False)
    """A PNG file of the two shapes, their correspondences and the warp."""

    @property
    def terms(self) -> list[dict[str, Any]]:
        measures = self.candidate.measures
        return [
            {"measure": name, "value": round(measures[name], 4), "weight": round(weight, 4)}
            | {"adds": round(weight * measures[name], 4)}
            for name, weight in self.weights.items()
        ]

    def to_dict(self) -> dict[str, Any]:
        terms = {"measures": self.terms, "offset": round(self.offset, 4), "flaw": self.flaw}
        return self.candidate.to_dict() | terms


@dataclass(frozen=True)
class Explanation:
    """`sender` is the one in question: the one claimed, or else the likeliest."""

    result: Result
    sender: str | None
    verdict: Verdict
    message: str
    evidence: Evidence | None
    unknown_logo: Mark | None
    """The first logo that no reference explains, in a document that was not identified."""

    @property
    def confidence(self) -> float:
        """A good likeness counts for nothing if the document is plainly another sender's."""
        is_anothers = self.result.sender not in (None, self.sender)
        return self.evidence.candidate.confidence if self.evidence and not is_anothers else 0.0

    def to_dict(self) -> dict[str, Any]:
        return {
            "path": self.result.path,
            "sha256": self.result.sha256,
            "sender": self.sender,
            "verdict": self.verdict,
            "confidence": round(self.confidence, 4),
            "message": self.message,
            "evidence": self.evidence and self.evidence.to_dict(),
            "unknown_logo": self.unknown_logo and self.unknown_logo.to_dict(),
        }
