"""Following the files of one inbox from listing to listing, and saying which are due."""

import heapq
import logging
import math
import time
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from docroute.companions import get_pairing_key, is_metadata_name, list_pairing_keys
from docroute.errors import DeliveryError
from docroute.pages.sidecar import XML_SUFFIXES
from docroute.results import Reason
from docroute.routing.inbox.arrival import LONGEST_WAIT_ONCE_SECONDS, RETRY_SECONDS, Arrival
from docroute.routing.inbox.listing import Listing, list_inbox
from docroute.routing.rules.file import RuleFile
from docroute.routing.rules.schema import Inbox
from docroute.routing.share_access import call_on_shares
from docroute.routing.stamp import Stamp

# Each pair is the shortest pause between listings in seconds, and in times the last one's cost.
PAUSE_WHEN_STILL = (1.0, 300)  # Network shares send no events, so listing never stops.
PAUSE_WHEN_STIRRED = (0.05, 20)
LONGEST_PAUSE_SECONDS = 15
BATCH_SECONDS = 0.2  # between files that count as having come together

log = logging.getLogger("docroute")


class Intake:
    """A file is handed out once, and is not due again until `put_off` says when.

    With `once`, a file that changes gets no second quiet period.
    """

    def __init__(self, inbox: Inbox, file: RuleFile, *, once: bool) -> None:
        self.inbox, self.file, self._once = inbox, file, once
        self.arrivals: dict[str, Arrival] = {}
        self.listing = Listing()
        self.is_stirred = True
        """Whether an event has come since the last listing."""
        self._listed, self._cost, self._last_arrival = -math.inf, 0.0, -math.inf
        self._due: list[tuple[float, int, Arrival]] = []
        self._order = count()
        self._document_keys: set[str] = set()
        self._metadata_paths: dict[str, list[str]] = {}

    @property
    def next_listing(self) -> float:
        seconds, costs = PAUSE_WHEN_STIRRED if self.is_stirred else PAUSE_WHEN_STILL
        return self._listed + min(max(seconds, costs * self._cost), LONGEST_PAUSE_SECONDS)

    @property
    def next_due(self) -> float:
        return self._due[0][0] if self._due else math.inf

    def refresh(self) -> None:
        self.is_stirred = False
        listing = list_inbox(self.inbox.path)
        self._cost = listing.cpu_seconds
        for path in listing.ignored.keys() - self.listing.ignored.keys():
            log.info("%s is ignored: %s", self.shown(path), listing.ignored[path])
        for path in self.arrivals.keys() - listing.files.keys():
            self.forget(self.arrivals[path])
        for path, stamp in listing.files.items():
            if path not in self.arrivals or self.arrivals[path].stamp != stamp:
                self._settle(path, stamp)
        self._pair_metadata(listing)
        listing.files.clear()
        self.listing, self._listed = listing, time.monotonic()

    def take_due(self) -> Arrival | None:
        """The next file whose time has come, if it has not changed since the last listing."""
        while self.next_due <= time.monotonic():
            due, _, arrival = heapq.heappop(self._due)
            if due != arrival.due or not self.follows(arrival):
                continue
            if self.is_unchanged(arrival) and self._is_complete(arrival):
                return arrival
        return None

    def follows(self, arrival: Arrival) -> bool:
        return self.arrivals.get(arrival.path) is arrival

    def is_unchanged(self, arrival: Arrival) -> bool:
        """If it has changed, its quiet period begins again."""
        try:
            stamp = call_on_shares([self.inbox.path], Stamp.at, arrival.path)
        except DeliveryError:
            stamp = None  # It is a new arrival when its share responds again.
        if stamp is None:
            self.forget(arrival)
        elif stamp != arrival.stamp:
            self._settle(arrival.path, stamp)
        return stamp == arrival.stamp

    def sidecars(self, arrival: Arrival) -> tuple[Stamp | None, ...]:
        """The stamps of the files that could give it regions, if the rule file reads any."""
        if not self.file.rules.has_sidecars or is_metadata_name(arrival.path):
            return ()
        stem = list_pairing_keys(arrival.path)[0]
        with suppress(DeliveryError):
            return tuple(
                call_on_shares([self.inbox.path], Stamp.at, stem + s) for s in XML_SUFFIXES
            )
        return ()

    def grace_left(self, arrival: Arrival, reason: Reason | None) -> float:
        if self._once:
            arrival.backdate()
        return arrival.grace_left(reason, self.inbox)

    def put_off(self, arrival: Arrival, seconds: float, why: str | None = None) -> None:
        if why:
            self.explain(arrival, why)
        arrival.due = time.monotonic() + seconds
        heapq.heappush(self._due, (arrival.due, next(self._order), arrival))

    def reschedule(self) -> None:
        """Make each file due when it has settled, whatever else it was waiting for."""
        for arrival in self.arrivals.values():
            self.put_off(arrival, self._unsettled_seconds(arrival))

    def explain(self, arrival: Arrival, why: str) -> None:
        if why != arrival.why:
            arrival.why = why
            log.info("%s is waiting: %s", self.shown(arrival.path), why)

    def forget(self, arrival: Arrival) -> None:
        if self.follows(arrival):
            del self.arrivals[arrival.path]
        if arrival.examination:
            arrival.examination.cancel()

    def _settle(self, path: str, stamp: Stamp) -> None:
        arrival = Arrival(path, stamp, datetime.now().astimezone(), time.monotonic())
        why = f"it must stay unchanged for {self.inbox.settle_seconds:g} s"
        if before := self.arrivals.get(path):
            self.forget(before)
            arrival.received, arrival.why = before.received, before.why
            why = f"it has changed again, and {why}"
        elif time.monotonic() < self._last_arrival + BATCH_SECONDS:
            arrival.why = why  # The log has said it of the first in this batch.
        self._last_arrival = time.monotonic()
        self.arrivals[path] = arrival
        self.explain(arrival, why)
        if not (before and self._once):
            self.put_off(arrival, self.inbox.settle_seconds)

    def _unsettled_seconds(self, arrival: Arrival) -> float:
        return arrival.since + self.inbox.settle_seconds - time.monotonic()

    def _pair_metadata(self, listing: Listing) -> None:
        self._metadata_paths, self._document_keys = {}, set()
        for path in filter(is_metadata_name, listing.files):
            self._metadata_paths.setdefault(get_pairing_key(path), []).append(path)
        for path in listing.files if self._metadata_paths else ():
            if not is_metadata_name(path):
                self._document_keys.update(list_pairing_keys(path))

    def _is_complete(self, arrival: Arrival) -> bool:
        """A document waits for its metadata files to settle, and those for their document."""
        if is_metadata_name(arrival.path):
            return self._is_orphaned(arrival)
        keys = list_pairing_keys(arrival.path)
        for path in [path for key in keys for path in self._metadata_paths.get(key, [])]:
            if (metadata := self.arrivals.get(path)) and not self.is_unchanged(metadata):
                metadata = self.arrivals.get(path)
            if metadata and (left := self._unsettled_seconds(metadata)) > 0:
                self.put_off(arrival, left, "its metadata file has not settled")
                return False
        return True

    def _is_orphaned(self, metadata: Arrival) -> bool:
        """A metadata file that stayed would be paired with the next scan that has its name."""
        left = self.grace_left(metadata, Reason.EMPTY)
        has_document = get_pairing_key(metadata.path) in self._document_keys
        if left <= 0 and not has_document:
            return True
        self.explain(metadata, "it is an XML file or other metadata, and goes with its document")
        if not self._once or (not has_document and left <= LONGEST_WAIT_ONCE_SECONDS):
            self.put_off(metadata, left if left > 0 else RETRY_SECONDS[1])
        return False

    def shown(self, path: str) -> str:
        return self.file.shown(Path(path))
