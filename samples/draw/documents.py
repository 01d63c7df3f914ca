"""What a document says, and how it is set on A4. Lengths are millimetres."""

from collections.abc import Sequence
from dataclasses import dataclass

from .fonts import Font
from .pen import CENTRE, INK, LEFT, POINTS_PER_INCH, RIGHT, WHITE, Pen, box, line, wrap
from .senders import Ruling, Sender

MM_PER_INCH = 25.4
PAGE_WIDTH, PAGE_HEIGHT = 210, 297
MARGIN = 20
TEXT_WIDTH = PAGE_WIDTH - 2 * MARGIN
RIGHT_EDGE = PAGE_WIDTH - MARGIN
LEADING = 5.2
ROW_HEIGHT = 8.5
CELL_PADDING = 2.5
# The faces differ in x-height, so each needs its own size to look equally large.
BODY_SIZES = {Font.SANS: 3.6, Font.SERIF: 4.0, Font.SLAB: 3.3, Font.TYPEWRITER: 3.6}
GREY, HAIRLINE, TINT = "#55565c", "#a4a5aa", "#eef0f2"
RECIPIENT = ("Specimen Joinery Ltd", "Unit 5, Invented Park", "Exampleton ZZ1 8SJ")


@dataclass(frozen=True)
class Column:
    heading: str
    width: float
    align: float = LEFT


@dataclass(frozen=True)
class Table:
    columns: Sequence[Column]
    rows: Sequence[Sequence[str]]
    totals: Sequence[tuple[str, str]] = ()


@dataclass(frozen=True)
class Heading:
    words: str


@dataclass(frozen=True)
class Panel:
    """A row of labelled boxes; a box with no value is left to be filled in."""

    fields: Sequence[tuple[str, str]]


Block = str | Heading | Table | Panel


@dataclass(frozen=True)
class Document:
    sender: Sender | None
    title: str
    facts: Sequence[tuple[str, str]]
    body: Sequence[Block]
    overleaf: Sequence[Block] = ()


def typeset(document: Document) -> bytes:
    pen = Pen(PAGE_WIDTH, PAGE_HEIGHT, POINTS_PER_INCH / MM_PER_INCH)
    sender = document.sender
    if sender is None:
        _typed_letter(pen, document)
        return pen.pdf()
    pages = 2 if document.overleaf else 1
    _letterhead(pen, sender)
    _address_and_facts(pen, sender, document)
    pen.text(MARGIN, 102, document.title, sender.bold, 7.5, sender.colour)
    _blocks(pen, sender, document.body, 109)
    _footer(pen, sender, f"Page 1 of {pages}")
    if document.overleaf:
        pen.turn_page()
        pen.text(MARGIN, 28, f"{document.title} (continued)", sender.bold, 5, sender.colour)
        _blocks(pen, sender, document.overleaf, 36)
        _footer(pen, sender, f"Page 2 of {pages}")
    return pen.pdf()


def _typed_letter(pen: Pen, document: Document) -> None:
    font, size = Font.TYPEWRITER, BODY_SIZES[Font.TYPEWRITER]
    for index, (_, value) in enumerate(document.facts):
        pen.text(122, 30 + index * LEADING, value, font, size)
    y = 66.0
    for block in ("\n".join(RECIPIENT), document.title, *document.body):
        for words in wrap(str(block), font, size, TEXT_WIDTH - 12):
            pen.text(MARGIN + 6, y, words, font, size)
            y += LEADING
        y += LEADING


def _letterhead(pen: Pen, sender: Sender) -> None:
    scale = sender.logo_height_mm / sender.logo.height
    x = MARGIN + sender.logo_align * (TEXT_WIDTH - sender.logo.width * scale)
    with pen.at(x, 30 - sender.logo_height_mm / 2, scale):
        sender.logo.draw(pen)
    size = 0.88 * BODY_SIZES[sender.font]
    contact = (*sender.address, sender.domain)
    if sender.logo_align == CENTRE:
        pen.text(PAGE_WIDTH / 2, 54, "  ·  ".join(contact), sender.font, size, GREY, CENTRE)
        return
    align = RIGHT - sender.logo_align
    x = MARGIN + align * TEXT_WIDTH
    pen.text(x, 24, sender.name, sender.bold, 3.9, sender.colour, align)
    for index, words in enumerate(contact):
        pen.text(x, 29.5 + index * 4.5, words, sender.font, size, GREY, align)
    if sender.logo_align == LEFT:
        pen.stroke(line(MARGIN, 53, RIGHT_EDGE, 53), sender.colour, 0.45)


