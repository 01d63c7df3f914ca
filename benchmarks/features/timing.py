"""Timing a process, and printing a row."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

REPEATED_UNDER_SECONDS = 2  # the best of three runs counts


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """Resident, in the largest process."""


def once(*command: object, cwd: str | Path = ".", **variables: str) -> Cost:
    started, quiet = time.perf_counter(), subprocess.DEVNULL
    process = subprocess.Popen(
        [*map(str, command)], cwd=cwd, env=os.environ | variables, stdout=quiet, stderr=quiet
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 1, 3), command  # 1 and 3 are findings
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 1000)


def best(*command: object, **options: str) -> Cost:
    first = once(*command, **options)
    repeats = 2 * (first.seconds < REPEATED_UNDER_SECONDS)
    return min([first, *(once(*command, **options) for _ in range(repeats))])


def decoding(*paths: object) -> float:
    return best(sys.executable, Path(__file__).with_name("decode.py"), *paths).seconds


def starting() -> float:
    return best(sys.executable, "-c", "pass").seconds


def row(feature: str, given: str, cost: Cost, floor: float) -> None:
    figures = (
        f"{cost.seconds:.3f} | {floor:.3f} | {cost.seconds / floor:.1f} | {cost.megabytes:.0f}"
    )
    print(f"| {feature} | {given} | {figures} |", flush=True)
