"""Build a set in which every document is from a stranger: one set's logos, other sets' pages.

    python benchmarks/strangers.py build/strangers --logos RECEIPTS --pages TOBACCO

Punch holes, stamps, QR codes and other firms' logos then meet references that they never meet in
their own set. Any sender that is named is wrong.
"""

import argparse
import csv
import shutil
from pathlib import Path


def mix(out: Path, logo_sets: list[Path], page_sets: list[Path]) -> None:
    shutil.rmtree(out, ignore_errors=True)
    for folder in logo_sets:
        for logo in folder.glob("logos/*/*"):
            target = out / "logos" / logo.parent.name / f"{folder.name}-{logo.name}"
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(logo, target)
    with (out / "truth.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["file", "sender", "also_right"])
        for folder in page_sets:
            with (folder / "truth.csv").open(newline="") as truth:
                paths = ((folder / row["file"]).resolve() for row in csv.DictReader(truth))
                writer.writerows([path, "", ""] for path in paths)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--logos", type=Path, nargs="+", required=True)
    parser.add_argument("--pages", type=Path, nargs="+", required=True)
    arguments = parser.parse_args()
    mix(arguments.out, arguments.logos, arguments.pages)
