"""The folders that a clerk can send to: those of the rules, and new ones beside them."""

from collections import Counter
from pathlib import PurePath

from pathvalidate import is_valid_filename

from docroute.errors import DeskError
from docroute.names import folded, is_inside, is_litter, printable
from docroute.routing.rules.file import RuleFile
from docroute.routing.rules.schema import Rule
from docroute.routing.rules.templates import fixed_part

DEFAULT_HOME = PurePath("departments")

# Holds the latest rule file, which is not hashable. The reference keeps its id from being reused.
_cache: dict[int, tuple[RuleFile, dict[str, Rule]]] = {}


def departments(file: RuleFile) -> dict[str, Rule]:
    """By name, each as a rule with no conditions. Renaming and copies that all agree on go too."""
    if not (cached := _cache.get(id(file))):
        cached = file, _build_departments(file)
        _cache.clear()
        _cache[id(file)] = cached
    return cached[1]


def _build_departments(file: RuleFile) -> dict[str, Rule]:
    by_folder: dict[str, list[Rule]] = {}
    for rule in file.rules.rule:
        by_folder.setdefault(rule.way, []).append(rule)
    short = {to: fixed_part(to).name or to for to in by_folder}
    uses = Counter(map(folded, short.values()))
    names = {printable(name if uses[folded(name)] == 1 else to): to for to, name in short.items()}
    return {name: _common(by_folder[names[name]]) for name in sorted(names, key=folded)}


def department(typed: str, file: RuleFile) -> Rule:
    """A name is never a path, so a clerk cannot send documents to anywhere on the server."""
    for name, rule in departments(file).items():
        if folded(name) == folded(typed):
            return rule
    if not is_valid_filename(typed) or is_litter(typed) or set(typed) & set("{}$%"):
        raise DeskError(
            "invalid",
            f"“{typed}” cannot name a department: it must not start with . or ~, end with a dot, "
            'or hold any of / \\ : * ? " < > | { } $ %',
        )
    to = (_home(file) / typed).as_posix()
    folder, reviews = file.folder(to), file.list_review_directories()
    if file.bar_on(folder) or any(folder == each or is_inside(each, folder) for each in reviews):
        raise DeskError("invalid", f"“{typed}” is one of docroute's own folders; choose another")
    return Rule(to=to)


def _home(file: RuleFile) -> PurePath:
    """The folder that holds most of the departments."""
    parents = Counter(fixed_part(rule.to).parent for rule in file.rules.rule if rule.to)
    homes = (parent for parent, _ in parents.most_common() if parent.name not in ("", ".."))
    return next(homes, DEFAULT_HOME)


def _common(rules: list[Rule]) -> Rule:
    """A rule's own settings for a destination may name its sender, so they are left behind."""
    first, *others = map(_get_actions, rules)
    shared = {key: value for key, value in first.items() if all(o[key] == value for o in others)}
    return Rule.model_validate({key: value for key, value in shared.items() if value})


def _get_actions(rule: Rule) -> dict[str, object]:
    send_to = [sending.destination for sending in rule.send_to]
    return {"to": rule.to, "rename": rule.rename, "copy_to": rule.copy_to, "send_to": send_to}
