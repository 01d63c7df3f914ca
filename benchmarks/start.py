"""Time `docroute classify` on one page in a new process, and weigh its worker on a whole set.

python benchmarks/start.py ../shared/data/tobacco build/sets/crowd
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from docroute.evaluation.labelled import read_truth

RUNS = 9
WEIGHED = 300  # documents
NEW_LOGO = Path(__file__).parent.parent / "samples/logos/alder-timber"


def timed(*command: object) -> tuple[float, float]:
    """Seconds, and the megabytes that its largest process had resident."""
    started = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(list(map(str, command)), stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - started, usage.ru_maxrss / 1000


def measure(folder: Path, logos: Path) -> None:
    shutil.copytree(folder / "logos", logos)
    logos.chmod(0o700)
    pages = [truth.path for truth in read_truth(folder) if truth.sender]
    classify = "docroute", "classify", "--jobs", 1, "--logos", logos
    first, _ = timed(*classify, pages[0])
    later = statistics.median(timed(*classify, page)[0] for page in pages[:RUNS])
    floor, _ = timed(sys.executable, "-c", "import numba, cv2")
    shutil.copytree(NEW_LOGO, logos / "new")
    added, _ = timed(*classify, pages[0])
    _, megabytes = timed(*classify, *pages[:WEIGHED])
    print(
        f"{folder.name}: first run {first:.1f} s, later {later:.2f} s, one more logo {added:.2f} s,"
        f" importing Numba and OpenCV {floor:.2f} s; the worker has at most {megabytes:.0f} MB"
    )


if __name__ == "__main__":
    for name in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as home:
            os.environ["XDG_CACHE_HOME"] = home
            measure(Path(name), Path(home) / "logos")
