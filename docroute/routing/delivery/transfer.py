"""A transfer: the files that one decision takes away and puts down, all or none."""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from docroute.names import CLAIM_SUFFIX, OWN_PREFIX
from docroute.routing.delivery.access import AccessLimit
from docroute.routing.ledger.entry import Entry, File, Role
from docroute.routing.stamp import Stamp

RETAINED_DIRECTORY = "retained"
RETAINED_SUFFIX = ".retained"


class Phase(StrEnum):
    """What the journal says of a transfer, and so what is done with it after a crash."""

    STAGING = "staging"  # Nothing shows at a destination yet. It is abandoned.
    PUBLISHING = "publishing"  # The drafts are whole and the names chosen. It is carried through.
    CLEARING = "clearing"  # It is delivered and recorded. Its hidden files are removed.
    ABANDONED = "abandoned"  # What was taken is put back, and the drafts are removed.


@dataclass(frozen=True)
class Take:
    """A file that is to leave its place, as it was when it was read."""

    path: Path
    sha256: str
    stamp: Stamp


@dataclass(frozen=True)
class Part:
    """A file to be written: the bytes of `source`, or `text`. Its name is a stem and `ending`."""

    role: Role
    ending: str
    sha256: str
    source: Path | None = None
    text: str | None = None
    access: str | None = None
    """Set if it is to get its old access back instead of that of its folder."""


@dataclass
class Put:
    """A document, followed by the files that share its stem. `number` sets it apart if need be."""

    base: Path
    folder: Path
    stem: str
    parts: list[Part]
    avoided: tuple[str, ...] = ()
    """Endings that no other file with its stem may have."""
    number: int = 1
    access_limit: AccessLimit = field(default_factory=AccessLimit)

    def target(self, part: Part) -> Path:
        return self.named(self.number, part.ending)

    def named(self, number: int, ending: str) -> Path:
        return self.folder / numbered_name(self.stem, number, ending)


@dataclass(eq=False)
class Transfer:
    """Its hidden files are named by its token, so the journal can always find them."""

    entry: Entry
    takes: list[Take]
    puts: list[Put]
    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    phase: Phase = Phase.STAGING
    retain_seconds: float = 0
    """How long the first of `takes` is kept after the delivery."""
    shares: tuple[Path, ...] = ()
    """The mount points whose lock guards it, if a child process has started it."""

    def list_directories(self) -> set[Path]:
        """Return the directories that the transfer reads or writes."""
        sources = [self.entry.source, *(take.path for take in self.takes)]
        return {path.parent for path in sources} | {put.folder for put in self.puts}

    def claim(self, take: Take) -> Path:
        """What a taken file is renamed to, which frees its name for the next scan."""
        return take.path.with_name(self._hidden(f"{self.takes.index(take)}{CLAIM_SUFFIX}"))

    def drafts(self, put: Put) -> Iterator[tuple[Part, Path]]:
        for number, part in enumerate(put.parts):
            yield part, put.folder / self._hidden(f"{number}.part")

    def marker(self, put: Put) -> Path:
        """While this is there, a missing draft has been published: a clean-up would take both."""
        return put.folder / self._hidden("staged.part")

    def scratch(self, put: Put) -> Path:
        return put.folder / self._hidden("again.part")

    def outcome(self) -> Entry:
        files = (File(p.role, put.target(p), p.sha256) for put in self.puts for p in put.parts)
        return replace(self.entry, files=tuple(files))

    def _hidden(self, ending: str) -> str:
        return f"{OWN_PREFIX}{self.token}-{ending}"


def list_retained_paths(token: str, source: Path, state_directory: Path) -> tuple[Path, Path]:
    """Return where the `source` of transfer `token` is kept: by preference, and across disks."""
    return (
        state_directory / RETAINED_DIRECTORY / token,
        source.with_name(f"{OWN_PREFIX}{token}{RETAINED_SUFFIX}"),
    )


def get_retained_token(path: str) -> str:
    """Return the token in the hidden name at `path` of a retained source."""
    return path.rpartition(OWN_PREFIX)[2].removesuffix(RETAINED_SUFFIX)


def numbered_name(stem: str, number: int, ending: str) -> str:
    return f"{stem}{ending}" if number == 1 else f"{stem} ({number}){ending}"
