"""`docroute discover` and `docroute learn`."""

import logging
import math
import shlex
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from docroute.batch.private_files import PRIVATE_DIRECTORY_MODE, is_world_readable, make_directories
from docroute.batch.tracking import counting
from docroute.batch.walk import documents_in, find_documents, find_documents_by_sender
from docroute.box import Box
from docroute.cli.options import (
    Config,
    Form,
    Jobs,
    Logos,
    Pages,
    Paths,
    logos_and_settings,
    with_workers,
)
from docroute.cli.printing import Format, Row, print_rows
from docroute.errors import DocrouteError, LogoError
from docroute.identify.folder import REPORT, logo_files
from docroute.identify.senders import check_name
from docroute.names import is_litter
from docroute.presence import exists
from docroute.reporting.spreadsheet import spreadsheet
from docroute.settings import RULE_FILE_NAME, Limits, Settings
lazy from docroute.batch.pool import Pool
lazy from docroute.discovery import learner
lazy from docroute.discovery.discoverer import Discovery
lazy from docroute.discovery.proposal import Proposal
lazy from docroute.discovery.publishing import write_references, write_report
lazy from docroute.discovery.readings import Readings

DOCUMENTS_A_FOLDER = 20  # that `learn` reads
MEMBERS = "documents.csv"

log = logging.getLogger("docroute")

Out = Annotated[
    Path,
    typer.Option(
        metavar="DIR", file_okay=False, help="A new or empty folder. It becomes a logos folder."
    ),
]


def discover(
    paths: Paths,
    out: Out = Path("discovered"),
    min_documents: Annotated[
        int, typer.Option(metavar="N", min=1, help="Leave out logos that are on fewer documents.")
    ] = 2,
    logos: Logos = None,
    config: Config = None,
    form: Form = Format.TABLE,
    pages: Pages = None,
    jobs: Jobs = None,
) -> None:
    """Find the logos that recur in an archive, and write each as a reference.

    Senders that are already enrolled are left out. The exit status is 1 if a file could not be
    read.

    Example: docroute discover archive/ --out found
    """
    if missing := [path for path in paths if not exists(Path(path))]:
        raise typer.BadParameter(f"there is no {missing[0]!r}", param_hint="PATH")
    enrolled, settings, limits, is_logos_directory = _workspace(logos, config, pages, out)
    excluded = [enrolled] if enrolled else []
    documents, repaid = with_workers(find_documents(paths, excluded))
    listing = documents_in(paths, excluded=excluded)
    with ExitStack() as stack:
        pool = stack.enter_context(Pool(jobs or repaid))
        discovery = Discovery(stack, readings := Readings(pool, settings, limits))
        groups = discovery.propose(documents, counting(listing), enrolled, min_documents)
        if not is_logos_directory:
            restrict_to_sources(out, discovery.paths)
        with spreadsheet(out / MEMBERS, ("group", "path", "page", *Box._fields)) as add:
            for group, path, page, box in discovery.members():
                add([group, path, page, *map(round, box)])
    if discovery.enrolled:
        log.info("documents that are left out as enrolled senders': %d", discovery.enrolled)
    advice = "Rename each folder to its sender's name, and delete those that show no logo."
    if not groups:
        advice = f"No logo was found on {min_documents} or more documents."
    _publish(groups, out, advice, form, (settings, limits), readings.unread)


def learn(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="DIR", exists=True, file_okay=False, help="A folder for each sender."
        ),
    ],
    out: Out = Path("learnt"),
    logos: Logos = None,
    config: Config = None,
    form: Form = Format.TABLE,
    pages: Pages = None,
    jobs: Jobs = None,
) -> None:
    """Pick each sender's logo from documents that are filed by sender.

    A mark that several folders share, such as your own stamp, is passed over. The exit status is 1
    if a file could not be read.

    Example: docroute learn sorted/ --out logos
    """
    enrolled, settings, limits, is_logos_directory = _workspace(logos, config, pages, out)
    documents = find_documents_by_sender(folder, [path for path in (out, enrolled) if path])
    folders = {}
    for directory, paths in documents.items():
        try:
            check_name(directory.name)
        except LogoError as error:
            raise LogoError(f"{directory}: {error}") from error
        folders[directory.name] = paths[:: math.ceil(len(paths) / DOCUMENTS_A_FOLDER) or 1]
    sample = [path for paths in folders.values() for path in paths]
    if len(sample) < (document_count := sum(map(len, documents.values()))):
        log.info("reading a sample of %d of the %d documents", len(sample), document_count)
    if not sample:
        raise DocrouteError(f"{folder}: it should hold a folder of documents for each sender")
    with Pool(jobs or with_workers(iter(sample))[1]) as pool:
        proposals = learner.learn(folders, enrolled, readings := Readings(pool, settings, limits))
    if not is_logos_directory:
        restrict_to_sources(out, sample)
    advice = "Check that each reference is its sender's logo, and delete any that is not."
    if not any(each.references for each in proposals):
        advice = "No new logo was learnt."
    _publish(proposals, out, advice, form, (settings, limits), readings.unread)


def require_empty(out: Path) -> None:
    make_directories(out)
    if any(not is_litter(path.name) for path in out.iterdir()):
        raise DocrouteError(f"{out} is not empty; name a new folder with --out")


def restrict_to_sources(output_directory: Path, document_paths: Iterable[str]) -> None:
    """Make the empty `output_directory` private unless every user can read every document.

    References keep ordinary modes, so that a service account can read them once they are moved.
    """
    if not all(map(is_world_readable, document_paths)):
        output_directory.chmod(PRIVATE_DIRECTORY_MODE)
        log.info("%s has mode 0700, because not every user can read its sources", output_directory)


def _workspace(
    logos: Path | None, config: Path | None, pages: int | None, out: Path
) -> tuple[Path | None, Settings, Limits, bool]:
    """Make `out`. Return the logos directory if it has any logo, the settings and the limits.

    The last value is whether `out` is an existing logos directory, whose mode must not change.
    """
    was_present = exists(out)
    require_empty(out)
    folder, settings, limits = None, Settings(), Limits()
    if logos or config or exists(Path(RULE_FILE_NAME)):
        folder, settings, limits = logos_and_settings(logos, config)
    has_logos = folder and (logos or exists(folder)) and logo_files(folder)
    settings = replace(settings, pages=pages or settings.pages, patterns=frozenset())
    is_logos_directory = out.name == "logos" or bool(folder and folder.resolve() == out.resolve())
    return folder if has_logos else None, settings, limits, was_present and is_logos_directory


def _publish(
    proposals: Sequence[Proposal],
    out: Path,
    advice: str,
    form: Format,
    reading: tuple[Settings, Limits],
    unread: int,
) -> None:
    write_references(proposals, out)
    write_report(proposals, out / REPORT, advice, *reading)
    columns = ("sender", "documents", "references", "note")
    lines = ([p.sender, p.documents, len(p.references), p.note] for p in proposals)
    rows = (Row(dict(zip(columns, cells, strict=True)), cells) for cells in lines)
    print_rows(rows, form, columns, [column.capitalize() for column in columns])
    log.info("look through %s. %s", out / REPORT, advice)
    if any(each.references for each in proposals) and out.name != "logos":
        inside = shlex.quote(f"{out}/")
        log.info("to route by them, move them into the logos folder: mv %s*/ logos/", inside)
    if unread:
        log.warning("files that could not be read: %d", unread)
        raise typer.Exit(1)
