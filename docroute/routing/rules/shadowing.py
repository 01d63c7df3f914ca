"""Finds rules that can never apply, because earlier rules take all their documents."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product
from pathlib import Path

from docroute.names import is_glob
from docroute.routing.rules.index import Conditions, RuleIndex

type _Key = tuple[str, str, str | None, str]
"""A sender name, glob or `@group`; a status; a text pattern; a filename glob."""
type _Scope = tuple[frozenset[Path] | None, int, int, tuple[str, ...]]
"""Inbox paths, minimum and maximum page count, and filename globs."""


def filter_supersets(name: str, matching_globs: Iterable[str]) -> set[str]:
    """Of the globs that match the string `name`, return those that match all that it matches."""
    if not is_glob(name):
        return set(matching_globs)
    # A `?` or `[...]` would match a wildcard of `name` as if it were one literal character.
    return {glob for glob in matching_globs if glob == name or {"?", "["}.isdisjoint(glob)}


def find_shadowed_rules(index: RuleIndex) -> dict[int, int]:
    """Map the number of each unreachable rule to that of the first rule that shadows it."""
    earlier_rules, shadowed = _EarlierRules(index), {}
    for number, rule in enumerate(index.conditions, start=1):
        if shadowing_number := earlier_rules.find_shadowing_rule(rule):
            shadowed[number] = shadowing_number
        earlier_rules.add_rule(number, rule)
    return shadowed


class _EarlierRules:
    def __init__(self, index: RuleIndex) -> None:
        self._index = index
        self._numbers: dict[_Key, dict[_Scope, int]] = {}
        self._find_sender_supersets = cache(self._match_sender_supersets)

    def add_rule(self, number: int, rule: Conditions) -> None:
        scope = rule.inbox_paths, rule.min_pages, rule.max_pages, rule.filenames
        for name, glob in product(rule.senders, rule.filenames or ["*"]):
            key = name, rule.status, rule.text, glob
            self._numbers.setdefault(key, {}).setdefault(scope, number)

    def find_shadowing_rule(self, rule: Conditions) -> int | None:
        """Return the first rule that shadows one of the senders of `rule`, if all are shadowed."""
        filename_supersets = [
            filter_supersets(glob, self._index.match_filename_globs(glob)) | {"*"}
            for glob in rule.filenames or ["*"]
        ]
        numbers = []
        for name in self._index.expand_groups(rule.senders):
            if not (number := min(self._find_supersets(rule, name, filename_supersets), default=0)):
                return None
            numbers.append(number)
        return min(numbers)

    def _match_sender_supersets(self, name: str) -> set[str]:
        matches = self._index.match_sender_names(name)
        globs = filter_supersets(name, (match for match in matches if not match.startswith("@")))
        return globs | self._index.find_group_references(globs)

    def _find_supersets(
        self, rule: Conditions, name: str, filename_supersets: list[set[str]]
    ) -> Iterator[int]:
        """Yield the numbers of rules that take every document that `rule` takes from `name`."""
        names, texts = self._find_sender_supersets(name), {None, rule.text}
        for key in product(names, [rule.status], texts, filename_supersets[0]):
            for scope, number in self._numbers.get(key, {}).items():
                if _includes_scope(scope, rule, filename_supersets):
                    yield number
                    break


def _includes_scope(scope: _Scope, rule: Conditions, filename_supersets: list[set[str]]) -> bool:
    inbox_paths, min_pages, max_pages, filenames = scope
    return (
        min_pages <= rule.min_pages
        and rule.max_pages <= max_pages
        and (
            inbox_paths is None
            or (rule.inbox_paths is not None and rule.inbox_paths <= inbox_paths)
        )
        and not any(globs.isdisjoint(filenames or ["*"]) for globs in filename_supersets)
    )
