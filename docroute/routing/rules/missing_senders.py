"""Decides which documents must be held because the rule file names a sender that has no logo."""

import shlex
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property

from docroute.identify.rename_plan import RenamePlan
from docroute.names import GlobIndex, folded, is_glob
from docroute.results import Result
from docroute.routing.rules.renaming import is_exact_name
from docroute.routing.rules.schema import Rules


@dataclass(frozen=True)
class SenderRecord:
    """What is known of a sender that has or had a logo. Times are in seconds since 1970."""

    name: str
    digests: list[str]
    """The SHA-256 of every picture that it has had."""
    added: float
    """A reference that changed after this time may be a replacement for the sender's logo."""
    removed: float | None = None
    """A reference that identified a document by this time belongs to a different sender."""
    renamed_to: str | None = None
    """Set by `logos rename`."""
    last_digests: list[str] = field(default_factory=list)
    """Those of `digests` that it had when it was last seen."""


@dataclass(frozen=True)
class ReferenceTimes:
    """When a reference was last written or moved, and when it first identified a document."""

    sender: str
    name: str
    changed: float
    first_used: float

    def may_replace(self, record: SenderRecord) -> bool:
        return self.changed > record.added and self.first_used > (record.removed or 0)


Records = dict[str, SenderRecord]
"""By folded name."""
Pictures = dict[str, dict[str, str]]
"""For each folded sender name, the SHA-256 of each reference."""


