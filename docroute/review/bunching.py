"""Putting waiting documents with the same unknown logo together."""

import threading
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np

from docroute.arrays import Array
from docroute.results import Candidate
from docroute.review import errands
from docroute.review.crew import Crew
from docroute.review.dossier import Dossier
from docroute.review.register import Register

NEAREST, LARGEST = 5, 3  # designs that are looked for in a document
SAME_DESIGN = 0.95  # confidence
SAME_PLACE = 0.5  # overlap


class Buncher:
    """A design is looked for in a document as a reference would be, so a bunch matches together."""

    def __init__(self, register: Register, crew: Crew) -> None:
        self._rows, self._crew, self._lock = register.rows, crew, threading.Lock()
        in_use = "SELECT bunch FROM waiting WHERE bunch IS NOT NULL"
        self._rows(f"DELETE FROM designs WHERE 'logo ' || id NOT IN ({in_use})")
        designs = self._rows("SELECT id, histogram FROM designs")
        self._ids = [design for design, _ in designs]
        self._roots = [_root(histogram) for _, histogram in designs]
        sizes = self._rows(
            "SELECT substr(bunch, 6), count(*) FROM waiting WHERE bunch LIKE 'logo %' GROUP BY 1"
        )
        self._sizes = Counter({int(design): size for design, size in sizes})

    def place(self, path: Path, dossier: Dossier) -> tuple[str | None, Candidate | None]:
        """The document's bunch and, if it joins one, where it shows that bunch's logo."""
        with self._lock:
            seen = self._seen(path, dossier)
            design = int(seen.sender) if seen else self._found(dossier)
            if design is None:
                return None, None
            self._sizes[design] += 1
            return f"logo {design}", seen

    def _seen(self, path: Path, dossier: Dossier) -> Candidate | None:
        designs, logo = [design for design, _ in self._sizes.most_common(LARGEST)], dossier.logo
        if logo and self._ids:
            likeness = np.array(self._roots) @ _root(dossier.histogram)
            designs += [self._ids[row] for row in np.argsort(-likeness)[:NEAREST]]
        if not designs:
            return None
        query = "SELECT crop FROM designs WHERE id = ?"
        crops = {design: self._rows(query, design)[0][0] for design in designs}
        errand = partial(errands.look_for, pictures=crops, pages=logo.page if logo else 1)
        seen: list[Candidate] = self._crew.ask(path, errand).candidates
        # Our own stamp is on everybody's letters, so a clear logo must itself be the match.
        if logo and dossier.has_clear_logo:
            seen = [c for c in seen if c.page == logo.page and c.box.overlap(logo.box) > SAME_PLACE]
        sure = (each for each in seen if each.confidence >= SAME_DESIGN)
        return max(sure, key=lambda each: self._sizes[int(each.sender)], default=None)

    def _found(self, dossier: Dossier) -> int | None:
        if not dossier.logo:
            return None
        design = max(self._ids, default=0) + 1
        self._rows(
            "REPLACE INTO designs VALUES (?, ?, ?)", design, dossier.logo.crop, dossier.histogram
        )
        self._ids.append(design)
        self._roots.append(_root(dossier.histogram))
        return design


def _root(histogram: bytes) -> Array:
    """The product of two of these is the Bhattacharyya coefficient."""
    counts = np.frombuffer(histogram, np.float32)
    return np.asarray(np.sqrt(counts / counts.sum()))
