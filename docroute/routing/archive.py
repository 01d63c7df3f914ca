"""Routing the files that a person names: an archive, or review folders after a change."""

import logging
import os
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import datetime
from itertools import starmap
from pathlib import Path

from docroute.batch.campaign import Campaign, Means
from docroute.batch.skipped import SkipHandler, SkipReason, SkipReport
from docroute.batch.walk import documents_in
from docroute.errors import DeliveryError
from docroute.names import is_inside
from docroute.presence import is_folder
from docroute.results import Reason
from docroute.routing.decision import Case, Decider, Decision
from docroute.routing.delivery.courier import Courier
from docroute.routing.delivery.shares import Shares
from docroute.routing.holds import FirstCopy
from docroute.routing.inbox.lock import InboxLock
from docroute.routing.inbox.retention import Retention
from docroute.routing.ledger.entry import Action, Entry
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.outbox.dispatcher import Dispatcher
from docroute.routing.outcome import RESTORED, RETRIED, REVIEW_FOLDERS, ROUTED, Outcome
from docroute.routing.report import ERROR, STAYS, Report
from docroute.routing.router import BATCH, Routed, route, route_parts, undecided
from docroute.routing.rules.doubts import doubts, log_warnings
from docroute.routing.rules.file import RuleFile
from docroute.routing.rules.plan import Planner
from docroute.routing.rules.schema import Inbox
from docroute.routing.sender_history import find_missing_senders
from docroute.routing.stamp import Stamp

GATHER_SECONDS = 0.3
_ONLY_IF_NAMED = {*Outcome, RESTORED} - {*ROUTED, *RETRIED}

log = logging.getLogger("docroute")


