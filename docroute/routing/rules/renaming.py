"""Renames a sender in the text of a rule file. Every byte outside the changed names is kept."""

import glob
import json
import re
import tomllib
from collections.abc import Iterator

from docroute.names import fits, folded
from docroute.routing.rules.toml_spans import (
    Span,
    Statement,
    decode_token,
    normalize_line_breaks,
    parse_statements,
)

type _Edit = tuple[Span, str]


def is_exact_name(pattern: str, sender: str) -> bool:
    """Whether `pattern` is the name of `sender`, and not just a glob that matches it."""
    return folded(pattern) in (folded(sender), folded(glob.escape(sender)))


def rename_sender_in_text(text: str, old: str, new: str) -> str:
    """Return `text`, a valid rule file or part of one, with `new` matched wherever `old` is.

    The name `old` is replaced. A glob that matches only `old` stays, and `new` is added after it.
    Applying this to its own result changes nothing.
    """
    source = normalize_line_breaks(text)
    statements = parse_statements(source)
    edits = list(_edit_senders_table(source, statements, old, new))
    for statement in statements:
        if statement.path == ("rule", "sender") or statement.path[:-1] == ("groups",):
            edits += _edit_names(source, statement, old, new)
    for span, replacement in sorted(edits, key=lambda edit: -edit[0].start):
        text = text[: span.start] + replacement + text[span.end :]
    return text


def _edit_names(text: str, statement: Statement, old: str, new: str) -> Iterator[_Edit]:
    """Edit the value of a rule's `sender`, or of a group."""
    names = {span: decode_token(text, span) for span in statement.strings}
    names = {span: name for span, name in names.items() if not name.startswith("@")}
    matches = [span for span, name in names.items() if fits(old, name)]
    if exact_matches := [span for span in matches if is_exact_name(names[span], old)]:
        yield from ((span, _quote_name(new, text[span.start])) for span in exact_matches)
    elif matches and not any(fits(new, name) for name in names.values()):
        span = matches[0]
        both = f"{text[span.start : span.end]}, {_quote_name(new, text[span.start])}"
        yield span, f"[{both}]" if span == statement.value_span else both


def _edit_senders_table(
    text: str, statements: list[Statement], old: str, new: str
) -> Iterator[_Edit]:
    senders = tomllib.loads(text.removeprefix("\ufeff")).get("senders", {})
    ignored = [name for name, table in senders.items() if table.get("ignore")]
    old_keys = [name for name in senders if is_exact_name(name, old)]
    has_new_key = folded(old) != folded(new) and any(is_exact_name(name, new) for name in senders)
    globs = [name for name in ignored if fits(old, name) and name not in old_keys]
    # One table is renamed, and any other for the same sender is deleted: TOML allows no duplicate.
    kept_keys = [name for name in old_keys if name in ignored] or ([] if globs else old_keys)
    renamed_key = None if has_new_key else next(iter(kept_keys), None)
    entries = [s for s in statements if s.path[0] == "senders" and len(s.path) > 1]
    for statement in entries:
        key_span = _find_sender_key(statement)
        if statement.path[1] == renamed_key:
            if key_span:
                yield key_span, _quote_key(new, text[key_span.start])
        elif statement.path[1] in old_keys and (key_span or not statement.is_inline):
            yield _extend_for_deletion(text, statement), ""
    if globs and not (renamed_key or has_new_key or any(fits(new, name) for name in ignored)):
        model = next(s for s in entries if s.path[1] == globs[0] and _find_sender_key(s))
        yield _add_ignored_sender(text, model, new)


def _find_sender_key(statement: Statement) -> Span | None:
    """Return the span of NAME in `senders.NAME`, if `statement` itself spells it."""
    index = 1 - (len(statement.path) - len(statement.key_spans))
    return statement.key_spans[index] if index >= 0 else None


def _add_ignored_sender(text: str, model: Statement, sender: str) -> _Edit:
    """Add `sender` in the syntax of `model`, the statement that names an ignored glob."""
    line_break, key = "\r\n" if "\r\n" in text else "\n", _quote_key(sender, "")
    if model.value_span is None or not (key_span := _find_sender_key(model)):
        lines = ["", f"[senders.{key}]", "ignore = true", ""]
        separator = "" if text.endswith("\n") else line_break
        return Span(len(text), len(text)), separator + line_break.join(lines)
    prefix = text[model.span.start : key_span.start]
    pair = f"{prefix}{key}.ignore = true"
    if model.is_inline:
        return Span(model.span.start, model.span.start), f"{pair}, "
    indentation = text[text.rfind("\n", 0, model.span.start) + 1 : model.span.start]
    return Span(model.span.start, model.span.start), pair + line_break + indentation.strip("\ufeff")


def _extend_for_deletion(text: str, statement: Statement) -> Span:
    """Include the comma or the line break after `statement`, but keep its comment."""
    pattern = r"(\s*,[ \t]*)?" if statement.is_inline else r"[ \t]*(\r?\n)?"
    suffix = re.compile(pattern).match(text, statement.span.end)
    return Span(statement.span.start, suffix.end() if suffix else statement.span.end)


def _quote_name(sender: str, quote: str) -> str:
    name = glob.escape(sender)
    if quote == "'" and "'" not in name and name.isprintable():
        return f"'{name}'"
    return json.dumps(name, ensure_ascii=False)


def _quote_key(sender: str, first_character: str) -> str:
    is_bare = first_character not in ('"', "'") and re.fullmatch(r"[A-Za-z0-9_-]+", sender)
    return sender if is_bare else _quote_name(sender, first_character)
