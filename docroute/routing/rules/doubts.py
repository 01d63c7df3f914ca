"""What a rule file allows but is usually a slip, given the senders that have a logo."""

import logging
import os
import re
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path

from docroute.errors import ShareTimeoutError
from docroute.names import GlobIndex, SpellingIndex, is_glob
from docroute.presence import is_file, is_folder
from docroute.routing.mounts import Mounts
from docroute.routing.outbox.kinds import destination_from
from docroute.routing.rules.file import RuleFile
from docroute.routing.rules.mistakes import format_hint, resolve_rule_directories
from docroute.routing.rules.schema import Rules
from docroute.routing.rules.shadowing import filter_supersets, find_shadowed_rules
from docroute.routing.share_access import is_responsive

MAX_HINT_COMPARISONS = 500_000  # pairs of names that are compared to suggest spellings
MAX_LOGGED_WARNINGS = 50

log = logging.getLogger("docroute")


def log_warnings(warnings: list[str]) -> None:
    for warning in warnings[:MAX_LOGGED_WARNINGS]:
        log.warning("%s", warning)
    if (omitted_count := len(warnings) - MAX_LOGGED_WARNINGS) > 0:
        log.warning("%d more warnings; `docroute rules check` lists all", omitted_count)


def doubts(file: RuleFile, senders: Collection[str]) -> list[str]:
    """Rules that can never match, names with no logo, and senders with no rule."""
    rules = file.rules
    found = [*_idle_rules(rules), *_names_without_logo(rules, senders), *_unruled(rules, senders)]
    if unnamed := [sender for sender in senders if re.fullmatch(r"group-\d+", sender)]:
        found.append(
            f"not named since `discover`: {', '.join(unnamed)}; use `docroute logos rename`"
        )
    for number, rule in enumerate(rules.rule, start=1):
        if rule.to in rules.destinations and not rule.send_to:
            found.append(f'rule {number} files in a folder; did you mean send_to = "{rule.to}"?')
    return [f"{file.path}: {doubt}" for doubt in found]


def unset_variables(file: RuleFile) -> Iterator[str]:
    """Those that destinations read. A service may have some that a shell has not."""
    for name, table in file.rules.destinations.items():
        for variable in destination_from(table.model_dump(), {}, file.home).variables:
            if not os.environ.get(variable, "").strip():
                yield f"{variable} is not set here, and nothing can be sent to {name} without it"


def missing_folders(file: RuleFile) -> list[str]:
    """Inboxes that are not there, destinations that cannot be made, and shares that hang."""
    directories, mounts = resolve_rule_directories(file), Mounts()
    inbox_paths = [inbox.path for inbox in file.rules.inbox]
    shares = mounts.find_shares(
        {*directories.values(), *inbox_paths, *file.list_review_directories()}
    )
    hung_shares = {str(share) for share in shares if not is_responsive(share)}
    found = [str(ShareTimeoutError(share)) for share in sorted(hung_shares)]

    def is_hung(path: Path) -> bool:
        return bool(hung_shares) and not hung_shares.isdisjoint(map(str, (path, *path.parents)))

    found += [
        f"inbox {number}: there is no folder {path}; make it or mount its share"
        for number, path in enumerate(inbox_paths, start=1)
        if not (is_hung(path) or is_folder(path))
    ]

    @cache
    def find_blocking_file(location: str) -> str | None:
        parent = os.path.dirname(location)  # noqa: PTH120  Hashing a Path costs more than a stat.
        if parent != location and (blocking_file := find_blocking_file(parent)):
            return blocking_file
        return location if is_file(Path(location)) else None

    for number, rule in enumerate(file.rules.rule, start=1):
        paths = (directories[t] for t in rule.folders if not is_hung(directories[t]))
        files = filter(None, (find_blocking_file(str(path)) for path in paths))
        found += [f"rule {number}: {path} is a file, not a folder" for path in files]
    return [f"{file.path}: {doubt}" for doubt in found]


def _idle_rules(rules: Rules) -> Iterator[str]:
    shadowed, ignored = find_shadowed_rules(rules.index), GlobIndex(rules.settings.ignored)

    @cache
    def is_ignored(name: str) -> bool:
        members = rules.index.expand_groups([name])
        return all(filter_supersets(member, ignored.find_matches(member)) for member in members)

    for number, rule in enumerate(rules.rule, start=1):
        for glob in rule.filename or []:
            if glob.startswith(".") or not (is_glob(glob) or "." in glob):
                yield f"rule {number}, filename: {glob!r} must fit a whole name; add a *"
        if number in shadowed:
            yield f"rule {number} never applies; move it above rule {shadowed[number]}"
        elif rule.sender and rules.settings.ignored and all(map(is_ignored, rule.sender)):
            yield f"rule {number} never applies: it names only senders that are ignored"


def _names_without_logo(rules: Rules, senders: Collection[str]) -> Iterator[str]:
    names = list(_names(rules))
    unmatched = GlobIndex(name for _, name in names).find_unmatched(senders)
    choices = [*senders, *(f"@{group}" for group in rules.groups)]
    spellings, hints = SpellingIndex(choices), dict.fromkeys(unmatched, "")
    for name in unmatched[: MAX_HINT_COMPARISONS // max(len(choices), 1)]:
        hints[name] = format_hint(spellings.find_nearest(name))
    for place, name in names:
        if name in hints:
            yield f"{place}: no logo is enrolled for {name!r}{hints[name]}"


def _unruled(rules: Rules, senders: Collection[str]) -> Iterator[str]:
    index = rules.index
    names = {n for rule in index.conditions if rule.status == "identified" for n in rule.senders}
    for sender in senders:
        is_covered = not names.isdisjoint(index.match_sender_names(sender))
        if not (is_covered or rules.settings.ignores(sender)):
            yield f"no rule covers {sender!r}, so its documents go to no-rule/"


def _names(rules: Rules) -> Iterator[tuple[str, str]]:
    """Every name or glob of a sender in the file, after its place."""
    for number, rule in enumerate(rules.rule, start=1):
        yield from ((f"rule {number}, sender", n) for n in rule.sender or [] if n[0] != "@")
    for group, members in rules.groups.items():
        yield from ((f"groups, {group}", member) for member in members)
    yield from ((f"senders, {name}", name) for name in rules.senders)
