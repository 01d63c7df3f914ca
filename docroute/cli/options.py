"""Options that several commands share."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from docroute.cli.printing import Format
from docroute.errors import LogoError
from docroute.presence import exists
from docroute.routing.reading import reading_by
from docroute.settings import RULE_FILE_NAME, Limits, Settings
lazy from docroute.batch import pool
lazy from docroute.routing.ledger.ledger import Ledger
lazy from docroute.routing.rules.file import RuleFile, read_rule_file

Paths = Annotated[
    list[str], typer.Argument(metavar="PATH...", help="Documents, or folders of them.")
]
Config = Annotated[
    Path | None,
    typer.Option(
        "--config", "-c", metavar="FILE", help=f"The rule file.  [default: {RULE_FILE_NAME}]"
    ),
]
Logos = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The logos folder, in place of the rule file's."),
]
Form = Annotated[Format, typer.Option("--format", help="How to print the results.")]
Jobs = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, help="Worker processes.  [default: one for each core]"),
]
Pages = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="Examine only the first N pages.")
]
Run = Annotated[str | None, typer.Option(metavar="N|last", help="Of this run of watch or route.")]
Reference = Annotated[
    str | None,
    typer.Option(metavar="GLOB", help="Decided by this logo (acme/logo.png) or folder of logos."),
]


def is_id(text: str) -> bool:
    """Whether it is a number small enough for the ledger to hold."""
    return text.isascii() and text.isdigit() and len(text) < 19


def run_number(run: str | None, ledger: Ledger) -> int | None:
    if run is None:
        return None
    if run == "last":
        return ledger.last_run() or 0
    if not is_id(run):
        raise typer.BadParameter("it should be a run's number, or `last`", param_hint="--run")
    return int(run)


def in_logos(reference: str | None, file: RuleFile) -> str | None:
    """The ledger names a reference from the logos folder; people also name it from here."""
    if reference and (path := Path(os.path.realpath(reference))).is_relative_to(file.rules.logos):
        return path.relative_to(file.rules.logos).as_posix()
    return reference


def rule_file(config: Path | None) -> RuleFile:
    return read_rule_file(config or Path(RULE_FILE_NAME))


def with_workers(documents: Iterator[str]) -> tuple[Iterator[str], int]:
    """The same documents, and how many workers they repay. Having none is a mistake."""
    documents, repaid = pool.with_workers(documents)
    if not repaid:
        raise typer.BadParameter("there are no documents in it", param_hint="PATH")
    return documents, repaid


def settings_alone(config: Path | None) -> tuple[Settings, Limits]:
    """For a job that needs no logos: the rule file's settings if there is one, or the defaults."""
    if not config and not exists(Path(RULE_FILE_NAME)):
        return Settings(), Limits()
    rules = rule_file(config).rules
    return replace(rules.settings, split=False), rules.limits.values


def logos_and_settings(logos: Path | None, config: Path | None) -> tuple[Path, Settings, Limits]:
    if not (logos or config or exists(Path(RULE_FILE_NAME))):
        raise LogoError(
            f"there is no {RULE_FILE_NAME} here; name a logos folder with --logos, "
            "name a rule file with -c, or make one with `docroute init`"
        )
    return reading_by(logos, config)
