"""Adding and removing a rule, and renaming a sender. Every other byte of the rule file is kept."""

import glob
import json
import os
import re
import tomllib
from pathlib import Path

from docroute.errors import RuleFileError
from docroute.routing.delivery.access import access_of, restore_access
from docroute.routing.delivery.disk import flush
from docroute.routing.rules.file import read_rule_file
from docroute.routing.rules.renaming import rename_sender_in_text
from docroute.routing.rules.schema import Rule, Rules
from docroute.routing.rules.toml_spans import normalize_line_breaks

_HEADING = re.compile(r"""(^[ \t]*#.*\n)*^[ \t]*\[\[[ \t]*["']?rule["']?[ \t]*]]""", re.MULTILINE)


def add_rule(path: Path, sender: str, way: Rule) -> str:
    """Send the sender that way. Returns the text that was put in.

    It goes above the first rule that takes all of the sender's documents, and so below the
    exceptions, such as a rule for contracts.
    """
    rules, text = read_rule_file(path).rules, _read(path)
    keys = {"sender": glob.escape(sender)} | way.model_dump(exclude_unset=True)
    lines = ["[[rule]]", *(f"{k} = {json.dumps(v, ensure_ascii=False)}" for k, v in keys.items())]
    end, place = "\r\n" if "\r\n" in text else "\n", _place(rules, sender)
    block, starts = end.join(lines) + end, [heading.start() for heading in _HEADING.finditer(text)]
    if place < len(starts):
        block, at = block + end, starts[place]
    else:
        block, at = end * (1 if text.endswith("\n") else 2) + block, len(text)
    edited, wanted = text[:at] + block + text[at:], _table(text)
    wanted.setdefault("rule", []).insert(place, keys)
    if _table(edited) != wanted:
        raise RuleFileError(
            f"{path}: its rules are not all under [[rule]] headings; add this one by hand"
        )
    _write(path, edited)
    return block


def remove_rule(path: Path, block: str) -> bool:
    """Whether the text that `add_rule` put in was still there, with nothing added to its rule."""
    text = _read(path)
    edited, wanted = text.replace(block, "", 1), _table(text)
    if edited == text or (added := _table(block)["rule"][0]) not in wanted.get("rule", []):
        return False
    wanted["rule"].remove(added)
    if {"rule": []} | _table(edited) != wanted:
        return False
    _write(path, edited)
    return True


def rename_sender(path: Path, old: str, new: str, *, dry_run: bool = False) -> bool:
    """Make the rule file match `new` wherever it matches `old`. Return whether it changes.

    With `dry_run`, only raise the `RuleFileError` that the change would.
    """
    text = _read(path)
    if not _table(text):
        raise RuleFileError(f"{path}: it is not valid TOML; fix it, and run the command again")
    if (edited := rename_sender_in_text(text, old, new)) == text:
        return False
    if not _table(edited):
        raise RuleFileError(f"{path}: cannot rename {old!r} in its layout; edit it by hand first")
    if not dry_run:
        _write(path, edited)
    elif not all(os.access(each, os.W_OK) for each in (path, path.resolve().parent)):
        raise RuleFileError(f"{path}: it names {old!r}, but it or its directory is read-only")
    return True


def _place(rules: Rules, sender: str) -> int:
    for number in rules.index.find_sender_rules(sender):
        if not rules.rule[number - 1].has_conditions:
            return number - 1
    return len(rules.rule)


def _table(text: str) -> dict[str, list[object]]:
    """Empty if it is not TOML."""
    try:
        return tomllib.loads(normalize_line_breaks(text.removeprefix("\ufeff")))
    except tomllib.TOMLDecodeError:
        return {}


def _read(path: Path) -> str:
    return path.read_bytes().decode(errors="surrogateescape")


def _write(path: Path, text: str) -> None:
    """In one step, so that neither a watcher nor a crash meets half a file."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.part")
    try:
        path.open("ab").close()  # A file that has been made read-only is not replaced either.
        draft.write_bytes(text.encode(errors="surrogateescape"))
        restore_access(draft, access_of(path))
        flush(draft)
        draft.replace(path)
        flush(path.parent)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise RuleFileError(f"{path}: cannot change it: {error.strerror}") from error
