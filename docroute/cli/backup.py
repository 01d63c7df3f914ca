"""`docroute backup` and `docroute restore`."""

import logging
import shlex
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from docroute.cli.options import Config, rule_file
from docroute.names import printable
from docroute.routing.outcome import RESTORED
from docroute.settings import RULE_FILE_NAME
lazy from docroute.routing.backup import restore as restoring
lazy from docroute.routing.backup.create import create_backup
lazy from docroute.routing.backup.extraction import ExtractionResult

MAX_NAMED_FILES = 20

log = logging.getLogger("docroute")


def backup(
    path: Annotated[
        Path, typer.Argument(metavar="FILE", dir_okay=False, help="The tar file to write.")
    ],
    config: Config = None,
) -> None:
    """Back the whole workspace up into one file. A watcher may be running.

    The exit status is 1 if something could not be read.

    Example: docroute backup mailroom.tar
    """
    result = create_backup(rule_file(config), path)
    for line in result.skipped:
        log.info("skipped %s", line)
    for line in result.manifest.omissions:
        log.warning("not backed up: %s", line)
    file_count = sum(1 for member in result.manifest.members if member.sha256)
    print(printable(f"Backed up {file_count:,} files to {result.path}"))
    if result.manifest.omissions:
        raise typer.Exit(1)


def restore(
    path: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", exists=True, dir_okay=False, help="A backup, or a copy of a ledger."
        ),
    ],
    directory: Annotated[
        Path | None,
        typer.Argument(
            metavar="[DIRECTORY]", file_okay=False, help="The workspace.  [default: this directory]"
        ),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Move a differing rule file or ledger aside.")
    ] = False,
    keep: Annotated[
        bool, typer.Option("--keep", help="Go on using a differing rule file or ledger.")
    ] = False,
    missing: Annotated[
        bool,
        typer.Option("--missing", help="Also put back files that have left an existing directory."),
    ] = False,
    config: Annotated[
        Path | None,
        typer.Option(
            "--config",
            "-c",
            metavar="FILE",
            help="The rule file to restore, in place of DIRECTORY.",
        ),
    ] = None,
) -> None:
    """Restore a backup. No file is overwritten, and no document is delivered again.

    Example: docroute restore mailroom.tar /srv/mailroom
    """
    if replace and keep:
        raise typer.BadParameter("give either --replace or --keep")
    if config and directory:
        raise typer.BadParameter("give either DIRECTORY or --config")
    policy = restoring.ConflictPolicy["REPLACE" if replace else "KEEP" if keep else "REFUSE"]
    directory = config.parent if config else directory or Path()
    if restoring.is_bare_ledger(path):
        result = restoring.restore_ledger(
            path, rule_file(config or directory / RULE_FILE_NAME), policy
        )
    else:
        name = config.name if config else None
        result = restoring.restore_workspace(path, directory, name, policy, restore_removed=missing)
    for aside in result.moved_aside:
        log.info("moved aside: %s", aside)
    print("Restored the ledger." if result.is_ledger_restored else "Kept the current ledger.")
    if result.manifest:
        for line in result.manifest.omissions:
            log.warning("not in the backup: %s", line)
        _report_files(result.files)


def _report_files(files: ExtractionResult) -> None:
    print(f"Files restored: {files.written_count:,}; already in place: {files.unchanged_count:,}.")
    for paths, summary in (
        (files.differing, "Not restored, because something else is at the path"),
        (files.removed, "Not restored, because moved or deleted since (--missing restores them)"),
    ):
        if paths:
            print(f"{summary}: {len(paths):,}")
            for path in paths[:MAX_NAMED_FILES]:
                print(printable(f"  {path}"))
    directories = Counter(
        next(parent for parent in path.parents if parent.name == RESTORED)
        for path in files.held.values()
    )
    for directory, count in directories.items():
        print(printable(f"Restored for review in {directory}: {count:,}"))
        print("  They were awaiting delivery, and may have been delivered since. Delete those, and")
        print(
            printable(
                f"  file the others with: docroute route {shlex.quote(str(directory))} --apply"
            )
        )
