"""The manifest of a backup: what the archive contains, and where that came from.

A member's name is a root, such as `logos` or `review-1`, and a path within that root's directory.
"""

import json
import os
import re
from dataclasses import dataclass
from pathlib import PurePath
from typing import Annotated, Self

from pydantic import Field, TypeAdapter

from docroute.routing.ledger.database import FILE_NAME as LEDGER_FILE_NAME

FORMAT_VERSION = 1
WORKSPACE_ROOT = "workspace"
LEDGER_MEMBER = f"state/{LEDGER_FILE_NAME}"
STATE_FILE_MEMBERS = ("state/desk.token", "state/senders.jsonl")
_ROOT_PATTERN = re.compile(r"workspace|state|logos|model|outbox|(inbox|review|unfinished)-[0-9]+")

type _OwnerId = Annotated[int, Field(ge=0, lt=2**32)]


@dataclass(frozen=True)
class Member:
    """A regular file, or a directory if `sha256` is None."""

    name: str
    mode: Annotated[int, Field(ge=0, le=0o7777)]
    uid: _OwnerId
    gid: _OwnerId
    mtime_ns: Annotated[int, Field(gt=-(2**63), lt=2**63)]
    sha256: str | None = None

    @property
    def root(self) -> str:
        return self.name.partition("/")[0]

    @property
    def relative_path(self) -> str:
        return self.name.partition("/")[2]


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """Paths are absolute, and are those of the workspace that was backed up."""

    version: int = FORMAT_VERSION
    created: str
    rule_file: str
    ledger_base: str
    """The directory that the ledger's relative paths start from."""
    roots: dict[str, str]
    top_directories: list[str]
    """The members that a restore recreates whole if they are missing."""
    omissions: list[str]
    """Why each file or directory that belongs in the backup is not in it."""
    members: list[Member]

    @property
    def rule_file_member(self) -> str:
        return f"{WORKSPACE_ROOT}/{PurePath(self.rule_file).name}"

    def encode_json(self) -> bytes:
        return json.dumps(self, default=vars).encode()

    @classmethod
    def parse_json(cls, content: bytes) -> Self:
        """Raises `ValueError` for another format version, or for a name that leaves its root."""
        table = json.loads(content)
        if isinstance(table, dict) and (version := table.get("version")) != FORMAT_VERSION:
            raise ValueError(f"its format version is {version!r}; upgrade docroute to read it")
        manifest: Self = TypeAdapter(cls).validate_python(table)
        for name in [*(member.name for member in manifest.members), *manifest.top_directories]:
            root, *parts = name.split("/")
            if not (_ROOT_PATTERN.fullmatch(root) and all(map(_is_plain_name, parts))):
                raise ValueError(f"the member name {name!r} is not a safe relative path")
        file_names = {member.name for member in manifest.members if member.sha256}
        for name in sorted({manifest.rule_file_member, LEDGER_MEMBER} - file_names):
            raise ValueError(f"its manifest does not list {name!r}")
        return manifest


def _is_plain_name(part: str) -> bool:
    is_reserved = os.name == "nt" and (":" in part or "\\" in part or part.endswith((".", " ")))
    return part not in ("", ".", "..") and "\0" not in part and not is_reserved
