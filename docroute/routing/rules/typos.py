"""Detects senders that the rule file appears to name with a typo."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property

from docroute.names import GlobIndex, SpellingIndex, folded, is_glob
from docroute.routing.rules.schema import Rules

MIN_TYPO_SIMILARITY = 0.75
MAX_TYPO_CANDIDATES = 100  # for one sender; each is compared with every other sender


class TypoDetector:
    """Each sender is checked on first use, because checking all pairs of names is quadratic."""

    def __init__(self, rules: Rules, senders: Collection[str]) -> None:
        self._rules, self._senders = rules, senders
        self._typos: dict[str, str | None] = {}
        self._nearest_senders: dict[str, str | None] = {}

    def find_typo(self, sender: str) -> str | None:
        """Return a name that has no logo and appears to mean `sender`, whom no rule names."""
        if sender not in self._typos:
            is_candidate = self._unmatched_words and sender in self._unnamed_senders
            self._typos[sender] = next(self._find_typos(sender), None) if is_candidate else None
        return self._typos[sender]

    def _find_typos(self, sender: str) -> Iterator[str]:
        """Yield groups without their @, partial or joined names, and then misspellings."""
        references = self._rules.index.match_sender_names(sender)
        groups = (reference[1:] for reference in sorted(references) if reference.startswith("@"))
        yield from (group for group in groups if group in self._unmatched_words)
        if sender_words := _split_words(sender):
            for name, words in self._unmatched_words.items():
                if words and (words <= sender_words or sender_words <= words):
                    yield name
        similar = self._name_spellings.find_similar(
            sender, MIN_TYPO_SIMILARITY, MAX_TYPO_CANDIDATES
        )
        for name in similar:
            if name not in self._nearest_senders:
                self._nearest_senders[name] = self._sender_spellings.find_nearest(name)
            if self._nearest_senders[name] == sender:
                yield name

    @cached_property
    def _literal_names(self) -> list[str]:
        names = dict.fromkeys([*self._rules.routed_names, *self._rules.senders])
        return [name for name in names if not is_glob(name)]

    @cached_property
    def _unnamed_senders(self) -> dict[str, None]:
        names = set(map(folded, self._literal_names))
        return {sender: None for sender in self._senders if folded(sender) not in names}

    @cached_property
    def _unmatched_words(self) -> dict[str, set[str]]:
        """The words of each literal name that has no logo."""
        unmatched = GlobIndex(self._literal_names).find_unmatched(self._senders)
        return {name: _split_words(name) for name in unmatched}

    @cached_property
    def _name_spellings(self) -> SpellingIndex:
        return SpellingIndex(self._unmatched_words)

    @cached_property
    def _sender_spellings(self) -> SpellingIndex:
        return SpellingIndex(self._unnamed_senders)


def _split_words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", folded(name)))
