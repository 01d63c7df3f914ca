"""What is to be done with one examined document, by the rules and by what the ledger knows."""

import json
import os
import time
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Literal

from docroute.companions import is_metadata_name, list_metadata_paths
from docroute.names import REASON_SUFFIX
from docroute.pages.sidecar import regions_file
from docroute.presence import is_taken
from docroute.results import Reason, Result
from docroute.routing.delivery.access import access_of
from docroute.routing.delivery.disk import digest, holds
from docroute.routing.delivery.packing import as_found, name_companions, puts_for
from docroute.routing.delivery.shares import Shares
from docroute.routing.delivery.transfer import Take, Transfer
from docroute.routing.holds import (
    FORCE_ADVICE,
    INCOMPLETE,
    PARTLY_DELIVERED,
    FirstCopy,
    format_rule,
    get_reference,
    is_undone_delivery,
)
from docroute.routing.kin import Kin, kin_of
from docroute.routing.ledger.dispatch import Dispatch
from docroute.routing.ledger.entry import Action, Entry, Role
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.ledger.retained import RetainedSource, RetainedSources
from docroute.routing.mounts import get_recent_mounts
from docroute.routing.outcome import ROUTED, Outcome
from docroute.routing.previous_scan import PreviousScan, find_previous_scan
from docroute.routing.rules.conditions import Facts
from docroute.routing.rules.plan import Plan, Planner
from docroute.routing.rules.schema import Inbox, Rule
from docroute.routing.share_access import call_on_shares
from docroute.routing.stamp import Stamp
from docroute.settings import MAX_FILE_BYTES

MOVE_RETAIN_SECONDS = 3_600  # for a file on a share that was last written within this time


@dataclass(frozen=True)
class Case:
    """An examined document. `stamp` was taken before it was read."""

    path: Path
    stamp: Stamp
    action: Action
    inbox: Inbox | None
    received: datetime
    result: Result
    stack: Entry | None = None
    """The entry of the stack that it has just been cut from."""
    order: Rule | Literal[Outcome.SET_ASIDE] | None = None
    """Where a person has sent it, whatever the rule file says."""
    is_forced: bool = False
    """A person wants the rules to file it even if it is a duplicate or was taken back."""

    @property
    def is_confirmed(self) -> bool:
        return self.is_forced or self.action is Action.HAND


@dataclass(frozen=True)
class Decision:
    """`stays` says why nothing need be moved, if that is so."""

    case: Case
    plan: Plan
    entry: Entry
    stays: str | None
    regions: Literal["sidecar"] | None
    outdated: list[Path]
    """Notes and copies from an earlier entry, which this one replaces."""
    previous_scan: PreviousScan | None

    def transfer(self) -> Transfer:
        case = self.case
        document = Take(case.path, self.entry.sha256, case.stamp)
        paths = [case.path, *self.outdated]
        files, outdated = call_on_shares(paths, _read_files, case.path, self.regions, self.outdated)
        if previous_scan := self.previous_scan:
            files = [f for f in files if not previous_scan.may_own(f[1], case.stamp)]
        companions = name_companions(files, case.path, self.plan)
        takes = [] if case.action is Action.COPY else [document, *(c.take for c in companions)]
        transfer = Transfer(self.entry, takes + outdated, puts_for(self.plan, document, companions))
        transfer.retain_seconds = _get_retain_seconds(case)
        return transfer


