"""Paths to the documents in them."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from docroute.batch.skipped import SkipHandler, SkipReason, SkipReport
from docroute.companions import get_pairing_key, is_metadata_name, list_pairing_keys
from docroute.names import REASON_SUFFIX, folded, is_litter, is_temporary_name
from docroute.presence import is_folder


def documents_in(
    paths: Iterable[str],
    on_skip: SkipHandler = lambda *_: None,
    excluded: Collection[Path] = (),
) -> Iterator[str]:
    """Each path as given or, for a folder, the files under it in order of name.

    A folder that cannot be listed is given as itself, so that it is reported and not passed over.
    `on_skip` is called for every other entry, including the `excluded` files and directories.
    """
    excluded_names = {folded(form.name) for path in excluded for form in (path, path.resolve())}
    stack = [iter(paths)]
    while stack:
        if (path := next(stack[-1], None)) is None:
            stack.pop()
        elif (
            excluded
            and _matches_any_name(path, excluded_names)
            and _matches_any_file(path, excluded)
        ):
            on_skip(path, SkipReason.OWN_FILE)
        else:
            try:
                entries = sorted(os.scandir(path), key=lambda entry: entry.name)
            except OSError:
                yield path
            else:
                stack.append(iter(_select_paths(entries, on_skip)))


def find_documents(paths: Iterable[str], excluded: Collection[Path] = ()) -> Iterator[str]:
    """Yield the same as `documents_in`, and log what is skipped. A command calls this once."""
    with SkipReport() as report:
        yield from documents_in(paths, report.add_path, excluded)


def find_documents_by_sender(
    directory: Path, excluded: Collection[Path] = ()
) -> dict[Path, list[str]]:
    """Return the documents in each subdirectory of `directory`, and log what is skipped."""
    documents = {}
    with SkipReport() as report:
        for path in sorted(directory.iterdir()):
            if is_litter(path.name):
                report.add_path(str(path), _classify_ignored_name(path.name))
            elif not is_folder(path):
                report.add_path(str(path), SkipReason.NO_SENDER)
            elif _matches_any_file(str(path), excluded):
                report.add_path(str(path), SkipReason.OWN_FILE)
            else:
                documents[path] = list(documents_in([str(path)], report.add_path))
    return documents


def _select_paths(entries: list[os.DirEntry[str]], on_skip: SkipHandler) -> list[str]:
    """Return the paths of the documents and subdirectories among one directory's `entries`."""
    paths, document_names, metadata_entries = [], [], []
    for entry in entries:
        if is_litter(entry.name):
            on_skip(entry.path, _classify_ignored_name(entry.name))
        elif entry.is_symlink() and os.path.isdir(entry):  # noqa: PTH112
            on_skip(entry.path, SkipReason.DIRECTORY_LINK)
        elif entry.is_dir(follow_symlinks=False):
            paths.append(entry.path)
        elif is_metadata_name(entry.name):
            metadata_entries.append(entry)
        else:
            paths.append(entry.path)
            document_names.append(entry.name)
    if metadata_entries:
        keys = {key for name in document_names for key in list_pairing_keys(name)}
        for entry in metadata_entries:
            is_paired = get_pairing_key(entry.name) in keys
            on_skip(entry.path, SkipReason.COMPANION if is_paired else SkipReason.UNPAIRED_METADATA)
    return paths


def _classify_ignored_name(name: str) -> SkipReason:
    if name.startswith(".docroute") or name.lower().endswith(REASON_SUFFIX):
        return SkipReason.OWN_FILE
    if name.startswith("."):
        is_from_macos = name == ".DS_Store" or name.startswith("._")
        return SkipReason.SYSTEM_FILE if is_from_macos else SkipReason.HIDDEN
    return SkipReason.TEMPORARY if is_temporary_name(name) else SkipReason.SYSTEM_FILE


def _matches_any_name(path: str, folded_names: set[str]) -> bool:
    return folded(os.path.basename(path.rstrip(os.sep))) in folded_names  # noqa: PTH119


def _matches_any_file(path: str, candidates: Iterable[Path]) -> bool:
    for candidate in candidates:
        with suppress(OSError):
            if candidate.samefile(path):
                return True
    return False
