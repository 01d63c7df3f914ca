"""A logos folder to references, by way of a cache that follows the files' content."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from docroute.arrays import Array
from docroute.errors import DocrouteError, LogoError
from docroute.identify.cache import Cache, Entries
from docroute.identify.digests import digests_of
from docroute.identify.folder import logo_files, logo_paths, require_one_sender
from docroute.identify.reference import Prepared, Reference, prepare
from docroute.names import folded
from docroute.pages.document import open_file


@dataclass(frozen=True)
class Library:
    """The usable references of a folder, and what is wrong with each of its other files."""

    references: tuple[Reference, ...]
    problems: tuple[str, ...]
    unusable: tuple[str, ...]
    """The senders that have files but no reference."""


def library_of_one(picture: Path, codebook: Array) -> Library:
    """A library that holds just this picture, under the name of its file."""
    try:
        prepared = prepare(picture, codebook)
    except DocrouteError as error:
        raise LogoError(f"{picture} cannot be used as a logo: {error}") from error
    return Library(tuple(Reference(picture.name, picture.name, each) for each in prepared), (), ())


def library_or_none(folder: Path, codebook: Array) -> Library:
    """A folder with no files in it is a library that has yet to be taught its first sender."""
    return load_library(folder, codebook) if any(logo_paths(folder)) else Library((), (), ())


def load_library(folder: Path, codebook: Array) -> Library:
    files, cache = logo_files(folder), Cache(folder, codebook)
    known = cache.read()
    current: Entries = {}
    spellings: dict[str, str] = {}
    references, problems = [], []
    for file, digest in zip(files, digests_of(folder, files), strict=True):
        try:
            require_one_sender(folder, file)
            if not (readings := known.get(digest)):
                with open_file(file.location) as stream:
                    content = stream.read()
                digest, readings = hashlib.sha256(content).hexdigest(), _readings(content, codebook)
            current[digest] = readings
            if isinstance(readings, str):
                raise LogoError(readings)
        except DocrouteError as error:
            problems.append(f"{file.path} is not used as a logo: {error}")
        else:
            sender = spellings.setdefault(folded(file.sender), file.sender)
            references += [Reference(sender, file.name, each) for each in readings]
    if not references:
        advice = f"{folder}: it holds no logos; add one with `docroute logos add SENDER FILE`"
        raise LogoError("\n".join(problems) or advice)
    if current.keys() != known.keys():
        cache.write(current)
    unusable = {file.sender: None for file in files if folded(file.sender) not in spellings}
    return Library(tuple(references), tuple(problems), tuple(unusable))


def _readings(content: bytes, codebook: Array) -> list[Prepared] | str:
    try:
        return prepare(content, codebook)
    except LogoError as error:
        return str(error)
