"""The rules and logos in force, and taking up changes to them."""

import logging
import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from docroute.batch.pool import Pool
from docroute.batch.worker import Loaded
from docroute.errors import DeliveryError, DocrouteError, LogoError, RuleFileError
from docroute.identify.folder import logo_files
from docroute.identify.rename_plan import JOURNAL_NAME
from docroute.routing.rules.doubts import doubts, log_warnings, unset_variables
from docroute.routing.rules.file import RuleFile, read_rule_file
from docroute.routing.rules.plan import Planner
from docroute.routing.sender_history import find_missing_senders
from docroute.routing.share_access import probe_shares
from docroute.routing.stamp import Stamp

QUIET_SECONDS = 0.4  # an editor may save in several steps, and a half-written file can be valid
RETRY_SECONDS = 10
RENAME_TIMEOUT_SECONDS = 5  # then other senders are routed again, though the rename is unfinished
# The shortest pause between looks at the logos: in seconds, and in times the last look's cost.
PAUSE_WHEN_IDLE = (2.0, 500)
PAUSE_WHEN_BUSY = (0.02, 30)

log = logging.getLogger("docroute")

Logos = dict[str, Stamp | None]


@dataclass
class Sighting:
    """How the rule file and the logos looked, and since when."""

    rules: Stamp | None
    logos: Logos
    rename_journal: Stamp | None
    since: float = field(default_factory=time.monotonic, compare=False)


