"""Putting a document into an inbox, as a scanner would if it were careful."""

import shutil
import uuid
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from docroute.companions import is_metadata_name
from docroute.errors import WorkspaceError
from docroute.names import OWN_PREFIX, is_litter
from docroute.presence import is_folder
from docroute.routing.delivery.disk import flush, rename_exclusive
from docroute.routing.delivery.shares import Shares
from docroute.routing.delivery.transfer import numbered_name
from docroute.routing.inbox.listing import missing
from docroute.routing.rules.templates import split_name


def submit(content: BinaryIO, name: str, inbox: Path, shares: Shares) -> Path:
    """It appears whole, replaces nothing, and has a name that the watcher does not pass over."""
    shares.require(inbox)
    if not is_folder(inbox):
        raise WorkspaceError(missing(inbox))
    stem, suffix = split_name(name.replace("\\", "/").rpartition("/")[2])
    if is_litter(stem + suffix) or is_metadata_name(stem + suffix):
        stem, suffix = f"_{stem}{suffix}_", ""
    draft = inbox / f"{OWN_PREFIX}{uuid.uuid4().hex}.part"
    try:
        with draft.open("xb") as file:
            shutil.copyfileobj(content, file)
        flush(draft)
        for number in count(1):
            with suppress(FileExistsError):
                rename_exclusive(draft, path := inbox / numbered_name(stem, number, suffix))
                break
    finally:
        draft.unlink(missing_ok=True)
    flush(inbox)
    return path