@dataclass(frozen=True)
class Decider:
    """Decides by one rule file and one model."""

    planner: Planner
    model: str
    ledger: Ledger

    def decide(self, case: Case, shares: Shares, twin: FirstCopy | None = None) -> Decision:
        """`twin` is a document with the same bytes that is not in the ledger yet."""
        file, result = self.planner.file, case.result
        sha256 = result.sha256 or call_on_shares([case.path], digest, case.path)
        kin = kin_of(case.path, sha256, case.action, self.ledger, shares)
        origin, received, came_by = self._first_coming(case, kin)
        inbox = next((each for each in file.rules.inbox if each.path == came_by), None)
        is_lost = came_by is not None and inbox is None
        facts = Facts(origin.name, received, case.inbox if is_lost else inbox, result, is_lost)
        first = FirstCopy.from_entry(kin.first, file) if kin.first else twin
        retained = RetainedSources(self.ledger.database).find_latest(case.path)
        plan = self._build_plan(case, facts, first, came_by, retained)
        previous = kin.own or kin.moved
        dispatches = self._dispatches(plan, sha256)
        entry = Entry(
            action=case.action,
            outcome=Outcome.SENDING if any(each.stores for each in dispatches) else plan.outcome,
            source=case.path,
            access=call_on_shares([case.path], access_of, case.path),
            origin=origin,
            received=facts.received,
            inbox=came_by,
            review=file.review(facts.inbox),
            sha256=sha256,
            page_count=result.page_count,
            status=result.status,
            sender=result.sender,
            confidence=result.confidence,
            reason=plan.reason,
            message=plan.message,
            reference=get_reference(result),
            rule=plan.rule,
            rule_text=format_rule(file, plan.rule),
            model=self.model,
            previous=previous.id if previous else None,
            dispatches=dispatches,
        )
        stays = self._why_it_stays(case, kin, plan) or self._find_hold(case, kin, plan)
        outdated = _old_notes(case, kin) + (_old_copies(kin.moved, plan) if kin.moved else [])
        previous_scan = find_previous_scan(retained, self.ledger)
        return Decision(case, plan, entry, stays, file.rules.regions, outdated, previous_scan)

    def _build_plan(
        self,
        case: Case,
        facts: Facts,
        first: FirstCopy | None,
        came_by: Path | None,
        retained: RetainedSource | None,
    ) -> Plan:
        """`first` is an earlier document with the same bytes. A person may file it even so."""
        file = self.planner.file
        if isinstance(case.order, Rule):
            return self.planner.filed(facts, case.order, None)
        if case.order:
            why = (case.order, "a person has set it aside")
            return Plan.held(facts.name, file.review(facts.inbox), case.order, why)
        if case.is_confirmed:
            return self.planner.plan(facts)
        review = file.review(facts.inbox)
        if retained and retained.warning:
            note = (PARTLY_DELIVERED, retained.warning)
            return Plan.held(facts.name, review, Outcome.DUPLICATE, note)
        if first and case.result.sha256:
            note = ("duplicate", first.describe_duplicate(came_by))
            return Plan.held(facts.name, review, Outcome.DUPLICATE, note)
        plan = self.planner.plan(facts)
        if plan.reason == Reason.UNSUPPORTED and is_metadata_name(facts.name):
            return replace(plan, message="it is an XML or metadata file that no scan came with")
        if retained and plan.outcome is Outcome.FAILED:
            hint = f"if a scanner paused, it is the rest of entry {retained.entry}, of this name"
            return replace(plan, message=f"{plan.message}; {hint}")
        return plan

    def _find_hold(self, case: Case, kin: Kin, plan: Plan) -> str | None:
        """Return why only a person may send this document on from review, if that is so."""
        waiting = kin.own or kin.moved
        if case.is_confirmed or case.action is not Action.RETRY or not waiting:
            return None
        if waiting.reason in (INCOMPLETE, PARTLY_DELIVERED):
            return f"{waiting.message}; {FORCE_ADVICE}"
        if any(part.outcome in ROUTED for part in self.ledger.list_parts(waiting)):
            return f"parts of it have been filed; {FORCE_ADVICE}"
        if plan.outcome is Outcome.FILED and any(
            is_undone_delivery(entry, plan, case.result, self.planner.file, self.ledger)
            for entry in [waiting, *self.ledger.originals(waiting.sha256)]
        ):
            return f"the same logo and rule would put it where it was undone from; {FORCE_ADVICE}"
        return None

    def _dispatches(self, plan: Plan, sha256: str) -> tuple[Dispatch, ...]:
        return tuple(
            Dispatch(
                sha256=sha256,
                destination=each.destination,
                options=json.dumps(each.options, default=str),
                name=plan.targets[0].name,
                stores=self.planner.file.rules.stores(each),
            )
            for each in plan.sendings
        )

    def _first_coming(self, case: Case, kin: Kin) -> tuple[Path, datetime, Path | None]:
        """Its origin, time and inbox. A retry is judged by those with which it first came."""
        inbox = case.inbox.path if case.inbox else None
        if not case.action.is_from_review:
            return case.path, case.received, inbox
        if case.stack:
            return case.path, case.received, case.stack.inbox
        if kin.own:
            return kin.own.origin, kin.own.received, kin.own.inbox
        if kin.moved:  # Somebody has renamed it.
            return case.path, kin.moved.received, kin.moved.inbox
        review = self.planner.file.review(case.inbox)
        is_shared = sum(each.review == review for each in self.planner.file.rules.inbox) > 1
        return case.path, case.received, review if is_shared else inbox

    def _why_it_stays(self, case: Case, kin: Kin, plan: Plan) -> str | None:
        if done := kin.done:
            return f"run {done.run} has put it at {done.places(self.planner.file.shown)[0]}"
        own, is_in_place = kin.own, plan.places[0].folder == case.path.parent
        if is_in_place and own and (own.reason, own.message) == (plan.reason, plan.message):
            return plan.message
        is_sent = not plan.sendings or (own and any(each.is_open for each in own.dispatches))
        if plan.targets == [case.path] and not plan.note and is_sent:
            return "it is already where its rule puts it"
        return None


