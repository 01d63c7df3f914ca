"""Made-up words, as ink."""

import string

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from docroute.arrays import Ink

CAPITALS = string.ascii_uppercase
WORDS = string.ascii_uppercase + "   "
SMALL_WORDS = string.ascii_lowercase + "    "


def lettering(lengths: list[int], alphabet: str, height_px: float, rng: Generator) -> Ink:
    """One centred line for each length, in a random weight, trimmed."""
    lines = (
        str(rng.choice(list(CAPITALS))) + "".join(rng.choice(list(alphabet), n - 1))
        for n in lengths
    )
    size = round((max(lengths) + 2) * height_px), round(1.5 * (len(lengths) + 1) * height_px)
    picture, weight = Image.new("L", size), int(rng.random() * height_px / 13)
    ImageDraw.Draw(picture).text(
        (height_px / 2, height_px / 2),
        "\n".join(lines),
        255,
        ImageFont.load_default(height_px),
        spacing=0,
        align="center",
        stroke_width=weight,
    )
    return np.asarray(picture.crop(picture.getbbox()))
