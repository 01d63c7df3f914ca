"""Reducing the resources of a PDF's pages to those that their content uses.

Pages may share one resource dictionary, which then holds the other senders' letters too. qpdf's
own pruning covers only fonts and XObjects, and leaves patterns, shadings and soft masks.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pikepdf
from pikepdf import Dictionary, Name, Object, Pdf, Stream

from docroute.pages.pdf_objects import ObjectId, get_dictionary, list_dictionaries

_CATEGORY_BY_OPERATOR = {
    "Do": "/XObject",
    "Tf": "/Font",
    "gs": "/ExtGState",
    "sh": "/Shading",
    "scn": "/Pattern",
    "SCN": "/Pattern",
    "BDC": "/Properties",
    "DP": "/Properties",
}


@dataclass(frozen=True)
class _Scope:
    """A resource dictionary as it was, and the one that replaces it."""

    original: Object
    pruned: Object


def prune_resources(pdf: Pdf) -> set[ObjectId]:
    """Give each page, form, pattern and Type 3 font of `pdf` only the resources that it uses.

    Returns the ids of those objects.
    """
    scopes: dict[ObjectId, _Scope] = {}
    for page in pdf.pages:
        _PagePruner(pdf, scopes).prune_page(page.obj)
    return set(scopes)


class _PagePruner:
    """Follows the content of one page. `scopes` is shared, since pages can share a form."""

    def __init__(self, pdf: Pdf, scopes: dict[ObjectId, _Scope]) -> None:
        self._pdf, self._scopes = pdf, scopes
        self._visited: set[tuple[ObjectId, ...]] = set()

    def prune_page(self, page: Object) -> None:
        self._visit_contents(page, [page] if "/Contents" in page else [], ())
        for annotation in list_dictionaries(page.get("/Annots")):
            for key in ("/AP", "/MK"):
                for appearance in _find_streams(get_dictionary(annotation, key)):
                    self._follow_resource(appearance, (page.objgen,))

    def _visit_contents(
        self, owner: Object, contents: Sequence[Object], outer: tuple[ObjectId, ...]
    ) -> None:
        """Keep what `contents` name. Viewers look in `owner`, and then in the `outer` scopes."""
        if owner.objgen in outer or (*outer[:1], *outer[-1:], owner.objgen) in self._visited:
            return
        self._visited.add((*outer[:1], *outer[-1:], owner.objgen))
        if owner.objgen not in self._scopes:
            self._scopes[owner.objgen] = _replace_resources(owner)
        chain = (*outer, owner.objgen)
        for category, name in dict.fromkeys(n for each in contents for n in _list_names(each)):
            for scope in (self._scopes[owner_id] for owner_id in reversed(chain)):
                if (resource := get_dictionary(scope.original, category).get(name)) is not None:
                    if isinstance(resource, Dictionary) and "/CharProcs" in resource:
                        resource = (
                            resource if resource.is_indirect else self._pdf.make_indirect(resource)
                        )
                    if category not in scope.pruned:
                        scope.pruned[category] = Dictionary()
                    scope.pruned[category][name] = resource
                    self._follow_resource(resource, chain)
                    break

    def _follow_resource(self, resource: object, chain: tuple[ObjectId, ...]) -> None:
        """Visit the content streams that `resource` draws, if any."""
        if isinstance(resource, Stream):
            if resource.get("/Subtype") != Name.Image:
                self._visit_contents(resource, [resource], chain)
        elif isinstance(resource, Dictionary):
            if "/CharProcs" in resource:
                self._visit_contents(resource, list(_find_streams(resource.CharProcs)), chain)
            if (mask := get_dictionary(resource, "/SMask").get("/G")) is not None:
                self._follow_resource(mask, chain)
            if len(state := get_dictionary(resource, "/ExtGState")):  # of a shading pattern
                self._follow_resource(state, chain)


def _replace_resources(owner: Object) -> _Scope:
    """Start `owner` with only its colour spaces, which images use without an operator."""
    original = get_dictionary(owner, "/Resources")
    if "/Resources" not in owner:
        return _Scope(original, Dictionary())
    owner.Resources = Dictionary()
    if "/ColorSpace" in original:
        owner.Resources.ColorSpace = original.ColorSpace
    return _Scope(original, owner.Resources)


def _list_names(content: Object) -> Iterator[tuple[str, Name]]:
    """Yield the category and name of each resource that the page or stream `content` uses."""
    for instruction in pikepdf.parse_content_stream(content, " ".join(_CATEGORY_BY_OPERATOR)):
        category = _CATEGORY_BY_OPERATOR[str(instruction.operator)]
        yield from ((category, each) for each in instruction.operands if isinstance(each, Name))


def _find_streams(dictionary: Object) -> Iterator[Object]:
    """Yield the streams in `dictionary` and in the dictionaries directly under it."""
    for _, value in dictionary.items():
        children = (
            [child for _, child in value.items()] if isinstance(value, Dictionary) else [value]
        )
        yield from (child for child in children if isinstance(child, Stream))