def _get_retain_seconds(case: Case) -> float:
    """Return how long to keep the source of `case`, which a scanner may still have open."""
    if case.stamp.size > MAX_FILE_BYTES:
        return 0  # It is linked into failed/, where later writes also arrive.
    if case.action is Action.WATCH and case.inbox:
        return case.inbox.retain_seconds
    if case.action is Action.MOVE and get_recent_mounts().find_shares([case.path]):
        age_seconds = time.time() - case.stamp.modified_ns / 1e9
        return MOVE_RETAIN_SECONDS if age_seconds < MOVE_RETAIN_SECONDS else 0
    return 0


def _old_notes(case: Case, kin: Kin) -> list[Path]:
    """The note beside the document, and the one that it left when somebody moved it from review."""
    documents = [case.path] if case.action not in (Action.COPY, Action.MOVE) else []
    moved = kin.moved
    target = moved.target if moved and moved.reason else None
    if target and not call_on_shares([target], is_taken, target):
        documents.append(target)
    return [path.with_name(path.name + REASON_SUFFIX) for path in documents]


def _old_copies(moved: Entry, plan: Plan) -> list[Path]:
    """A copy that is still in a folder where it would be made again is replaced, not doubled."""
    folders = {path.parent for path in moved.copies} & {place.folder for place in plan.places}
    files = [file for file in moved.files if file.path.parent in folders]
    intact = [f for f in files if call_on_shares([f.path], holds, f.path, f.sha256)]
    folders = {file.path.parent for file in intact if file.role is Role.COPY}
    return [file.path for file in intact if file.path.parent in folders]


def _read_files(
    document: Path, regions: Literal["sidecar"] | None, outdated: list[Path]
) -> tuple[list[tuple[Role, Take]], list[Take]]:
    """Return the metadata files of `document` with their roles, and the `outdated` that exist."""
    regions_path = regions_file(document, regions)
    takes = as_found(map(Path, filter(os.path.lexists, list_metadata_paths(str(document)))))
    roles = [Role.REGIONS if take.path == regions_path else Role.METADATA for take in takes]
    return list(zip(roles, takes, strict=True)), as_found(outdated)
