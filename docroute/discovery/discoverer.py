"""The logos that recur in an archive that nobody has sorted."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from itertools import permutations
from pathlib import Path

from docroute.batch.tracking import Pace
from docroute.box import Box
from docroute.discovery.census import Spot, Spots
from docroute.discovery.designs import Design, designs_in
from docroute.discovery.finds import LOGO_LIKE, Find
from docroute.discovery.proposal import Proposal
from docroute.discovery.readings import Readings
from docroute.discovery.spool import Spool
from docroute.discovery.tournament import exemplars
from docroute.marks import Mark

MOST_SAMPLED = 20_000  # finds; a larger archive is sampled for exemplars, and then counted whole
MOST_EXEMPLARS = 3_000
CLEAR_ALONE = 0.3  # the detector's confidence in an exemplar that matched no other find
FULLER_ALLOWANCE = 0.15  # distance; a fuller logo that is further behind is only partly there
COMPANY = 0.6  # share of a group's documents that show another group too, from which that is noted


class Discovery:
    """After `propose`, `members` lists each group's documents. Its files close with `stack`."""

    def __init__(self, stack: ExitStack, readings: Readings) -> None:
        self._readings, self.enrolled = readings, 0
        self.paths = Spool[str](stack)
        self._spots = Spool[tuple[str, Spots]](stack)
        self._groups: dict[int, Proposal] = {}
        self._held: dict[Proposal, Proposal] = {}

    def propose(
        self, paths: Iterable[str], pace: Pace, logos: Path | None, fewest: int
    ) -> list[Proposal]:
        """The groups of at least the `fewest` documents, largest first."""
        marks = self._exemplars(self._sampled_finds(paths, pace, logos))
        for each in self._readings.census(self.paths, len(self.paths), marks):
            self._spots.append(each)
        proposals: dict[Design, Proposal] = {}
        for design in designs_in((spots for _, spots in self._spots), marks):
            if max(marks[n].confidence for n in design.members) >= LOGO_LIKE:
                proposals[design] = Proposal("", [marks[n] for n in design.references])
                self._groups |= dict.fromkeys(design.references, proposals[design])
                if design.holds in proposals:
                    self._held[proposals[design]] = proposals[design.holds]
        together: Counter[tuple[Proposal, Proposal]] = Counter()
        for path, spots in self._spots:
            found = self._groups_in(spots)
            together.update(permutations(found, 2))
            for group, (spot, exemplar) in found.items():
                group.count(path, spot, exemplar)
        groups = [group for group in proposals.values() if group.documents >= fewest]
        groups.sort(key=lambda group: -group.documents)
        for number, group in enumerate(groups, start=1):
            group.sender = f"group-{number:0{max(len(str(len(groups))), 2)}}"
        for (group, other), count in reversed(together.most_common()):
            if other.sender and count > COMPANY * group.documents:
                group.note = (
                    f"mostly on the documents of {other.sender}; merge the two, or delete one"
                )
        for group, held in self._held.items():
            group.note = f"it holds the logo of {held.sender}" if held.sender else group.note
        return groups

    def members(self) -> Iterator[tuple[str, str, int, Box]]:
        """A group's name, a document's path, and the page and box of the logo in it."""
        for path, spots in self._spots:
            for group, (spot, exemplar) in self._groups_in(spots).items():
                if group.sender:
                    yield group.sender, path, spot.page, spot.boxes[exemplar]

    def _sampled_finds(self, paths: Iterable[str], pace: Pace, logos: Path | None) -> list[Find]:
        finds: list[Find] = []
        rng, count = random.Random(0), 0
        hauls = self._readings.gather(paths, pace, logos)
        for path, haul in hauls:
            self.enrolled += haul.is_enrolled
            if not haul.is_enrolled:
                self.paths.append(path)
            for find in haul.finds:
                count += 1
                if len(finds) < MOST_SAMPLED:
                    finds.append(find)
                elif (place := rng.randrange(count)) < MOST_SAMPLED:
                    finds[place] = find
        return finds

    def _exemplars(self, finds: list[Find]) -> Mapping[int, Mark]:
        weights = exemplars(finds, self._readings.model)
        ranked = sorted(weights, key=lambda n: -weights[n] - finds[n].mark.confidence)
        kept = [n for n in ranked if weights[n] > 1 or finds[n].mark.confidence >= CLEAR_ALONE]
        return {n: finds[n].mark for n in kept[:MOST_EXEMPLARS]}

    def _groups_in(self, spots: Spots) -> dict[Proposal, tuple[Spot, int]]:
        """Each group's closest exemplar in a document. A fuller logo hides the one it holds."""
        sightings = [(spot, n) for spot in spots for n in spot.distances if n in self._groups]
        sightings.sort(key=lambda each: -each[0].distances[each[1]])
        found = {self._groups[n]: (spot, n) for spot, n in sightings}
        for fuller in [group for group in found if group in self._held]:
            if {fuller, held := self._held[fuller]} <= found.keys():
                mine, theirs = (spot.distances[n] for spot, n in (found[fuller], found[held]))
                del found[held if mine < theirs + FULLER_ALLOWANCE else fuller]
        return found
