"""The form of a split part: only the fields that have a widget on its pages."""

import re
from collections.abc import Sequence

from pikepdf import Array, Dictionary, Name, Object, Pdf, String

from docroute.pages.pdf_objects import (
    ObjectId,
    copy_value,
    get_dictionary,
    keep_keys,
    list_dictionaries,
    remove_keys,
)

_VALUE_KEYS = ("/V", "/DV", "/RV", "/Opt", "/I")
_ANCESTOR_KEYS = (
    *("/Parent", "/Kids", "/T", "/TU", "/TM", "/FT", "/Ff", "/DA", "/DS", "/Q", "/MaxLen", "/TI"),
)
_FONT_NAME = re.compile(r"(/[^\s/]+)\s+\S+\s+Tf")


def rebuild_form(part: Pdf, source: Pdf, annotations: Sequence[Object]) -> list[Object]:
    """Give `part` a form of the widgets among `annotations`, and return all its fields."""
    chains = [
        _list_ancestry(part, each) for each in annotations if each.get("/Subtype") == Name.Widget
    ]
    if not chains:
        return []
    fields = {field.objgen: field for chain in chains for field in chain}
    widget_ids = {chain[0].objgen for chain in chains}
    _clear_foreign_button_states(chains, set(fields))
    used_values = {entry for chain in chains for entry in _list_used_values(chain)}
    for field_id, field in fields.items():
        if field_id not in widget_ids:
            keep_keys(
                field, [*_ANCESTOR_KEYS, *(k for k in _VALUE_KEYS if (field_id, k) in used_values)]
            )
            field.Kids = Array(
                k for k in list_dictionaries(field.get("/Kids")) if k.objgen in fields
            )
        remove_keys(field, ("/DR", "/Lock", "/SV"))
        if isinstance(field.get("/V"), Dictionary):  # a signature, which covers the stack's bytes
            del field.V
    roots = {chain[-1].objgen: chain[-1] for chain in chains}
    part.Root.AcroForm = part.make_indirect(Dictionary(Fields=Array(roots.values())))
    _copy_form_defaults(part, source, list(fields.values()))
    return list(fields.values())


def _copy_form_defaults(part: Pdf, source: Pdf, fields: Sequence[Object]) -> None:
    """Copy the default style of the form of `source`, and the fonts that `fields` are set in."""
    form, source_form = part.Root.AcroForm, get_dictionary(source.Root, "/AcroForm")
    for key in ("/DA", "/Q", "/NeedAppearances"):
        if key in source_form:
            form[key] = copy_value(part, source, source_form[key])
    fonts = get_dictionary(get_dictionary(source_form, "/DR"), "/Font")
    form.DR = Dictionary(Font=Dictionary())
    for style in (each.get("/DA") for each in [form, *fields]):
        for name in _FONT_NAME.findall(str(style)) if isinstance(style, String) else ():
            if name in fonts and name not in form.DR.Font:
                form.DR.Font[name] = copy_value(part, source, fonts[name])


def _list_ancestry(part: Pdf, widget: Object) -> list[Object]:
    """Return `widget` and the fields above it, nearest first."""
    chain = [widget]
    while isinstance(parent := chain[-1].get("/Parent"), Dictionary):
        if not parent.is_indirect:
            parent = chain[-1].Parent = part.make_indirect(parent)
        if any(parent.objgen == field.objgen for field in chain):
            raise ValueError("a form field is its own ancestor")
        chain.append(parent)
    return chain


def _list_used_values(chain: Sequence[Object]) -> list[tuple[ObjectId, str]]:
    """Return the (field, key) pairs from which the widget `chain[0]` inherits its values.

    The search starts at the nearest named field: widgets below it are views of that one field.
    """
    start = next((index for index, field in enumerate(chain) if "/T" in field), 0)
    holders = {key: [f for f in chain[start:] if key in f] for key in _VALUE_KEYS}
    return [(fields[0].objgen, key) for key, fields in holders.items() if fields]


def _clear_foreign_button_states(
    chains: Sequence[Sequence[Object]], own_ids: set[ObjectId]
) -> None:
    """A group of buttons that spans parts must not name a choice on another part's page."""
    for chain in chains:
        if len(chain) < 2 or not any(field.get("/FT") == Name.Btn for field in chain):
            continue
        group, buttons = chain[1], list_dictionaries(chain[1].get("/Kids"))
        own_buttons = [button for button in buttons if button.objgen in own_ids]
        if len(own_buttons) < len(buttons):
            appearances = [get_dictionary(get_dictionary(b, "/AP"), "/N") for b in own_buttons]
            remove_keys(group, ["/Opt"])
            for key in ("/V", "/DV"):
                if key in group and not any(str(group[key]) in states for states in appearances):
                    group[key] = Name.Off
