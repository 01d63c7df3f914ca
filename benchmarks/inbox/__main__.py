"""Run one trial of the real `docroute watch`, and print its figures as JSON."""

import argparse
import json
import sys
from pathlib import Path

from benchmarks.inbox import costs
from benchmarks.inbox.bench import SAMPLES
from benchmarks.inbox.kills import kills

TRIALS = {
    "kills": (kills, {"files": 10_000, "count": 200, "seed": 1}),
    "memory": (costs.memory, {"files": 50_000, "waves": 50, "seed": 1}),
    "idle": (costs.idle, {"seconds": 60, "logos": SAMPLES / "logos"}),
    "throughput": (costs.throughput, {"documents": SAMPLES / "scans", "logos": SAMPLES / "logos"}),
    "delay": (costs.delay, {"files": 60, "seed": 1, "logos": SAMPLES / "logos"}),
    "long-document": (costs.long_document, {"pages": 1_000, "seed": 1}),
}

parser = argparse.ArgumentParser(prog="python -m benchmarks.inbox", description=__doc__)
commands = parser.add_subparsers(dest="trial", required=True)
for name, (trial, defaults) in TRIALS.items():
    command = commands.add_parser(name, help=trial.__doc__)
    for option, default in (defaults | {"jobs": 2, "other-disk": Path("/dev/shm")}).items():
        command.add_argument(f"--{option}", type=type(default), default=default)

options = vars(parser.parse_args())
figures = TRIALS[options.pop("trial")][0](**options)
print(json.dumps(figures))
sys.exit(any(figures.get("faults", {}).values()))
