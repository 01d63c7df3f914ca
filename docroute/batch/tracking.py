"""Progress on standard error: a bar on a terminal, and otherwise a line now and then."""

import logging
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from datetime import timedelta

lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress

LINE_SECONDS = 30
COUNTING_DELAY_SECONDS = 0.5  # a job that ends sooner is not counted

log = logging.getLogger("docroute")


class Pace:
    """How far a job has got. `total` is None while it is still being counted."""

    def __init__(self, total: int | None) -> None:
        self.total, self.done = total, 0
        self._since, self._done_since = time.monotonic(), 0

    def restart(self) -> None:
        """What has been done so far says nothing of the rate."""
        self._since, self._done_since = time.monotonic(), self.done

    def __str__(self) -> str:
        text = f"{self.done:,}" + ("" if self.total is None else f" of {self.total:,}")
        if rate := (self.done - self._done_since) / (time.monotonic() - self._since + 1e-6):
            text += f", {rate:,.1f} a second"
            if self.total is not None:
                text += f", {timedelta(seconds=round(max(self.total - self.done, 0) / rate))} left"
        return text


def counting(items: Iterable[object]) -> Pace:
    """A pace whose total is counted on the side, so that the job need not wait for it."""
    pace = Pace(None)

    def count() -> None:
        time.sleep(COUNTING_DELAY_SECONDS)
        pace.total = sum(1 for _ in items)

    threading.Thread(target=count, daemon=True).start()
    return pace


def tracked[Item](items: Iterable[Item], count: int | Pace, doing: str) -> Iterator[Item]:
    pace = count if isinstance(count, Pace) else Pace(count)
    pace.restart()
    return (_with_bar if sys.stderr.isatty() else _with_lines)(items, pace, doing)


def _with_lines[Item](items: Iterable[Item], pace: Pace, doing: str) -> Iterator[Item]:
    last = time.monotonic()
    for item in items:
        pace.done += 1
        if time.monotonic() > last + LINE_SECONDS:
            log.info("%s: %s", doing.lower(), str(pace))
            last = time.monotonic()
        yield item


def _with_bar[Item](items: Iterable[Item], pace: Pace, doing: str) -> Iterator[Item]:
    bar = Progress(
        doing,
        BarColumn(),
        "{task.fields[pace]}",
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    )
    with bar:
        task = bar.add_task(doing, total=pace.total, pace=pace)
        for item in items:
            pace.done += 1
            bar.update(task, completed=pace.done, total=pace.total)
            yield item
