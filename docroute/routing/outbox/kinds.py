"""The types of destination that are installed."""

import inspect
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any
lazy from importlib.metadata import entry_points

from docroute.errors import RuleFileError
from docroute.routing.outbox.destination import Destination

GROUP = "docroute.destinations"


@cache
def kind_called(name: str) -> type[Destination]:
    installed = entry_points(group=GROUP)
    if name not in installed.names:
        known = ", ".join(sorted(installed.names))
        raise RuleFileError(f"there is no type {name!r}; the installed ones are {known}")
    try:
        kind = installed[name].load()
    except Exception as error:  # It is another package's code.
        raise RuleFileError(f"the type {name!r} cannot be loaded: {error!r}") from error
    if not (isinstance(kind, type) and issubclass(kind, Destination)):
        raise RuleFileError(f"the type {name!r} is not a docroute.destinations.Destination")
    if inspect.isabstract(kind) or inspect.iscoroutinefunction(kind.deliver):
        raise RuleFileError(f"the type {name!r} needs a method `deliver` that is not `async`")
    return kind


def destination_from(
    table: Mapping[str, Any], options: Mapping[str, Any], home: Path
) -> Destination:
    """Raises `RuleFileError`, or pydantic's `ValidationError`."""
    settings = {key: value for key, value in table.items() if key != "type"}
    return kind_called(table["type"]).model_validate(
        {**settings, **options}, context={"folder": home}
    )
