"""How work on an archive grows with cores and with files, and how well stacks are cut.

python benchmarks/archive.py TOBACCO_PAGES MAILROOM_SET WORK_DIR [TRIAL...]
"""

import csv
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from multiprocessing import Pool
from pathlib import Path

import psutil
from PIL import Image

import docroute

SLIP_PX = (0, 0, 420, 210)  # the corner of a page, at a third of its size
DISCOVERED = 300  # pages


def measured(*arguments: object) -> tuple[float, float, float]:
    """Seconds, and the peak megabytes of the command's own process and of all together."""
    started, own, whole = time.perf_counter(), 0, 0
    quiet = subprocess.DEVNULL
    process = psutil.Popen(["docroute", *map(str, arguments)], stdout=quiet, stderr=quiet)
    while process.poll() is None:
        with suppress(psutil.Error):
            sizes = [each.memory_info().rss for each in (process, *process.children(True))]
            own, whole = max(own, sizes[0]), max(whole, sum(sizes))
        with suppress(psutil.TimeoutExpired):
            process.wait(0.5)
    assert process.returncode == 0, arguments
    return time.perf_counter() - started, own / 1e6, whole / 1e6


def jobs(pages: Path, work: Path) -> None:
    command = "classify", "--logos", pages.parent / "logos", "--format", "jsonl", *[pages] * 3
    one, two = (measured(*command, "--jobs", n)[0] for n in (1, 2))
    print(f"jobs: one worker {one:.1f} s, two {two:.1f} s, {one / two:.2f} times as fast")


def files(pages: Path, work: Path) -> None:
    """Slips are quick to examine, so that the cost of keeping track of them shows."""
    slips = []
    for number, page in enumerate(sorted(pages.glob("*.tif"))[:100]):
        slips.append(work / f"{number}.png")
        Image.open(page).convert("L").reduce(3).crop(SLIP_PX).save(slips[-1])
    for count in (10_000, 100_000):
        for number in range(count):
            path = work / str(count) / str(number // 1_000) / f"{number}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.hardlink_to(slips[number % len(slips)])
        command = (
            "classify",
            "--logos",
            pages.parent / "logos",
            work / str(count),
            "--format",
            "csv",
        )
        command += "--resume", work / f"{count}.resume", "--report", work / f"{count}.html"
        (seconds, own, whole), (again, *_) = measured(*command), measured(*command)
        print(
            f"files: {count:,} take {1000 * seconds / count:.2f} ms each, with {own:.0f} MB in the"
            f" command and {whole:.0f} MB in all; again, {1000 * again / count:.2f} ms each;"
            f" {(work / f'{count}.resume').stat().st_size / count:.0f} bytes each to resume"
        )


def rescanned(page: Path, target: Path) -> None:
    rng, image = random.Random(target.name), Image.open(page)
    shift = rng.randint(-20, 20), rng.randint(-20, 20)
    turned = image.rotate(rng.uniform(-1, 1), translate=shift, fillcolor="white")
    turned.save(target, compression="group4", dpi=image.info["dpi"])


def discover(pages: Path, work: Path) -> None:
    """In ten scans of each page every mark recurs, which makes the most work."""
    chosen, times = random.Random(0).sample(sorted(pages.glob("*.tif")), DISCOVERED), []
    for copies in (1, 10):
        (folder := work / str(copies)).mkdir()
        scans = [(page, folder / f"{n}-{page.name}") for page in chosen for n in range(copies)]
        with Pool() as pool:
            pool.starmap(rescanned, scans)
        times.append(measured("discover", folder, "--out", work / f"found-{copies}")[0])
    print(f"discover: {times[0]:.0f} s, and {times[1]:.0f} s for ten times the pages")


def stacks(mailroom: Path) -> None:
    identifier = docroute.Identifier.from_folder(mailroom / "logos", docroute.Settings(split=True))
    outcomes = Counter()
    with (mailroom / "truth.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            result = identifier.identify(mailroom / row["file"])
            statuses = sorted(part.result.status for part in result.parts) or [result.status]
            outcomes[row["kind"], " + ".join(statuses)] += 1
    for (kind, outcome), count in sorted(outcomes.items()):
        print(f"stacks: {kind}: {outcome}: {count}")


if __name__ == "__main__":
    pages, mailroom, work = map(Path, sys.argv[1:4])
    for trial in sys.argv[4:] or ["jobs", "files", "discover", "stacks"]:
        shutil.rmtree(work / trial, ignore_errors=True)
        (work / trial).mkdir(parents=True)
        if trial == "stacks":
            stacks(mailroom)
        else:
            {"jobs": jobs, "files": files, "discover": discover}[trial](pages, work / trial)
