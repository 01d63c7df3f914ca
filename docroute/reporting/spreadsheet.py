"""CSV in which a name stays text."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

from docroute.batch.private_files import replace_private_file

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def csv_line(values: Iterable[object]) -> str:
    """One row with no line ending. Ending it with both characters has both of them quoted."""
    sheet = csv.writer(SimpleNamespace(write=str), lineterminator="\r\n")
    return str(sheet.writerow(map(_inert, values))).removesuffix("\r\n")


@contextmanager
def spreadsheet(path: Path, columns: Iterable[str]) -> Iterator[Callable[[Iterable[object]], None]]:
    """A function that adds a row. Without the byte-order mark, Excel garbles accents."""
    with io.TextIOWrapper(replace_private_file(path), "utf-8-sig", "backslashreplace", "") as file:

        def add(values: Iterable[object]) -> None:
            file.write(csv_line(values) + "\r\n")

        add(columns)
        yield add


def plain(value: Path | datetime) -> str:
    return value.isoformat(timespec="seconds") if isinstance(value, datetime) else str(value)


def _inert(value: object) -> object:
    """A spreadsheet takes a leading apostrophe to mean text.

    Where the comma is the decimal sign, it starts a new cell after a semicolon, quoted or not.
    """
    if isinstance(value, Path | datetime):
        value = plain(value)
    elif isinstance(value, list | dict):
        value = json.dumps(value, default=plain, ensure_ascii=False) if value else ""
    if not isinstance(value, str):
        return value
    return ";".join(f"'{s}" if s.startswith(_FORMULA_STARTS) else s for s in value.split(";"))
