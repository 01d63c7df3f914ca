"""What a rule file says."""

import re
import sys
import unicodedata
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_serializer,
    model_validator,
)

from docroute.names import fits, folded
from docroute.routing.outbox.kinds import kind_called
from docroute.routing.rules import templates
from docroute.routing.rules.index import Conditions, RuleIndex
from docroute.routing.rules.locations import Location
from docroute.routing.rules.selection import TextRules
from docroute.settings import Limits, Renderer, Settings, compile_pattern

DAY_SECONDS = 86_400
ACTION_KEYS = {"to", "copy_to", "send_to", "rename"}


def _pattern(text: str) -> str:
    try:
        compile_pattern(text)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"it is not a regular expression: {error}") from error
    if "\b" in text:
        raise ValueError(r"in double quotes \b is a backspace; put the pattern in single quotes")
    # A page's text has no no-break spaces left, so one that was pasted in could never match.
    return unicodedata.normalize("NFC", text.replace("\N{NO-BREAK SPACE}", " "))


def listed(value: object) -> object:
    return [value] if isinstance(value, str | dict) else value


Text = Annotated[str, Field(min_length=1)]
Names = Annotated[list[Text], Field(min_length=1), BeforeValidator(listed)]
Template = Annotated[
    Text, AfterValidator(templates.checked_path), AfterValidator(templates.checked)
]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, validate_default=True)


class Inbox(_Table):
    """A folder that scans arrive in."""

    path: Location
    name: Text | None = None
    review: Location = Field("review")  # type: ignore[assignment]
    settle_seconds: float = Field(10, ge=0, le=DAY_SECONDS)
    grace_seconds: float | None = Field(None, ge=0, le=DAY_SECONDS)
    retain_seconds: float = Field(3_600, ge=0, le=30 * DAY_SECONDS)

    @property
    def label(self) -> str:
        """What a rule calls it."""
        return self.name or self.path.name


class Sender(_Table):
    """What is special about one sender."""

    ignore: bool = False


class LimitsTable(_Table):
    """See `Limits`."""

    seconds: float = Field(default=Limits.seconds, gt=0, le=DAY_SECONDS)
    page_seconds: float = Field(default=Limits.page_seconds, gt=0, le=DAY_SECONDS)
    memory_mb: int = Field(default=Limits.memory_mb, ge=100)

    @property
    def values(self) -> Limits:
        return Limits(**self.model_dump())


class DestinationTable(_Table):
    """Its other keys are its type's own."""

    model_config = ConfigDict(extra="allow")

    type: Text


class Sending(_Table):
    """A destination, with any settings in which a rule departs from its table."""

    model_config = ConfigDict(extra="allow")

    destination: Text

    @property
    def options(self) -> dict[str, Any]:
        return self.model_extra or {}

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, written: object) -> object:
        return {"destination": written} if isinstance(written, str) else written

    @model_serializer
    def _as_written(self) -> object:
        return (
            {"destination": self.destination} | self.options if self.options else self.destination
        )


class Rule(_Table):
    """Conditions, and where a document that meets them all goes."""

    sender: Names | None = None
    status: Literal["identified", "unknown"] = "identified"
    inbox: Names | None = None
    filename: Names | None = None
    min_pages: int = Field(default=1, ge=1)
    max_pages: int = Field(default=sys.maxsize, ge=1)
    text: Annotated[Text, AfterValidator(_pattern)] | None = None
    to: Template | None = None
    copy_to: Annotated[list[Template], BeforeValidator(listed)] = []
    send_to: Annotated[list[Sending], BeforeValidator(listed)] = []
    rename: Annotated[Text, AfterValidator(templates.checked_stem)] | None = None

    @property
    def folders(self) -> list[str]:
        return [self.to, *self.copy_to] if self.to else []

    @property
    def way(self) -> str:
        """Its folder, or else its destinations."""
        return self.to or ", ".join(each.destination for each in self.send_to)

    @property
    def has_conditions(self) -> bool:
        """Besides who the sender is."""
        return bool(self.model_dump(exclude={"sender", *ACTION_KEYS}, exclude_defaults=True))

    @model_validator(mode="after")
    def _can_match(self) -> Self:
        if not self.to and (self.copy_to or not self.send_to):
            raise ValueError("the key `to` is missing")
        if self.status == "unknown" and self.sender:
            raise ValueError("an unknown document has no sender; remove `sender` or `status`")
        if any("/" in glob for glob in self.filename or []):
            raise ValueError("`filename` sees only the file's name, so it cannot hold a /")
        if self.min_pages > self.max_pages:
            raise ValueError("min_pages is above max_pages, so no document can match")
        return self


