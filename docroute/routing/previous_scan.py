"""Telling a scan's metadata files from late ones of the previous scan with the same name."""

from dataclasses import dataclass

from docroute.routing.delivery.transfer import Take
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.ledger.retained import RetainedSource
from docroute.routing.stamp import Stamp

MAX_METADATA_DELAY_NS = 120 * 10**9  # after the last write to its scan


@dataclass(frozen=True)
class PreviousScan:
    """When it was last written, and the lower-case suffixes of the metadata that went with it."""

    modified_ns: int
    metadata_suffixes: frozenset[str]

    def may_own(self, metadata: Take, next_scan: Stamp) -> bool:
        """Return whether `metadata` could be this scan's, and so must not go with `next_scan`."""
        latest_ns = min(next_scan.modified_ns, self.modified_ns + MAX_METADATA_DELAY_NS)
        is_lacking = metadata.path.suffix.lower() not in self.metadata_suffixes
        return is_lacking and metadata.stamp.modified_ns < latest_ns


def find_previous_scan(row: RetainedSource | None, ledger: Ledger) -> PreviousScan | None:
    """Return the scan whose retained source is `row`, if there is one."""
    if not (row and (entry := ledger.entry(row.entry))):
        return None
    suffixes = (file.path.suffix.lower() for file in entry.files if file.role.is_companion)
    return PreviousScan(row.modified_ns, frozenset(suffixes))
