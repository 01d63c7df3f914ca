"""The fictional companies and their house styles."""

from dataclasses import dataclass
from enum import Enum, auto

from . import logos
from .fonts import Font
from .pen import CENTRE, LEFT, RIGHT


class Ruling(Enum):
    """How a sender rules its tables."""

    BANDED = auto()
    GRID = auto()
    LINES = auto()


@dataclass(frozen=True)
class Sender:
    folder: str
    name: str
    address: tuple[str, str]
    logo: logos.Logo
    logo_height_mm: float
    logo_align: float
    colour: str
    font: Font
    bold: Font
    ruling: Ruling

    @property
    def domain(self) -> str:
        return f"{self.folder}.example"


ALDER = Sender(
    "alder-timber",
    "Alder Timber Ltd",
    ("The Old Sawmill, Fable Lane", "Nowhere Green ZZ4 7AT"),
    logos.ALDER,
    30,
    LEFT,
    logos.FOREST,
    Font.SLAB,
    Font.SLAB_BOLD,
    Ruling.GRID,
)
BRIGHTWATER = Sender(
    "brightwater-utilities",
    "Brightwater Utilities plc",
    ("1 Imaginary Reservoir Road", "Sampleford ZZ2 9BW"),
    logos.BRIGHTWATER,
    19,
    RIGHT,
    logos.DEEP_BLUE,
    Font.SANS,
    Font.SANS_BOLD,
    Ruling.BANDED,
)
KESTREL = Sender(
    "kestrel-freight",
    "Kestrel Freight Ltd",
    ("Hangar 4, Makebelieve Way", "Port Fictive ZZ8 3KF"),
    logos.KESTREL,
    24,
    LEFT,
    logos.SLATE,
    Font.SANS,
    Font.SANS_HEAVY,
    Ruling.BANDED,
)
MERIDIAN = Sender(
    "meridian-insurance",
    "Meridian Insurance plc",
    ("90 Hypothetical Square", "Exampleton ZZ1 5MN"),
    logos.MERIDIAN,
    30,
    CENTRE,
    logos.NAVY,
    Font.SERIF,
    Font.SERIF_BOLD,
    Ruling.LINES,
)
FOXGLOVE = Sender(
    "foxglove-print",
    "Foxglove Print Works Ltd",
    ("7 Placeholder Mews", "Little Ipsum ZZ6 2FX"),
    logos.FOXGLOVE,
    26,
    RIGHT,
    logos.PLUM,
    Font.SANS,
    Font.SERIF_BOLD,
    Ruling.LINES,
)
TIDEWELL = Sender(
    "tidewell-bank",
    "Tidewell Bank plc",
    ("12 Notional Quay", "Mockhaven ZZ3 1TW"),
    logos.TIDEWELL,
    24,
    LEFT,
    logos.TEAL,
    Font.SANS,
    Font.SANS_BOLD,
    Ruling.LINES,
)
HONEYCROFT = Sender(
    "honeycroft-catering",
    "Honeycroft Catering Co.",
    ("3 Storybook Orchard", "Much Pretending ZZ7 4HC"),
    logos.HONEYCROFT,
    22,
    CENTRE,
    logos.COCOA,
    Font.SLAB,
    Font.SLAB_BOLD,
    Ruling.BANDED,
)

ENROLLED = (ALDER, BRIGHTWATER, KESTREL, MERIDIAN, FOXGLOVE, TIDEWELL)
