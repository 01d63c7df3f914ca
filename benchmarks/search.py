"""Time `docroute search` on an archive and on a large library, and count what it finds.

    python benchmarks/search.py ../shared/data build/search --references 100000

The library is made-up logos among which the `tobacco` references are hidden.
"""

import argparse
import json
import os
import shutil
import subprocess
import time
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from docroute.evaluation.collection import artwork_of, read_collection
from docroute.evaluation.labelled import read_truth
from docroute.evaluation.portfolio import artist, read_portfolio
from docroute.evaluation.restyling import restyled
from docroute.evaluation.spreading import spread
from docroute.evaluation.wear import worn

BATCH = 1_000
QUERIES = 30


def timed(*arguments: object) -> tuple[list[dict], float]:
    started = time.perf_counter()
    command = ["docroute", *map(str, arguments), "--format", "jsonl"]
    lines = subprocess.run(command, capture_output=True, text=True, check=False).stdout.splitlines()
    return [json.loads(line) for line in lines], time.perf_counter() - started


def archive(data: Path) -> None:
    pages = data / "tobacco/pages"
    _, floor = timed("classify", "--logos", data / "tobacco/logos", pages)
    _, detect = timed("detect", pages)
    _, first = timed("search", next(data.glob("tobacco/logos/*/*")), "--in", pages)
    print(f"classify {floor:.1f} s, detect {detect:.1f} s, first search {first:.1f} s")
    for folder in (data / "tobacco", data / "wordmarks"):
        truth = {each.path.name: each for each in read_truth(folder)}
        right, wrong, seconds = set(), 0, []
        for picture in sorted(folder.glob("logos/*/*")):
            lines, took = timed("search", picture, "--in", pages)
            hits = [truth[name] for line in lines if (name := Path(line["path"]).name) in truth]
            right |= {hit.path for hit in hits if hit.sender == picture.parent.name}
            wrong += sum(hit.is_wrong(picture.parent.name) for hit in hits)
            seconds.append(took)
        known = sum(bool(each.sender) for each in truth.values())
        print(f"{folder.name}: {len(right)} of {known}, {wrong} wrong, {np.median(seconds):.1f} s")


def draw(data: Path, logos: Path, batch: int) -> None:
    rng = np.random.default_rng(batch)
    piece = artist(read_portfolio(sorted(data.glob("artwork/*"))), rng)
    (logos / f"made-up-{batch}").mkdir(parents=True)
    for number in range(BATCH):
        ink = worn(restyled(piece, rng), 80, rng, bilevel=False)
        Image.fromarray(255 - ink).save(logos / f"made-up-{batch}/{number}.png", compress_level=1)


def library(data: Path, work: Path, references: int) -> None:
    logos, query = work / "logos", work / "query.png"
    spread(partial(draw, data, logos), range(references // BATCH), os.cpu_count(), "Drawing")
    shutil.copytree(
        data / "tobacco/logos", logos, dirs_exist_ok=True, copy_function=shutil.copyfile
    )
    designs = {path.stem for path in data.glob("tobacco/logos/*/*")}
    instances = [i for i in read_collection(data / "tobacco").instances if i.design in designs]
    _, first = timed("search", next(data.glob("tobacco/logos/*/*")), "--logos", logos)
    right, seconds = 0, []
    for instance in instances[:: len(instances) // QUERIES][:QUERIES]:
        Image.fromarray(255 - artwork_of(instance)).save(query)
        (best, *_), took = timed("search", query, "--logos", logos, "--no-update")
        right += Path(best["reference"]).stem == instance.design
        seconds.append(took)
    _, checked = timed("search", query, "--logos", logos)
    _, small = timed("search", query, "--logos", data / "tobacco/logos")
    _, small = timed("search", query, "--logos", data / "tobacco/logos")
    print(f"{references} references: first search {first:.0f} s, later {checked:.1f} s, ", end="")
    print(f"with --no-update {np.median(seconds):.1f} s; 15 references {small:.1f} s")
    print(f"the right design is first for {right} of {QUERIES} crops")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="a new folder")
    parser.add_argument("--references", type=int, default=100_000)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True)
    os.environ["XDG_CACHE_HOME"] = str(arguments.work.resolve() / "cache")
    archive(arguments.data)
    library(arguments.data, arguments.work, arguments.references)
