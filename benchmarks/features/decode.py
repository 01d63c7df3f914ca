"""The floor for reading documents: python decode.py PATH... only decodes them."""

import sys
from pathlib import Path

import pypdfium2
from PIL import Image, ImageSequence

PDF_DPI = 150


def decode(path: Path) -> None:
    if path.is_dir():
        for each in path.iterdir():
            decode(each)
    elif path.suffix == ".pdf":
        for page in pypdfium2.PdfDocument(path):
            page.render(scale=PDF_DPI / 72, grayscale=True)
    else:
        for frame in ImageSequence.Iterator(Image.open(path)):
            frame.load()


if __name__ == "__main__":
    for name in sys.argv[1:]:
        decode(Path(name))