class Archive:
    """One run of `docroute route`."""

    def __init__(
        self,
        file: RuleFile,
        paths: list[str],
        means: Means,
        spared: list[Path],
        *,
        move: bool,
        force: bool,
    ) -> None:
        """`spared` are files that the run writes, which are nobody's documents."""
        self._file, self._means, self._move, self._force = file, means, move, force
        self._roots, self._spared = [_unlinked(path) for path in paths], [*spared, *means.files]
        self.is_all_sent = True
        """Whether the outbox was empty when `apply` ended."""

    def plan(self) -> Iterator[Report]:
        """What `apply` would do, except for the number that a taken name would get."""
        firsts: dict[str | None, FirstCopy] = {}
        with ExitStack() as stack:
            ledger = stack.enter_context(Ledger(self._file))
            decider, campaign = self._start_campaign(stack, ledger, is_applying=False)
            shares = Shares(ledger)
            for case in self._iterate_cases(campaign, ledger):
                if isinstance(case, Report):
                    yield case
                    continue
                try:
                    decision = decider.decide(case, shares, firsts.get(case.result.sha256))
                except (OSError, DeliveryError) as error:
                    yield _report(case, undecided(case, error))
                    continue
                if not decision.stays:
                    target = self._file.shown(decision.plan.targets[0])
                    firsts.setdefault(case.result.sha256, FirstCopy(target, decision.entry.inbox))
                yield _report(case, decision)

    def apply(self) -> Iterator[Report]:
        rules = self._file.rules
        with ExitStack() as stack:
            ledger = stack.enter_context(Ledger(self._file, "route"))
            for inbox in rules.inbox:
                if any(is_inside(r, inbox.path) or is_inside(inbox.path, r) for r in self._roots):
                    stack.enter_context(InboxLock(inbox.path, rules.state))
            courier = Courier(ledger)
            # What a crash has hidden must be back in its place before the folders are listed.
            yield from map(Report.of, courier.recover())
            retention = Retention(ledger, courier)
            yield from map(Report.of, retention.check_sources(self._file))
            for problem in [*courier.problems, *retention.problems]:
                log.warning("%s", problem)
            decider, campaign = self._start_campaign(stack, ledger, is_applying=True)
            dispatcher = stack.enter_context(closing(Dispatcher()))
            # A run that goes on keeps its number, so that one `undo` takes all of it back.
            if checkpoint := campaign.checkpoint:
                ledger.go_on_with(checkpoint.unfinished_run(ledger.state))
                checkpoint.set_unfinished_run(ledger.state, ledger.run())
            for batch in _batches(self._iterate_cases(campaign, ledger)):
                answers = iter(route([c for c in batch if isinstance(c, Case)], decider, courier))
                for case in batch:
                    if isinstance(case, Report):
                        yield case
                        continue
                    yield _report(case, answer := next(answers))
                    yield from starmap(_report, route_parts(case, answer, decider, courier))
                dispatcher.stir(ledger, self._file)
            if checkpoint:
                checkpoint.set_unfinished_run(ledger.state, None)
            self.is_all_sent = not dispatcher.drain(ledger, self._file)

    def _start_campaign(
        self, stack: ExitStack, ledger: Ledger, *, is_applying: bool
    ) -> tuple[Decider, Campaign]:
        rules = self._file.rules
        for folder in sorted(self._held() - {*self._roots}):
            is_within = {*self._roots} & {*folder.parents}
            if is_within and is_folder(folder) and any(documents_in([str(folder)])):
                log.info("%s is passed over; name it to retry it", self._file.shown(folder))
        work = rules.logos, rules.settings, rules.limits.values
        campaign = Campaign(stack, self._means, work, self._iterate_documents())
        loaded = campaign.loaded
        missing = find_missing_senders(self._file, loaded.senders, save=is_applying)
        log_warnings([*missing.problems, *doubts(self._file, loaded.senders)])
        planner = Planner(self._file, loaded.senders, loaded.unusable, missing)
        return Decider(planner, loaded.model, ledger), campaign

    def _held(self) -> set[Path]:
        reviews = self._file.list_review_directories()
        return {review / name for review in reviews for name in _ONLY_IF_NAMED}

    def _iterate_documents(self, on_skip: SkipHandler = lambda *_: None) -> Iterator[str]:
        """Each once, though one path may lie inside another."""
        rules = self._file.rules
        own = {rules.logos, rules.state, self._file.home / self._file.path.name}
        own |= {rules.outbox} if rules.destinations else set()
        # Another root gets its own walk, and `_start_campaign` names the review directories.
        unreported = {*self._roots} | self._held()

        def report_skip(path: str, reason: SkipReason) -> None:
            if Path(path) not in unreported:
                on_skip(path, reason)

        for root in dict.fromkeys(self._roots):
            excluded = [*self._spared, *((unreported | own) - {root})]
            yield from documents_in([str(root)], report_skip, excluded)

    def _iterate_cases(self, campaign: Campaign, ledger: Ledger) -> Iterator[Case | Report]:
        seen: deque[tuple[Path, Stamp | None]] = deque()

        def walk_with_report() -> Iterator[str]:
            with SkipReport() as report:
                yield from self._iterate_documents(report.add_path)

        def stamped() -> Iterator[str]:
            foreign_count = 0
            for document in walk_with_report():
                if self._handling(Path(document))[0] is Action.RETRY and ledger.is_foreign(
                    Path(document)
                ):
                    foreign_count += 1
                    continue
                seen.append((Path(document), Stamp.at(document)))
                yield document
            if foreign_count:
                log.info(
                    "documents passed over that belong to another rule file: %d", foreign_count
                )

        for result in campaign.identify(stamped()):
            path, stamp = seen.popleft()
            action, inbox = self._handling(path)
            if stamp is None or result.reason is Reason.CANNOT_OPEN:
                yield Report(
                    path, ERROR, result.message or "it was not there at first", result=result
                )
            elif action is Action.RETRY and ledger.is_foreign_content(result.sha256 or ""):
                yield Report(path, STAYS, "it belongs to another rule file")
            elif action is not Action.COPY and path.is_symlink():
                yield Report(path, STAYS, "it is a link, and links are never moved", result=result)
            else:
                received = datetime.now().astimezone()
                yield Case(path, stamp, action, inbox, received, result, is_forced=self._force)

    def _handling(self, path: Path) -> tuple[Action, Inbox | None]:
        for inbox in self._file.rules.inbox:
            if path.is_relative_to(inbox.path):
                return Action.WATCH, inbox
        for each in [*self._file.rules.inbox, None]:
            review = self._file.review(each)
            # A review folder that holds the whole workspace holds more than is under review.
            names = REVIEW_FOLDERS if self._file.home.is_relative_to(review) else [""]
            if any(path.is_relative_to(review / name) for name in names):
                return Action.RETRY, each
        if self._file.rules.destinations and path.is_relative_to(self._file.rules.outbox):
            return Action.RETRY, None
        return Action.MOVE if self._move else Action.COPY, None


def _unlinked(path: str) -> Path:
    """An absolute path with no link in it, unless it is itself a link to a file."""
    given = Path(path)
    if is_folder(given):
        return Path(os.path.realpath(given))
    return Path(os.path.realpath(given.parent)) / given.name


def _batches(cases: Iterable[Case | Report]) -> Iterator[list[Case | Report]]:
    batch, started = [], time.monotonic()
    for case in cases:
        batch.append(case)
        if len(batch) == BATCH or time.monotonic() - started > GATHER_SECONDS:
            yield batch
            batch, started = [], time.monotonic()
    yield batch


def _report(case: Case, answer: Routed) -> Report:
    return replace(_answered(case, answer), result=case.result)


def _answered(case: Case, answer: Routed) -> Report:
    if isinstance(answer, Entry):
        return Report.of(answer)
    if isinstance(answer, DeliveryError):
        return Report(case.path, ERROR, str(answer), case.result.sender)
    return _planned(answer)


def _planned(decision: Decision) -> Report:
    path, sender, plan = decision.case.path, decision.case.result.sender, decision.plan
    if decision.stays:
        return Report(path, STAYS, decision.stays, sender)
    outcome, names = decision.entry.outcome, tuple(each.destination for each in plan.sendings)
    return Report(path, outcome, plan.message, sender, tuple(plan.targets), destinations=names)
