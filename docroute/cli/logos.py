"""`docroute logos`."""

import logging
import math
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from docroute.box import Box
from docroute.cli.options import Config, Form, Jobs, Logos, logos_and_settings, rule_file
from docroute.cli.printing import Format, Row, print_rows
from docroute.errors import LogoError
from docroute.identify.concerns import Concern, Kind
from docroute.identify.folder import NOTES, LogoFile, logo_file, logo_files
from docroute.marks import Mark
from docroute.names import printable, shortened
from docroute.presence import exists, is_file
from docroute.results import Result
lazy from docroute.batch.pool import Pool, with_workers
lazy from docroute.batch.tracking import tracked
lazy from docroute.identify import senders
lazy from docroute.identify.checker import concerns_of
lazy from docroute.identify.enrolment import enrol, finds_it_again
lazy from docroute.identify.extraction import Where
lazy from docroute.identify.identifier import Identifier
lazy from docroute.review import errands
lazy from docroute.routing.renaming import rename_sender
lazy from docroute.routing.rules.siblings import find_rule_files
lazy from docroute.routing.sender_history import delete_missing_record, find_missing_senders

app = typer.Typer(
    no_args_is_help=True,
    help="Keep the reference set.\n\nExample: docroute logos add acme logo.png",
)
log = logging.getLogger("docroute")

Name = Annotated[
    str, typer.Argument(metavar="NAME", help="A sender, or one reference such as acme/old.png.")
]


@app.command()
def add(
    sender: Annotated[str, typer.Argument(metavar="SENDER", help="A name that rules will use.")],
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="A crop, screenshot or artwork of the logo, or a whole document.",
        ),
    ],
    box: Annotated[
        str | None,
        typer.Option(
            metavar="X,Y,WIDTH,HEIGHT",
            help="Where the logo is, from the top left: in pixels, or in points for a PDF.",
        ),
    ] = None,
    page: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The page that the logo is on.")
    ] = None,
    logos: Logos = None,
    config: Config = None,
) -> None:
    """Add a sender, or another picture of a sender's logo.

    Example: docroute logos add acme acme-invoice.pdf
    """
    if is_file(Path(sender)) and not exists(files[0]):
        raise typer.BadParameter("the sender's name comes first, and then the file")
    place = None if box is None else _box(box)
    folder, settings, _ = logos_and_settings(logos, config)

    added = []
    for file in files:
        done = enrol(folder, sender, file, Where(page, place), settings)
        identifier = Identifier(folder, settings)
        added.append(logo_file(folder, done.path))
        _say(f"{'Added' if done.is_new else 'Already there:'} {_near(done.path)}")
        if done.marks:
            _say(f"It was cut out at {_options(done.marks[0])}. Check that it shows the logo.")
            if not finds_it_again(identifier, sender, file, done.marks[0]):
                log.warning("it is not recognised even in %s; remove it, and try another box", file)
        for other in done.marks[1:]:
            _say(f"There may be another logo at {_options(other)}.")
    for concern in _once(each for file in added for each in concerns_of(file, identifier)):
        log.warning("%s: %s", concern.reference, concern.message)
    if not logos:  # Record the pictures now, so that a later rename by hand is noticed.
        find_missing_senders(rule_file(config), identifier.senders, save=True)


@app.command("list")
def list_references(logos: Logos = None, config: Config = None, form: Form = Format.TABLE) -> None:
    """List the senders and their files. `logos check` says which of them cannot be used.

    Example: docroute logos list
    """
    folder, *_ = logos_and_settings(logos, config)
    rows = (
        Row({"sender": file.sender, "reference": file.name}, [file.sender, file.name])
        for file in logo_files(folder)
    )
    if not print_rows(rows, form, ("sender", "reference"), ("Sender", "Reference")):
        log.info("there are no logos yet; add one with `docroute logos add SENDER FILE`")


