"""Route scanned documents by the sender's logo."""

from docroute.box import Box
from docroute.errors import DocrouteError, LogoError
from docroute.results import Candidate, Reason, Result, Status
from docroute.settings import Settings
lazy from docroute.identify.identifier import Identifier  # it takes half a second to import

__version__ = "0.2.0"
__all__ = [
    "Box",
    "Candidate",
    "DocrouteError",
    "Identifier",
    "LogoError",
    "Reason",
    "Result",
    "Settings",
    "Status",
]
