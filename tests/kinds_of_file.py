"""One letter saved as every kind of file, with the scale from its pixels to the file's units."""

import io

import numpy as np
import pillow_heif
import pypdfium2
from PIL import Image

from docroute import Box
from scenes import ALDER, KESTREL, headed, logo, raw_pdf, saved

PAGE = headed(ALDER)
WHERE = Box(700, 80, *logo(ALDER).size)
FAST_HEIC = {"preset": "ultrafast"}
BILEVEL = PAGE.convert("L").point(lambda grey: 255 * (grey > 170), "1")


def turned(form):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(PAGE.transpose(Image.Transpose.ROTATE_90), form, exif=exif)


def transparent(mode="RGBA", form="PNG"):
    picture = Image.new(mode, PAGE.size, "black")
    picture.putalpha(PAGE.convert("L").point(lambda grey: 255 - grey))
    return saved(picture, form)


def rotated_pdf():
    pdf = pypdfium2.PdfDocument(
        saved(PAGE.transpose(Image.Transpose.ROTATE_90), "PDF", resolution=150)
    )
    pdf[0].set_rotation(90)
    file = io.BytesIO()
    pdf.save(file)
    return file.getvalue()


def jpeg_2000_pdf():
    """Pillow writes these only with an alpha channel, which scanners do not."""
    data = saved(PAGE.convert("L"), "JPEG2000", quality_layers=[10])
    head = b"<</Subtype/Image/Width %d/Height %d/ColorSpace/DeviceGray" % PAGE.size
    head += b"/BitsPerComponent 8/Filter/JPXDecode/Length %d>>" % len(data)
    image = head + b"stream\n" + data + b"\nendstream"
    return raw_pdf([b"595 0 0 842 0 0 cm /F Do"], (b"XObject", image))


def heic(turn=None):
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6 if turn else 1
    picture = PAGE.transpose(turn) if turn else PAGE
    pillow_heif.from_pillow(picture).save(file, exif=exif.tobytes(), enc_params=FAST_HEIC)
    return file.getvalue()


def mirrored():
    exif = Image.Exif()
    exif[0x0112] = 5
    return saved(PAGE.transpose(Image.Transpose.TRANSPOSE), "JPEG", exif=exif)


def big_endian():
    values = (np.uint16(PAGE.convert("L")) * 200).astype(">u2")
    return saved(Image.frombytes("I;16B", PAGE.size, values.tobytes()), "TIFF")


def fax():
    squashed = PAGE.convert("L").resize((PAGE.width, PAGE.height // 2))
    bilevel = squashed.point(lambda grey: 255 * (grey > 170), "1")
    return saved(bilevel, "TIFF", compression="group3", dpi=(204, 102))


SAME, POINTS = (1, 1), (72 / 150, 72 / 150)
FILES = {
    "colour JPEG": (lambda: saved(PAGE, "JPEG"), SAME),
    "CMYK JPEG": (lambda: saved(PAGE.convert("CMYK"), "JPEG"), SAME),
    "large JPEG": (lambda: saved(PAGE.resize((PAGE.width * 3, PAGE.height * 3)), "JPEG"), (3, 3)),
    "JPEG that mentions a PDF": (lambda: saved(PAGE, "JPEG", comment="from %PDF-1.4"), SAME),
    "turned JPEG": (lambda: turned("JPEG"), SAME),
    "turned TIFF": (lambda: turned("TIFF"), SAME),
    "turned PNG": (lambda: turned("PNG"), SAME),
    "palette PNG": (lambda: saved(PAGE.convert("P"), "PNG"), SAME),
    "transparent PNG": (transparent, SAME),
    "16-bit TIFF": (
        lambda: saved(Image.fromarray(np.uint16(PAGE.convert("L")) * 257), "TIFF"),
        SAME,
    ),
    "Group 4 TIFF": (lambda: saved(BILEVEL, "TIFF", compression="group4"), SAME),
    "standard fax": (fax, (1, 0.5)),
    "Group 4 TIFF, white as 0": (
        lambda: saved(BILEVEL, "TIFF", compression="group4", tiffinfo={262: 0}),
        SAME,
    ),
    "PackBits TIFF": (lambda: saved(BILEVEL, "TIFF", compression="packbits"), SAME),
    "JPEG in a TIFF": (lambda: saved(PAGE.convert("YCbCr"), "TIFF", compression="jpeg"), SAME),
    "CMYK TIFF": (lambda: saved(PAGE.convert("CMYK"), "TIFF"), SAME),
    "palette TIFF": (lambda: saved(PAGE.quantize(16), "TIFF"), SAME),
    "grey and alpha TIFF": (lambda: transparent("LA", "TIFF"), SAME),
    "16-bit big-endian TIFF": (big_endian, SAME),
    "BigTIFF": (lambda: saved(PAGE, "TIFF", big_tiff=True), SAME),
    "mirrored JPEG": (mirrored, SAME),
    "camera MPO": (lambda: saved([PAGE, headed(KESTREL)], "MPO"), SAME),
    "WebP": (lambda: saved(PAGE, "WEBP", method=0), SAME),
    "BMP": (lambda: saved(PAGE, "BMP"), SAME),
    "GIF": (lambda: saved(PAGE.convert("L"), "GIF"), SAME),
    "HEIC": (heic, SAME),
    "turned HEIC": (lambda: heic(Image.Transpose.ROTATE_90), SAME),
    "Group 4 PDF": (lambda: saved(BILEVEL, "PDF", resolution=150), POINTS),
    "palette PDF": (lambda: saved(PAGE.quantize(16), "PDF", resolution=150), POINTS),
    "JPEG 2000 PDF": (jpeg_2000_pdf, POINTS),
    "PDF with a huge page": (lambda: saved(PAGE, "PDF", resolution=12), (6, 6)),
    "PDF with a tiny page": (lambda: saved(PAGE, "PDF", resolution=1440), (0.05, 0.05)),
    "PDF with non-square pixels": (
        lambda: saved(PAGE.resize((PAGE.width, PAGE.height * 2)), "PDF", dpi=(150, 300)),
        POINTS,
    ),
    "PDF": (lambda: saved(PAGE, "PDF", resolution=150), POINTS),
    "PDF after junk": (lambda: b"junk\r\n" * 20 + saved(PAGE, "PDF", resolution=150), POINTS),
    "PDF with /Rotate": (rotated_pdf, POINTS),
}
