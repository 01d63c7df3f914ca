"""Files that a command writes beside its results. None ever replaces a user's own."""

import os
from pathlib import Path

from docroute.batch.private_files import (
    PRIVATE_DIRECTORY_MODE,
    create_private_file,
    make_directories,
)
from docroute.errors import DocrouteError
from docroute.names import is_inside, numbered
from docroute.presence import exists

MOST_STEM_BYTES = 150


def stem_for(path: str | None, sha256: str | None) -> str:
    """The document's stem and the start of its hash, so that two `scan.pdf`s do not clash."""
    stem = os.fsencode(Path(path or "").stem)[:MOST_STEM_BYTES].decode(errors="ignore")
    return f"{stem}-{(sha256 or '')[:8]}"


def write_new(path: Path, content: bytes) -> None:
    """Write a file under a name that the user's own file could have."""
    try:
        with create_private_file(path) as file:
            file.write(content)
    except FileExistsError:
        if path.read_bytes() != content:
            raise DocrouteError(f"{path} exists already and is left as it is") from None


def write_crop(folder: Path, stem: str, crop: bytes) -> Path:
    """People turn and trim crops, so one that differs is kept, and this gets the next name."""
    paths = (folder / f"{each}.png" for each in numbered(stem))
    path = next(each for each in paths if not exists(each) or each.read_bytes() == crop)
    write_new(path, crop)
    return path


def prepare_output_directory(directory: Path | None, input_paths: list[str]) -> list[Path]:
    """Make `directory`, and return what a walk must exclude: it, unless an input is inside it.

    A new directory is private, because its files are named after documents.
    """
    if directory is None:
        return []
    directory = directory.resolve()
    make_directories(directory, PRIVATE_DIRECTORY_MODE)
    has_input = any(is_inside(Path(path).resolve(), directory) for path in input_paths)
    return [] if has_input else [directory]
