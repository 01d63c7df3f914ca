"""What a watcher costs in memory, idle time, throughput and delay."""

import random
import shutil
import statistics
import subprocess
import time
from pathlib import Path

import psutil
import pypdfium2

from benchmarks.inbox.bench import DOCROUTE, SAMPLES, Bench, bench, scans, wait_until

MEGABYTE = 1_000_000
SETTLE_SECONDS = 1.0


def memory(files: int, waves: int, seed: int, jobs: int, other_disk: Path) -> dict[str, object]:
    """Resident megabytes after each tenth of the documents, which arrive in waves."""
    chance, wave, parent, workers = random.Random(seed), files // waves, [], []
    with bench(other_disk, settle=0.1) as place, place.watching(jobs) as watcher:
        first_workers = watcher.children()
        for number in range(1, waves + 1):
            sent = scans(range(number * wave, (number + 1) * wave), chance)
            place.drop(sent)
            wait_until(place.is_empty)
            for scan in sent:
                place.target(scan).unlink()
                Path(f"{place.target(scan)}.reason.txt").unlink(missing_ok=True)
            if number % (waves // 10) == 0:
                parent.append(_megabytes(watcher))
                workers.append(max(map(_megabytes, watcher.children())))
        return {
            "files": wave * waves,
            "watcher_mb": parent,
            "largest_worker_mb": workers,
            "workers_replaced": len(set(first_workers) - set(watcher.children())),
            "ledger_mb": round((place.home / ".docroute/ledger.sqlite3").stat().st_size / MEGABYTE),
        }


def idle(seconds: float, logos: Path, jobs: int, other_disk: Path) -> dict[str, object]:
    with bench(other_disk, SETTLE_SECONDS, logos) as place, place.watching(jobs) as watcher:
        time.sleep(10)
        family = [watcher, *watcher.children()]
        before = sum(sum(each.cpu_times()[:2]) for each in family)
        time.sleep(seconds)
        used = sum(sum(each.cpu_times()[:2]) for each in family) - before
    return {"seconds": seconds, "percent_of_a_core": round(100 * used / seconds, 2)}


def throughput(documents: Path, logos: Path, jobs: int, other_disk: Path) -> dict[str, object]:
    """Both commands are timed from their start to their last document, the better of two runs."""
    classifying, watching = [], []
    command = [*DOCROUTE, "classify", "--logos", logos, "--jobs", str(jobs), "--format", "jsonl"]
    for _ in range(2):
        started = time.monotonic()
        count = subprocess.check_output([*command, documents]).count(b"\n")
        classifying.append(time.monotonic() - started)
        with bench(other_disk, 0, logos) as place:
            _add_far_copies(place)
            passed_over = shutil.ignore_patterns("*.xml")  # as `classify` does
            shutil.copytree(documents, place.inbox, ignore=passed_over, dirs_exist_ok=True)
            started = time.monotonic()
            with place.watching(jobs):
                wait_until(place.is_empty)
                watching.append(time.monotonic() - started)
    return {
        "files": count,
        "classify_seconds": round(min(classifying), 1),
        "watch_seconds": round(min(watching), 1),
        "watch_as_share_of_classify": round(min(classifying) / min(watching), 2),
    }


def delay(files: int, seed: int, logos: Path, jobs: int, other_disk: Path) -> dict[str, object]:
    """Seconds from the end of a lone file's quiet period until it stands under its final name."""
    with bench(other_disk, SETTLE_SECONDS, logos) as place, place.watching(jobs):
        return _summary(_delays(place, range(files), random.Random(seed)))


def long_document(pages: int, seed: int, jobs: int, other_disk: Path) -> dict[str, object]:
    """A worker's peak memory on one page and on many, and the delay of other files meanwhile."""
    report: dict[str, object] = {"pages": pages}
    with bench(other_disk, SETTLE_SECONDS) as place, place.watching(jobs) as watcher:
        for name, count in (("one_page", 1), ("all_pages", pages)):
            _write_pdf(place.inbox / f"{name}.pdf", count)
            peak = 0
            while not place.is_empty():
                peak = max(peak, *map(_megabytes, watcher.children()))
                time.sleep(0.005)
            report[f"peak_worker_mb_on_{name}"] = peak
        _write_pdf(place.inbox / "again.pdf", pages + 1)
        time.sleep(2 * SETTLE_SECONDS)
        others = _summary(_delays(place, range(10), random.Random(seed)))
        return report | {"others": others, "it_was_still_in_hand": not place.is_empty()}


def _add_far_copies(place: Bench) -> None:
    """Every filed document is then delivered on both file systems."""
    with (place.home / "docroute.toml").open("a") as rules:
        rules.write(f"copy_to = '{place.far}/{{sender}}'\n")


def _delays(place: Bench, numbers: range, chance: random.Random) -> list[float]:
    delays = []
    for scan in scans(numbers, chance):
        time.sleep(chance.uniform(0, 0.3))
        place.drop([scan])
        settled = time.monotonic() + SETTLE_SECONDS
        wait_until(place.target(scan).exists, 0.002)
        delays.append(time.monotonic() - settled)
    return delays


def _summary(delays: list[float]) -> dict[str, object]:
    median, worst = round(statistics.median(delays), 3), round(max(delays), 3)
    return {"files": len(delays), "median_seconds": median, "worst_seconds": worst}


def _write_pdf(path: Path, pages: int) -> None:
    """Each page has its own copy of the scanned image, as a scanner writes them."""
    pdf, draft = pypdfium2.PdfDocument.new(), path.with_suffix(".part")
    for _ in range(pages):
        pdf.import_pages(pypdfium2.PdfDocument(SAMPLES / "scans/scan_0001.pdf"))
    pdf.save(draft)
    draft.rename(path)


def _megabytes(process: psutil.Process) -> int:
    return round(process.memory_info().rss / MEGABYTE)
