"""What a user can choose about identification, and the limits on what is read."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from typing import Literal, Protocol, get_args

from docroute.names import GlobIndex
from docroute.presence import is_folder

RULE_FILE_NAME = "docroute.toml"

MAX_FILE_BYTES = 1_000_000_000
MAX_IMAGE_PIXELS = 175_000_000
MAX_PAGES = 5_000
PATTERN_TIMEOUT_SECONDS = 2  # of CPU time, for the `text` pattern of one rule on one document

Renderer = Literal["pdfium", "poppler"]


class Matcher(StrEnum):
    """How the points of two shapes are paired."""

    CONTEXTS = "contexts"
    GRAPHS = "graphs"


class PointSource(StrEnum):
    """Where on a shape its points are taken."""

    EDGES = "edges"
    CORNERS = "corners"


class Lookup(StrEnum):
    """How a search finds the nearest histograms."""

    TUNED = "tuned"
    PUBLISHED = "published"
    EXHAUSTIVE = "exhaustive"


@dataclass(frozen=True)
class Method:
    """How the five shape measures are taken. A model's weights are fitted for one method."""

    matcher: Matcher = Matcher.CONTEXTS
    points: PointSource = PointSource.EDGES


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What one document may cost a worker process before it is given up."""

    seconds: float = 600
    page_seconds: float = 60
    memory_mb: int = 2_000


class DocumentSummary(Protocol):
    """The fields of `Result` that the conditions of a rule use."""

    @property
    def path(self) -> str | None: ...
    @property
    def status(self) -> str: ...
    @property
    def sender(self) -> str | None: ...
    @property
    def page_count(self) -> int | None: ...


class PatternSelector(Protocol):
    """Decides from the rules of a rule file which patterns a document is searched for."""

    def evaluate_reached(
        self, result: DocumentSummary, search: Callable[[str], bool | None]
    ) -> None:
        """Call `search` with the pattern of each rule that `result` reaches."""

    def find_rule_numbers(self, patterns: set[str]) -> tuple[int, ...]:
        """Return the numbers of the rules that use one of `patterns`."""

    def serialize_conditions(self) -> object:
        """Return everything that the selection depends on, in a deterministic order."""


@lru_cache(maxsize=100_000)
def compile_pattern(pattern: str) -> re.Pattern[str]:
    """Compile `pattern` once. The cache of `re` is smaller than a large rule file."""
    return re.compile(pattern)


@lru_cache(maxsize=16)
def _build_glob_index(globs: frozenset[str]) -> GlobIndex:
    return GlobIndex(globs)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How documents are examined."""

    pages: int | None = None
    """Examine only this many pages from the front; all of them by default."""
    regions: Path | Literal["sidecar"] | None = None
    """Take logo boxes from GEDI XML files: in this folder, or beside each document."""
    ignored: frozenset[str] = frozenset()
    """Names or globs of senders that are recognised only so that they are passed over."""
    pdf_renderer: Renderer = "pdfium"
    patterns: frozenset[str] = frozenset()
    """Regular expressions to look for in a PDF's own text. See `Result.text_found`."""
    model: Path | None = None
    """A folder that `docroute train` wrote; the shipped model by default."""
    split: bool = False
    """Say in `Result.parts` where the letterhead changes to another sender's."""
    pattern_selector: PatternSelector | None = None
    """Set by a rule file, which has validated `patterns`. Each search then has a timeout."""
    reports_all_patterns: bool = False
    """Also evaluate the patterns that `pattern_selector` does not select."""

    def __post_init__(self) -> None:
        if self.pages is not None and self.pages < 1:
            raise ValueError(f"pages must be at least 1, not {self.pages}")
        if self.split and (self.pages or self.regions):
            raise ValueError("split must see every page whole; it cannot go with pages or regions")
        if self.regions and self.regions != "sidecar" and not is_folder(Path(self.regions)):
            raise ValueError(f"regions must be a folder or 'sidecar', not {self.regions!r}")
        if isinstance(self.ignored, str) or isinstance(self.patterns, str):
            raise TypeError("ignored and patterns must be sets, not single strings")
        if self.pdf_renderer not in get_args(Renderer):
            raise ValueError(f"pdf_renderer must be one of {get_args(Renderer)}")
        for pattern in () if self.pattern_selector else self.patterns:
            compile_pattern(pattern)

    def ignores(self, sender: str) -> bool:
        return bool(_build_glob_index(frozenset(self.ignored)).find_matches(sender))
