"""`docroute-paperless`, which paperless runs after it has stored a document.

Any exit status but 0 would mark the consumption as failed, and paperless logs what is printed.
"""

import atexit
import gc
import os
from contextlib import suppress
from pathlib import Path

from docroute.batch.starting import start_early
from docroute.errors import DocrouteError
from docroute.names import printable
from docroute.results import Result
lazy from docroute.batch.pool import Pool
lazy from docroute.integrations.paperless.labels import Labels
lazy from docroute.integrations.paperless.provenance import explain_why_not_guessed
lazy from docroute.integrations.paperless.server import GoneError, Server
lazy from docroute.routing.reading import reading_by

USAGE = """Name this file in paperless's PAPERLESS_POST_CONSUME_SCRIPT, and it sets each new
document's correspondent from its logo. It reads DOCROUTE_PAPERLESS_URL, DOCROUTE_PAPERLESS_TOKEN,
and DOCROUTE_LOGOS or DOCROUTE_CONFIG. See also `docroute paperless --help`."""
_NO = ("", "0", "false", "no", "off")
_CHANGED = "it was changed after the consumption"


def main() -> None:
    atexit.register(gc.freeze)  # A last collection would only delay the exit.
    try:
        if "DOCUMENT_ID" in os.environ:
            report = f"docroute: {printable(_after_consuming(int(os.environ['DOCUMENT_ID'])))}"
        else:
            report = USAGE
    except Exception as error:
        cause = str(error) if isinstance(error, DocrouteError | OSError) else repr(error)
        report = f"docroute: warning: the document is left alone: {printable(cause)}"
    with suppress(OSError, UnicodeError):
        print(report, flush=True)


def _after_consuming(document: int) -> str:
    start_early()
    with Server.from_environment() as server:
        result = _examined(os.environ["DOCUMENT_SOURCE_PATH"])
        if not result.sender:
            return f"the document is left alone: {result.message}"
        try:
            return _assign_sender(server, document, result.sender)
        except GoneError as error:
            causes = "a new version of another document, or hidden from the token's user"
            raise DocrouteError(f"{error}, unless document {document} is {causes}") from None


def _assign_sender(server: Server, document_id: int, sender: str) -> str:
    """Make `sender` the correspondent unless somebody chose another. Return the line to log."""
    labels, summary = Labels(server, "correspondents"), f"document {document_id} is from {sender}"
    if current_id := server.correspondent_of(document_id):
        if current_id == labels.find(sender):
            return summary
        if reason := _find_reason_to_keep(server, labels, document_id, current_id):
            return f"{summary}, and keeps the correspondent that it has: {reason}"
    sender_id = labels.id_of(sender)
    if server.correspondent_of(document_id) != current_id:
        return f"{summary}, and keeps the correspondent that it has: {_CHANGED}"
    server.set_correspondent(document_id, sender_id)
    return f"{summary}, in place of correspondent {current_id}" if current_id else summary


def _find_reason_to_keep(
    server: Server, labels: Labels, document_id: int, correspondent_id: int
) -> str | None:
    if os.environ.get("DOCROUTE_PAPERLESS_KEEP", "").lower() not in _NO:
        return "DOCROUTE_PAPERLESS_KEEP is set"
    if not (name := labels.names.get(correspondent_id)):
        return "the token's user cannot view it"
    if name != os.environ.get("DOCUMENT_CORRESPONDENT"):
        return _CHANGED
    return explain_why_not_guessed(server, document_id, correspondent_id, os.environ.get("TASK_ID"))


def _examined(path: str) -> Result:
    logos, config = (os.environ.get(f"DOCROUTE_{name}") for name in ("LOGOS", "CONFIG"))
    if not (logos or config):
        raise DocrouteError(
            "set DOCROUTE_LOGOS to a logos folder or DOCROUTE_CONFIG to a rule file"
        )
    with Pool(1) as pool:
        pool.load(*reading_by(Path(logos) if logos else None, Path(config) if config else None))
        return next(pool.identify([path]))
