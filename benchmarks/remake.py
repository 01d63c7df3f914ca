"""Build a copy of a set whose references are made another way, with its known documents only.

python benchmarks/remake.py build/sets/brands build/dark --as white-on-dark
"""

import argparse
import csv
import shutil
from pathlib import Path

from PIL import Image, ImageOps

SCREENSHOT_PX = 56  # root of the area


def on_white(picture: Image.Image) -> Image.Image:
    paper = Image.new("RGBA", picture.size, "white")
    return Image.alpha_composite(paper, picture.convert("RGBA")).convert("L")


def screenshot(grey: Image.Image) -> Image.Image:
    scale = SCREENSHOT_PX / (grey.width * grey.height) ** 0.5
    return ImageOps.expand(ImageOps.scale(grey, scale, Image.Resampling.LANCZOS), 4, "white")


def white_on_dark(grey: Image.Image) -> Image.Image:
    return ImageOps.colorize(ImageOps.expand(grey, grey.height // 4, "white"), "white", "#102040")


def white_on_nothing(grey: Image.Image) -> Image.Image:
    return Image.merge("LA", [Image.new("L", grey.size, "white"), ImageOps.invert(grey)])


WAYS = {
    way.__name__.replace("_", "-"): way for way in (screenshot, white_on_dark, white_on_nothing)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--as", dest="way", choices=WAYS, required=True)
    arguments = parser.parse_args()
    source, out = arguments.source.resolve(), arguments.out
    shutil.rmtree(out, ignore_errors=True)
    for reference in source.glob("logos/*/*.png"):
        target = out / reference.relative_to(source)
        target.parent.mkdir(parents=True, exist_ok=True)
        WAYS[arguments.way](on_white(Image.open(reference))).save(target)
    with (source / "truth.csv").open(newline="") as old, (out / "truth.csv").open("w") as new:
        reader = csv.DictReader(old)
        writer = csv.DictWriter(new, reader.fieldnames)
        writer.writeheader()
        writer.writerows(row | {"file": source / row["file"]} for row in reader if row["sender"])
