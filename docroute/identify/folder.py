"""The logos folder: `<sender>/<any name>`, or a loose `<sender>.png`."""

import os
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from docroute.errors import LogoError
from docroute.names import is_litter, shortened
from docroute.presence import exists, is_folder

NOTES = (".txt", ".md", ".html", ".csv")
REPORT = "report.html"  # which `discover` and `learn` write beside the senders' folders


@dataclass(frozen=True)
class LogoFile:
    """A file in the logos folder. `name` is its path within the folder."""

    sender: str
    name: str
    location: str

    @property
    def path(self) -> Path:
        return Path(self.location)


def logo_files(folder: Path) -> list[LogoFile]:
    """Every file that should be a reference, in order of name."""
    return [logo_file(folder, path) for path in logo_paths(folder)]


def logo_paths(folder: Path) -> Iterator[str]:
    """The same as plain paths, which is quick enough for a million."""
    try:
        if not is_folder(folder):
            raise LogoError(f"{folder}: there is no such logos folder")
        yield from _paths(str(folder))
    except OSError as error:
        raise LogoError(f"{error.filename}: cannot list it: {error.strerror}") from error


def _paths(folder: str) -> Iterator[str]:
    pending = _list_entries_reversed(folder)  # a stack, as recursion would limit the depth
    while pending:
        if is_litter((entry := pending.pop()).name):
            continue
        # A link that leads nowhere is given as a file, so that it is reported.
        if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():  # noqa: PTH112
            pending += _list_entries_reversed(entry.path)
        elif not entry.name.lower().endswith(NOTES):
            yield entry.path


def _list_entries_reversed(directory: str) -> list[os.DirEntry[str]]:
    return sorted(os.scandir(directory), key=lambda entry: entry.name, reverse=True)


def logo_file(folder: Path, path: str | Path) -> LogoFile:
    first, *rest = shortened(path, folder).split(os.sep)  # noqa: PTH206
    sender = first if rest else Path(first).stem
    return LogoFile(unicodedata.normalize("NFC", sender), "/".join([first, *rest]), str(path))


def require_one_sender(folder: Path, file: LogoFile) -> None:
    """The whole output of `discover`, put inside, would make all its logos one sender's."""
    first, *rest = file.name.split("/")
    if len(rest) > 1 and exists(folder / first / REPORT):
        raise LogoError(f"{first} is a logos folder itself; move its folders up into {folder}")
