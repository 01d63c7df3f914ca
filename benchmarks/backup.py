"""Time `docroute backup` and `restore` against `tar`: python -m benchmarks.backup [FILE_COUNT]."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from filelock import FileLock

DOCROUTE = [sys.executable, "-m", "docroute"]
FILE_BYTES = 50_000
SENDER_COUNT = 100


def time_command(directory: Path, *command: str) -> float:
    """Return the seconds that `command` takes, until its output is on disk."""
    os.sync()
    started = time.perf_counter()
    subprocess.run(command, cwd=directory, check=True, stdout=subprocess.DEVNULL)
    os.sync()
    return time.perf_counter() - started


def record_lock_waits(path: Path, waits: list[float], stopped: threading.Event) -> None:
    """Append to `waits` how long a delivery would wait for the lock at `path`."""
    while not stopped.wait(0.02):
        started = time.perf_counter()
        with FileLock(path, poll_interval=0.005):
            waits.append(time.perf_counter() - started)


def main(file_count: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        root, workspace = Path(name), Path(name, "workspace")
        time_command(root, *DOCROUTE, "init", "workspace")
        time_command(workspace, *DOCROUTE, "backup", "../backup.tar")
        for index in range(file_count):
            path = workspace / f"sorted/sender-{index % SENDER_COUNT}/scan-{index}.pdf"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(os.urandom(FILE_BYTES))
        (root / "untarred").mkdir()
        waits, stopped = list[float](), threading.Event()
        lock_path = workspace / ".docroute/delivery.lock"
        threading.Thread(target=record_lock_waits, args=(lock_path, waits, stopped)).start()
        try:
            backup = time_command(workspace, *DOCROUTE, "backup", "../backup.tar")
        finally:
            stopped.set()
        create = time_command(root, "tar", "-cf", "plain.tar", "workspace")
        restore = time_command(root, *DOCROUTE, "restore", "backup.tar", "restored")
        extract = time_command(root, "tar", "-xf", "plain.tar", "-C", "untarred")
    print(f"backup {backup:.1f} s, tar -c {create:.1f} s, longest lock wait {max(waits):.2f} s")
    print(f"restore {restore:.1f} s, tar -x {extract:.1f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
