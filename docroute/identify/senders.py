"""Naming and removing the senders of a logos folder."""

import os
from contextlib import suppress
from pathlib import Path

from pathvalidate import is_valid_filename, sanitize_filename

from docroute.errors import LogoError
from docroute.identify.folder import NOTES, LogoFile, logo_file, logo_files
from docroute.names import folded, is_litter, nearest, numbered, shortened
from docroute.presence import is_file, is_folder

REMOVED = ".removed"  # hidden, so it is passed over


def check_name(sender: str) -> None:
    if not is_valid_filename(sender) or is_litter(sender) or sender.startswith("@"):
        raise LogoError(
            f"{sender!r} cannot name a sender's folder: it must not start with . ~ or @, "
            'end with a dot or a space, or hold any of / \\ : * ? " < > |'
        )


def find_directory(logos: Path, sender: str) -> Path | None:
    """Return the directory of `sender` in any letter case or Unicode form, if there is one."""
    paths, name = logos.iterdir() if is_folder(logos) else (), folded(sender)
    return next((path for path in paths if folded(path.name) == name and is_folder(path)), None)


def folder_of(logos: Path, sender: str) -> Path:
    """The sender's folder however it is spelt, made if there is none."""
    logos.mkdir(parents=True, exist_ok=True)
    folder = find_directory(logos, sender) or logos / sender
    folder.mkdir(exist_ok=True)
    return folder


def free_path(folder: Path, name: Path) -> Path:
    paths = (folder / f"{stem}{name.suffix}" for stem in numbered(name.stem))
    return next(path for path in paths if not os.path.lexists(path))


def store(logos: Path, sender: str, name: str, picture: bytes) -> tuple[Path, bool]:
    """Where the sender now has this picture, and whether it is new there."""
    for file in logo_files(logos) if is_folder(logos) else ():
        if is_file(file.path) and file.path.read_bytes() == picture:
            if folded(file.sender) != folded(sender):
                raise LogoError(f"{name} is already the logo of {file.sender}, as {file.path}")
            return file.path, False
    is_passed_over = is_litter(name) or name.lower().endswith(NOTES)
    name = "logo" if is_passed_over else sanitize_filename(name, "_")
    target = free_path(folder_of(logos, sender), Path(name))
    with target.open("xb") as copy:
        copy.write(picture)
    return target, True


def files_of(logos: Path, name: str) -> list[LogoFile]:
    """A sender's files, or the one reference of that name or path."""
    files, inside = logo_files(logos), shortened(os.path.realpath(name), logos.resolve())
    for wanted in (folded(name), folded(inside)):
        if found := [f for f in files if wanted in (folded(f.sender), folded(f.name))]:
            return found
    meant = nearest(name, {file.sender for file in files})
    raise LogoError(f"{logos} has no {name!r}" + (f"; did you mean {meant!r}?" if meant else ""))


def remove(logos: Path, name: str) -> list[Path]:
    """Nothing is deleted: the files go to a hidden folder. Returns their places."""
    return [put_away(logos, file) for file in find_files_with_notes(logos, name)]


def put_away(logos: Path, file: LogoFile) -> Path:
    return _move(file, folder_of(logos / REMOVED, file.sender))


def find_files_with_notes(logos: Path, name: str) -> list[LogoFile]:
    """The notes in a sender's folder go with its last reference."""
    files = files_of(logos, name)
    if len(files) < len(files_of(logos, files[0].sender)):
        return files
    folders = {logos / file.name.partition("/")[0] for file in files if "/" in file.name}
    paths = (path for folder in folders for path in sorted(folder.rglob("*")) if is_file(path))
    return files + [logo_file(logos, path) for path in paths if path.name.lower().endswith(NOTES)]


def _move(file: LogoFile, folder: Path) -> Path:
    target = file.path.rename(free_path(folder, Path(file.path.name)))
    with suppress(OSError):  # Its folders go only if they are empty.
        for parent in file.path.parents[: file.name.count("/")]:
            parent.rmdir()
    return target
