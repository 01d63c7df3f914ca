"""The fitted parts of recognition. `make model` rebuilds the files that ship in this folder."""

import hashlib
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import BinaryIO
from zipfile import BadZipFile

import numpy as np

from docroute.arrays import Array
from docroute.errors import ModelError
from docroute.settings import Matcher, Method, PointSource
from docroute.shape.boosting import Forest
from docroute.shape.lda import Discriminant
from docroute.shape.lsh import UnaryHash

FORMAT = 1
SHIPPED = Path(__file__).parent
_FILES = ("weights.json", "vocabulary.npz", "detector.npz")
_DISCRIMINANTS = ("screen", "verifier")


@contextmanager
def reading(folder: Path | None, name: str) -> Iterator[BinaryIO]:
    """A file of this model or the shipped one. What goes wrong becomes a `ModelError`."""
    path = Path(folder or SHIPPED) / name
    try:
        with path.open("rb") as file:
            yield file
    except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile, zlib.error) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is damaged"
        raise ModelError(f"{path}: {cause}; `docroute train` writes a whole model") from error


def fingerprint(folder: Path | None = None) -> str:
    """A short name that differs between any two models that could decide differently."""
    folder = Path(folder or SHIPPED)
    content = b"".join((folder / name).read_bytes() for name in _FILES)
    return hashlib.sha256(content).hexdigest()[:12]


@dataclass(frozen=True)
class Vocabulary:
    """How boxes are described and hashed."""

    codebook: Array
    functions: UnaryHash


@dataclass(frozen=True)
class Model:
    """Nothing in a model belongs to a sender: adding a sender never changes it."""

    vocabulary: Vocabulary
    method: Method
    ranker: Forest
    """Log odds that a lead from the index is right."""
    screen: Discriminant
    """Appearance alone; it spares the spline the hopeless candidates."""
    verifier: Discriminant
    """Appearance and the five shape measures; it decides."""

    @classmethod
    def load(cls, folder: Path | None = None) -> Model:
        with reading(folder, "weights.json") as file:
            weights = json.load(file)
            if weights["format"] != FORMAT:
                raise ModelError(f"{folder}: a later docroute wrote this model; upgrade docroute")
            method = Method(Matcher(weights["matcher"]), PointSource(weights["points"]))
            discriminants = [Discriminant(**weights[name]) for name in _DISCRIMINANTS]
        with reading(folder, "vocabulary.npz") as file, np.load(file) as arrays:
            functions = UnaryHash(arrays["coordinates"], arrays["levels"])
            vocabulary = Vocabulary(arrays["codebook"], functions)
            return cls(vocabulary, method, Forest(arrays["ranker"]), *discriminants)

    def save(self, folder: Path) -> None:
        weights = {"format": FORMAT, **asdict(self.method)}
        weights |= {name: asdict(getattr(self, name)) for name in _DISCRIMINANTS}
        (folder / "weights.json").write_text(json.dumps(weights, indent=2) + "\n")
        arrays = {"codebook": self.vocabulary.codebook, **asdict(self.vocabulary.functions)}
        np.savez_compressed(folder / "vocabulary.npz", ranker=self.ranker.nodes, **arrays)
