"""Writing a file under a hidden name, flushed and checked, ready to be given its real one."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from docroute.batch.private_files import create_private_file
from docroute.errors import DeliveryError, SourceChangedError
from docroute.routing.delivery.access import (
    AccessLimit,
    follow_folder,
    has_access_list,
    restore_access,
)
from docroute.routing.delivery.disk import digest, flush, holds, sync_descriptor
from docroute.routing.delivery.transfer import Part

COPY_BYTES = 1 << 20


def note_bytes(text: str) -> bytes:
    return text.encode(errors="replace")


def write_draft(
    part: Part, source: Path | None, draft: Path, limit: AccessLimit, *, may_link: bool
) -> None:
    """Write `part` to `draft` from `source`, as a hard link if `may_link`, within `limit`."""
    if not (source and may_link and _link_draft(source, draft, limit)):
        _write(part, source, draft, limit)
    restore_access(draft, part.access)
    if digest(draft) != part.sha256:
        if source and not holds(source, part.sha256):
            raise SourceChangedError(part.source)
        raise DeliveryError(f"what was written in {draft.parent} reads back differently")


def _link_draft(source: Path, draft: Path, limit: AccessLimit) -> bool:
    if has_access_list(source) or has_access_list(draft.parent) or source.stat().st_nlink > 1:
        return False
    try:
        os.link(source, draft)
        follow_folder(draft, limit)
    except OSError:
        draft.unlink(missing_ok=True)
        return False
    flush(draft)
    return True


def _write(part: Part, source: Path | None, draft: Path, limit: AccessLimit) -> None:
    with create_private_file(draft) as writing:
        if source:
            with source.open("rb") as reading:
                shutil.copyfileobj(reading, writing, COPY_BYTES)
        else:
            writing.write(note_bytes(part.text or ""))
        writing.flush()
        with suppress(OSError):
            follow_folder(draft, limit)
        sync_descriptor(writing.fileno())
    if source:
        with suppress(OSError):  # Some shares refuse to set times.
            status = source.stat()
            os.utime(draft, ns=(status.st_atime_ns, status.st_mtime_ns))
