"""Lists as a table, JSON lines or CSV. File and sender names stay plain text in all three."""

import json
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

lazy from rich import get_console
lazy from rich.cells import cell_len
lazy from rich.text import Text

from docroute.names import printable
from docroute.reporting.spreadsheet import csv_line, plain

HELD_SECONDS = 2.0  # how long the first rows of a table wait, for its columns to find their widths
WIDEST_COLUMN = 70  # a longer cell pushes only its own row out of line
_COLOURS = {
    "identified": "green",
    "filed": "green",
    "set": "green",
    "agrees": "dim",
    "error": "red",
    "failed": "red",
    "stays": "dim",
}


class Format(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"


@dataclass(frozen=True)
class Row:
    """`fields` are for programs, and `cells` for a table."""

    fields: Mapping[str, object]
    cells: Sequence[object]


def print_rows(
    rows: Iterable[Row], form: Format, columns: Sequence[str], headings: Sequence[str]
) -> int:
    """`columns` are the fields that CSV has. Returns the number of rows."""
    count, table = 0, _Table(headings)
    if form is Format.CSV:
        print(csv_line(columns))
    try:
        for row in rows:
            count += 1
            if form is Format.JSONL:
                print(json.dumps(row.fields, default=plain))
            elif form is Format.CSV:
                print(csv_line(row.fields[column] for column in columns))
            else:
                table.add(row.cells)
    finally:  # Ctrl-C still shows what was finished.
        if count and form is Format.TABLE:
            table.show()
    return count


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = _Table(headings)
    for row in rows:
        table.add(row)
    table.show()


class _Table:
    """Aligned columns, one line a row. The second column is coloured by what it says."""

    def __init__(self, headings: Sequence[str]) -> None:
        self._held, self._widths = [("bold", list(headings))], [0] * len(headings)
        self._due: float | None = None

    def add(self, row: Sequence[object]) -> None:
        cells = ["" if cell is None else printable(str(cell)) for cell in row]
        style = _COLOURS.get(cells[1], "yellow" if cells[1][:1].isalpha() else "")
        self._held.append((style, cells))
        self._due = self._due or time.monotonic() + HELD_SECONDS
        if time.monotonic() > self._due:
            self.show()

    def show(self) -> None:
        held, self._held = self._held, []
        for _, cells in held:
            for n, width in enumerate(map(cell_len, cells)):
                self._widths[n] = max(self._widths[n], width if width <= WIDEST_COLUMN else 0)
        for style, cells in held:
            line = Text()
            for n, cell in enumerate(cells):
                line.append(
                    cell + " " * (max(self._widths[n] - cell_len(cell), 0) + 2),
                    style if n == 1 or style == "bold" else None,
                )
            line.rstrip()
            # Going by `print` keeps the line clear of a progress bar.
            with get_console().capture() as drawn:
                get_console().print(line, soft_wrap=True, end="")
            print(drawn.get())


def box_cell(box: Sequence[float], unit: str) -> str:
    return f"{', '.join(str(round(side)) for side in box)} {unit}"
