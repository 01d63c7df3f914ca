"""What `discover` and `learn` propose for one sender."""

from bisect import insort
from dataclasses import dataclass, field

from docroute.discovery.census import Spot
from docroute.marks import Mark, Place

MOST_EXAMPLES = 5


@dataclass(eq=False)
class Proposal:
    """`examples` are its weakest matches: the distance, the document and the place."""

    sender: str
    references: list[Mark]
    documents: int = 0
    examples: list[tuple[float, str, Place]] = field(default_factory=list)
    note: str = ""

    def count(self, path: str, spot: Spot, exemplar: int) -> None:
        self.documents += 1
        insort(self.examples, (spot.distances[exemplar], path, (spot.page, spot.boxes[exemplar])))
        del self.examples[:-MOST_EXAMPLES]
