"""The conditions of a rule file, indexed so that a document is tested against few rules.

Worker processes unpickle these classes, so this module must not import pydantic.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from docroute.names import GlobIndex
from docroute.settings import DocumentSummary


class Conditions(NamedTuple):
    """The conditions of one rule. `senders` holds names, globs and `@group` references."""

    status: str
    senders: tuple[str, ...]
    inbox_paths: frozenset[Path] | None
    """None if the rule has no `inbox` key."""
    filenames: tuple[str, ...]
    min_pages: int
    max_pages: int
    text: str | None

    def accepts_inbox(self, inbox_path: Path | None) -> bool:
        return self.inbox_paths is None or inbox_path in self.inbox_paths


@dataclass(frozen=True)
class RuleIndex:
    """Rules are numbered from 1, in the order of `conditions`."""

    conditions: tuple[Conditions, ...]
    groups: Mapping[str, list[str]]

    def match_sender_names(self, sender: str) -> set[str]:
        """Return the names, globs and `@group` references that match `sender`."""
        names = self._sender_globs.find_matches(sender)
        return {*names, *self.find_group_references(names)}

    def expand_groups(self, names: Iterable[str]) -> Iterator[str]:
        """Yield `names`, with each `@group` replaced by its members."""
        for name in names:
            yield from self.groups[name[1:]] if name.startswith("@") else [name]

    def find_group_references(self, members: Iterable[str]) -> set[str]:
        """Return `@group` for each group that lists one of `members`."""
        return {group for member in members for group in self._groups_by_name.get(member, ())}

    def find_sender_rules(self, sender: str) -> list[int]:
        """Return the numbers of the rules whose `sender` key matches or is absent, in order."""
        names = self.match_sender_names(sender)
        return sorted({*chain.from_iterable(self._rules_by_name.get(name, ()) for name in names)})

    def match_filename_globs(self, filename: str) -> set[str]:
        return set(self._filename_globs.find_matches(filename))

    def find_rules(
        self, result: DocumentSummary, filename: str | None
    ) -> Iterator[tuple[int, Conditions]]:
        """Yield the number and conditions of each rule that matches, apart from inbox and text.

        A `filename` of None is unknown, and matches every rule.
        """
        globs = self.match_filename_globs(filename or "")
        page_count = result.page_count or 1
        for number in self.find_sender_rules(result.sender or ""):
            rule = self.conditions[number - 1]
            if (
                rule.status == result.status
                and (filename is None or not rule.filenames or not globs.isdisjoint(rule.filenames))
                and rule.min_pages <= page_count <= rule.max_pages
            ):
                yield number, rule

    @cached_property
    def _rules_by_name(self) -> dict[str, list[int]]:
        numbers: dict[str, list[int]] = {}
        for number, rule in enumerate(self.conditions, start=1):
            for name in rule.senders:
                numbers.setdefault(name, []).append(number)
        return numbers

    @cached_property
    def _groups_by_name(self) -> dict[str, list[str]]:
        references: dict[str, list[str]] = {}
        for group, members in self.groups.items():
            for member in members:
                references.setdefault(member, []).append(f"@{group}")
        return references

    @cached_property
    def _sender_globs(self) -> GlobIndex:
        names = (name for name in self._rules_by_name if not name.startswith("@"))
        return GlobIndex(["*", *names, *self._groups_by_name])

    @cached_property
    def _filename_globs(self) -> GlobIndex:
        return GlobIndex(glob for rule in self.conditions for glob in rule.filenames)
