"""For packages that add a destination, by the entry point group `docroute.destinations`."""

from docroute.errors import PendingError, RefusedError, UnavailableError
from docroute.routing.outbox.destination import Destination, Parcel, Template, Variable, secret
from docroute.routing.rules.locations import Location

__all__ = [
    "Destination",
    "Location",
    "Parcel",
    "PendingError",
    "RefusedError",
    "Template",
    "UnavailableError",
    "Variable",
    "secret",
]
