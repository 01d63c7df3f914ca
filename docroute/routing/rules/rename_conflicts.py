"""Checks that renaming or merging a sender sends no document to a different destination."""

from docroute.errors import RuleFileError
from docroute.names import fits
from docroute.routing.rules.file import RuleFile
from docroute.routing.rules.schema import ACTION_KEYS, Rule, Rules


def require_same_routing(file: RuleFile, old: str, new: str, *, is_merge: bool) -> None:
    """Raise `RuleFileError` if `file` treats `old` and `new` in ways that cannot both be kept.

    A sender that no rule selects adopts the rules and the `ignore` of its new name.
    """
    rules = file.rules
    old_numbers, new_numbers = _find_own_rules(rules, old), _find_own_rules(rules, new)
    cause = _find_ignore_conflict(rules, old, new, is_merge=is_merge)
    # In a merge the rules of `new` must stay in effect, and otherwise those of `old`.
    kept, added = (new_numbers, old_numbers) if is_merge else (old_numbers, new_numbers)
    if not cause and (numbers := _find_override(rules, kept, added, is_merge=is_merge)):
        affected, other = (new, old) if is_merge else (old, new)
        cause = (
            f"rule {numbers[0]} matches {other!r}, and would take the documents that "
            f"rule {numbers[1]} takes from {affected!r}; edit or reorder the rules first"
        )
    if cause:
        raise RuleFileError(f"{file.path}: cannot rename {old!r} to {new!r}: {cause}")


def _find_own_rules(rules: Rules, sender: str) -> list[int]:
    """Return the numbers of the rules that match `sender` by something other than `*`."""
    numbers = rules.index.find_sender_rules(sender)
    return [number for number in numbers if "*" not in rules.index.conditions[number - 1].senders]


def _find_ignore_conflict(rules: Rules, old: str, new: str, *, is_merge: bool) -> str | None:
    is_old_ignored, is_new_ignored = rules.settings.ignores(old), rules.settings.ignores(new)
    if is_new_ignored and not is_old_ignored and _find_own_rules(rules, old):
        return f"{new!r} is ignored, and {old!r} has a rule; remove the rule or the `ignore` first"
    if is_old_ignored and not is_new_ignored:
        has_table = any(fits(new, name) for name in rules.senders)
        if is_merge or has_table or _find_own_rules(rules, new):
            return f"{old!r} is ignored and {new!r} is not; set `ignore` for both or neither first"
    return None


def _find_override(
    rules: Rules, kept: list[int], added: list[int], *, is_merge: bool
) -> tuple[int, int] | None:
    """Return a rule of `added` that precedes a rule of `kept` and has other actions, and that one.

    In a merge, a rule with further conditions is an exception that applies to the merged sender.
    """
    unconditional = (number for number in kept if not rules.rule[number - 1].has_conditions)
    last_reached = next(unconditional, len(rules.rule))
    for added_number in sorted({*added} - {*kept}):
        added_rule = rules.rule[added_number - 1]
        if is_merge and added_rule.has_conditions:
            continue
        for kept_number in kept:
            if added_number < kept_number <= last_reached and not _has_same_actions(
                added_rule, rules.rule[kept_number - 1]
            ):
                return added_number, kept_number
    return None


def _has_same_actions(first: Rule, second: Rule) -> bool:
    return first.model_dump(include=ACTION_KEYS) == second.model_dump(include=ACTION_KEYS)
