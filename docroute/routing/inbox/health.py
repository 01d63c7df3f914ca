"""What a watcher last said about an inbox. Its main loop writes this, so age means it is stuck."""

import json
import math
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path

from pydantic import TypeAdapter

from docroute.routing.inbox.lock import state_file

HEARTBEAT_SECONDS = 10


@dataclass(frozen=True)
class Waiting:
    path: str
    why: str
    since: datetime


@dataclass(frozen=True)
class Health:
    """`oldest` and `ignored` name only the first few."""

    waiting: int
    oldest: list[Waiting]
    ignored: dict[str, str]
    problems: list[str]
    written: float = field(compare=False)


def read_health(inbox: Path, state: Path) -> Health | None:
    with suppress(FileNotFoundError, ValueError):
        table = json.loads(state_file(inbox, state, ".json").read_bytes())
        return TypeAdapter(Health).validate_python(table)
    return None


class Pulse:
    """Writes an inbox's health when it has changed, and every so often anyway."""

    def __init__(self, inbox: Path, state: Path) -> None:
        self._path = state_file(inbox, state, ".json")
        self._last: Health | None = None
        self._next = -math.inf

    def beat(self, health: Health) -> None:
        if health == self._last and time.monotonic() < self._next:
            return
        draft = self._path.with_suffix(".part")
        try:
            draft.write_text(json.dumps(asdict(health), default=datetime.isoformat))
            draft.replace(self._path)
        except OSError:
            with suppress(OSError):  # On a full disk, no report is better than an old good one.
                self._path.unlink()
        else:
            self._last, self._next = health, time.monotonic() + HEARTBEAT_SECONDS
