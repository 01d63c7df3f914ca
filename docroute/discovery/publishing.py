"""Proposals as a logos folder, with a page to check them by."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from docroute.discovery.proposal import Proposal
from docroute.identify.senders import folder_of, free_path
from docroute.reporting.crops import crops_of
from docroute.reporting.markup import Element, figure, strip, tag, write_page
from docroute.settings import Limits, Settings

MOST_WITH_EXAMPLES = 400  # proposals


def write_references(proposals: Sequence[Proposal], out: Path) -> None:
    for proposal in proposals:
        for mark in proposal.references:
            free_path(folder_of(out, proposal.sender), Path("logo.png")).write_bytes(mark.crop)


def write_report(
    proposals: Sequence[Proposal], path: Path, advice: str, settings: Settings, limits: Limits
) -> None:
    shown = (each for proposal in proposals[:MOST_WITH_EXAMPLES] for each in proposal.examples)
    crops = crops_of([(at, place) for _, at, place in shown], settings, limits)

    def sections() -> Iterator[Element]:
        yield tag("p", f"{advice} References are in blue, and the weakest matches follow them.")
        for proposal in proposals:
            yield tag("h3", f"{proposal.sender}: {proposal.documents:,} documents")
            yield from [tag("p", proposal.note)] if proposal.note else []
            references = [
                figure(m.crop, "reference", kind="reference") for m in proposal.references
            ]
            examples = (
                figure(crops.get((at, place)), Path(at).name, path=at)
                for _, at, place in proposal.examples
            )
            yield strip([*references, *examples])

    write_page(path, "docroute: proposed logos", sections())
