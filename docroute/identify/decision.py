"""The decision for a document, from what was found on its pages. It is pure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from docroute.results import Candidate, Reason, Result, Status
from docroute.settings import Settings

ACCEPTED = 0.8  # confidence that names a sender
SECOND_SENDER = 0.5  # confidence at which a logo elsewhere in the file holds it back
NEAR_MISS = 0.05  # confidence that is worth a person's look
MARGIN = 0.06  # distance by which a sender must beat any other in the same place
SAME_PLACE = 0.5  # overlap of two boxes
ODD_CORE = (2.6, 3.5)  # the most `odd_core` for a plain logo, and for an intricate one
MOST_CANDIDATES = 5


@dataclass(frozen=True)
class Findings:
    """What the pages of one document showed."""

    candidates: Sequence[Candidate] = ()
    strange_pages: Sequence[int] = ()
    """Pages that are headed by a logo which no reference explains."""

    def __add__(self, later: Findings) -> Findings:
        """Both together, less the pages that cannot change the decision."""
        ranked = _ranked([*self.candidates, *later.candidates])
        pages = {c.page for each in (ranked, _standing(ranked)) for c in _best_by_sender(each)}
        strange = [*self.strange_pages, *later.strange_pages]
        return Findings([c for c in ranked if c.page in pages], strange[:1])


def decide(findings: Findings, settings: Settings) -> Result:
    """Name a sender only if it is accepted, clearly ahead, and alone in the document."""
    ranked = _ranked(findings.candidates)
    standing = _standing(ranked)
    contenders = [c for c in standing if not settings.ignores(c.sender)]
    notable = [c for c in ranked if c.confidence >= NEAR_MISS and not settings.ignores(c.sender)]
    shown = _best_by_sender(notable)[:MOST_CANDIDATES]
    if not contenders or contenders[0].confidence < NEAR_MISS:
        own = [c.sender for c in standing if c.confidence >= ACCEPTED]
        if own:
            message = f"only {own[0]} was recognised, and that sender is ignored"
            return Result(status=Status.UNKNOWN, reason=Reason.ONLY_IGNORED, message=message)
        message = "no known logo was found"
        return Result(status=Status.UNKNOWN, reason=Reason.NO_MATCH, message=message)
    best = contenders[0]
    result = Result(status=Status.UNCERTAIN, confidence=best.confidence, candidates=shown)
    if doubt := _doubt(best, standing, contenders, findings.strange_pages):
        return replace(result, reason=doubt[0], message=doubt[1])
    return replace(result, status=Status.IDENTIFIED, sender=best.sender)


def _doubt(
    best: Candidate,
    standing: Sequence[Candidate],
    contenders: Sequence[Candidate],
    strange_pages: Sequence[int],
) -> tuple[Reason, str] | None:
    if best.confidence < ACCEPTED:
        return Reason.NEAR_MISS, f"page {best.page} may show {best.sender}, but the match is weak"
    for other in standing:
        if other.sender != best.sender and _same_place(best, other):
            message = f"the logo on page {best.page} fits both {best.sender} and {other.sender}"
            return Reason.LOOK_ALIKE, message
    if _has_odd_core(best):
        message = (
            f"page {best.page} shows a logo like that of {best.sender}, but its middle differs"
        )
        return Reason.VARIANT, message
    for other in contenders:
        if other.sender != best.sender and other.confidence >= SECOND_SENDER:
            both = " and ".join(f"{each.sender} on page {each.page}" for each in (best, other))
            return Reason.SEVERAL_SENDERS, f"it shows {both}"
    if strange_pages:
        message = (
            f"it shows {best.sender}, but page {strange_pages[0]} is headed by an unknown logo"
        )
        return Reason.UNKNOWN_LETTERHEAD, message
    return None


def _has_odd_core(candidate: Candidate) -> bool:
    """Sister firms often share a frame and differ only in the emblem or letters within it."""
    plain, intricate = ODD_CORE
    limit = plain + (intricate - plain) * candidate.measures["detail"]
    return candidate.measures["odd_core"] > limit


def _same_place(first: Candidate, second: Candidate) -> bool:
    return first.page == second.page and first.box.overlap(second.box) > SAME_PLACE


def _beats(winner: Candidate, loser: Candidate) -> bool:
    return winner.distance + MARGIN <= loser.distance and _same_place(winner, loser)


def _ranked(candidates: Sequence[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: candidate.distance)


def _standing(ranked: Sequence[Candidate]) -> list[Candidate]:
    return [c for c in ranked if not any(_beats(other, c) for other in ranked)]


def _best_by_sender(ranked: Sequence[Candidate]) -> tuple[Candidate, ...]:
    best: dict[str, Candidate] = {}
    for candidate in ranked:
        best.setdefault(candidate.sender, candidate)
    return tuple(best.values())
