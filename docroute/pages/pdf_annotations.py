"""The annotations of a split part: its own, with no link or action that leaves its pages."""

from collections.abc import Mapping, Sequence

from pikepdf import Array, Dictionary, Name, NameTree, Object, Page, Pdf, String

from docroute.pages.pdf_objects import (
    ObjectId,
    get_dictionary,
    keep_keys,
    list_dictionaries,
    list_items,
    remove_keys,
)

_EXTERNAL_ACTIONS = (Name.URI, Name.GoToR)
_EXTERNAL_ACTION_KEYS = ("/Type", "/S", "/URI", "/IsMap", "/F", "/D", "/NewWindow")


class Destinations:
    """Resolves the links of one PDF, including those to named destinations."""

    def __init__(self, pdf: Pdf) -> None:
        self._by_name = get_dictionary(pdf.Root, "/Dests")
        tree = get_dictionary(get_dictionary(pdf.Root, "/Names"), "/Dests")
        self._by_string = NameTree(pdf.make_indirect(tree)) if len(tree) else None

    def resolve_link(self, annotation: Object) -> list[Object]:
        """Return the page and view that `annotation` links to; empty if it links to no page."""
        action = get_dictionary(annotation, "/A")
        target = action.get("/D") if action.get("/S") == Name.GoTo else annotation.get("/Dest")
        if isinstance(target, Name):
            target = self._by_name.get(target)
        elif isinstance(target, String) and self._by_string is not None:
            target = self._by_string.get(str(target))
        items = list_items(target.get("/D") if isinstance(target, Dictionary) else target)
        return items if items and isinstance(items[0], Dictionary) else []


def prune_annotations(
    part: Pdf, source_pages: Sequence[Page], destinations: Destinations
) -> list[Object]:
    """Prune the annotations of `part`, whose pages copy `source_pages`, and return them."""
    pairs = [(old.obj, new.obj) for old, new in zip(source_pages, part.pages, strict=True)]
    copies = {source_page.objgen: page for source_page, page in pairs}
    annotations = []
    for source_page, page in pairs:
        own = [
            each if each.is_indirect else part.make_indirect(each)
            for each in list_dictionaries(page.get("/Annots"))
        ]
        originals = list_dictionaries(source_page.get("/Annots"))
        for original, annotation in zip(originals, own, strict=True):
            _prune_actions(annotation, destinations.resolve_link(original), copies)
            remove_keys(annotation, ("/StructParent", "/Metadata", "/PieceInfo", "/AF"))
            annotation.P = page
        remove_keys(page, ["/Annots"])
        if own:
            page.Annots = Array(own)
        annotations += own
    return annotations


def _prune_actions(
    annotation: Object, destination: Sequence[Object], copies: Mapping[ObjectId, Object]
) -> None:
    """Keep a link to the outside, or to a page in `copies`. Other actions can name other pages."""
    action = get_dictionary(annotation, "/A")
    remove_keys(annotation, ("/A", "/AA", "/PA", "/Dest"))
    if action.get("/S") in _EXTERNAL_ACTIONS:
        keep_keys(action, _EXTERNAL_ACTION_KEYS)
        annotation.A = action
    elif destination and destination[0].objgen in copies:
        annotation.A = Dictionary(
            S=Name.GoTo, D=Array([copies[destination[0].objgen], *destination[1:]])
        )
