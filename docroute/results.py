"""What docroute says about a document."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, Literal

from docroute.box import Box

Unit = Literal["px", "pt"]


class Status(StrEnum):
    """The verdict on a document."""

    IDENTIFIED = "identified"
    UNCERTAIN = "uncertain"
    UNKNOWN = "unknown"
    ERROR = "error"


class Reason(StrEnum):
    """Why a document was not identified."""

    NO_MATCH = "no-match"
    ONLY_IGNORED = "only-ignored"
    NEAR_MISS = "near-miss"
    LOOK_ALIKE = "look-alike"
    VARIANT = "variant"
    SEVERAL_SENDERS = "several-senders"
    UNKNOWN_LETTERHEAD = "unknown-letterhead"
    CANNOT_OPEN = "cannot-open"
    EMPTY = "empty"
    UNSUPPORTED = "unsupported"
    DAMAGED = "damaged"
    PASSWORD = "password"
    TOO_LARGE = "too-large"
    BAD_REGIONS = "bad-regions"
    TIMEOUT = "timeout"
    CRASH = "crash"


@dataclass(frozen=True)
class Candidate:
    """One reference, found at one place in a document."""

    sender: str
    reference: str
    page: int
    box: Box
    unit: Unit
    confidence: float
    distance: float
    measures: Mapping[str, float]

    def to_dict(self) -> dict[str, Any]:
        """The candidate as it appears in JSON output."""
        return asdict(self) | {
            "box": [round(side) for side in self.box],
            "confidence": round(self.confidence, 4),
            "distance": round(self.distance, 4),
            "measures": {name: round(value, 4) for name, value in self.measures.items()},
        }


@dataclass(frozen=True)
class Part:
    """The pages of a stack from `first` to `last`, and the verdict on them alone."""

    first: int
    last: int
    result: Result

    @property
    def pages(self) -> str:
        return (
            f"page {self.first}" if self.first == self.last else f"pages {self.first}-{self.last}"
        )


@dataclass(frozen=True, kw_only=True)
class Result:
    """Who sent a document. `sender` is set only when `status` is `identified`."""

    path: str | None = None
    sha256: str | None = None
    page_count: int | None = None
    status: Status
    sender: str | None = None
    confidence: float = 0.0
    reason: Reason | None = None
    message: str | None = None
    boxes_from: Literal["proposals", "regions"] | None = None
    candidates: tuple[Candidate, ...] = ()
    text_found: Mapping[str, bool | None] = field(default_factory=dict)
    """Whether the text holds each of `Settings.patterns`; None where there is no text to judge."""
    timed_out_rules: tuple[int, ...] = ()
    """The numbers of the rules whose `text` pattern timed out, and so is None in `text_found`."""
    parts: tuple[Part, ...] = ()
    """With `Settings.split`, where a stack is to be cut. Pages count from 1 again in each part."""

    @classmethod
    def failed(cls, path: str | None, reason: Reason, message: str) -> Result:
        return cls(path=path, status=Status.ERROR, reason=reason, message=message)

    def to_dict(self) -> dict[str, Any]:
        """The result as it appears in JSON output."""
        return vars(self) | {
            "confidence": round(self.confidence, 4),
            "candidates": [candidate.to_dict() for candidate in self.candidates],
            "timed_out_rules": list(self.timed_out_rules),
            "parts": [vars(part) | {"result": part.result.to_dict()} for part in self.parts],
        }

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Result:
        """The reverse of `to_dict`."""
        candidates = (Candidate(**c | {"box": Box(*c["box"])}) for c in fields["candidates"])
        parts = (Part(**p | {"result": cls.from_dict(p["result"])}) for p in fields["parts"])
        reason = fields["reason"] and Reason(fields["reason"])
        fields = fields | {"status": Status(fields["status"]), "reason": reason}
        fields |= {"candidates": tuple(candidates), "parts": tuple(parts)}
        fields |= {"timed_out_rules": tuple(fields.get("timed_out_rules", ()))}
        return cls(**fields)
