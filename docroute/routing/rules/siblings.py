"""Finds the rule files that use a logos directory."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from docroute.errors import RuleFileError
from docroute.names import folded, is_litter
from docroute.routing.rules.file import RuleFile, read_rule_file
from docroute.routing.rules.locations import located

_RULE_FILE_HEADER = re.compile(r"^\s*\[+\s*(rule|inbox|groups|senders)\b", re.MULTILINE)
_LOGOS_KEY = re.compile(r"""^\s*logos\s*=\s*(["'])(?P<path>[^\0]*?)\1""", re.MULTILINE)

log = logging.getLogger("docroute")


def find_rule_files(logos: Path, known_paths: Iterable[Path], sender: str) -> list[RuleFile]:
    """Return those of `known_paths` and of the `*.toml` files near them that use `logos`.

    The working directory and the parent of `logos` are searched too. Raises `RuleFileError` for
    an invalid rule file that uses `logos` and mentions `sender`.
    """
    paths = [path.parent.resolve() / path.name for path in known_paths]
    directories = {Path.cwd(), logos.absolute().parent, *(path.parent for path in paths)}
    for directory in sorted({directory.resolve() for directory in directories}):
        candidates = sorted(directory.glob("*.toml", case_sensitive=False))
        paths += (path for path in candidates if not is_litter(path.name))
    logos = logos.resolve()
    files = _read_rule_files(dict.fromkeys(paths), logos, sender)
    return [file for file in files if file.rules.logos == logos]


def _read_rule_files(paths: Iterable[Path], logos: Path, sender: str) -> Iterator[RuleFile]:
    for path in paths:
        try:
            text = path.read_text("utf-8-sig", errors="replace")
        except OSError as error:
            log.warning("%s is skipped: %s", path, error.strerror)
            continue
        try:
            yield read_rule_file(path)
        except RuleFileError as error:
            logos_key = _LOGOS_KEY.search(text)
            own_logos = located(logos_key["path"] if logos_key else "logos", path.parent)
            if own_logos != logos or not _RULE_FILE_HEADER.search(text):
                continue
            if re.search(rf"(?<!\w){re.escape(folded(sender))}(?!\w)", folded(text)):
                raise RuleFileError(f"{error}\n{path} mentions {sender!r}; fix it first") from error
            log.warning("%s is skipped: it is not a valid rule file", path)
