"""What a protocol reports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import SupportsFloat

Cell = str | int | float | None


@dataclass(frozen=True)
class Plot:
    """Named curves, each a list of x and a list of y."""

    name: str
    axes: tuple[str, str]
    curves: Mapping[str, tuple[Sequence[float], Sequence[float]]]
    is_logarithmic: bool = False


@dataclass(frozen=True)
class Table:
    """Rows that share their keys. Shares are percentages. `note` says what they were taken on."""

    name: str
    note: str
    rows: Sequence[Mapping[str, Cell]]
    plots: Sequence[Plot] = field(default=())


def percent(part: SupportsFloat, whole: float = 1) -> float | None:
    return round(100 * float(part) / whole, 1) if whole else None
