"""What can be wrong with a reference."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    UNUSABLE = "unusable"
    CONFUSABLE = "confusable"
    WEAK = "weak"


@dataclass(frozen=True)
class Concern:
    """`other` is the reference that this one would be confused with."""

    reference: str
    kind: Kind
    message: str
    other: str | None = None
