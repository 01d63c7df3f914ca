"""Measure `discover` and `learn` on the labelled sets.

    python benchmarks/discovery.py ../shared/data build/discovery [TRIAL...]

A group is named as a user would name it, by the sender that most of its documents have. One whose
documents mostly have none, or on which `marks.csv` has no box, is junk and is deleted.
"""

import csv
import json
import random
import shutil
import subprocess
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

from docroute.box import Box
from docroute.evaluation.labelled import Labelled, read_truth

FEWEST = {"tobacco": 5, "receipts": 4}  # documents of a design or sender that should be found
TOP = 30  # groups
TAUGHT, DRAWS = 3, 5


def docroute(*arguments: object) -> list[dict]:
    command = ["docroute", *map(str, arguments), "--format", "jsonl"]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def score(logos: Path, documents: list[Labelled]) -> str:
    senders = {folder.name for folder in logos.glob("*/")}
    results = docroute("classify", "--logos", logos, *(each.path for each in documents))
    pairs = list(zip(documents, (result["sender"] for result in results), strict=True))
    right = sum(bool(named) and named == truth.sender for truth, named in pairs)
    wrong = [truth.path.name for truth, named in pairs if named and truth.is_wrong(named)]
    known = sum(bool(truth.sender) for truth in documents)
    return f"{len(senders)} senders identify {right} of {known} known documents; wrong: {wrong}"


def discover(data: Path, work: Path) -> None:
    started = time.perf_counter()
    docroute("discover", data / "pages", "--out", work / "found")
    seconds, truth = time.perf_counter() - started, read_truth(data)
    senders = {each.path.name: each.sender for each in truth}
    designs, boxes = defaultdict(set), defaultdict(list)
    if (data / "marks.csv").exists():
        for mark in rows_of(data / "marks.csv"):
            designs[Path(mark["file"]).name].add(mark["mark"])
            boxes[Path(mark["file"]).name].append(box_of(mark))
    else:
        designs |= {name: {sender} for name, sender in senders.items() if sender}
    groups = defaultdict(list)
    for row in rows_of(work / "found/documents.csv"):
        name = Path(row["path"]).name
        is_on_a_logo = not boxes or any(box_of(row).overlap(b) > 0.5 for b in boxes.get(name, ()))
        groups[row["group"]].append((name, designs.get(name, set()) if is_on_a_logo else set()))
    purities, junk = {}, []
    for group, members in sorted(groups.items()):
        labelled = [own for _, own in members if own]
        if len(labelled) <= len(members) / 2:
            junk.append(group)
            continue
        design, count = Counter(each for own in labelled for each in own).most_common(1)[0]
        purities.setdefault(design, f"{count}/{len(labelled)}/{len(members)}")
        if named := Counter(filter(None, (senders.get(name) for name, _ in members))):
            folder = work / "named" / named.most_common(1)[0][0]
            shutil.copytree(work / "found" / group, folder / group)
    sizes = Counter(design for own in designs.values() for design in own)
    wanted = [design for design, size in sizes.most_common() if size >= FEWEST[data.name]]
    print(f"{data.name}: {len(groups)} groups in {seconds:.0f} s")
    print(f"  found {sum(d in purities for d in wanted)} of {len(wanted)}; right/labelled/all:")
    print("  " + ", ".join(f"{design} {purities.get(design, 'missed')}" for design in wanted))
    print(f"  not a labelled logo, of the first {TOP}:", *sorted({*junk} & {*sorted(groups)[:TOP]}))
    print("  once named,", score(work / "named", truth))


def box_of(row: dict[str, str]) -> Box:
    return Box._make(float(row[side]) for side in Box._fields)


def learn(data: Path, work: Path) -> None:
    truth = read_truth(data)
    for draw in range(DRAWS):
        home, rest = work / str(draw), [each for each in truth if not each.sender]
        for sender in sorted({each.sender for each in truth} - {""}):
            own = [each for each in truth if each.sender == sender]
            random.Random(f"{draw} {sender}").shuffle(own)
            (home / "sorted" / sender).mkdir(parents=True)
            for each in own[:TAUGHT]:
                shutil.copyfile(each.path, home / "sorted" / sender / each.path.name)
            rest += own[TAUGHT:]
        docroute("learn", home / "sorted", "--out", home / "logos")
        print(f"learn, draw {draw}:", score(home / "logos", rest))


if __name__ == "__main__":
    data, work = Path(sys.argv[1]), Path(sys.argv[2])
    for trial in sys.argv[3:] or ["tobacco", "receipts", "learn"]:
        shutil.rmtree(work / trial, ignore_errors=True)
        if trial == "learn":
            learn(data / "receipts", work / trial)
        else:
            discover(data / trial, work / trial)
