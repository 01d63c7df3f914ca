"""Paths as they are written in a rule file."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, ValidationInfo

from docroute.routing.rules.templates import checked_path
from docroute.routing.share_access import resolve_path


def located(written: str | Path, home: Path, *, may_access_shares: bool = True) -> Path:
    """Where a path points that was written in a rule file in `home`."""
    path = home / os.path.expanduser(written)  # noqa: PTH111  Path's form raises on an unknown user.
    return resolve_path(path, may_access_shares=may_access_shares)


def _located(text: object, info: ValidationInfo) -> Path:
    if not isinstance(text, str) or not text.strip():
        raise ValueError("it should be a path in quotes")
    assert info.context is not None
    return located(checked_path(text), info.context["folder"])


Location = Annotated[Path, BeforeValidator(_located)]
"""A setting that is a path. A relative one starts from the rule file's folder."""
