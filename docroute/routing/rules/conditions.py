"""The inputs of a rule's conditions."""

from dataclasses import dataclass
from datetime import datetime

from docroute.results import Result
from docroute.routing.rules.schema import Inbox


@dataclass(frozen=True)
class Facts:
    """All that a rule can ask about a document. One from an archive has no inbox."""

    name: str
    received: datetime
    inbox: Inbox | None
    result: Result
    is_inbox_unknown: bool = False
    """It came through none of today's inboxes, and `inbox` only says where it is reviewed."""
