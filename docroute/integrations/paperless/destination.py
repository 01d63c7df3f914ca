"""The `paperless` destination.

paperless only queues an upload, and stores the same bytes twice if it is given them twice. So the
intent to upload is noted first, then the task, and what is in doubt is never simply sent again.
"""

import time
from pathlib import Path
from typing import Annotated, ClassVar, NoReturn

from pydantic import BeforeValidator

from docroute.destinations import (
    Destination,
    Parcel,
    PendingError,
    RefusedError,
    Template,
    UnavailableError,
    Variable,
    secret,
)
from docroute.integrations import http
from docroute.integrations.paperless.labels import Labels
from docroute.integrations.paperless.server import TIMEOUT_SECONDS, TOKEN, ForbiddenError, Server
from docroute.routing.rules.schema import listed

DOUBT_TIMEOUTS = 4  # how long an upload that got no answer may take to show as a task


class Paperless(Destination):
    stores: ClassVar[bool] = True

    url: http.Address
    token_env: Variable = TOKEN
    correspondent: Template | None = None
    """The sender's name by default; `""` for none."""
    tags: Annotated[list[Template], BeforeValidator(listed)] = []  # noqa: RUF012
    document_type: Template = ""
    timeout_seconds: http.Seconds = TIMEOUT_SECONDS

    def deliver(self, parcel: Parcel) -> str:
        assert parcel.path
        notes = parcel.notes
        with Server(self.url, secret(self.token_env), self.timeout_seconds) as server:
            # Tasks come before documents: the other way round, one could finish unseen in between.
            task, task_error = None, None
            try:
                task = server.task(notes["task"]) if "task" in notes else None
                if not task.is_over if task else notes and server.is_consuming(notes["name"]):
                    raise PendingError("paperless is consuming it")
            except ForbiddenError as error:  # The checksum can still prove that it is stored.
                task_error = error
            if document := (task and task.document) or server.document_with(parcel.path):
                return f"document {document}" + ("" if notes else ", which it already had")
            if task and task.has_failed:
                parcel.remember({})
                raise RefusedError(f"paperless could not consume it: {task.remark}")
            if task:
                raise RefusedError(f"paperless took it, but names no document: {task.remark}")
            if time.time() < notes.get("in_doubt_until", 0):
                cause = task_error or "an upload got no answer, and paperless may yet queue it"
                raise PendingError(str(cause))
            if task_error:
                raise RefusedError(f"it is not stored yet, and its task is hidden: {task_error}")
            self._upload(parcel, parcel.path, server)

    def _upload(self, parcel: Parcel, path: Path, server: Server) -> NoReturn:
        fields = self._fields(parcel, server)

        def note(timeouts: int, **more: str) -> None:
            until = time.time() + timeouts * self.timeout_seconds
            parcel.remember({"name": parcel.name, "in_doubt_until": until, **more})

        note(DOUBT_TIMEOUTS)
        try:
            key = server.upload(path, parcel.name, fields)
        except ForbiddenError, RefusedError, http.NotSentError:
            parcel.remember(parcel.notes)  # This attempt cannot have queued anything.
            raise
        except UnavailableError as error:
            note(DOUBT_TIMEOUTS if isinstance(error, http.NoAnswerError) else 0)
            raise
        note(DOUBT_TIMEOUTS, task=key)
        raise PendingError("paperless has queued it")

    def _fields(self, parcel: Parcel, server: Server) -> dict[str, object]:
        def ids(kind: str, *names: str | None) -> list[int]:
            labels = Labels(server, kind)
            return [labels.id_of(name) for name in names if name]

        is_sender = self.correspondent is None
        correspondent = parcel.sender if is_sender else parcel.fill(self.correspondent or "")
        return {
            "correspondent": ids("correspondents", correspondent),
            "document_type": ids("document_types", parcel.fill(self.document_type)),
            "tags": ids("tags", *map(parcel.fill, self.tags)),
        }
