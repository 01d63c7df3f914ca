"""The `docroute` command."""

import io
import logging
import sys
from typing import Annotated

import typer

from docroute import __version__
from docroute.cli import (
    backup,
    classify,
    demo,
    detect,
    discover,
    evaluate,
    history,
    init,
    logos,
    outbox,
    paperless,
    route,
    rules,
    search,
    serve,
    status,
    train,
    undo,
    verify,
    watch,
)
from docroute.errors import DocrouteError
from docroute.names import printable

MISTAKE = 2  # the exit status when a command cannot run at all

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(demo.demo)
app.command()(init.init)
app.command()(classify.classify)
app.command()(detect.detect)
app.command()(verify.verify)
app.command()(search.search)
app.command()(discover.discover)
app.command()(discover.learn)
app.command()(watch.watch)
app.command()(serve.serve)
app.command()(route.route)
app.command()(status.status)
app.command()(outbox.outbox)
app.command()(history.history)
app.command()(undo.undo)
app.command()(backup.backup)
app.command()(backup.restore)
app.command()(evaluate.evaluate)
app.command()(train.train)
app.add_typer(logos.app, name="logos")
app.add_typer(rules.app, name="rules")
app.add_typer(paperless.app, name="paperless")


class _LogLines(logging.Formatter):
    """A file's name can hold anything, so each record is kept to one harmless line."""

    def format(self, record: logging.LogRecord) -> str:
        level = "warning: " if record.levelno >= logging.WARNING else ""
        lines = [f"docroute: {level}{record.getMessage().strip()}"]
        if record.exc_info:  # A fault of our own, which somebody will want to report.
            lines += self.formatException(record.exc_info).splitlines()
        return "\n".join(map(printable, lines))


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        print(f"docroute {__version__}")
        raise typer.Exit


@app.callback()
def _docroute(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Route scanned documents by the sender's logo.

    To see it work, run: docroute demo
    """


def run() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    handler = logging.StreamHandler()
    handler.setFormatter(_LogLines())
    logging.basicConfig(handlers=[handler])
    logging.getLogger("docroute").setLevel(logging.INFO)
    try:
        app(prog_name="docroute")
    except (DocrouteError, OSError) as error:
        text = str(error)
        if isinstance(error, OSError) and error.filename:
            text = f"{error.filename}: {error.strerror}"
        for line in text.splitlines():
            print(f"docroute: {printable(line)}", file=sys.stderr)
        sys.exit(MISTAKE)
