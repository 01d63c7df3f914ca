"""Remove each sender's references in turn, and see where its documents go.

python benchmarks/left_out.py ../shared/data/tobacco ../shared/data/receipts
"""

import sys
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

from docroute import Identifier, Settings
from docroute.evaluation.labelled import read_truth
from docroute.identify.library import Library, load_library
from docroute.model import Model
from docroute.names import folded


def without(library: Library, sender: str, *_: object) -> Library:
    kept = tuple(each for each in library.references if folded(each.sender) != sender)
    return replace(library, references=kept)


def left_out(folder: Path) -> None:
    library = load_library(folder / "logos", Model.load().vocabulary.codebook)
    known = sorted((each for each in read_truth(folder) if each.sender), key=lambda t: t.sender)
    counts = Counter()
    for sender, documents in groupby(known, lambda truth: truth.sender):
        identifier = Identifier(folder, Settings(), partial(without, library, sender))
        for truth in documents:
            result = identifier.identify(truth.path)
            is_wrong = result.sender and truth.is_wrong(folded(result.sender))
            counts["wrong" if is_wrong else str(result.status)] += 1
            if is_wrong:
                print(f"  {truth.path.name} is from {sender}, and went to {result.sender}")
    print(folder.name, dict(counts))


if __name__ == "__main__":
    for name in sys.argv[1:]:
        left_out(Path(name))
