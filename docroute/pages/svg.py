"""SVG artwork, rasterised by resvg."""

import io
import re
from contextlib import suppress
from typing import Any, BinaryIO

from PIL import Image
lazy import resvg_py
lazy from lxml import etree

from docroute.errors import UnreadableError
from docroute.results import Reason

NAMESPACE = "http://www.w3.org/2000/svg"
LONGEST_SIDE_PX = 1200
CSS_DPI = 96
# Illustrator declares its namespaces as internal entities.
_PARSER_OPTIONS: dict[str, Any] = {"resolve_entities": "internal", "no_network": True}
# A data URL or an element's id. resvg takes anything else for a path.
_EMBEDDED_REFERENCE = re.compile(r"\s*data:[^,#]*,|#[\w.:-]+\Z", re.IGNORECASE)


def is_svg(start: bytes) -> bool:
    """Return whether a file that begins with `start` is XML with an `svg` root element."""
    parser: Any = etree.XMLPullParser(["start"], **_PARSER_OPTIONS)
    with suppress(etree.XMLSyntaxError):
        parser.feed(start)
    root_tag = next((element.tag for _, element in parser.read_events()), None)
    return root_tag in ("svg", f"{{{NAMESPACE}}}svg")


def render_svg(file: BinaryIO) -> Image.Image:
    """Return the SVG `file` as an RGBA image whose longer side is `LONGEST_SIDE_PX`."""
    file.seek(0)
    parser = etree.XMLParser(huge_tree=True, **_PARSER_OPTIONS)
    try:
        root = etree.fromstring(file.read(), parser)
        _reject_linked_images(root)
        if root.tag == "svg":  # Markup copied from a web page has no namespace.
            root.set("xmlns", NAMESPACE)
        has_text = any(text.xpath("normalize-space()") for text in root.iter("{*}text"))
        if has_text:
            _require_fonts()
        png = _rasterize_markup(etree.tostring(root, encoding="unicode"), with_fonts=has_text)
    except (etree.XMLSyntaxError, ValueError) as error:
        message = f"the SVG is damaged or cut short ({error}); export it again"
        raise UnreadableError(Reason.DAMAGED, message) from error
    return Image.open(io.BytesIO(png), formats=["PNG"])


def _reject_linked_images(root: etree._Element) -> None:
    """resvg would read a linked image from the local disk, which may hold others' documents."""
    for image in root.iter("{*}image", "{*}feImage"):
        for href in (str(value) for name, value in image.items() if str(name).endswith("href")):
            if not _EMBEDDED_REFERENCE.match(href):
                message = f"the SVG links to the image {href[:80]!r}; embed it, or export a PNG"
                raise UnreadableError(Reason.UNSUPPORTED, message)


def _require_fonts() -> None:
    """With no font, resvg omits text silently, and a logo without its name is another logo."""
    probe = f'<svg xmlns="{NAMESPACE}" viewBox="0 0 200 20"><text y="15">A</text></svg>'
    if _rasterize_markup(probe, with_fonts=True) == _rasterize_markup(probe, with_fonts=False):
        message = "the SVG has text, but no font is installed; convert the text to outlines"
        raise UnreadableError(Reason.UNSUPPORTED, message)


def _rasterize_markup(markup: str, *, with_fonts: bool) -> bytes:
    return resvg_py.svg_to_bytes(
        markup,
        width=LONGEST_SIDE_PX,
        height=LONGEST_SIDE_PX,
        dpi=CSS_DPI,
        skip_system_fonts=not with_fonts,
    )
