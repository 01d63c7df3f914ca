"""The typefaces, taken from Python packages so that every machine draws the same letters."""

from enum import StrEnum
from importlib.resources import files

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

PACKAGES = {
    "Arvo": "fontpkg_arvo",
    "Barlow": "fontpkg_barlow",
    "CrimsonText": "fontpkg_crimson_text",
    "DMMono": "fontpkg_dm_mono",
}


class Font(StrEnum):
    SANS = "Barlow-Regular"
    SANS_BOLD = "Barlow-SemiBold"
    SANS_HEAVY = "Barlow-Bold"
    SANS_SLANTED = "Barlow-ExtraBoldItalic"
    SERIF = "CrimsonText-Regular"
    SERIF_BOLD = "CrimsonText-Bold"
    SERIF_ITALIC = "CrimsonText-BoldItalic"
    SLAB = "Arvo-Regular"
    SLAB_BOLD = "Arvo-Bold"
    TYPEWRITER = "DMMono-Regular"


def register_fonts() -> None:
    for font in Font:
        package = PACKAGES[font.partition("-")[0]]
        with (files(package) / "files" / f"{font}.ttf").open("rb") as stream:
            pdfmetrics.registerFont(TTFont(font.value, stream))
