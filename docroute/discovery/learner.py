"""The logo that is particular to each folder of documents that people have sorted."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from docroute.discovery.census import Spot
from docroute.discovery.finds import LOGO_LIKE, Find
from docroute.discovery.proposal import Proposal
from docroute.discovery.readings import Readings
from docroute.discovery.tournament import exemplars
from docroute.marks import LIKELY, Mark

EXEMPLARS_A_SENDER = 12
MOST_REFERENCES = 3
MISFILED = 0.25  # sightings in other folders, as a share of those in a logo's own
CLEARNESS_WORTH = 1.0  # documents, for the detector's whole confidence

Sightings = dict[str, Spot]
"""An exemplar's best spot in each document."""


def learn(
    folders: Mapping[str, Sequence[str]], logos: Path | None, readings: Readings
) -> list[Proposal]:
    """A proposal for each sender. One with no references has a note that says why."""
    senders = {path: sender for sender, paths in folders.items() for path in paths}
    finds: defaultdict[str, list[Find]] = defaultdict(list)
    enrolled, read = set(), defaultdict[str, list[str]](list)
    hauls = readings.gather(senders, len(senders), logos)
    for path, haul in hauls:
        finds[senders[path]] += haul.finds
        read[senders[path]].append(path)
        enrolled.update([path] * haul.is_enrolled)
    marks: dict[int, Mark] = {}
    numbers: dict[str, range] = {}
    for sender, own in finds.items():
        weights = exemplars(own, readings.model)
        best = sorted(weights, key=lambda n: -weights[n] - 2 * own[n].mark.confidence)
        numbers[sender] = range(len(marks), len(marks) + min(len(best), EXEMPLARS_A_SENDER))
        marks |= {number: own[n].mark for number, n in zip(numbers[sender], best, strict=False)}
    seen: defaultdict[int, Sightings] = defaultdict(dict)
    paths = [path for own in read.values() for path in own]
    for path, spots in readings.census(paths, len(paths), marks):
        for spot in spots:
            for number in spot.distances:
                seen[number].setdefault(path, spot)
    return [
        _proposal(sender, {*read[sender]}, enrolled, {n: seen[n] for n in numbers[sender]}, marks)
        if read[sender]
        else Proposal(sender, [], note="it has no document that can be read")
        for sender in folders
    ]


def _proposal(
    sender: str,
    own: set[str],
    enrolled: set[str],
    seen: Mapping[int, Sightings],
    marks: Mapping[int, Mark],
) -> Proposal:
    """Take the exemplar that explains most of the folder, and again for what is left."""
    proposal, left = Proposal(sender, []), own - enrolled
    shared = {n for n, at in seen.items() if len(at.keys() - own) > MISFILED * len(at.keys() & own)}
    # Another cut of a shared mark may happen to match nowhere else.
    tainted = {n for m in shared for spot in seen[m].values() for n in spot.distances}
    particular = [n for n in seen if n not in tainted]
    while len(proposal.references) < MOST_REFERENCES:
        fit = [n for n in particular if _is_convincing(marks[n], len(left & seen[n].keys()), own)]
        if not fit:
            break
        best = max(
            fit, key=lambda n: len(left & seen[n].keys()) + CLEARNESS_WORTH * marks[n].confidence
        )
        proposal.references.append(marks[best])
        for path in sorted(left & seen[best].keys()):
            proposal.count(path, seen[best][path], best)
        left -= seen[best].keys()
    if proposal.references:
        notes = [f"not seen in {len(left)} of {len(own)} documents"] * bool(left)
        if min(mark.confidence for mark in proposal.references) < LOGO_LIKE:
            notes.append("it may be plain type, so check that it is their name")
        proposal.note = "; ".join(notes)
    elif not left:
        proposal.note = "the enrolled logos already identify its documents"
    elif shared:
        other = min(path for n in shared for path in seen[n].keys() - own)
        proposal.note = f"its marks are in other folders too, as in {other}"
    else:
        proposal.note = "no logo recurs in it; use `docroute logos add` with --box"
    return proposal


def _is_convincing(mark: Mark, explained: int, own: set[str]) -> bool:
    """A mark on one document among many may be an enclosure's, or a misfiled letter's."""
    return explained > 1 or (explained == 1 and len(own) <= 2 and mark.confidence >= LIKELY)
