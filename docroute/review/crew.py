"""The desk's workers, and the rules and logos that they go by."""

import hashlib
import threading
import time
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, cast

from docroute import __version__
from docroute.batch.pool import Pool
from docroute.batch.tasks import Errand, run_with_all_patterns
from docroute.batch.worker import Loaded
from docroute.errors import UnreadableError
from docroute.identify.folder import LogoFile, logo_file
from docroute.names import folded, printable
from docroute.results import Result
from docroute.routing.inbox.edition import Edition, Logos
from docroute.routing.rules.file import RuleFile
from docroute.routing.rules.plan import Planner

BUSY_SECONDS = 60  # after a job, for which changes to the logos are looked for more often


@dataclass(frozen=True)
class Setup:
    """The rules and logos at one moment."""

    planner: Planner
    loaded: Loaded
    logos: Logos

    @property
    def file(self) -> RuleFile:
        return self.planner.file

    @cached_property
    def edition(self) -> str:
        """It changes when any verdict or plan could."""
        problems = self.planner.missing_senders.problems
        return _key((__version__, self.loaded.model, self.file.stamp, self.logos, problems))

    @cached_property
    def references(self) -> dict[str, LogoFile]:
        """By a key that changes with the file, so that no request ever names a path."""
        folder = self.file.rules.logos
        return {_key(each): logo_file(folder, folder / each[0]) for each in self.logos.items()}

    @cached_property
    def senders(self) -> dict[str, dict[str, LogoFile]]:
        """In order of name, each with its references."""
        spellings: dict[str, str] = {}
        senders: dict[str, dict[str, LogoFile]] = {}
        for key, file in self.references.items():
            name = spellings.setdefault(folded(file.sender), file.sender)
            senders.setdefault(name, {})[key] = file
        return dict(sorted(senders.items(), key=lambda each: folded(each[0])))

    def enrolled(self, typed: str) -> str | None:
        """The sender of this name, as the logos folder spells it."""
        return self._spellings.get(folded(typed))

    def key_of(self, reference: str | None) -> str | None:
        return _key((reference, self.logos[reference])) if reference in self.logos else None

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {folded(form): name for name in self.senders for form in (printable(name), name)}


class Crew:
    """For any thread. Reading `setup` never waits."""

    def __init__(self, file: RuleFile, pool: Pool) -> None:
        self._pool, self._lock, self._last_job = pool, threading.Lock(), time.monotonic()
        self._edition = Edition(file, pool, has_desk=True, is_quiet=True)
        self.setup = self._setup()

    @property
    def problems(self) -> list[str]:
        return self._edition.problems

    def follow(self, *, at_once: bool = False) -> Setup:
        """Take up changes to the rules and logos: when they have settled, or `at_once`."""
        with self._lock:
            if at_once:
                self._edition.follow_at_once()
            else:
                is_busy = time.monotonic() < self._last_job + BUSY_SECONDS
                self._edition.follow(lambda _: None, is_busy=is_busy)
            if self._edition.planner is not self.setup.planner:
                self.setup = self._setup()
            return self.setup

    def ask(self, path: Path, errand: Errand[Any], *, is_urgent: bool = True) -> Any:
        """The errand's answer, or a `Result` with the error."""
        self._last_job = time.monotonic()
        # A clerk can assign any sender to the document, so any rule can be reached.
        errand = partial(run_with_all_patterns, errand)
        return self._pool.submit(str(path), errand, is_urgent=is_urgent).result()

    def require[Answer](
        self, path: Path, errand: Errand[Answer], *, is_urgent: bool = True
    ) -> Answer:
        """The same, but raises `UnreadableError`."""
        answer = self.ask(path, errand, is_urgent=is_urgent)
        if isinstance(answer, Result) and answer.status == "error" and answer.reason:
            raise UnreadableError(answer.reason, answer.message or "")
        return cast(Answer, answer)

    def _setup(self) -> Setup:
        return Setup(self._edition.planner, self._edition.loaded, self._edition.logos)


def _key(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:20]
