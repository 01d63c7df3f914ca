"""Exemplars that are accepted at the same spots are one design."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from statistics import median

from docroute.discovery.census import Spot, Spots
from docroute.marks import LIKELY, Mark

SAME_DESIGN = 0.3  # share of an exemplar's spots that a design already has
MOST_REFERENCES = 4  # of one design
CLEARNESS_WORTH = 0.3  # of an exemplar's spots, for the detector's whole confidence
CLOSENESS_WORTH = 0.25  # of a spot, for a whole unit of distance
# A fuller logo holds a design and more, such as a group's emblem with one firm's name.
FULLER = 1.7  # times the area
FEWEST_FULLER = 3  # spots

Crowd = frozenset[int]
"""The exemplars that are accepted at one spot."""


@dataclass(eq=False)
class Design:
    """The exemplars that are to be its references, best first, and all that belong to it."""

    references: list[int] = field(default_factory=list)
    members: set[int] = field(default_factory=set)
    holds: Design | None = None


class _Returns:
    """A census, summed by crowd, so that its size does not grow with the archive's."""

    def __init__(self, documents: Iterable[Spots]) -> None:
        self.counts: Counter[Crowd] = Counter()
        self.samples: dict[Crowd, Spot] = {}
        self.closeness: defaultdict[int, float] = defaultdict(float)
        self.crowds: defaultdict[int, list[Crowd]] = defaultdict(list)
        for spot in chain.from_iterable(documents):
            self.counts[crowd := frozenset(spot.distances)] += 1
            self.samples.setdefault(crowd, spot)
            for exemplar, distance in spot.distances.items():
                self.closeness[exemplar] += 1 - CLOSENESS_WORTH * distance
        for crowd in self.counts:
            for exemplar in crowd:
                self.crowds[exemplar].append(crowd)

    def spots(self, crowds: Iterable[Crowd]) -> int:
        return sum(self.counts[crowd] for crowd in crowds)

    def size_beside(self, exemplar: int, founder: int) -> float:
        """How many times the founder's area it has, where both are seen."""
        boxes = [self.samples[c].boxes for c in self.crowds[exemplar] if founder in c]
        return median([each[exemplar].area / each[founder].area for each in boxes] or [1])

    def is_fuller(self, exemplar: int, founder: int) -> bool:
        own, theirs = (self.spots(self.crowds[each]) for each in (exemplar, founder))
        return FEWEST_FULLER <= own <= theirs / 2 and self.size_beside(exemplar, founder) > FULLER


def designs_in(documents: Iterable[Spots], marks: Mapping[int, Mark]) -> list[Design]:
    """The exemplar that is seen most founds a design. Another is added if it finds more copies."""
    returns, designs = _Returns(documents), []
    owners: dict[Crowd, Design] = {}

    def merit(exemplar: int) -> float:
        return returns.closeness[exemplar] * (1 + CLEARNESS_WORTH * marks[exemplar].confidence)

    for exemplar in sorted(returns.crowds, key=merit, reverse=True):
        own, shared = returns.crowds[exemplar], Counter[Design]()
        for crowd in filter(owners.__contains__, own):
            shared[owners[crowd]] += returns.counts[crowd]
        new = [crowd for crowd in own if crowd not in owners]
        design = max(shared, key=shared.__getitem__, default=None)
        is_clear = marks[exemplar].confidence >= LIKELY
        if design and is_clear and returns.is_fuller(exemplar, design.references[0]):
            designs.append(design := Design([exemplar], holds=design))
            owners |= dict.fromkeys(own, design)
        elif not design or shared.total() < SAME_DESIGN * returns.spots(own):
            designs.append(design := Design([exemplar]))
            owners |= dict.fromkeys(new, design)
        # One that links two designs would send the documents of both to review.
        # A mere part of the logo could be on anybody's.
        elif (
            len(shared) == 1
            and returns.spots(new) > 1
            and returns.size_beside(exemplar, design.references[0]) > 1 / FULLER
            and len(design.references) < MOST_REFERENCES
        ):
            design.references.append(exemplar)
            owners |= dict.fromkeys(new, design)
        design.members.add(exemplar)
    return designs
