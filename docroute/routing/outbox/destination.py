"""What a destination is given, and what it must do."""

import os
from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BaseModel, ConfigDict

from docroute.errors import UnavailableError
from docroute.routing.rules import templates


def _variable(name: str) -> str:
    if not (name.isascii() and name.isidentifier() and name.isupper()):
        raise ValueError("it should name an environment variable, in capitals, and hold no secret")
    return name


Template = Annotated[str, AfterValidator(templates.checked)]
"""A setting that can use `{sender}`, `{stem}` and `{received:%Y}`. See `Parcel.fill`."""
Variable = Annotated[str, AfterValidator(_variable)]
"""The name of an environment variable. End the setting's own name in `_env`."""


def secret(variable: str) -> str:
    if not (value := os.environ.get(variable, "").strip()):
        raise UnavailableError(f"the environment variable {variable} is not set")
    return value


@dataclass(frozen=True, kw_only=True)
class Parcel:
    """A filed document."""

    id: str
    """The same on every attempt, and for no other delivery."""
    name: str
    """The file's name, after the rule's `rename`."""
    path: Path | None
    """The file to read, for a destination that `stores`."""
    sha256: str
    page_count: int | None
    sender: str | None
    confidence: float
    original_name: str
    received: datetime
    filed: tuple[Path, ...]
    """Where the rule's `to` and `copy_to` have put it."""
    receipts: Mapping[str, str]
    """From the destinations that have stored it."""
    notes: Mapping[str, Any]
    """What an earlier attempt last gave to `remember`."""
    remember: Callable[[Mapping[str, Any]], None] = field(repr=False)
    """Replaces the notes. They are on disk, as JSON, when it returns."""

    def fill(self, template: str) -> str:
        stem, sender = templates.split_name(self.original_name)[0], self.sender or "unknown"
        return template.format(sender=sender, stem=stem, received=self.received)


class Destination(BaseModel):
    """Its fields are its settings: a `[destinations.NAME]` table, with a rule's own on top."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    stores: ClassVar[bool] = False
    """Whether it keeps the document. If not, it is called after those that do."""

    @property
    def variables(self) -> list[str]:
        """The environment variables that its settings name."""
        return [value for key, value in self if key.endswith("_env") and value]

    @abstractmethod
    def deliver(self, parcel: Parcel) -> str:
        """Return a short receipt once it is done. After any exception it is called again.

        It is also called again if docroute is killed before the receipt is recorded.
        """