def _address_and_facts(pen: Pen, sender: Sender, document: Document) -> None:
    size = BODY_SIZES[sender.font]
    for index, words in enumerate(("Accounts department", *RECIPIENT)):
        pen.text(MARGIN, 68 + index * LEADING, words, sender.font, size)
    for index, (label, value) in enumerate(document.facts):
        pen.text(124, 68 + index * LEADING, label, sender.font, size, GREY)
        pen.text(RIGHT_EDGE, 68 + index * LEADING, value, sender.bold, size, INK, RIGHT)


def _blocks(pen: Pen, sender: Sender, blocks: Sequence[Block], y: float) -> None:
    size = BODY_SIZES[sender.font]
    for block in blocks:
        match block:
            case Table():
                y = _totals(pen, sender, block, _table(pen, sender, block, y)) + 6
            case Panel():
                y = _panel(pen, sender, block, y + 1) + 6
            case Heading():
                pen.text(MARGIN, y + 5, block.words, sender.bold, 4.2, sender.colour)
                y += 7.5
            case str():
                for words in wrap(block, sender.font, size, TEXT_WIDTH):
                    pen.text(MARGIN, y + size, words, sender.font, size)
                    y += LEADING
                y += 3.5


def _table(pen: Pen, sender: Sender, table: Table, y: float) -> float:
    """Sets the rows from `y` down, and returns where they end."""
    size = BODY_SIZES[sender.font]
    banded = sender.ruling is Ruling.BANDED
    for index, row in enumerate([[column.heading for column in table.columns], *table.rows]):
        font, colour = sender.font, INK
        if index == 0:
            font, colour = sender.bold, WHITE if banded else sender.colour
        if banded and index % 2 == 0:
            pen.fill(box(MARGIN, y, TEXT_WIDTH, ROW_HEIGHT), TINT if index else sender.colour)
        if sender.ruling is Ruling.LINES:
            rule = line(MARGIN, y + ROW_HEIGHT, RIGHT_EDGE, y + ROW_HEIGHT)
            pen.stroke(rule, *((HAIRLINE, 0.15) if index else (sender.colour, 0.5)))
        x = float(MARGIN)
        for column, words in zip(table.columns, row, strict=True):
            if sender.ruling is Ruling.GRID:
                pen.stroke(box(x, y, column.width, ROW_HEIGHT), sender.colour, 0.2)
            anchor = x + CELL_PADDING + column.align * (column.width - 2 * CELL_PADDING)
            pen.text(anchor, y + 5.5, words, font, size, colour, column.align)
            x += column.width
        y += ROW_HEIGHT
    return y


def _totals(pen: Pen, sender: Sender, table: Table, y: float) -> float:
    for index, (label, amount) in enumerate(table.totals, start=1):
        font, size = sender.font, BODY_SIZES[sender.font]
        y += 6.5
        if index == len(table.totals):
            pen.stroke(line(124, y - 3, RIGHT_EDGE, y - 3), sender.colour, 0.45)
            font, size, y = sender.bold, 4.4, y + 3
        pen.text(124 + CELL_PADDING, y, label, font, size)
        pen.text(RIGHT_EDGE - CELL_PADDING, y, amount, font, size, INK, RIGHT)
    return y


def _panel(pen: Pen, sender: Sender, panel: Panel, y: float) -> float:
    width, height = TEXT_WIDTH / len(panel.fields), 16
    for index, (label, value) in enumerate(panel.fields):
        x = MARGIN + index * width
        pen.stroke(box(x, y, width, height), GREY, 0.2)
        pen.text(x + 3, y + 5.5, label, sender.font, 3.1, GREY)
        pen.text(x + 3, y + 12, value, sender.bold, 4.2, sender.colour)
    return y + height


def _footer(pen: Pen, sender: Sender, folio: str) -> None:
    pen.stroke(line(MARGIN, 277, RIGHT_EDGE, 277), HAIRLINE, 0.2)
    imprint = f"{sender.name}  ·  Company no. 00000000  ·  accounts@{sender.domain}"
    pen.text(MARGIN, 282, imprint, sender.font, 2.8, GREY)
    pen.text(RIGHT_EDGE, 282, folio, sender.font, 2.8, GREY, RIGHT)