class Edition:
    """A broken edit leaves the old rules in force. Without usable logos, documents wait."""

    planner: Planner

    def __init__(
        self, file: RuleFile, pool: Pool, *, has_desk: bool = False, is_quiet: bool = False
    ) -> None:
        """With a review desk to teach it, a workspace may start with no logos."""
        self._tell = (lambda *_: None) if is_quiet else log.log
        self._pool, self.file, self._has_desk, self._is_quiet = pool, file, has_desk, is_quiet
        self._looked, self._cost, self._tried = -math.inf, 0.0, -math.inf
        self._seen = self._taken = Sighting(file.stamp, self._logos(file), _stat_journal(file))
        self._adopt(file, self._load(file))
        self._rules_problem: str | None = None
        self._logos_problem: str | None = None
        self._share_problem: str | None = None

    @property
    def is_usable(self) -> bool:
        """False while an edit is settling, so that no document goes by rules that are outdated."""
        return self._seen == self._taken and not self._logos_problem

    @property
    def logos(self) -> Logos:
        """The files of the logos in force, by their names within the folder."""
        return self._taken.logos

    @property
    def problems(self) -> list[str]:
        unusable = (f"no logo of {sender} can be used" for sender in self.loaded.unusable)
        missing = self.planner.missing_senders.problems
        own = [self._share_problem, self._rules_problem, self._logos_problem]
        return list(filter(None, [*own, *unusable, *missing]))

    @property
    def next_look(self) -> float:
        if self._seen != self._taken:
            is_renaming = self._seen.rename_journal not in (None, self._taken.rename_journal)
            return self._seen.since + (RENAME_TIMEOUT_SECONDS if is_renaming else QUIET_SECONDS)
        # The cause of a problem may lie elsewhere: a folder yet to be made, or its permissions.
        has_problem = self._rules_problem or self._logos_problem or self._has_missing_senders()
        return self._tried + RETRY_SECONDS if has_problem else math.inf

    def follow(self, accept: Callable[[RuleFile], None], *, is_busy: bool) -> None:
        """Take up a settled change. `accept` may refuse new rules with a `DocrouteError`."""
        try:
            probe_shares([self.file.home, self.file.rules.logos])
            self._share_problem = None
        except DeliveryError as error:
            self._share_problem = f"{error}; the rules and logos in force stay so until it does"
            self._seen, self._tried = self._taken, time.monotonic()
            return
        seconds, costs = PAUSE_WHEN_BUSY if is_busy else PAUSE_WHEN_IDLE
        now = time.monotonic()
        is_due = now >= min(self._looked + max(seconds, costs * self._cost), self.next_look)
        logos = self._logos(self.file) if is_due else self._seen.logos
        if (seen := self._build_sighting(logos)) != self._seen:
            self._seen = seen
        if now >= self.next_look:
            self._take(accept)

    def follow_at_once(self) -> None:
        """Take up changes that are known to be complete, because the caller has made them."""
        self._seen = self._build_sighting(self._logos(self.file))
        self._take(lambda _: None)

    def _build_sighting(self, logos: Logos) -> Sighting:
        return Sighting(Stamp.at(self.file.path, follow=True), logos, _stat_journal(self.file))

    def _take(self, accept: Callable[[RuleFile], None]) -> None:
        """A rename changes the rules and the logos together, so they are loaded together."""
        seen, taken, loaded = self._seen, self._taken, self.loaded
        needs_logos = bool(self._logos_problem) or replace(seen, rules=taken.rules) != taken
        if seen.rules != taken.rules or self._rules_problem:
            self._take_rules(accept, needs_logos=needs_logos)
        if needs_logos and self.loaded is loaded:
            self._take_logos()
        elif seen == taken and self._has_missing_senders():
            self._refresh_missing_senders()
        self._taken, self._tried = self._seen, time.monotonic()

    def _has_missing_senders(self) -> bool:
        return bool(self.planner.missing_senders.problems)

    def _refresh_missing_senders(self) -> None:
        """`logos remove` can confirm a deletion without changing the rules or the logos."""
        loaded = self.loaded
        with suppress(DocrouteError, OSError):  # The documents are held until a later attempt.
            missing_senders = find_missing_senders(self.file, loaded.senders, save=False)
            if missing_senders.problems != self.planner.missing_senders.problems:
                self.planner = Planner(self.file, loaded.senders, loaded.unusable, missing_senders)

    def _take_logos(self) -> None:
        try:
            self._adopt(self.file, self._load(self.file))
        except (DocrouteError, OSError) as error:
            self._logos_problem = f"{error}; documents wait until that is put right"
        else:
            self._logos_problem = None
            self._tell(logging.INFO, "the logos have changed: %d senders", len(self.loaded.senders))

    def _take_rules(self, accept: Callable[[RuleFile], None], *, needs_logos: bool) -> None:
        old = self.file
        try:
            new = read_rule_file(old.path)
            if new.rules.state != old.rules.state:
                raise RuleFileError(f"{old.path}: a new `state` needs a restart")
            accept(new)
            if needs_logos or _for_workers(new) != _for_workers(old):
                logos = self._logos(new)
                self._adopt(new, self._load(new))
                self._seen, self._logos_problem = replace(self._seen, logos=logos), None
            else:
                self._adopt(new, self.loaded)
        except (DocrouteError, OSError) as error:
            self._rules_problem = f"{error}\nthe old rules stay in force until that is put right"
        else:
            self._rules_problem = None
            self._tell(logging.INFO, "%s has changed; the new rules are in force", old.path)

    def _load(self, file: RuleFile) -> Loaded:
        rules = file.rules
        # An empty folder may be a share that is not mounted, and would make everybody a stranger.
        may_be_empty = self._has_desk and all(rule.status != "unknown" for rule in rules.rule)
        return self._pool.load(
            rules.logos, rules.settings, rules.limits.values, may_be_empty=may_be_empty
        )

    def _adopt(self, file: RuleFile, loaded: Loaded) -> None:
        missing_senders = find_missing_senders(file, loaded.senders, save=True)
        self.file, self.loaded = file, loaded
        self.planner = Planner(file, loaded.senders, loaded.unusable, missing_senders)
        if not self._is_quiet:
            log_warnings([*unset_variables(file), *doubts(file, loaded.senders)])

    def _logos(self, file: RuleFile) -> Logos:
        started, logos = time.thread_time(), {}
        with suppress(LogoError):
            logos = {e.name: Stamp.at(e.path, follow=True) for e in logo_files(file.rules.logos)}
        self._looked, self._cost = time.monotonic(), time.thread_time() - started
        return logos


def _stat_journal(file: RuleFile) -> Stamp | None:
    return Stamp.at(file.rules.logos / JOURNAL_NAME)


def _for_workers(file: RuleFile) -> tuple[object, ...]:
    return file.rules.logos, file.rules.settings, file.rules.limits
