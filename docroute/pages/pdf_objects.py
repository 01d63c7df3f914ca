"""Editing pikepdf's object graph, in which any entry may be missing or of the wrong type."""

from collections.abc import Callable, Container, Iterable

from pikepdf import Array, Dictionary, Object, Pdf, Stream

type ObjectId = tuple[int, int]

# On an image or a form, these can hold or describe the whole document that it was taken from.
_PRIVATE_STREAM_KEYS = (
    *("/Metadata", "/PieceInfo", "/AF", "/Ref", "/OPI", "/StructParent", "/StructParents"),
    *("/PTEX.FileName", "/PTEX.InfoDict", "/PTEX.PageNumber"),
)


def list_items(value: object) -> list[Object]:
    """Return the items of `value` if it is an array, and otherwise none."""
    return list(value) if isinstance(value, Array) else []


def list_dictionaries(value: object) -> list[Object]:
    """Return the dictionaries in `value` if it is an array, and otherwise none."""
    return [item for item in list_items(value) if isinstance(item, Dictionary)]


def get_dictionary(parent: Object, key: str) -> Object:
    """Return the dictionary `parent[key]`, or an empty one that is not part of `parent`."""
    value = parent.get(key)
    return value if isinstance(value, Dictionary) else Dictionary()


def keep_keys(dictionary: Object, keys: Container[str]) -> None:
    """Delete every entry of `dictionary` that is not in `keys`."""
    remove_keys(dictionary, [key for key in dictionary.keys() if key not in keys])  # noqa: SIM118


def remove_keys(dictionary: Object, keys: Iterable[str]) -> None:
    """Delete those of `keys` that `dictionary` has."""
    for key in keys:
        if key in dictionary:
            del dictionary[key]


def copy_value(target: Pdf, source: Pdf, value: Object) -> Object:
    """Return a copy in `target` of any `value` of `source`, whether direct or indirect."""
    return target.copy_foreign(source.make_indirect(Array([value])))[0]


def remove_references(
    root: Object, is_foreign: Callable[[Object], bool], drawn_ids: Container[ObjectId]
) -> set[ObjectId]:
    """Delete each reference under `root` to a dictionary that `is_foreign`.

    Streams lose their private data too, and objects not in `drawn_ids` their resources.
    Returns the ids of the objects that remain reachable.
    """
    reachable, pending = {root.objgen}, [root]
    while pending:
        container = pending.pop()
        if isinstance(container, Stream):
            remove_keys(container, _PRIVATE_STREAM_KEYS)
        if not isinstance(container, Array) and container.objgen not in drawn_ids:
            remove_keys(container, ["/Resources"])
        for key, child in reversed(_list_entries(container)):
            if isinstance(child, Dictionary) and is_foreign(child):
                del container[key]
            elif isinstance(child, Dictionary | Array | Stream) and not (
                child.is_indirect and child.objgen in reachable
            ):
                reachable.add(child.objgen)
                pending.append(child)
    return reachable


def _list_entries(container: Object) -> list[tuple[int | str, Object]]:
    if isinstance(container, Array):
        return list(enumerate(list_items(container)))
    return list(container.items())
