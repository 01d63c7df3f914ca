"""Time each stage of loading and applying a large rule file, as a ratio to `tomllib` alone.

python benchmarks/rules.py [RULE_COUNT]
"""

import gc
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path

from docroute.batch.starting import GC_ALLOCATIONS
from docroute.results import Result, Status
from docroute.review.departments import departments
from docroute.routing.rules.conditions import Facts
from docroute.routing.rules.doubts import doubts, missing_folders
from docroute.routing.rules.file import RuleFile, read_rule_file
from docroute.routing.rules.plan import Planner

DOCUMENT_COUNT = 100
GROUP_SIZE = 10
CONDITIONS = {
    "names": 'sender = "supplier-{0:05}"',
    "globs": 'sender = "*-{0:05}*"',
    "groups": 'sender = "@group-{1}"\nmin_pages = {2}',
    "filenames": 'filename = "order-{0:05}*.pdf"',
    "text": "sender = \"supplier-{0:05}\"\ntext = 'VAT DE ?{0:05} ?456'",
}


def generate_rule_file(condition: str, rule_count: int) -> str:
    """Return a rule file with a distinct directory for each rule, and a final catch-all rule."""
    lines = ["version = 1", "[[inbox]]", 'path = "inbox"', "[groups]"]
    for first in range(0, rule_count if "@" in condition else 0, GROUP_SIZE):
        members = [f"supplier-{number:05}" for number in range(first, first + GROUP_SIZE)]
        lines.append(f"group-{first // GROUP_SIZE} = {members}")
    for number in range(rule_count):
        values = number, number // GROUP_SIZE, GROUP_SIZE - number % GROUP_SIZE
        lines += ["[[rule]]", condition.format(*values), f'to = "departments/{number}"']
    return "\n".join([*lines, "[[rule]]", 'to = "sorted/{sender}"', ""])


def measure_call[Value](function: Callable[[], Value]) -> tuple[float, Value]:
    """Return the CPU seconds that `function` takes, and its value."""
    start = time.process_time()
    value = function()
    return time.process_time() - start, value


def plan_documents(file: RuleFile, senders: list[str]) -> None:
    planner = Planner(file, senders)
    for sender in senders[:: max(len(senders) // DOCUMENT_COUNT, 1)]:
        result = Result(status=Status.IDENTIFIED, sender=sender)
        planner.plan(Facts("scan.pdf", datetime.now(), file.rules.inbox[0], result))


def measure_rule_file(label: str, path: Path, rule_count: int) -> None:
    """Half of the names have no logo, and a tenth as many senders have no rule of their own."""
    senders = [f"supplier-{number:05}" for number in range(rule_count // 2, rule_count * 21 // 20)]
    floor = min(measure_call(partial(tomllib.loads, path.read_text()))[0] for _ in range(3))
    load_seconds, file = measure_call(partial(read_rule_file, path))
    stages = {
        "load": load_seconds,
        "lint": measure_call(partial(doubts, file, senders))[0],
        "directories": measure_call(partial(missing_folders, file))[0],
        "departments": measure_call(partial(departments, file))[0],
        f"{DOCUMENT_COUNT} plans": measure_call(partial(plan_documents, file, senders))[0],
    }
    cells = (f"{name} {seconds:.2f} s ({seconds / floor:.1f}x)" for name, seconds in stages.items())
    print(f"{label}: tomllib {floor:.2f} s, {', '.join(cells)}")


def main() -> None:
    gc.set_threshold(GC_ALLOCATIONS)
    rule_count = int(sys.argv[1]) if sys.argv[1:] else 10_000
    for label, condition in CONDITIONS.items():
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory, "docroute.toml")
            path.write_text(generate_rule_file(condition, rule_count))
            measure_rule_file(label, path, rule_count)


if __name__ == "__main__":
    main()
