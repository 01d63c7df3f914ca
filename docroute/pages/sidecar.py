"""Pairing a document with its region file."""

from pathlib import Path
from typing import Literal

from docroute.presence import is_file

XML_SUFFIXES = (".xml", ".XML")


def regions_file(document: Path, regions: Path | Literal["sidecar"] | None) -> Path | None:
    """The XML file with the document's stem, if regions were asked for and there is one."""
    if regions is None:
        return None
    folder = document.parent if regions == "sidecar" else Path(regions)
    paths = (folder / f"{document.stem}{suffix}" for suffix in XML_SUFFIXES)
    return next((path for path in paths if is_file(path) and path != document), None)
