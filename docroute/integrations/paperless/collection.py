"""The documents that paperless already has: samples to learn from, and the backlog."""

import logging
import math
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

from docroute.batch.pool import Pool, make_completed_future
from docroute.integrations.paperless.labels import Labels, loosely
from docroute.integrations.paperless.server import ForbiddenError, GoneError, Server
from docroute.names import is_litter
from docroute.results import Reason, Result
from docroute.routing.rules.templates import safe_name

AHEAD = 16  # documents that are on disk at once while the backlog is examined

log = logging.getLogger("docroute")


@dataclass(frozen=True)
class Document:
    id: int
    title: str
    correspondent: int | None
    is_editable: bool


def documents_of(server: Server, **filters: object) -> list[Document]:
    """The scans and PDFs, oldest first. All are listed at once: a change would shift the pages."""
    fields = "id,title,correspondent,mime_type,user_can_change"
    return [
        Document(each["id"], each["title"], each["correspondent"], each["user_can_change"])
        for each in server.listed("documents", fields=fields, ordering="id", **filters)
        if each["mime_type"].startswith(("application/pdf", "image/"))
    ]


def samples(server: Server, most: int) -> list[tuple[str, Document]]:
    """For each correspondent, a sender's name and so many documents, spread over its years."""
    names, own = Labels(server, "correspondents").names, defaultdict(list)
    for document in documents_of(server, correspondent__isnull="false"):
        if document.correspondent in names:
            own[document.correspondent].append(document)
    senders, chosen = dict[str, str](), []
    for number, documents in own.items():
        name = names[number]
        if (other := senders.setdefault(loosely(name), name)) != name:
            log.warning("%s is passed over: its name is too like that of %s", name, other)
            continue
        sender = safe_name(name.lstrip("@~. "))
        sender += "_" * is_litter(sender)
        chosen += [(sender, each) for each in documents[:: -math.ceil(len(documents) / most)]]
    return chosen


def examined(
    documents: Sequence[Document], server: Server, pool: Pool, scratch: Path
) -> Iterator[tuple[Document, Result]]:
    """The workers go on while the next ones are fetched."""
    begun = deque[tuple[Document, Path, Future[Result]]]()
    for number, document in enumerate(documents, start=1):
        path = scratch / str(document.id)
        begun.append((document, path, _download_and_submit(document, path, server, pool)))
        while begun and (len(begun) >= AHEAD or number == len(documents)):
            first, path, future = begun.popleft()
            yield first, future.result()
            path.unlink(missing_ok=True)


def _download_and_submit(
    document: Document, path: Path, server: Server, pool: Pool
) -> Future[Result]:
    """Return the future result for `document`: an error if paperless does not serve its file."""
    try:
        server.download(document.id, path)
    except (GoneError, ForbiddenError) as error:
        message = "paperless has no file for it" if isinstance(error, GoneError) else str(error)
        return make_completed_future(Result.failed(None, Reason.CANNOT_OPEN, message))
    return pool.submit(str(path))
