"""Whether an inbox is being looked after, as told from outside the watcher."""

import errno
import tempfile
import time
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from docroute.batch.walk import documents_in
from docroute.errors import DeliveryError
from docroute.presence import is_folder
from docroute.routing.inbox.health import Waiting, read_health
from docroute.routing.inbox.listing import list_inbox
from docroute.routing.inbox.lock import is_watched
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.outcome import REVIEW_FOLDERS
from docroute.routing.rules.file import RuleFile
from docroute.routing.rules.schema import Inbox
from docroute.routing.share_access import call_on_shares

PROBE_BYTES = 1 << 16
STUCK_SECONDS = 300
LONG_WAIT_SECONDS = 3_600


@dataclass(frozen=True)
class InboxStatus:
    """It is healthy if there are no `problems`."""

    inbox: Path
    is_watched: bool
    waiting: int
    oldest: list[Waiting]
    ignored: dict[str, str]
    review: dict[str, int]
    problems: list[str]


def status_of(
    inbox: Inbox, file: RuleFile, ledger: Ledger, *, with_review: bool = True
) -> InboxStatus:
    review, problems = {}, _check_state_disk(ledger.state)
    try:
        review = _count_review(inbox, ledger) if with_review else {}
    except DeliveryError as error:
        problems.append(f"cannot list {file.shown(inbox.review)}: {error}")
    state = file.rules.state
    is_running = is_folder(state) and is_watched(inbox.path, state)
    health = read_health(inbox.path, state) if is_running else None
    if health is None:
        listing = list_inbox(inbox.path)
        if not is_running:
            problems.append("no watcher is running")
        problems = problems or ["its watcher has not reported"]
        if listing.claims:
            problems.append(f"{len(listing.claims)} files are part-way through a delivery")
        ignored = {file.shown(Path(path)): why for path, why in listing.ignored.items()}
        waiting, problems = len(listing.files), problems + listing.problems
        return InboxStatus(inbox.path, is_running, waiting, [], ignored, review, problems)
    problems += health.problems
    if (silence := time.time() - health.written) > STUCK_SECONDS:
        problems.append(f"its watcher has been stuck for {silence / 60:.0f} minutes")
    for each in health.oldest[:1]:
        wait = (datetime.now().astimezone() - each.since).total_seconds()
        if wait > LONG_WAIT_SECONDS + inbox.settle_seconds:
            problems.append(f"{each.path} has waited for {wait / 60:.0f} minutes: {each.why}")
    return InboxStatus(
        inbox.path, True, health.waiting, health.oldest, health.ignored, review, problems
    )


def _count_review(inbox: Inbox, ledger: Ledger) -> dict[str, int]:
    """Return the number of this rule file's documents in each review directory of `inbox`."""
    documents = call_on_shares([inbox.review], _list_review, inbox.review)
    if ledger.open_siblings():
        return {k: sum(not ledger.is_foreign(Path(p)) for p in v) for k, v in documents.items()}
    return {name: len(paths) for name, paths in documents.items()}


def _list_review(review: Path) -> dict[str, list[str]]:
    return {
        name: list(documents_in([str(review / name)])) if is_folder(review / name) else []
        for name in REVIEW_FOLDERS
    }


def _check_state_disk(state_directory: Path) -> list[str]:
    """Return why a watcher could write neither its ledger nor its report, if that is so."""
    try:
        if is_folder(state_directory):
            with tempfile.TemporaryFile(dir=state_directory) as probe:
                probe.write(bytes(PROBE_BYTES))
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO):
            return [f"cannot write to the state folder {state_directory}: {error.strerror}"]
    return []
