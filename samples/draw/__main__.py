"""Redraws the logos, the scans and truth.csv."""

import csv
import zlib
from pathlib import Path

import cv2
import numpy as np

from .documents import typeset
from .fonts import register_fonts
from .post import POST
from .scanner import write_scan
from .senders import ENROLLED

SAMPLES = Path(__file__).parent.parent


def write_logos(folder: Path) -> None:
    for sender in ENROLLED:
        (folder / sender.folder).mkdir(parents=True, exist_ok=True)
        sender.logo.reference().save(folder / sender.folder / "logo.png", optimize=True)


def write_scans(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for scan, document in POST:
        # Seeding by name lets a document be added without changing the others.
        rng = np.random.default_rng(zlib.crc32(scan.file.encode()))
        write_scan(typeset(document), scan, folder, rng)


def write_truth(path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(("file", "sender", "also_right"))
        for scan, document in POST:
            sender = document.sender
            folder = sender.folder if sender and sender in ENROLLED else ""
            writer.writerow((f"scans/{scan.file}", folder, ""))


def main() -> None:
    cv2.setNumThreads(1)
    register_fonts()
    write_logos(SAMPLES / "logos")
    write_scans(SAMPLES / "scans")
    write_truth(SAMPLES / "truth.csv")


if __name__ == "__main__":
    main()
