"""A waiting document, as routing sees it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from docroute.errors import DeskError
from docroute.results import Result, Status
from docroute.review.crew import Setup
from docroute.routing.decision import Case
from docroute.routing.ledger.dispatch import Dispatch
from docroute.routing.ledger.entry import Action, Entry
from docroute.routing.outcome import Outcome
from docroute.routing.rules.conditions import Facts
from docroute.routing.rules.file import RuleFile
from docroute.routing.rules.plan import Plan
from docroute.routing.rules.schema import Inbox, Sending
from docroute.routing.stamp import Stamp


def case_of(entry: Entry, result: Result, action: Action, setup: Setup) -> Case:
    if not (entry.target and (stamp := Stamp.at(entry.target))):
        raise DeskError("gone", f"{entry.origin.name} is no longer in the review folder")
    return Case(entry.target, stamp, action, _inbox(entry, setup), entry.received, result)


def as_from(sender: str | None, result: Result) -> Result:
    """A person's verdict, in place of docroute's."""
    status = Status.IDENTIFIED if sender else Status.UNKNOWN
    verdict = Result(status=status, sender=sender, text_found=result.text_found)
    return replace(verdict, page_count=result.page_count, timed_out_rules=result.timed_out_rules)


def plan_entry(entry: Entry, result: Result, setup: Setup) -> Plan:
    """Return what the rules would do with the document of `entry`, given `result`."""
    inbox = _inbox(entry, setup)
    is_lost = entry.inbox is not None and inbox is None
    return setup.planner.plan(Facts(entry.origin.name, entry.received, inbox, result, is_lost))


def folder_for(entry: Entry, result: Result, setup: Setup) -> str | None:
    """Where the rules would file it, in words, if they would."""
    plan = plan_entry(entry, result, setup)
    is_filed = plan.outcome is Outcome.FILED
    return way_of(plan.places[0].folder, plan.sendings, setup.file) if is_filed else None


def way_of(folder: Path, onward: Sequence[Sending | Dispatch], file: RuleFile) -> str:
    """A clerk is told of the destinations, not of the outbox."""
    folders = [] if onward and folder == file.rules.outbox else [file.shown(folder)]
    return " and ".join([*folders, *(each.destination for each in onward)])


def _inbox(entry: Entry, setup: Setup) -> Inbox | None:
    return next((each for each in setup.file.rules.inbox if each.path == entry.inbox), None)
