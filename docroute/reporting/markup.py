"""One self-contained HTML page. It is built as a tree, so no name can become markup."""

import base64
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from lxml import html
from lxml.html import builder

from docroute.batch.private_files import write_private_file
from docroute.names import printable

type Element = Any

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; max-width: 76rem; margin: 2rem auto;
  padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #cfd6df }
h3 { margin: 1.6rem 0 .4rem }
p, figcaption { color: #4a5565 }
table { border-collapse: collapse }
th, td { text-align: left; padding: .2rem 1.5rem .2rem 0; vertical-align: top }
td { border-top: 1px solid #e6eaef; overflow-wrap: anywhere }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }
.strip { display: flex; flex-wrap: wrap; gap: .6rem }
figure { margin: 0; padding: .4rem; width: 11rem; border: 1px solid #cfd6df; border-radius: 4px }
figure.reference { border: 2px solid #2563a8; background: #eef4fb }
img { display: block; width: 100%; height: 5.5rem; object-fit: scale-down; background: white }
figcaption { font-size: 12px; margin-top: .3rem; overflow-wrap: anywhere }
"""


def tag(name: str, *content: str | Element, **attributes: str) -> Element:
    children = (printable(each) if isinstance(each, str) else each for each in content)
    values = {key.rstrip("_"): printable(value) for key, value in attributes.items()}
    return builder.E(name, *children, values)


def table(headings: Sequence[str], rows: Sequence[Sequence[str | int]]) -> Element:
    kinds = ["number" if isinstance(cell, int) else "text" for cell in rows[0]]

    def line(name: str, cells: Sequence[str | int]) -> Element:
        texts = (f"{cell:,}" if isinstance(cell, int) else cell for cell in cells)
        return tag("tr", *(tag(name, t, class_=k) for t, k in zip(texts, kinds, strict=True)))

    return tag("table", line("th", headings), *(line("td", row) for row in rows))


def figure(picture: bytes | None, *lines: str, path: str = "", kind: str = "crop") -> Element:
    """`picture` is a PNG or JPEG file. `path` shows when the pointer rests on it."""
    caption = tag("figcaption", *(tag("div", line) for line in lines))
    if picture is None:
        return tag("figure", caption, title=path, class_=kind)
    form = "png" if picture.startswith(b"\x89PNG") else "jpeg"
    image = tag("img", alt=lines[0])
    image.set("src", f"data:image/{form};base64,{base64.b64encode(picture).decode()}")
    return tag("figure", image, caption, title=path, class_=kind)


def strip(figures: Iterable[Element]) -> Element:
    return tag("div", *figures, class_="strip")


def write_page(path: Path, title: str, content: Iterable[Element]) -> None:
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name_="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", **{"http-equiv": "Content-Security-Policy", "content": _POLICY}),
        tag("title", title),
        builder.STYLE(_STYLE),
    )
    page = tag("html", head, tag("body", tag("h1", title), *content), lang="en")
    write_private_file(path, html.tostring(page, doctype="<!doctype html>", encoding="utf-8"))
