"""Small and large inputs, made from the samples. Nothing was fitted or tuned on them."""

import shutil
from pathlib import Path

import numpy as np
import pikepdf
from PIL import Image

from benchmarks import desk
from scenes import KESTREL_SCAN, LOGOS, SCANS, SENDERS, rendered, variant

DOCUMENTS = {
    "one page": "page.pdf",
    "600 dpi colour PDF": "colour.pdf",
    "600 dpi colour TIFF": "colour.tif",
    "12-megapixel photo": "photo.jpg",
    "PDF of 100 pages": "long.pdf",
}
FOLDERS = {"20 files": "few", "200 files, 20 folders deep": "deep"}
REFERENCES = {"6 references": "logos", "1,000 references": "many"}
LEDGERS = {"20 entries": 20, "200,000 entries": 200_000}


def make(data: Path, work: Path) -> None:
    shutil.copytree(LOGOS, work / "logos")
    shutil.copytree(LOGOS, work / "many")
    for icon in sorted((data / "artwork/icons").iterdir())[:994]:
        shutil.copy(icon, work / "many")
    shutil.copy(KESTREL_SCAN, work / "page.pdf")
    colour = _grainy((4960, 7016))
    colour.save(work / "colour.pdf", resolution=600)
    colour.save(work / "colour.tif", dpi=(600, 600), compression="tiff_lzw")
    _grainy((3000, 4000)).save(work / "photo.jpg", quality=90)
    with pikepdf.new() as long:
        scans = [pikepdf.open(scan) for scan in sorted(SCANS.glob("scan_*.pdf")) * 13]
        long.pages.extend(scan.pages[0] for scan in scans[:100])
        long.save(work / "long.pdf")
    for copies, name in ((1, "few"), (10, "deep")):
        for copy in range(copies):
            for depth, (scan, sender) in enumerate(SENDERS.items()):
                folder = work.joinpath(name, sender or "unknown", *"d" * depth * (copies > 1))
                folder.mkdir(parents=True, exist_ok=True)
                (folder / f"{copy}-{scan}").write_bytes(variant(SCANS / scan, copy))
    for entries in LEDGERS.values():
        desk.workspace(data / "tobacco", work / f"ledger-{entries}", entries, entries // 100)


def _grainy(size: tuple[int, int]) -> Image.Image:
    page = np.asarray(rendered(KESTREL_SCAN).resize(size), np.int16)
    grain = np.random.default_rng(1).integers(-4, 5, page.shape, np.int16)
    return Image.fromarray((page * (0.97, 0.95, 0.9) + grain).clip(0, 255).astype(np.uint8))