class MissingSenders:
    """Without `records`, only names that match no sender are detected, and not their successors."""

    def __init__(
        self,
        rules: Rules,
        senders: Collection[str],
        records: Records | None = None,
        pictures: Pictures | None = None,
        pending_rename: RenamePlan | None = None,
        read_times: Callable[[], list[ReferenceTimes]] = list,
    ) -> None:
        self._rules, self._senders = rules, set(map(folded, senders))
        self._records, self._pictures = records or {}, pictures or {}
        self._pending_rename = pending_rename
        self._suspects = self._find_suspects(read_times)

    @cached_property
    def problems(self) -> list[str]:
        """One message for each sender whose loss causes documents to be held."""
        keys = [key for key in self._missing_keys if not self.is_resolved(key)]
        messages = [
            self._describe_loss(key)
            for key in keys
            if self._successors[key] or self._suspects.get(key) or self._is_routed(key)
        ]
        return [*filter(None, [self._describe_pending_rename()]), *messages]

    def is_resolved(self, key: str) -> bool:
        """Whether the sender `key` has no logo, and that no longer affects any document."""
        if key not in self._successors:
            return False
        if not (successors := self._successors[key]):
            return not self._match_names(key)
        return not any(self._is_affected(key, sender) for sender in successors)

    def explain_identified(self, result: Result) -> str | None:
        """Return why the document of `result.sender` must be held, or None."""
        sender, plan = folded(result.sender or ""), self._pending_rename
        if plan and sender in (folded(plan.old), folded(plan.new)):
            return self._describe_pending_rename()
        references = {each.reference for each in result.candidates if each.sender == result.sender}
        if references and self._senders and sender not in self._senders:
            return "the logos changed while it was examined; retry it"
        for key, successors in self._successors.items():
            names = (successors or self._suspects.get(key, {})).get(sender)
            if names is None or (names and references and references.isdisjoint(names)):
                continue
            if not successors or ((references or not names) and self._is_affected(key, sender)):
                return self._describe_loss(key)
        return None

    def explain_unknown(self, *, matches_text: bool) -> str | None:
        """Return why no rule may take an unknown document, or None.

        A rule whose `text` matches is blocked only by a sender that is known to have had a logo.
        """
        if self._pending_rename:
            return self._describe_pending_rename()
        if self._unrecognisable_key:
            return self._describe_loss(self._unrecognisable_key)
        if self._unmatched_name and not matches_text:
            return (
                f"it may be from {self._unmatched_name!r}, which has a rule but no logo; "
                "add the logo, or remove the name from the rule file"
            )
        return None

    @cached_property
    def _missing_keys(self) -> list[str]:
        removed = (key for key, record in self._records.items() if record.removed is not None)
        return sorted(key for key in removed if key not in self._senders)

    @cached_property
    def _successors(self) -> dict[str, dict[str, set[str]]]:
        """For each missing sender, the senders that now have its pictures, and those references.

        An empty set stands for all the references of that sender.
        """
        owners: dict[str, list[tuple[str, str]]] = {}
        for sender, references in self._pictures.items() if self._missing_keys else ():
            for reference, digest in references.items():
                owners.setdefault(digest, []).append((sender, reference))
        successors: dict[str, dict[str, set[str]]] = {}
        for key in self._missing_keys:
            record, moved = self._records[key], dict[str, set[str]]()
            for sender, reference in (o for each in record.digests for o in owners.get(each, ())):
                moved.setdefault(sender, set()).add(reference)
            if record.renamed_to and folded(record.renamed_to) in self._pictures:
                moved[folded(record.renamed_to)] = set()
            successors[key] = {
                sender: set() if len(names) == len(self._pictures[sender]) else names
                for sender, names in moved.items()
            }
        return successors

    @cached_property
    def _unrecognisable_key(self) -> str | None:
        """A missing sender that has a rule, and whose documents now come out as unknown."""
        ignores = self._rules.settings.ignores
        for key, successors in self._successors.items():
            if self._is_routed(key) and all(map(ignores, successors)) and not self.is_resolved(key):
                return key
        return None

    @cached_property
    def _unmatched_name(self) -> str | None:
        """A name in a rule that has no logo, or the first glob of a rule that matches nobody."""
        ignores = self._rules.settings.ignores
        renamed = (key for key, moved in self._successors.items() if not all(map(ignores, moved)))
        unmatched = self._routed_globs.find_unmatched([*self._senders, *renamed])
        if literal := next((name for name in unmatched if not is_glob(name)), None):
            return literal
        globs = set(unmatched)
        for rule in self._rules.rule if globs else ():
            if rule.sender and globs.issuperset(self._rules.index.expand_groups(rule.sender)):
                return rule.sender[0]
        return None

    @cached_property
    def _routed_globs(self) -> GlobIndex:
        return GlobIndex(name for name in self._rules.routed_names if not is_catch_all(name))

    @cached_property
    def _ignored_globs(self) -> GlobIndex:
        return GlobIndex(self._rules.settings.ignored)

    def _is_routed(self, key: str) -> bool:
        """Whether a rule names `key`. A glob is excluded: it may never have matched."""
        if is_glob(key) and not self._records[key].digests:
            return False
        return bool(self._routed_globs.find_matches(key)) and not self._rules.settings.ignores(key)

    def _match_names(self, sender: str) -> set[str]:
        return {*self._routed_globs.find_matches(sender), *self._ignored_globs.find_matches(sender)}

    def _find_suspects(
        self, read_times: Callable[[], list[ReferenceTimes]]
    ) -> dict[str, dict[str, set[str]]]:
        """For each missing sender with no successor, the references that may have replaced it.

        They are grouped by sender. A sender that a rule or `ignore` names is never included.
        """
        keys = [k for k, moved in self._successors.items() if not moved and self._match_names(k)]
        times = (
            [each for each in read_times() if not self._match_names(each.sender)] if keys else []
        )
        suspects: dict[str, dict[str, set[str]]] = {}
        for key in keys:
            for each in times:
                if each.may_replace(self._records[key]):
                    suspects.setdefault(key, {}).setdefault(each.sender, set()).add(each.name)
        return suspects

    def _is_affected(self, key: str, sender: str) -> bool:
        """Whether `sender`, if it is the missing sender `key`, lacks one of its rules."""
        names, is_partial = self._match_names(sender), self._successors[key].get(sender)
        if not is_partial and any(is_exact_name(name, sender) for name in names):
            return False
        return not self._match_names(key) <= names

    def _describe_loss(self, key: str) -> str:
        """A command has a new name only if identical pictures or `logos rename` prove it."""
        old, successors = self._records[key].name, list(self._successors[key])
        if len(successors) == 1:
            new = self._records[successors[0]].name
            return (
                f"the logo of {old!r} is now in {new!r}, but the rule file has the old name; "
                f"run `{_format_command('rename', old, new)}`"
            )
        return (
            f"the logo of {old!r} is missing; restore it, or, if it was renamed, run "
            f"`{_format_command('rename', old, 'NEW')}` with its new name as NEW; "
            f"only if no other sender has its logo, run `{_format_command('remove', old)}`"
        )

    def _describe_pending_rename(self) -> str | None:
        if not (plan := self._pending_rename):
            return None
        return f"`{_format_command('rename', plan.name, plan.new)}` has not finished; run it again"


def is_catch_all(name: str) -> bool:
    return "*" in name and not name.strip("*?")


def _format_command(*arguments: str) -> str:
    return shlex.join(["docroute", "logos", *arguments])
