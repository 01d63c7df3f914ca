"""Draw the README's picture from a real result: python docs/draw_picture.py"""

from pathlib import Path

import pypdfium2
from PIL import ImageDraw, ImageOps

import docroute

ROOT = Path(__file__).parent.parent
SCAN = ROOT / "samples/scans/scan_0001.pdf"
SCALE = 2.2  # pixels a point
SHOWN = 0.36  # of the page's height
GREEN = "#128a43"

if __name__ == "__main__":
    found = docroute.Identifier.from_folder(ROOT / "samples/logos").identify(SCAN).candidates[0]
    page = pypdfium2.PdfDocument(SCAN)[0].render(scale=SCALE).to_pil().convert("RGB")
    x, y, width, height = found.box.scaled(SCALE, SCALE)
    draw = ImageDraw.Draw(page)
    draw.rounded_rectangle((x - 12, y - 12, x + width + 12, y + height + 12), 8, None, GREEN, 5)
    label, corner = f"{found.sender}  {found.confidence:.2f}", (x, y - 48)
    left, top, right, bottom = draw.textbbox(corner, label, font_size=28)
    draw.rounded_rectangle((left - 12, top - 8, right + 12, bottom + 8), 8, GREEN)
    draw.text(corner, label, "white", font_size=28)
    head = page.crop((0, 0, page.width, round(SHOWN * page.height)))
    ImageOps.expand(head, 2, "#c8c8c8").save(ROOT / "docs/recognised.jpg", quality=85)
