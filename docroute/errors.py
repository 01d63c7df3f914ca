"""What docroute raises on purpose. A message says which file, what is wrong and what to do."""

from pathlib import Path

from docroute.results import Reason


class DocrouteError(Exception):
    """A problem that the user can put right."""


class UnreadableError(DocrouteError):
    """One document, picture or region file cannot be read."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message


class LogoError(DocrouteError):
    """The logos folder, or a reference in it, cannot be used."""


class ModelError(DocrouteError):
    """A model folder cannot be read or written."""


class LabelError(DocrouteError):
    """Labelled documents have a mistake, or are too few for the job."""


class RuleFileError(DocrouteError):
    """The rule file is missing or has a mistake."""


class WorkspaceError(DocrouteError):
    """A workspace cannot be made, or its inbox cannot be watched."""


class LedgerError(DocrouteError):
    """The ledger cannot be opened, read or written. Nothing moves without it."""


class DeliveryError(DocrouteError):
    """A document cannot be delivered for now. It is not lost."""


class SourceChangedError(DeliveryError):
    """The document was written to, replaced or taken away after it was examined."""

    def __init__(self, source: object) -> None:
        super().__init__(source)

    def __str__(self) -> str:
        return f"{self.args[0]} has changed since it was examined"


class SourceBusyError(DeliveryError):
    """Another program still has the document open for writing."""


class ShareTimeoutError(DeliveryError):
    """The share that is mounted at `args[0]` does not answer requests."""

    def __str__(self) -> str:
        return f"the share at {self.args[0]} does not respond"


class ShareBusyError(DeliveryError):
    """An earlier delivery on the mount points `shares` has not ended."""

    def __init__(self, shares: tuple[Path, ...]) -> None:
        super().__init__(shares)
        self.shares = shares

    def __str__(self) -> str:
        return f"an earlier delivery on {' and '.join(map(str, self.shares))} has not ended"


class UnavailableError(DocrouteError):
    """A destination cannot be used for now. It may ask for a pause of `retry_after` seconds."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class RefusedError(DocrouteError):
    """A destination will not have this document. Others may still get through."""


class PendingError(DocrouteError):
    """A destination is still working on this document, and is to be asked again soon."""


class DeskError(DocrouteError):
    """What a clerk has asked for cannot be done as it stands. `code` says why, to programs."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
