"""Locates the keys and values of a valid TOML text, so that single tokens can be replaced."""

import re
import tomllib
from dataclasses import dataclass

type KeyPath = tuple[str, ...]
"""The keys from the top of the document. Array indexes are left out."""

_TOKEN = re.compile(
    r"""
    (?P<blank> [ \t\r\n\ufeff]+ | \#[^\r\n]* )
    | "{3} (?: \\. | [^\\] )*? "{3,5} | '{3} .*? '{3,5}
    | " (?: \\. | [^"\\] )* " | ' [^']* '
    | [][{}=,.]
    | [^][{}=,.\#"' \t\r\n]+
    """,
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Statement:
    """A table header or a key/value pair. `key_spans` locates the last keys of `path`."""

    path: KeyPath
    key_spans: list[Span]
    span: Span
    value_span: Span | None
    """None for a table header."""
    strings: list[Span]
    """The value if it is a string, or the strings that are its elements."""
    is_inline: bool
    """Whether it is inside an inline table."""


def normalize_line_breaks(text: str) -> str:
    """Replace each lone CR by LF, as reading a rule file does. Offsets do not change."""
    return re.sub(r"\r(?!\n)", "\n", text)


def decode_token(text: str, span: Span) -> str:
    """Return the value of the string or the key at `span`."""
    token = text[span.start : span.end]
    if token[0] not in "\"'":
        return token
    if "\\" in token or token.startswith(('"""', "'''")):
        return str(tomllib.loads(f"value = {token}")["value"])
    return token[1:-1]


def parse_statements(text: str) -> list[Statement]:
    """Return every statement of `text`, which `tomllib` must accept."""
    return _Parser(text).parse_document()


class _Parser:
    def __init__(self, text: str) -> None:
        self._text, self._position = text, 0
        self._tokens = [Span(*m.span()) for m in _TOKEN.finditer(text) if not m["blank"]]
        self._statements: list[Statement] = []

    def parse_document(self) -> list[Statement]:
        table: KeyPath = ()
        while self._position < len(self._tokens):
            if self._peek_character() == "[":
                table = self._parse_header()
            else:
                self._parse_pair(table, is_inline=False)
        return self._statements

    def _peek_character(self) -> str:
        is_at_end = self._position == len(self._tokens)
        return "" if is_at_end else self._text[self._tokens[self._position].start]

    def _take_token(self) -> Span:
        self._position += 1
        return self._tokens[self._position - 1]

    def _skip_token(self, character: str) -> bool:
        is_next = self._peek_character() == character
        self._position += is_next
        return is_next

    def _get_parsed_span(self, start: int) -> Span:
        return Span(start, self._tokens[self._position - 1].end)

    def _parse_key(self) -> tuple[KeyPath, list[Span]]:
        spans = [self._take_token()]
        while self._skip_token("."):
            spans.append(self._take_token())
        return tuple(decode_token(self._text, span) for span in spans), spans

    def _parse_header(self) -> KeyPath:
        start, is_array = self._take_token().start, self._skip_token("[")
        path, key_spans = self._parse_key()
        self._position += 2 if is_array else 1
        span = self._get_parsed_span(start)
        self._statements.append(Statement(path, key_spans, span, None, [], is_inline=False))
        return path

    def _parse_pair(self, table: KeyPath, *, is_inline: bool) -> None:
        keys, key_spans = self._parse_key()
        self._skip_token("=")
        value_start = self._tokens[self._position].start
        strings = self._parse_value(table + keys)
        span, value_span = (
            self._get_parsed_span(key_spans[0].start),
            self._get_parsed_span(value_start),
        )
        pair = Statement(table + keys, key_spans, span, value_span, strings, is_inline)
        self._statements.append(pair)

    def _parse_value(self, path: KeyPath) -> list[Span]:
        """Consume one value, and return the spans of its strings outside inline tables."""
        strings: list[Span] = []
        if self._skip_token("["):
            while not self._skip_token("]"):
                strings += self._parse_value(path)
                self._skip_token(",")
        elif self._skip_token("{"):
            while not self._skip_token("}"):
                self._parse_pair(path, is_inline=True)
                self._skip_token(",")
        elif self._peek_character() in "\"'":
            strings.append(self._take_token())
        else:  # A float or a date can be several tokens.
            end = self._take_token().end
            while self._peek_character() not in ",]}" and not self._has_following_line_break(end):
                end = self._take_token().end
        return strings

    def _has_following_line_break(self, offset: int) -> bool:
        return "\n" in self._text[offset : self._tokens[self._position].start]
