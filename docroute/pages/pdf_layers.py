"""The optional content of a split part: the layers that it uses, shown or hidden as before."""

from collections.abc import Container

from pikepdf import Array, Dictionary, Object, String

from docroute.pages.pdf_objects import (
    ObjectId,
    get_dictionary,
    keep_keys,
    list_dictionaries,
    list_items,
)

_LAYER_LIST_KEYS = ("/ON", "/OFF", "/Order", "/RBGroups", "/Locked")
_CONFIGURATION_KEYS = (*_LAYER_LIST_KEYS, "/Name", "/BaseState", "/Intent", "/AS", "/ListMode")


def prune_layers(properties: Object, used_ids: Container[ObjectId]) -> None:
    """Reduce the /OCProperties `properties` to the default view of the layers in `used_ids`."""
    keep_keys(properties, ("/OCGs", "/D"))
    properties.OCGs = _filter_layers(properties.get("/OCGs"), used_ids)
    configuration = get_dictionary(properties, "/D")
    keep_keys(configuration, _CONFIGURATION_KEYS)
    if "/Name" in configuration:  # PDF/A requires a name, and the original may be a sender's.
        configuration.Name = String("Default")
    for key in _LAYER_LIST_KEYS:
        if key in configuration:
            configuration[key] = _filter_layers(configuration[key], used_ids)
    for usage in list_dictionaries(configuration.get("/AS")):
        usage.OCGs = _filter_layers(usage.get("/OCGs"), used_ids)


def _filter_layers(layers: object, used_ids: Container[ObjectId]) -> Array:
    """Return the nested array `layers` without unused layers and the labels of emptied groups."""
    kept: list[Object] = []
    for item in list_items(layers):
        if isinstance(item, Array):
            kept += [group] if len(group := _filter_layers(item, used_ids)) else []
        elif isinstance(item, String) or (isinstance(item, Dictionary) and item.objgen in used_ids):
            kept.append(item)
    return Array([] if all(isinstance(item, String) for item in kept) else kept)
