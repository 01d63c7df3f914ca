"""Pages from templates. Whatever is put in one is shown as text."""

from collections.abc import Mapping
from functools import cache
from pathlib import PurePath
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.responses import HTMLResponse

from docroute.names import printable

_OUTCOMES = {
    "filed": "Filed",
    "sending": "Being sent",
    "unknown": "Unknown sender",
    "uncertain": "Not sure",
    "no-rule": "No rule",
    "duplicate": "Duplicate",
    "failed": "Unreadable",
    "undone": "Taken back",
    "split": "Split",
    "set-aside": "Set aside",
}


def page(template: str, status: int = 200, **values: object) -> HTMLResponse:
    return HTMLResponse(_environment().get_template(f"{template}.html").render(values), status)


def sentence(message: str | None) -> str:
    """A message as docroute words it for logs, made fit for a page."""
    text = (message or "").rstrip(".")
    first = text.partition(" ")[0]
    return text and f"{text[0].upper() if first.isalpha() else text[0]}{text[1:]}."


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("docroute.web"),
        autoescape=True,
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals["outcomes"] = _OUTCOMES
    environment.filters |= {"sentence": sentence, "counted": _counted, "query": _query}
    return environment


def _as_text(value: object) -> object:
    """A name can hold control characters, and bytes that are no text at all."""
    if isinstance(value, Markup) or not isinstance(value, str | PurePath):
        return "" if value is None else value
    return printable(str(value))


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _query(values: Mapping[str, object]) -> str:
    return urlencode({name: value for name, value in values.items() if value}, errors="replace")
