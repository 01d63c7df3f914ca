"""Build a copy of the Tobacco-800 set whose references are cut from other, random pages.

    python benchmarks/recut.py ../shared/data/tobacco build/recut --seed 1

The set's own references are good copies. These are whatever the draw gives, faint or blotted, as
when a user crops the first letter that comes to hand.
"""

import argparse
import csv
import random
import shutil
from collections import defaultdict
from pathlib import Path

from PIL import Image


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def recut(tobacco: Path, out: Path, rng: random.Random, margin: float) -> None:
    truth = {row["file"]: row for row in read_rows(tobacco / "truth.csv")}
    marks = defaultdict(list)
    for mark in read_rows(tobacco / "marks.csv"):
        if mark["file"] in truth:
            marks[mark["mark"]].append(mark)
    shutil.rmtree(out, ignore_errors=True)
    for reference in sorted(tobacco.glob("logos/*/*.png")):
        target = out / reference.relative_to(tobacco)
        target.parent.mkdir(parents=True, exist_ok=True)
        mark = rng.choice(marks[reference.stem])
        x, y, width, height = (int(mark[key]) for key in ("x", "y", "width", "height"))
        page, gap = Image.open(tobacco / mark["file"]), round(margin * (width * height) ** 0.5)
        right, bottom = min(x + width + gap, page.width), min(y + height + gap, page.height)
        page.crop((max(x - gap, 0), max(y - gap, 0), right, bottom)).save(target)
        del truth[mark["file"]]
    with (out / "truth.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, ["file", "sender", "also_right"])
        writer.writeheader()
        writer.writerows(row | {"file": str(tobacco / row["file"])} for row in truth.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tobacco", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--margin", type=float, default=0, help="as a share of the logo's size")
    arguments = parser.parse_args()
    recut(
        arguments.tobacco.resolve(), arguments.out, random.Random(arguments.seed), arguments.margin
    )
