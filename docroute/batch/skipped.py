"""Reporting on standard error the directory entries that a walk skips."""

import logging
from collections import Counter
from collections.abc import Callable
from enum import StrEnum
from typing import Self

MAX_NAMED_PER_ROUTINE_REASON = 3

log = logging.getLogger("docroute")


class SkipReason(StrEnum):
    UNPAIRED_METADATA = "XML or metadata file with no document beside it"
    DIRECTORY_LINK = "link to a directory"
    HIDDEN = "hidden name"
    TEMPORARY = "temporary name"
    NO_SENDER = "not in a sender's directory"
    COMPANION = "metadata file of a document"
    OWN_FILE = "docroute's own file or directory"
    SYSTEM_FILE = "system file or directory"


# These are never documents, and an archive can have one for each scan.
_ROUTINE_REASONS = {SkipReason.COMPANION, SkipReason.OWN_FILE, SkipReason.SYSTEM_FILE}

type SkipHandler = Callable[[str, SkipReason], None]


class SkipReport:
    """Logs each skipped path when it is added, and the counts when the context exits."""

    def __init__(self) -> None:
        self._counts: Counter[SkipReason] = Counter()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._counts:
            counts = "; ".join(f"{reason}: {n:,}" for reason, n in self._counts.most_common())
            log.info("skipped in total: %s (%s)", f"{self._counts.total():,}", counts)

    def add_path(self, path: str, reason: SkipReason) -> None:
        self._counts[reason] += 1
        if reason not in _ROUTINE_REASONS:
            log.warning("skipped %s: %s", path, reason)
        elif self._counts[reason] <= MAX_NAMED_PER_ROUTINE_REASON:
            log.info("skipped %s: %s", path, reason)
