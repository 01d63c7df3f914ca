"""What in a document's history keeps it in review, whatever the rules say."""

import json
from dataclasses import dataclass
from pathlib import Path

from docroute.results import Result
from docroute.routing.ledger.entry import Action, Entry
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.outcome import ROUTED
from docroute.routing.rules.file import RuleFile
from docroute.routing.rules.plan import Plan
from docroute.routing.rules.schema import ACTION_KEYS

INCOMPLETE = "incomplete"  # the reason on a copy that was delivered while its scanner paused
PARTLY_DELIVERED = "partly-delivered"  # on the whole document, if that copy is still out
FORCE_ADVICE = "to file it anyway, use the review desk or `docroute route --force`"


@dataclass(frozen=True)
class FirstCopy:
    """The earlier document with the same bytes: where it went, in words, and its inbox."""

    location: str
    inbox: Path | None
    entry_id: int | None = None

    @classmethod
    def from_entry(cls, entry: Entry, file: RuleFile) -> FirstCopy:
        return cls(next(iter(entry.places(file.shown)), "an earlier one"), entry.inbox, entry.id)

    def describe_duplicate(self, inbox: Path | None) -> str:
        """Return the note for a duplicate from `inbox`. It names no path of another inbox."""
        if inbox == self.inbox:
            return f"it has the same bytes as {self.location}"
        entry = f" (entry {self.entry_id} in `docroute history`)" if self.entry_id else ""
        return f"it has the same bytes as a document that came another way{entry}"


def is_undone_delivery(
    waiting: Entry, plan: Plan, result: Result, file: RuleFile, ledger: Ledger
) -> bool:
    """Return whether filing `waiting` by `plan` repeats a delivery that was undone.

    The rule's conditions do not count, because they do not change where the document goes.
    """
    entry: Entry | None = waiting
    while entry and entry.action is Action.RETRY and entry.outcome not in ROUTED:
        entry = ledger.entry(entry.previous)
    if not (entry and entry.action is Action.UNDO and (undone := ledger.entry(entry.previous))):
        return False
    # Renaming a sender updates the entry, but not the path that was made from the old name.
    target = undone.target or plan.targets[0]
    return (
        undone.outcome in ROUTED
        and (undone.sender, undone.reference) == (result.sender, get_reference(result))
        and _parse_actions(undone.rule_text) == _parse_actions(format_rule(file, plan.rule))
        and target.parent == plan.places[0].folder
    )


def format_rule(file: RuleFile, number: int | None) -> str | None:
    """Return rule `number` as JSON for the ledger, because numbers shift as `file` is edited."""
    if number is None:
        return None
    rule = file.rules.rule[number - 1]
    return json.dumps(rule.model_dump(exclude_unset=True), ensure_ascii=False, default=str)


def get_reference(result: Result) -> str | None:
    """Return the name of the reference that decided `result`, if any."""
    return next((c.reference for c in result.candidates if result.sender in (None, c.sender)), None)


def _parse_actions(rule_text: str | None) -> dict[str, object]:
    rule = json.loads(rule_text or "{}")
    return {key: rule.get(key) or None for key in ACTION_KEYS}
