"""What makes a rule file unusable, explained by place and cause."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, permutations, repeat
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from docroute.errors import RuleFileError
from docroute.names import SpellingIndex, folded, is_inside, nearest
from docroute.routing.outbox.kinds import destination_from, kind_called
from docroute.routing.outcome import REVIEW_FOLDERS
from docroute.routing.rules.schema import Inbox, LimitsTable, Rule, Rules, Sender
from docroute.routing.rules.templates import fixed_part
lazy from docroute.routing.rules.file import RuleFile

_TABLES: dict[object, type[BaseModel]] = {
    "inbox": Inbox,
    "rule": Rule,
    "senders": Sender,
    "limits": LimitsTable,
}


def mistakes_in(file: RuleFile) -> list[str]:
    """Those that no single key shows."""
    rules = file.rules
    sending = [*_destination_mistakes(file)] or [*_sending_mistakes(file)]
    return [*_group_mistakes(rules), *_inbox_mistakes(rules), *_folder_mistakes(file), *sending]


def explained(details: ErrorDetails, top: type[BaseModel] = Rules) -> str:
    steps = details["loc"]
    place = "".join(f" {s + 1}" if isinstance(s, int) else f", {s}" for s in steps).lstrip(", ")
    if details["type"] == "extra_forbidden":
        keys = (_TABLES.get(steps[0], top) if len(steps) > 1 else top).model_fields
        if (
            top is Rules
            and steps[-1] in Rules.model_fields
            and not nearest(str(steps[-1]), keys, 0.7)
        ):
            return f"{place}: this key belongs at the top of the file, above every [heading]"
        return f"{place}: there is no such key{did_you_mean(str(steps[-1]), keys)}"
    if details["type"] == "missing":
        return f"{place}: this key is missing"
    if details["type"] == "list_type" and steps in (("inbox",), ("rule",)):
        return f"{place}: write its heading with double brackets, [[{place}]]"
    if details["type"] in ("string_too_short", "too_short"):
        return f"{place}: it is empty; fill it in or remove it"
    if details["type"] in ("int_type", "float_type", "bool_type") and isinstance(
        details["input"], str
    ):
        return f"{place}: write its value without quotes"
    cause = details["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    return f"{place}: {cause}".removeprefix(": ")


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    return format_hint(nearest(word, choices))


def format_hint(suggestion: str | None) -> str:
    return f"; did you mean {suggestion!r}?" if suggestion else ""


def resolve_rule_directories(file: RuleFile) -> dict[str, Path]:
    """Map each `to` and `copy_to` template to its fixed part, resolving each path once."""
    directories = file.rules.directories_by_template
    if not directories:
        resolve = cache(file.folder)
        templates = (template for rule in file.rules.rule for template in rule.folders)
        directories |= {template: resolve(fixed_part(template)) for template in templates}
    return directories


def _group_mistakes(rules: Rules) -> Iterator[str]:
    spellings = SpellingIndex(rules.groups)
    for number, rule in enumerate(rules.rule, start=1):
        for group in (name[1:] for name in rule.sender or [] if name.startswith("@")):
            if group not in rules.groups:
                hint = format_hint(spellings.find_nearest(group))
                yield f"rule {number}, sender: there is no group {group!r}{hint}"
    for group, members in rules.groups.items():
        if any(member.startswith("@") for member in members):
            yield f"groups, {group}: a group cannot hold another group; list its senders"


def _inbox_mistakes(rules: Rules) -> Iterator[str]:
    for number, rule in enumerate(rules.rule, start=1):
        for name in rule.inbox or []:
            if not rules.inbox_paths_by_name[name]:
                hint = did_you_mean(name, [inbox.label for inbox in rules.inbox])
                yield f"rule {number}, inbox: there is no inbox {name!r}{hint}"
    for inner, outer in permutations(rules.inbox, 2):
        if is_inside(inner.path, outer.path):
            yield f"inbox: {inner.path} is already watched as part of {outer.path}"
            return
    for number, inbox in enumerate(rules.inbox, start=1):
        for key, folder in (("logos", rules.logos), ("state", rules.state), ("model", rules.model)):
            if folder and is_inside(folder, inbox.path):
                yield f"{key}: {folder} is inside an inbox; choose a folder outside it"
        if is_inside(inbox.path, rules.logos):
            yield f"inbox {number}, path: it is inside the logos folder; choose one outside it"


def _folder_mistakes(file: RuleFile) -> Iterator[str]:
    mistakes: dict[str, str] = {}
    for place, folder, cause in chain(_check_review_folders(file), _check_rule_folders(file)):
        mistakes.setdefault(place, f"{place}: {folder} is {cause}; choose a folder outside it")
    yield from mistakes.values()


def _check_review_folders(file: RuleFile) -> Iterator[tuple[str, Path, str]]:
    """Yield the key, the path and the cause for each directory that is not allowed."""
    for number, inbox in enumerate(file.rules.inbox, start=1):
        for folder in (inbox.review / name for name in ("", *REVIEW_FOLDERS)):
            if cause := file.bar_on(folder):
                yield f"inbox {number}, review", folder, cause


def _check_rule_folders(file: RuleFile) -> Iterator[tuple[str, Path, str]]:
    """Yield the key, the path and the cause for each directory that is not allowed."""
    review_prefixes = tuple(
        folded(f"{inbox.review / name}{os.sep}")
        for inbox in file.rules.inbox
        for name in REVIEW_FOLDERS
    )

    @cache
    def find_cause(folder: Path) -> str | None:
        is_in_review = folded(f"{folder}{os.sep}").startswith(review_prefixes)
        return file.bar_on(folder) or ("a folder for review" if is_in_review else None)

    directories = resolve_rule_directories(file)
    for number, rule in enumerate(file.rules.rule, start=1):
        for key, template in zip(chain(["to"], repeat("copy_to")), rule.folders, strict=False):
            if cause := find_cause(directories[template]):
                yield f"rule {number}, {key}", directories[template], cause


def _destination_mistakes(file: RuleFile) -> Iterator[str]:
    rules = file.rules
    for name, table in rules.destinations.items():
        try:
            yield from _setting_mistakes(f"destinations, {name}", table.model_dump(), {}, file.home)
        except RuleFileError as error:
            yield f"destinations, {name}, type: {error}"
    others = [rules.logos, rules.state, *(inbox.path for inbox in rules.inbox)]
    if rules.destinations and any(is_inside(rules.outbox, other) for other in others):
        yield f"outbox: {rules.outbox} is in an inbox, or the logos or state folder; choose another"


def _sending_mistakes(file: RuleFile) -> Iterator[str]:
    rules, valid_sendings = file.rules, set[str]()
    for number, rule in enumerate(rules.rule, start=1):
        place, names = f"rule {number}, send_to", [each.destination for each in rule.send_to]
        if unknown := [name for name in names if name not in rules.destinations]:
            hint = did_you_mean(unknown[0], rules.destinations)
            yield f"{place}: there is no [destinations.{unknown[0]}]{hint}"
            continue
        if len(names) > len({*names}):
            yield f"{place}: it names a destination twice"
        if not (rule.to or any(map(rules.stores, rule.send_to))):
            yield f"rule {number}: {names[0]} does not store documents; add a folder with `to`"
        for each in rule.send_to:
            if (key := repr((each.destination, each.options))) in valid_sendings:
                continue
            table = rules.destinations[each.destination].model_dump()
            if mistakes := list(_setting_mistakes(place, table, each.options, file.home)):
                yield from mistakes
            else:
                valid_sendings.add(key)


def _setting_mistakes(
    place: str, table: dict[str, Any], options: dict[str, Any], home: Path
) -> Iterator[str]:
    try:
        destination_from(table, options, home)
    except ValidationError as error:
        for details in error.errors():
            text = explained(details, kind_called(table["type"]))
            yield f"{place}, {text}" if details["loc"] else f"{place}: {text}"
