"""An OCRmyPDF plugin that writes the sender into the output's keywords.

Recognition has a process of its own, which runs beside the OCR. PDFium is not safe to share with
OCRmyPDF's threads, and a crash must not take the OCR with it.
"""

import json
import logging
import re
import subprocess
import sys
import threading
from argparse import ArgumentParser
from collections.abc import Generator, Sequence
from concurrent.futures import Future
from pathlib import Path
from weakref import WeakKeyDictionary

import pikepdf
from ocrmypdf import OcrOptions, PdfContext, hookimpl
from ocrmypdf.pdfinfo import PdfInfo

from docroute.errors import DocrouteError
from docroute.names import printable
from docroute.settings import Limits

_OPTIONS = {"docroute_logos": "--logos", "docroute_config": "--config"}

log = logging.getLogger("ocrmypdf.docroute")

Optimized = tuple[Path, Sequence[str]]

_senders: WeakKeyDictionary[PdfInfo, Future[str | None]] = WeakKeyDictionary()


@hookimpl
def add_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("docroute", "Write the sender's name into the keywords")
    group.add_argument("--docroute-logos", metavar="DIR", help="The logos folder.")
    group.add_argument("--docroute-config", metavar="FILE", help="A rule file, for its settings.")


@hookimpl
def validate(pdfinfo: PdfInfo, options: OcrOptions) -> None:
    """The one hook that sees the input whether or not its pages need OCR."""
    given = {flag: getattr(options, name, None) for name, flag in _OPTIONS.items()}
    arguments = [f"{flag}={value}" for flag, value in given.items() if value]
    if not arguments:
        log.warning("docroute: no sender is looked for; name the logos with --docroute-logos")
        return
    future = _senders[pdfinfo] = Future()
    work = [future, Path(pdfinfo.filename), arguments]
    threading.Thread(target=_recognise, args=work, daemon=True).start()


@hookimpl(wrapper=True)
def optimize_pdf(context: PdfContext) -> Generator[None, Optimized, Optimized]:
    """The last hook that sees the output. It runs twice if a first try at PDF/A is rejected."""
    path, messages = yield
    try:
        if (future := _senders.get(context.pdfinfo)) and (sender := future.result()):
            return _stamped(Path(path), sender), messages
    except Exception as error:  # The OCR is worth more than its keyword.
        log.warning("docroute: the sender cannot be written: %r", error)
    return path, messages


def _recognise(future: Future[str | None], path: Path, arguments: list[str]) -> None:
    sender = None
    try:
        sender = _sender_of(path, arguments)
    except Exception as error:
        log.warning("docroute: no sender is written: %s", printable(str(error)))
    finally:
        future.set_result(sender)


def _sender_of(path: Path, arguments: list[str]) -> str | None:
    command = [sys.executable, "-P", "-m", "docroute", "classify", "--format=jsonl", *arguments]
    done = subprocess.run(
        [*command, "--", path.resolve()],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=2 * Limits.seconds,
    )
    if not done.stdout:
        raise DocrouteError(done.stderr.strip().rpartition("\n")[2].removeprefix("docroute: "))
    result = json.loads(done.stdout)
    if result["status"] == "error":
        raise DocrouteError(result["message"])
    log.info("docroute: %s", printable(result["message"] or f"it is from {result['sender']}"))
    sender: str | None = result["sender"]
    return sender


def _stamped(path: Path, sender: str) -> Path:
    """PDF/A wants the XMP and the information dictionary to agree, and pikepdf sees to that."""
    stamped = path.with_name(f"{path.stem}-docroute.pdf")
    with pikepdf.open(path) as pdf:
        with pdf.open_metadata(set_pikepdf_as_editor=False) as metadata:
            keywords = (metadata.get("pdf:Keywords") or "").strip()
            if re.search(rf"(^|[,;])\s*{re.escape(sender)}\s*($|[,;])", keywords):
                return path
            metadata["pdf:Keywords"] = ", ".join(filter(None, [keywords, sender]))
        pdf.save(stamped, linearize=pdf.is_linearized)
    return stamped
