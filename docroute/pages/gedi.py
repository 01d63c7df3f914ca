"""Logo regions in GEDI XML, the ground-truth format of Tobacco-800."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

lazy from lxml import etree

from docroute.box import Box
from docroute.errors import UnreadableError
from docroute.results import Reason

NAMESPACE = "http://lamp.cfar.umd.edu/GEDI"
LOGO_ZONE = "dllogo"
MOST_BYTES = 20_000_000
_COORDINATE = r"\s*(-?\d{1,7}(?:\.\d*)?)\s*"
_VERTEX = re.compile(rf"\s*\({_COORDINATE},{_COORDINATE}\)\s*")


@dataclass(frozen=True)
class PageRegions:
    """The logo boxes of one page, and the page size that they were measured on, if it is given."""

    boxes: tuple[Box, ...]
    size: tuple[float, float] | None


def read_regions(path: Path) -> list[PageRegions]:
    """The regions of each page that the file describes, in order."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise ValueError(f"it is over the limit of {MOST_BYTES // 1_000_000} MB")
        parser = etree.XMLParser(resolve_entities=False, no_network=True)
        pages = list(etree.fromstring(path.read_bytes(), parser).iter("{*}DL_PAGE"))
        if not pages:
            raise ValueError("it has no DL_PAGE element")
        return [_page_regions(page) for page in pages]
    except (OSError, ValueError, etree.XMLSyntaxError) as error:
        message = f"cannot use the regions in {path.name}: {error}; mend or remove that file"
        raise UnreadableError(Reason.BAD_REGIONS, message) from error


def regions_xml(name: str, pages: Sequence[PageRegions]) -> bytes:
    """The file that `read_regions` reads as these pages, to the nearest whole unit."""
    root = etree.Element("GEDI", xmlns=NAMESPACE, version="1.0")
    document = etree.SubElement(
        root, "DL_DOCUMENT", src=name, NrOfPages=str(len(pages)), docTag="xml"
    )
    for number, regions in enumerate(pages, start=1):
        page = etree.SubElement(
            document, "DL_PAGE", gedi_type="DL_PAGE", src=name, pageID=str(number)
        )
        for side, length in _sides(regions.size).items() if regions.size else ():
            page.set(side, length)
        for n, box in enumerate(regions.boxes, start=1):
            place = {"col": str(round(box.x)), "row": str(round(box.y))} | _sides(box[2:])
            etree.SubElement(
                page, "DL_ZONE", {"gedi_type": "DLLogo", "id": f"{number}.{n}"} | place
            )
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _sides(size: Sequence[float]) -> dict[str, str]:
    return {"width": str(max(round(size[0]), 1)), "height": str(max(round(size[1]), 1))}


def _page_regions(page: etree._Element) -> PageRegions:
    boxes = tuple(
        _parse_zone_box(zone)
        for zone in page.iter("{*}DL_ZONE")
        if zone.get("gedi_type", "").strip().lower() == LOGO_ZONE
    )
    # Tobacco-800 pages that have no zones often state a false size.
    return PageRegions(boxes, _size(page) if boxes and "width" in page.attrib else None)


def _parse_zone_box(zone: etree._Element) -> Box:
    """Return the zone's rectangle or, for a polygon zone, the bounding box of its vertices."""
    polygon = zone.get("polygon")
    if polygon is None or {"col", "row", "width", "height"} <= set(zone.attrib):
        return Box(_number(zone, "col"), _number(zone, "row"), *_size(zone))
    vertices = [_VERTEX.fullmatch(text) for text in polygon.split(";") if text.strip()]
    if len(vertices) >= 3 and all(vertices):
        xs, ys = ([float(vertex[axis]) for vertex in vertices if vertex] for axis in (1, 2))
        box = Box(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))
        if min(box.width, box.height) >= 1:
            return box
    raise ValueError(
        f"line {zone.sourceline}: polygon={polygon[:80]!r} must be three or more points, "
        "as in (x,y);(x,y);(x,y), with a width and height of at least 1"
    )


def _size(element: etree._Element) -> tuple[float, float]:
    width, height = _number(element, "width"), _number(element, "height")
    if min(width, height) < 1:
        raise ValueError(f"line {element.sourceline}: width and height must be at least 1")
    return width, height


def _number(element: etree._Element, name: str) -> float:
    text = element.get(name, "")
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not abs(number) < 1e7:
        raise ValueError(f"line {element.sourceline}: {name}={text!r} is not a number of pixels")
    return number
