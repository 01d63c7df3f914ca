"""Selects the `text` patterns that a worker process must evaluate for a document."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from docroute.names import is_litter
from docroute.routing.rules.index import RuleIndex
from docroute.settings import DocumentSummary


@dataclass(frozen=True)
class TextRules:
    """The rules up to the last one that has a `text` key. Implements `PatternSelector`."""

    index: RuleIndex
    inbox_paths: tuple[Path, ...]
    retry_directories: tuple[Path, ...]
    """For a document in one of these, rules use the name and inbox that the ledger recorded."""

    def evaluate_reached(
        self, result: DocumentSummary, search: Callable[[str], bool | None]
    ) -> None:
        """Call `search` with the pattern of each rule that first-match routing can reach."""
        filename, inbox_path = self._find_origin(result.path)
        is_origin_known = filename is not None
        for _, rule in self.index.find_rules(result, filename):
            if is_origin_known and not rule.accepts_inbox(inbox_path):
                continue
            is_found = search(rule.text) if rule.text else True
            needs_origin = bool(rule.filenames) or rule.inbox_paths is not None
            if is_found is not False and (is_origin_known or not needs_origin):
                return

    def find_rule_numbers(self, patterns: set[str]) -> tuple[int, ...]:
        numbered_rules = enumerate(self.index.conditions, start=1)
        return tuple(number for number, rule in numbered_rules if rule.text in patterns)

    def serialize_conditions(self) -> object:
        rules = [
            rule._asdict() | {"inbox_paths": rule.inbox_paths and sorted(rule.inbox_paths)}
            for rule in self.index.conditions
        ]
        return [rules, self.index.groups, self.inbox_paths, self.retry_directories]

    def _find_origin(self, location: str | None) -> tuple[str | None, Path | None]:
        """Return the file name that rules will use, or None if it is unknown, and the inbox."""
        if location is None or is_litter(os.path.basename(location)):  # noqa: PTH119
            return None, None
        path = Path(location).absolute()
        for inbox_path in self.inbox_paths:
            if path.is_relative_to(inbox_path):
                return path.name, inbox_path
        # A rule file with no inbox uses a default review directory, which is not listed here.
        may_be_retry = not self.inbox_paths or any(map(path.is_relative_to, self.retry_directories))
        return None if may_be_retry else path.name, None
