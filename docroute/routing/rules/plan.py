"""Where a document should go, given what was recognised."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from docroute.results import Status
from docroute.routing.outcome import Outcome
from docroute.routing.rules.conditions import Facts
from docroute.routing.rules.file import RuleFile
from docroute.routing.rules.locations import located
from docroute.routing.rules.missing_senders import MissingSenders
from docroute.routing.rules.schema import Rule, Sending
from docroute.routing.rules.templates import Fields, fixed_part, levels_from, split_name, stem_from
from docroute.routing.rules.typos import TypoDetector

_UNROUTED = {
    Status.IDENTIFIED: Outcome.NO_RULE,
    Status.UNCERTAIN: Outcome.UNCERTAIN,
    Status.UNKNOWN: Outcome.UNKNOWN,
    Status.ERROR: Outcome.FAILED,
}


@dataclass(frozen=True)
class Place:
    """A folder, and the part of its path that the rule file spells out."""

    base: Path
    folder: Path


@dataclass(frozen=True)
class Plan:
    """The document goes to the first place, and copies to the others.

    `reason` and `message` are set when it is held for review. `rule` counts from 1.
    """

    outcome: Outcome
    places: tuple[Place, ...]
    stem: str
    suffix: str
    rule: int | None = None
    reason: str | None = None
    message: str | None = None
    sendings: tuple[Sending, ...] = ()
    """If any of them stores documents, the last place is the outbox."""

    @classmethod
    def held(
        cls,
        name: str,
        review: Path,
        outcome: Outcome,
        why: tuple[str | None, str | None],
        rule: int | None = None,
    ) -> Plan:
        return cls(outcome, (Place(review, review / outcome),), *split_name(name), rule, *why)

    @property
    def note(self) -> str | None:
        """What is written beside a document that is held."""
        return self.reason and f"{self.reason}: {self.message}\n"

    @property
    def targets(self) -> list[Path]:
        return [place.folder / f"{self.stem}{self.suffix}" for place in self.places]


class Planner:
    """Applies one rule file to documents from these senders. The `unusable` have only bad logos."""

    def __init__(
        self,
        file: RuleFile,
        senders: Collection[str],
        unusable: Sequence[str] = (),
        missing_senders: MissingSenders | None = None,
    ) -> None:
        self.file, self._unusable = file, unusable
        self._typos = TypoDetector(file.rules, senders)
        self.missing_senders = missing_senders or MissingSenders(file.rules, senders)

    def plan(self, facts: Facts) -> Plan:
        result, rules = facts.result, self.file.rules
        if result.parts:
            parts = (f"{p.pages} ({p.result.sender or p.result.status})" for p in result.parts)
            why = (Outcome.SPLIT, f"it is the original of {', '.join(parts)}")
            return Plan.held(facts.name, self.file.review(facts.inbox), Outcome.SPLIT, why)
        if result.sender and (cause := self.missing_senders.explain_identified(result)):
            return self._held(facts, "missing-logo", cause)
        if result.sender and (written := self._typos.find_typo(result.sender)):
            message = (
                f"it is from {result.sender}, and the rule file has {written!r}, which has no "
                "logo; see `docroute rules check`"
            )
            return self._held(facts, "no-rule", message)
        if result.status is Status.UNKNOWN and self._unusable:
            message = f"it may be from {self._unusable[0]}, whose logo cannot be used; mend that"
            return self._held(facts, result.reason, message)
        inbox_path = facts.inbox.path if facts.inbox else None
        for number, conditions in rules.index.find_rules(result, facts.name):
            if not (facts.is_inbox_unknown or conditions.accepts_inbox(inbox_path)):
                continue
            is_found = result.text_found.get(conditions.text) if conditions.text else True
            if is_found is False:
                continue
            if facts.is_inbox_unknown and conditions.inbox_paths is not None:
                message = f"rule {number} asks for its inbox, which is not known; move it into one"
                return self._held(facts, "no-inbox", message, number)
            if is_found:
                return self._apply_rule(facts, number)
            if number in result.timed_out_rules:
                message = f"the `text` pattern of rule {number} timed out; simplify the pattern"
                return self._held(facts, "text-timeout", message, number)
            message = f"rule {number} looks for text, and this has pages with no text to search"
            return self._held(facts, "no-text", message, number)
        if result.status is Status.IDENTIFIED:
            return self._held(facts, "no-rule", f"it is from {result.sender}, and no rule takes it")
        return self._held(facts, result.reason, result.message)

    def filed(self, facts: Facts, rule: Rule, number: int | None) -> Plan:
        """By this rule, whatever its conditions. One with no `number` is not in the file."""
        stem, suffix = split_name(facts.name)
        fields = Fields(facts.result.sender or "unknown", stem, facts.received)
        places: dict[Path, Place] = {}
        for template in rule.folders:
            base = located(fixed_part(template), self.file.home)
            folder = located(base.joinpath(*levels_from(template, fields)), self.file.home)
            if barred := self.file.bar_on(folder):
                cause = f"rule {number}" if number else "that department"
                return self._held(facts, "no-rule", f"{cause} would put it {barred}", number)
            places.setdefault(folder, Place(base, folder))
        if any(map(self.file.rules.stores, rule.send_to)):
            outbox = self.file.rules.outbox
            places[outbox] = Place(outbox, outbox)
        if rule.rename:
            stem = stem_from(rule.rename.removesuffix(suffix), fields)
        sendings = tuple(rule.send_to)
        return Plan(Outcome.FILED, tuple(places.values()), stem, suffix, number, sendings=sendings)

    def _apply_rule(self, facts: Facts, number: int) -> Plan:
        rule = self.file.rules.rule[number - 1]
        if facts.result.status is Status.UNKNOWN and (
            cause := self.missing_senders.explain_unknown(matches_text=bool(rule.text))
        ):
            return self._held(facts, "missing-logo", cause, number)
        return self.filed(facts, rule, number)

    def _held(
        self, facts: Facts, reason: str | None, message: str | None, rule: int | None = None
    ) -> Plan:
        review, outcome = self.file.review(facts.inbox), _UNROUTED[facts.result.status]
        return Plan.held(facts.name, review, outcome, (reason, message), rule)