class Rules(_Table):
    """A whole rule file. Its paths are absolute."""

    version: Literal[1]
    logos: Location = Field("logos")  # type: ignore[assignment]
    state: Location = Field(".docroute")  # type: ignore[assignment]
    outbox: Location = Field("outbox")  # type: ignore[assignment]
    model: Location | None = None
    pages: int | None = Field(None, ge=1)
    regions: Literal["sidecar"] | None = None
    split: bool = False
    pdf_renderer: Renderer = "pdfium"
    limits: LimitsTable = LimitsTable()
    inbox: list[Inbox] = []
    groups: dict[str, Names] = {}
    senders: dict[str, Sender] = {}
    destinations: dict[str, DestinationTable] = {}
    rule: list[Rule] = []

    @model_validator(mode="after")
    def _agrees(self) -> Self:
        _ = self.settings
        return self

    @property
    def has_sidecars(self) -> bool:
        return self.regions == "sidecar"

    @cached_property
    def settings(self) -> Settings:
        return Settings(
            pages=self.pages,
            regions=self.regions,
            ignored=frozenset(name for name, sender in self.senders.items() if sender.ignore),
            pdf_renderer=self.pdf_renderer,
            patterns=frozenset(rule.text for rule in self.rule if rule.text),
            model=self.model,
            split=self.split,
            pattern_selector=self._build_text_rules(),
        )

    @cached_property
    def index(self) -> RuleIndex:
        return RuleIndex(tuple(map(self._build_conditions, self.rule)), self.groups)

    @cached_property
    def routed_names(self) -> list[str]:
        """Every distinct name and glob that a rule's `sender` uses, directly or through a group."""
        names = dict.fromkeys(name for rule in self.rule for name in rule.sender or ())
        return list(dict.fromkeys(self.index.expand_groups(names)))

    def stores(self, sending: Sending) -> bool:
        return kind_called(self.destinations[sending.destination].type).stores

    def covers(self, rule: Rule, sender: str) -> bool:
        """Whether `rule`, which must be one of this file's, matches `sender`."""
        if sender not in self._names_by_sender:
            self._names_by_sender[sender] = self.index.match_sender_names(sender)
        return not rule.sender or not self._names_by_sender[sender].isdisjoint(rule.sender)

    def inboxes_called(self, name: str) -> list[Inbox]:
        """By label or glob, or by the end of the path."""
        ending = Path(folded(name)).parts
        return [
            inbox
            for inbox in self.inbox
            if fits(inbox.label, name)
            or Path(folded(str(inbox.path))).parts[-len(ending) :] == ending
        ]

    @cached_property
    def inbox_paths_by_name(self) -> dict[str, list[Path]]:
        """For each name in a rule's `inbox`, the paths of the inboxes that it matches."""
        names = {name for rule in self.rule for name in rule.inbox or ()}
        return {name: [inbox.path for inbox in self.inboxes_called(name)] for name in names}

    @cached_property
    def directories_by_template(self) -> dict[str, Path]:
        """The cache of `resolve_rule_directories`."""
        return {}

    @cached_property
    def _names_by_sender(self) -> dict[str, set[str]]:
        return {}

    def _build_conditions(self, rule: Rule) -> Conditions:
        inbox_paths = (path for name in rule.inbox or () for path in self.inbox_paths_by_name[name])
        return Conditions(
            status=rule.status,
            senders=tuple(rule.sender or ["*"]),
            inbox_paths=frozenset(inbox_paths) if rule.inbox else None,
            filenames=tuple(rule.filename or ()),
            min_pages=rule.min_pages,
            max_pages=rule.max_pages,
            text=rule.text,
        )

    def _build_text_rules(self) -> TextRules | None:
        numbers = [number for number, rule in enumerate(self.rule, start=1) if rule.text]
        if not numbers:
            return None
        index = RuleIndex(self.index.conditions[: numbers[-1]], self.groups)
        reviews = [inbox.review for inbox in self.inbox]
        return TextRules(index, tuple(inbox.path for inbox in self.inbox), (*reviews, self.outbox))
