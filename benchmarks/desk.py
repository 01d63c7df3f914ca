"""The review desk with a long history: its pages, a classify request, and many clients at once.

python benchmarks/desk.py TOBACCO_SET WORK_DIR [ENTRIES WAITING]
"""

import os
import random
import shutil
import sqlite3
import statistics
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx

import docroute

RULES = (
    'version = 1\n[[inbox]]\npath = "inbox"\nsettle_seconds = 0\n[[rule]]\nto = "out/{sender}"\n'
)
CLIENTS, REQUESTS_A_CLIENT, REPEATS, CLASSIFIED = 16, 40, 15, 200
SEARCHES = ("scan", "0004217", "nobody", "scan_000000x", "scan&outcome=failed", "&until=2001-01-01")


def workspace(tobacco: Path, home: Path, entries: int, waiting: int) -> None:
    """One page is really routed. The other entries are made up, and the last of them wait."""
    shutil.rmtree(home, ignore_errors=True)
    shutil.copytree(tobacco / "logos", home / "logos")
    (home / "inbox").mkdir()
    (home / "review/unknown").mkdir(parents=True)
    (home / "docroute.toml").write_text(RULES)
    pages, senders = sorted((tobacco / "pages").glob("*.tif")), os.listdir(home / "logos")  # noqa: PTH208
    shutil.copy(pages[0], home / "inbox")
    subprocess.run(["docroute", "watch", "--once"], cwd=home, check=True, capture_output=True)
    start, step = datetime.now(UTC) - timedelta(365), timedelta(365) / entries
    with closing(sqlite3.connect(home / ".docroute/ledger.sqlite3")) as ledger, ledger:
        for n in range(2, entries + 1):
            name, when, sender = f"scan_{n:07}.tif", (start + n * step).isoformat(), None
            if n > entries - waiting:
                path, verdict = (
                    f"review/unknown/{name}",
                    ("unknown", "unknown", "no-match", "no known logo was found"),
                )
                shutil.copy(pages[n % len(pages)], home / path)
            else:
                sender = senders[n % len(senders)]
                path, verdict = f"out/{sender}/{name}", ("filed", "identified", None, None)
            ledger.execute(
                """INSERT INTO entries (id, run, time, received, action, source, origin, inbox,
                review, sha256, page_count, sender, confidence, model, is_current, outcome, status,
                reason, message) VALUES (?1, 1, ?2, ?2, 'watch', ?3, ?3, 'inbox', 'review', ?4, 1,
                ?5, 1, '', 1, ?6, ?7, ?8, ?9)""",
                (n, when, f"inbox/{name}", f"{n:064}", sender, *verdict),
            )
            ledger.execute(
                "INSERT INTO files VALUES (?1, 'document', ?2, ?2, ?3)", (n, path, f"{n:064}")
            )


@contextmanager
def served(home: Path, *options: str):
    command = ["docroute", "serve", "--watch", "--port", "0", *options]
    with subprocess.Popen(command, cwd=home, stdout=subprocess.PIPE, text=True) as server:
        address, token = server.stdout.readline().split()[-1].split("?token=")
        headers = {"Authorization": f"Bearer {token}"}
        try:
            with httpx.Client(
                base_url=address, headers=headers, timeout=120, trust_env=False
            ) as client:
                yield client
        finally:
            server.terminate()


def milliseconds(call, *arguments, **options) -> float:
    started = time.perf_counter()
    answer = call(*arguments, **options)
    assert getattr(answer, "is_success", True), answer.text
    return 1000 * (time.perf_counter() - started)


def addresses(entries: int, waiting: int) -> list[str]:
    number = entries - random.randrange(waiting)
    searches = [f"/activity?q={each}" for each in SEARCHES]
    others = [
        f"/queue/{number}",
        f"/activity/{number - waiting}",
        "/matches",
        "/senders",
        "/healthz",
    ]
    return ["/", "/?page=99", *others, "/activity", *searches]


def pages(client: httpx.Client, entries: int, waiting: int) -> None:
    """While the desk is still examining the waiting documents, which is its busiest time."""
    rounds = [addresses(entries, waiting) for _ in range(REPEATS)]
    for same in zip(*rounds, strict=True):
        times = [milliseconds(client.get, address) for address in same]
        print(f"{same[0]}: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")


def crowd(client: httpx.Client, scans: list[Path], entries: int, waiting: int) -> None:
    """Clerks read, classify, and race each other for the same few documents."""

    def clerk(seed: int) -> list[str]:
        rng, answers = random.Random(seed), []
        for turn in range(REQUESTS_A_CLIENT):
            if turn % 4 == 0:
                answer = client.post(
                    f"/api/queue/{entries - turn}/send", json={"department": "post"}
                )
            elif turn % 4 == 1:
                answer = client.post(
                    "/api/classify", files={"file": rng.choice(scans).read_bytes()}
                )
            else:
                answer = client.get(
                    rng.choice(addresses(entries - REQUESTS_A_CLIENT, waiting // 2))
                )
            answers.append("answered" if answer.is_success else answer.json()["code"])
        return answers

    with ThreadPoolExecutor(CLIENTS) as clerks:
        answers = Counter(each for own in clerks.map(clerk, range(CLIENTS)) for each in own)
    print(f"{CLIENTS} clients: {dict(answers)}")


def overhead(client: httpx.Client, logos: Path, scans: list[Path]) -> None:
    identifier = docroute.Identifier.from_folder(logos)
    identifier.warm_up()
    times = [
        (
            milliseconds(identifier.identify, scan),
            milliseconds(client.post, "/api/classify", files={"file": scan.read_bytes()}),
        )
        for scan in scans[:CLASSIFIED]
    ]
    library, request = map(statistics.mean, zip(*times, strict=True))
    print(f"classify: {request:.1f} ms a request, against {library:.1f} ms in the library")


if __name__ == "__main__":
    tobacco, work = map(Path, sys.argv[1:3])
    entries, waiting = map(int, sys.argv[3:] or (1_000_000, 10_000))
    scans = sorted((tobacco / "pages").glob("*.tif"))
    workspace(tobacco, work / "long", entries, waiting)
    started = time.perf_counter()
    with served(work / "long") as client:
        print(f"the first start takes {time.perf_counter() - started:.0f} s")
        time.sleep(3)
        pages(client, entries, waiting)
        crowd(client, scans, entries, waiting)
    print(f"delivered: {len(list((work / 'long').glob('*/post/*')))}")
    workspace(tobacco, work / "idle", 1, 0)
    with served(work / "idle") as client:
        time.sleep(3)
        overhead(client, tobacco / "logos", scans)
