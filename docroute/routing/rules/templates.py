"""Folder and file names made from templates such as `{received:%Y-%m-%d} {sender} {stem}`."""

import os
import re
import unicodedata
from dataclasses import dataclass, fields
from datetime import datetime
from functools import lru_cache
from itertools import takewhile
from pathlib import Path, PurePath
from string import Formatter

from pathvalidate import sanitize_filename

from docroute.names import nearest

MOST_NAME_BYTES = 200  # leaves room under 255 for a number, an extension and a reason file
MOST_SUFFIX_BYTES = 16


@dataclass(frozen=True)
class Fields:
    """What a template may name."""

    sender: str
    stem: str
    received: datetime


FIELD_NAMES = tuple(field.name for field in fields(Fields))


def checked_path(path: str) -> str:
    """The path, unless it would only make a folder with an odd name beside the rule file."""
    if path and min(path) < " ":
        raise ValueError("it holds a control character; write a Windows path in single quotes")
    is_for_windows = os.name != "nt" and re.search(r"\\|^[A-Za-z]:/", path)
    if is_for_windows or re.match(r"\w+://", path):
        raise ValueError("it is not a path on this system; mount the share, and write it with /")
    if re.match(r"\$[A-Za-z{]|%\w+%", path):
        raise ValueError("variables are not expanded; write the path out, or start it with ~")
    try:
        os.fsencode(path)
    except UnicodeEncodeError as error:
        message = f"the file system encoding, {error.encoding}, cannot represent it"
        raise ValueError(f"{message}; use a UTF-8 locale") from error
    return path


def checked(template: str) -> str:
    """The template, if it can be filled; otherwise a ValueError that says why not."""
    if "\0" in template:
        raise ValueError("it holds a NUL character")
    for _, name, spec, conversion in Formatter().parse(template):
        if name is not None and (name not in FIELD_NAMES or conversion):
            known = ", ".join(f"{{{field}}}" for field in FIELD_NAMES)
            meant = None if conversion else nearest(name, FIELD_NAMES)
            hint = f"did you mean {{{meant}}}?" if meant else f"the fields are {known}"
            raise ValueError(f"{{{name}}} is not a field; {hint}")
        if name == "received" and not (spec and "%" in spec and "{" not in spec):
            raise ValueError("{received} needs a strftime format, such as {received:%Y-%m-%d}")
        if spec and name != "received":
            raise ValueError("only {received} takes a format, such as {received:%Y-%m-%d}")
    return template


def checked_stem(template: str) -> str:
    if "/" in template:
        raise ValueError("a file's name cannot hold a /; put folders in `to`")
    return checked(template)


@lru_cache(maxsize=100_000)
def fixed_part(template: str) -> Path:
    """The leading folders of a template that are the same for every document."""
    if "{" not in template:
        return Path(template)
    parts = PurePath(template).parts
    return Path(*takewhile(lambda part: "{" not in part, parts))


def levels_from(template: str, values: Fields) -> list[str]:
    """The folders below the fixed part. No field can add a level, except a date's own `/`."""
    rest = "/".join(PurePath(template).parts[len(fixed_part(template).parts) :])
    return [safe_name(part) for part in _filled(rest, values).split("/") if part]


def stem_from(template: str, values: Fields) -> str:
    return safe_name(_filled(template, values))


def split_name(name: str) -> tuple[str, str]:
    """A file name's stem and extension, both fit for any common file system."""
    path = PurePath(name)
    suffix = path.suffix
    is_extension = suffix.isascii() and suffix[1:].isalnum() and not suffix[1:].isdigit()
    if len(suffix) > MOST_SUFFIX_BYTES or not is_extension:
        return safe_name(name), ""
    return safe_name(path.stem), suffix


def safe_name(text: str) -> str:
    """One visible path component that Windows, macOS and Linux all accept."""
    text = unicodedata.normalize("NFC", text.encode(errors="replace").decode())
    text = text.encode()[:MOST_NAME_BYTES].decode(errors="ignore").strip(". ")
    return str(sanitize_filename(text, replacement_text="_")) or "_"


def _filled(template: str, values: Fields) -> str:
    sender, stem = safe_name(values.sender), safe_name(values.stem)
    return template.format(sender=sender, stem=stem, received=values.received)
