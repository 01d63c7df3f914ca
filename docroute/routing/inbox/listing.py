"""What is in an inbox now."""

import os
import time
from dataclasses import dataclass, field
from pathlib import Path

from docroute.errors import DeliveryError
from docroute.names import CLAIM_SUFFIX, OWN_PREFIX, why_litter
from docroute.routing.delivery.transfer import RETAINED_SUFFIX
from docroute.routing.share_access import call_on_shares
from docroute.routing.stamp import Stamp


@dataclass
class Listing:
    """Paths are strings here, because there can be very many."""

    files: dict[str, Stamp] = field(default_factory=dict)
    ignored: dict[str, str] = field(default_factory=dict)
    """What is passed over, and why."""
    claims: list[str] = field(default_factory=list)
    """Files that some delivery has taken and not yet removed."""
    retained: list[str] = field(default_factory=list)
    """Sources that have been delivered and are kept in case they grow."""
    problems: list[str] = field(default_factory=list)
    cpu_seconds: float = 0.0


def list_inbox(inbox: Path) -> Listing:
    """Links are never followed. An inbox on a hung share has no files and one problem."""
    try:
        return call_on_shares([inbox], _read_listing, inbox)
    except DeliveryError as error:
        return Listing(problems=[str(error)])


def _read_listing(inbox: Path) -> Listing:
    listing, folders, started = Listing(), [str(inbox)], time.thread_time()
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(folder) as entries:
                for entry in sorted(entries, key=lambda entry: entry.name):
                    _add(entry, listing, folders)
        except FileNotFoundError:
            if folder == str(inbox):
                listing.problems.append(missing(inbox))
        except OSError as error:
            listing.problems.append(f"cannot list {folder}: {error.strerror}")
    listing.cpu_seconds = time.thread_time() - started
    return listing


def missing(inbox: Path) -> str:
    return f"{inbox}: there is no such inbox; make the folder or mount its share"


def _add(entry: os.DirEntry[str], listing: Listing, folders: list[str]) -> None:
    try:
        if entry.name.startswith(OWN_PREFIX):
            listing.claims += [entry.path] if entry.name.endswith(CLAIM_SUFFIX) else []
            listing.retained += [entry.path] if entry.name.endswith(RETAINED_SUFFIX) else []
        elif why := why_litter(entry.name):
            listing.ignored[entry.path] = why
        elif entry.is_dir(follow_symlinks=False) and not _is_junction(entry):
            folders.append(entry.path)
        elif entry.is_file(follow_symlinks=False):
            # On Windows the entry's own status is stale and has no inode.
            listing.files[entry.path] = Stamp.of(os.lstat(entry.path))
        else:
            listing.ignored[entry.path] = "it is a link or a special file"
    except FileNotFoundError:
        pass
    except OSError as error:
        listing.problems.append(f"cannot look at {entry.path}: {error.strerror}")


def _is_junction(entry: os.DirEntry[str]) -> bool:
    return os.name == "nt" and os.path.realpath(entry.path) != entry.path
