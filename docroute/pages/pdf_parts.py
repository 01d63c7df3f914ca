"""Writing some pages of a PDF so that they look the same and reveal nothing of the others.

Copying a page copies every object that it refers to, so each kind of reference is pruned
afterwards. qpdf writes only the objects that are still reachable.
"""

import io
from functools import partial
from pathlib import Path
from typing import BinaryIO

import pikepdf
from pikepdf import Array, Dictionary, Name, Pdf, String

from docroute.pages.pdf_annotations import Destinations, prune_annotations
from docroute.pages.pdf_fields import rebuild_form
from docroute.pages.pdf_layers import prune_layers
from docroute.pages.pdf_metadata import copy_catalog_entry, copy_conformance
from docroute.pages.pdf_objects import ObjectId, keep_keys, list_dictionaries, remove_references
from docroute.pages.pdf_resources import prune_resources

_PAGE_KEYS = frozenset(
    {"/Type", "/Parent", "/Contents", "/Resources", "/Annots", "/Group", "/OutputIntents"}
    | {"/MediaBox", "/CropBox", "/BleedBox", "/TrimBox", "/ArtBox", "/Rotate", "/UserUnit"}
)
_DOCUMENT_TYPES = (
    *(Name.Catalog, Name.Pages, Name.Page, Name.Outlines, Name.Thread, Name.Bead),
    *(Name.StructTreeRoot, Name.StructElem),
)


class PdfPartWriter:
    """Writes parts of `source`, which was opened from `source_file`."""

    def __init__(self, source: Pdf, source_file: BinaryIO) -> None:
        self._source, self._destinations = source, Destinations(source)
        self._encrypted_template = _make_empty_copy(source_file) if source.is_encrypted else None

    def write_part(self, span: slice, path: Path) -> None:
        """Write the pages in `span` to `path`."""
        template, source_pages = self._encrypted_template, self._source.pages[span]
        with pikepdf.open(io.BytesIO(template)) if template else pikepdf.new() as part:
            for source_page in source_pages:
                part.pages.append(source_page)
            for page in part.pages:
                keep_keys(page.obj, _PAGE_KEYS)
            annotations = prune_annotations(part, source_pages, self._destinations)
            fields = rebuild_form(part, self._source, annotations)
            drawn_ids = prune_resources(part)
            own_objects = [part.Root, *_list_page_tree(part), *annotations, *fields]
            is_foreign = partial(_is_foreign, {each.objgen for each in own_objects})
            reachable = remove_references(part.Root, is_foreign, drawn_ids)
            if copy_catalog_entry(part, self._source, "/OCProperties"):
                prune_layers(part.Root.OCProperties, reachable)
            copy_conformance(part, self._source)
            part.save(
                path,
                min_version=(self._source.pdf_version, self._source.extension_level),
                compress_streams=False,
                fix_metadata_version=False,
                encryption=bool(template),
                deterministic_id=not template,
            )


def _make_empty_copy(source_file: BinaryIO) -> bytes:
    """Return a PDF with no content and the encryption of `source_file`.

    Without the owner password, the only way to keep it and the permissions is to save the source.
    """
    output = io.BytesIO()
    with pikepdf.open(source_file, inherit_page_attributes=False) as pdf:
        keep_keys(pdf.trailer, {"/Root", "/ID", "/Encrypt", "/Size"})
        keep_keys(pdf.Root, {"/Type"})
        pdf.Root.Pages = pdf.make_indirect(Dictionary(Type=Name.Pages, Kids=Array(), Count=0))
        pdf.save(output, encryption=True, object_stream_mode=pikepdf.ObjectStreamMode.disable)
    return output.getvalue()


def _list_page_tree(part: Pdf) -> list[pikepdf.Object]:
    return [part.Root.Pages, *list_dictionaries(part.Root.Pages.Kids)]


def _is_foreign(own_ids: set[ObjectId], target: pikepdf.Object) -> bool:
    """Return whether the dictionary `target` belongs to another page or to the whole stack."""
    # The types matter, because a resource or a glyph can have the name /T or /Rect too.
    is_annotation = isinstance(target.get("/Rect"), Array) and isinstance(
        target.get("/Subtype"), Name
    )
    is_field = isinstance(target.get("/FT"), Name) or (
        isinstance(target.get("/T"), String) and ("/Kids" in target or "/V" in target)
    )
    has_owner = is_annotation or is_field or target.get("/Type") in _DOCUMENT_TYPES
    return has_owner and target.objgen not in own_ids
