"""A scratch workspace with the sample logos, a real watcher on it, and scans to feed it."""

import csv
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil

SAMPLES = Path(__file__).parents[2] / "samples"
DOCROUTE = [sys.executable, "-m", "docroute"]
FAR_SENDERS = ("alder-timber", "foxglove-print", "tidewell-bank")
RULES = """version = 1
logos = '{logos}'

[[inbox]]
path = "inbox"
settle_seconds = {settle}

[[rule]]
sender = {far_senders}
to = '{far}/{{sender}}'

[[rule]]
to = "sorted/{{sender}}"
"""


@dataclass(frozen=True)
class Scan:
    """A sample scan, made unlike every other by a number at its end."""

    sample: Path
    sender: str
    number: int

    @property
    def name(self) -> str:
        return f"{self.number:06}{self.sample.suffix}"

    @property
    def content(self) -> bytes:
        return _bytes_of(self.sample) + b"\n%% %d\n" % self.number


@dataclass(frozen=True)
class Bench:
    """Half of the senders are filed under `far`, which is on another file system."""

    home: Path
    far: Path

    @property
    def inbox(self) -> Path:
        return self.home / "inbox"

    def target(self, scan: Scan) -> Path:
        if not scan.sender:
            return self.home / "review/unknown" / scan.name
        base = self.far if scan.sender in FAR_SENDERS else self.home / "sorted"
        return base / scan.sender / scan.name

    def drop(self, scans: list[Scan]) -> None:
        for scan in scans:
            (self.inbox / scan.name).write_bytes(scan.content)

    def is_empty(self) -> bool:
        with os.scandir(self.inbox) as entries:
            return not any(entries)

    def start(self, jobs: int) -> subprocess.Popen[bytes]:
        """A watcher in a process group of its own, once it has said that it is watching."""
        with (self.home / "log").open("wb") as log, (self.home / "output").open("wb") as output:
            command = [*DOCROUTE, "watch", "--jobs", str(jobs)]
            watcher = subprocess.Popen(
                command, cwd=self.home, stdout=output, stderr=log, start_new_session=True
            )
        wait_until(lambda: watcher.poll() is not None or "docroute: watching" in self.log(), 0.02)
        if watcher.poll() is not None:
            sys.exit(f"the watcher did not start:\n{self.log()}")
        return watcher

    def log(self) -> str:
        return (self.home / "log").read_text(errors="replace")

    @contextmanager
    def watching(self, jobs: int) -> Iterator[psutil.Process]:
        watcher = self.start(jobs)
        try:
            yield psutil.Process(watcher.pid)
            watcher.terminate()
            if watcher.wait(60):
                sys.exit(f"the watcher failed:\n{self.log()[-2000:]}")
        finally:
            with suppress(ProcessLookupError):
                os.killpg(watcher.pid, signal.SIGKILL)


@contextmanager
def bench(other_disk: Path, settle: float, logos: Path = SAMPLES / "logos") -> Iterator[Bench]:
    home, far = Path(tempfile.mkdtemp()), Path(tempfile.mkdtemp(dir=other_disk))
    try:
        if home.stat().st_dev == far.stat().st_dev:
            sys.exit(f"{other_disk} is on the same file system as {home}; give --other-disk")
        (home / "inbox").mkdir()
        values = {"logos": logos.resolve(), "settle": settle, "far_senders": list(FAR_SENDERS)}
        (home / "docroute.toml").write_text(RULES.format(far=far, **values))
        yield Bench(home, far)
    finally:
        shutil.rmtree(home)
        shutil.rmtree(far)


def scans(numbers: range, chance: random.Random) -> list[Scan]:
    return [Scan(*chance.choice(_samples()), number) for number in numbers]


def wait_until(condition: Callable[[], object], pause: float = 0.05, most: float = 3_600) -> bool:
    deadline = time.monotonic() + most
    while not (is_met := bool(condition())) and time.monotonic() < deadline:
        time.sleep(pause)
    return is_met


@cache
def _samples() -> list[tuple[Path, str]]:
    with (SAMPLES / "truth.csv").open(newline="") as file:
        rows = csv.DictReader(file)
        return [(SAMPLES / "scans" / Path(row["file"]).name, row["sender"]) for row in rows]


@cache
def _bytes_of(sample: Path) -> bytes:
    return sample.read_bytes()
