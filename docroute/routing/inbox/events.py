"""File events, which only make the next listing prompt. Losing them loses nothing."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from docroute.names import OWN_PREFIX
from docroute.routing.share_access import is_responsive

_WRITES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
]

log = logging.getLogger("docroute")


class Events(events.FileSystemEventHandler):
    """Calls `stir`, in another thread, when something is written in an inbox."""

    def __init__(self, inbox: Path, stir: Callable[[], None]) -> None:
        self._inbox, self._stir = inbox, stir
        self._observer: BaseObserver | None = None
        self._folder: tuple[int, int] | None = None

    def __enter__(self) -> Self:
        self.renew()
        return self

    def __exit__(self, *_: object) -> None:
        if self._observer:
            self._observer.stop()
            self._observer.join()
            self._observer = None

    def renew(self) -> None:
        """An observer goes deaf, though it stays alive, when its folder is replaced."""
        if not is_responsive(self._inbox):
            return
        folder = None
        with suppress(OSError):
            status = self._inbox.stat()
            folder = (status.st_dev, status.st_ino)
        is_deaf = self._observer and not all(each.is_alive() for each in self._observer.emitters)
        if folder == self._folder and not is_deaf:
            return
        self.__exit__()
        self._folder = folder
        if folder:
            self._observer = Observer()
            self._observer.start()
            try:
                self._observer.schedule(
                    self, str(self._inbox), recursive=True, event_filter=_WRITES
                )
            except OSError as error:
                log.info("%s gives no events (%s); it is only listed", self._inbox, error)

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if OWN_PREFIX not in os.fsdecode(event.dest_path or event.src_path):
            self._stir()