@app.command()
def rename(
    name: Name,
    sender: Annotated[str, typer.Argument(metavar="SENDER", help="A new or an existing sender.")],
    logos: Logos = None,
    config: Config = None,
) -> None:
    """Give a sender another name, merge it into another, or move one reference.

    Rules, groups, `ignore` and history follow, in every rule file nearby that uses these logos.

    Example: docroute logos rename acme acme-tools
    """
    folder, *_ = logos_and_settings(logos, config)
    plan, changed_paths = rename_sender(folder, name, sender, config)
    for reference in plan.references.values():
        _say(f"Moved to {_near(folder / reference)}")
    for path in changed_paths:
        _say(f"Updated {_near(path)}")
    is_alone = plan.is_whole_sender and not plan.is_merge
    moved = [name for name in plan.references.values() if not name.lower().endswith(NOTES)]
    if references := [plan.new] if is_alone else moved:
        commands = (f"`docroute undo --reference {shlex.quote(name)}`" for name in references)
        log.info(
            "filed documents stay where they are; to file watched ones anew, run %s and "
            "`docroute route review/undone --apply`",
            ", ".join(commands),
        )


@app.command()
def remove(name: Name, logos: Logos = None, config: Config = None) -> None:
    """Stop using a sender or a reference. Its files are kept in a hidden folder.

    Example: docroute logos remove acme/old.png
    """
    folder, *_ = logos_and_settings(logos, config)
    try:
        paths = senders.remove(folder, name)
    except LogoError:
        files = find_rule_files(folder, filter(None, [config]), name)
        if not [file for file in files if delete_missing_record(file, name)]:
            raise
        _say(f"{name} has no files, and is now recorded as removed")
    else:
        for path in paths:
            _say(f"Moved to {_near(path)}")


@app.command()
def check(
    logos: Logos = None, config: Config = None, form: Form = Format.TABLE, jobs: Jobs = None
) -> None:
    """Name the references that are unusable or weak, and senders that would be confused.

    The exit status is 1 if there are any.

    Example: docroute logos check
    """
    folder, settings, limits = logos_and_settings(logos, config)
    files = logo_files(folder)
    with Pool(jobs or with_workers(file.location for file in files)[1] or 1) as pool:
        pool.load(folder, settings, limits)
        begun = [
            (
                file,
                pool.submit(
                    file.location, partial(errands.check, sender=file.sender, name=file.name)
                ),
            )
            for file in files
        ]
        answers = (_as_concerns(file, answer.result()) for file, answer in begun)
        concerns = _once(chain.from_iterable(tracked(answers, len(files), "Checking")))
        rows = (Row(asdict(each), [each.reference, each.kind, each.message]) for each in concerns)
        columns = ("reference", "kind", "other", "message")
        if print_rows(rows, form, columns, ("Reference", "Concern", "Advice")):
            raise typer.Exit(1)
    log.info("no reference is unusable, weak or confusable")


def _as_concerns(file: LogoFile, answer: list[Concern] | Result) -> list[Concern]:
    if isinstance(answer, Result):
        return [Concern(file.name, Kind.UNUSABLE, answer.message or "")]
    return answer


def _once(concerns: Iterable[Concern]) -> Iterator[Concern]:
    """A pair that would be confused is named once."""
    named = set()
    for concern in concerns:
        if (concern.other, concern.reference) not in named:
            named.add((concern.reference, concern.other))
            yield concern


def _box(text: str) -> Box:
    try:
        box = Box._make(map(float, text.replace(",", " ").split()))
    except TypeError, ValueError:
        box = Box(0, 0, 0, 0)
    if not (math.isfinite(sum(box)) and min(box.width, box.height) > 0):
        raise typer.BadParameter("give four numbers, such as 40,30,120,50", param_hint="--box")
    return box


def _options(mark: Mark) -> str:
    return f"--page {mark.page} --box {','.join(str(round(side)) for side in mark.box)}"


def _near(path: Path) -> str:
    return shortened(path, Path.cwd())


def _say(line: str) -> None:
    print(printable(line))
