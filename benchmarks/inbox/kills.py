"""Drop many scans at once, kill the watcher again and again, and account for every scan."""

import json
import os
import random
import signal
import sqlite3
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from benchmarks.inbox.bench import DOCROUTE, Bench, Scan, bench, scans, wait_until

PHASES = ("staging", "publishing", "clearing")
AIM_SECONDS = 3


def kills(files: int, count: int, seed: int, jobs: int, other_disk: Path) -> dict[str, object]:
    """Most of a watcher's time goes on recognition, so three kills in four aim at a delivery."""
    chance = random.Random(seed)
    sent, phases, broken = scans(range(files), chance), Counter[str](), set[Path]()
    with bench(other_disk, settle=0.1) as place:
        place.drop(sent)
        expected = {place.target(scan): scan for scan in sent}
        checked: set[Path] = set()
        for number in range(count):
            if place.is_empty():
                break
            share = len(os.listdir(place.inbox)) / (count - number + 1)  # noqa: PTH208
            _live_and_die(place, jobs, share, chance)
            phases["+".join(sorted(_phases(place))) or "between deliveries"] += 1
            shown = {path for path in _files(place) if path in expected} - checked
            broken |= {path for path in shown if path.read_bytes() != expected[path].content}
            checked |= shown
        with place.watching(jobs):
            wait_until(lambda: place.is_empty() and not _phases(place))
        report = {"files": files, "kills": phases.total(), "killed_while": dict(phases)}
        far = sum(target.is_relative_to(place.far) for target in expected)
        faults = {"seen_half_written": len(broken)} | _faults(place, expected)
        return report | {"on_another_file_system": far, "faults": faults}


def _live_and_die(place: Bench, jobs: int, share: float, chance: random.Random) -> None:
    watcher = place.start(jobs)
    deliveries = chance.uniform(0, 1.5 * share)
    output = place.home / "output"
    wait_until(lambda: output.read_bytes().count(b"\n") >= deliveries or place.is_empty(), 0.01, 60)
    with _journal(place) as phases:
        if aim := chance.choice([*PHASES, None]):
            wait_until(lambda: aim in phases(), 0.0002, AIM_SECONDS)
        time.sleep(chance.uniform(0, 0.001 if aim else 0.15))
        chance.choice([os.kill, os.killpg])(watcher.pid, signal.SIGKILL)
    watcher.wait()


def _phases(place: Bench) -> set[str]:
    with _journal(place) as phases:
        return phases()


@contextmanager
def _journal(place: Bench) -> Iterator[Callable[[], set[str]]]:
    # Read-only, so that closing it cannot tidy the log that the next watcher must recover from.
    address = f"file:{place.home}/.docroute/ledger.sqlite3?mode=ro"
    with closing(sqlite3.connect(address, uri=True)) as ledger:
        query = "SELECT json_extract(transfer, '$.phase') FROM journal"
        yield lambda: {phase for (phase,) in ledger.execute(query)}


def _files(place: Bench) -> list[Path]:
    roots = [place.far, *(place.home / name for name in ("inbox", "sorted", "review"))]
    return [path for root in roots for path in root.rglob("*") if path.is_file()]


def _faults(place: Bench, expected: dict[Path, Scan]) -> dict[str, int]:
    found = set(_files(place))
    notes = {Path(f"{path}.reason.txt") for path, scan in expected.items() if not scan.sender}
    history = subprocess.check_output([*DOCROUTE, "history", "--format", "jsonl"], cwd=place.home)
    recorded = Counter(Path(json.loads(line)["target"]) for line in history.splitlines())
    return {
        "lost": len((expected.keys() | notes) - found),
        "doubled_or_left_over": len(found - expected.keys() - notes),
        "altered": sum(p.read_bytes() != expected[p].content for p in found & expected.keys()),
        "not_once_in_the_ledger": sum(
            recorded[p] != (p in expected) for p in {*recorded, *expected}
        ),
    }
