"""Sending waiting documents on, by a clerk's decision."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from docroute.errors import DeliveryError, DeskError
from docroute.results import Result, Status
from docroute.review import misgivings, teaching
from docroute.review.cases import as_from, case_of, folder_for, plan_entry, way_of
from docroute.review.departments import department
from docroute.review.desk import Desk, Done
from docroute.review.dossier import Area, Dossier
from docroute.routing.decision import Case, Decider
from docroute.routing.delivery.courier import Courier
from docroute.routing.ledger.entry import Action, Entry
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.outcome import ROUTED, Outcome
from docroute.routing.router import BATCH, Routed, route


@dataclass(frozen=True)
class Order:
    """With no `department`, the rules say where the sender's documents go."""

    sender: str | None = None
    department: str | None = None
    always: bool = False
    """Add a rule that sends the sender to the department."""
    remember: bool = False
    area: Area | None = None
    """Where the logo to remember is, if not where it was found."""
    despite_warnings: bool = False


def send(desk: Desk, number: int, order: Order) -> Done:
    """All of it is done, or none."""
    with desk.reading() as ledger:
        entry = desk.waiting(number, ledger)
    sender = teaching.sender_named(order.sender, desk) if order.sender else None
    _require_sense(order, sender, desk)
    way = department(order.department, desk.setup.file) if order.department else None
    result = verdict(desk, entry, sender, needs_text=way is None)
    if way is None and not folder_for(entry, result, desk.setup):
        plan = plan_entry(entry, result, desk.setup)
        if plan.reason in ("text-timeout", "missing-logo"):
            raise DeskError("no-rule", f"{plan.message}, or choose a department")
        raise DeskError(
            "no-rule", f"no rule says where this goes from {sender}; choose a department"
        )
    picture, warnings, notes = (
        _lesson(desk, entry, sender, order) if sender and order.remember else (b"", [], [])
    )
    slips = misgivings.of_names(desk, sender, order.department)
    misgivings.heed([*slips, *warnings], insist=order.despite_warnings)
    with desk.changing() as ledger:
        entry, file = desk.waiting(number, ledger), desk.setup.file
        if way is None and not folder_for(entry, result, desk.setup):
            raise DeskError("no-rule", "the rules have just changed; choose a department")
        with desk.doing(ledger, f"Sent {entry.origin.name}") as deed:
            # The rule comes first, or a watcher could file the new sender by a wider one.
            if sender and way and order.always:
                deed.add_rule(ledger, file, sender, way)
            if sender and picture:
                deed.add_reference(ledger, file, sender, "logo.png", picture)
                desk.first_bunch = desk.queue.bunch_of(number)
            case = replace(case_of(entry, result, Action.HAND, desk.setup), order=way)
            folder = _deliver(desk, ledger, case)
        deed.summary += f"{f' from {sender}' if sender else ''} to {folder}"
        learnt = [
            {"rule": "added a rule", "added": "remembered the logo"}[e.kind] for e in deed.edits
        ]
        deed.summary += f", and {' and '.join(learnt)}" if learnt else ""
        deed.save(ledger)
    return Done(deed.summary, deed.run, (*warnings, *notes))


def set_aside(desk: Desk, number: int) -> Done:
    """For what nobody needs. It is kept, in a review folder that is not part of the queue."""
    with desk.changing() as ledger:
        entry = desk.waiting(number, ledger)
        result = Result(
            status=Status(entry.status), sender=entry.sender, page_count=entry.page_count
        )
        case = replace(case_of(entry, result, Action.HAND, desk.setup), order=Outcome.SET_ASIDE)
        with desk.doing(ledger, f"Set {entry.origin.name} aside") as deed:
            _deliver(desk, ledger, case)
    return Done(deed.summary, deed.run)


def send_matches(desk: Desk, numbers: Sequence[int]) -> Done:
    """Those of them that today's logos and rules file with nobody's help."""
    with desk.changing() as ledger:
        setup, cases, answers = desk.setup, [], []
        for number in sorted({*numbers} & {*desk.queue.matches(setup.edition)}):
            if dossier := desk.queue.dossier(number, setup.edition):
                with suppress(DeskError):
                    entry = desk.waiting(number, ledger)
                    cases.append(case_of(entry, dossier.result, Action.RETRY, setup))
        with desk.doing(ledger, "Sent matching documents") as deed:
            for first in range(0, len(cases), BATCH):
                answers += _route(desk, ledger, cases[first : first + BATCH])
            faults = tuple(dict.fromkeys(str(a) for a in answers if isinstance(a, DeliveryError)))
            if not (moved := [answer for answer in answers if isinstance(answer, Entry)]):
                stale = "these have been dealt with, or the logos or rules have changed; look again"
                raise DeliveryError(faults[0]) if faults else DeskError("dealt-with", stale)
        count = sum(entry.outcome in ROUTED for entry in moved)
        deed.summary = f"Sent {count:,} matching document{'' if count == 1 else 's'}"
        deed.save(ledger)
    left = len({*numbers}) - count
    notes = (f"{left:,} could not be sent, or had been dealt with", *faults[:3]) if left else ()
    return Done(deed.summary, deed.run, notes)


def verdict(desk: Desk, entry: Entry, sender: str | None, *, needs_text: bool = True) -> Result:
    """A long document is not waited for unless a rule asks about its text."""
    is_needed = needs_text and desk.setup.file.rules.settings.patterns
    dossier = desk.surveyor.dossier(entry) if is_needed else None
    known = Result(status=Status.UNKNOWN, page_count=entry.page_count)
    return as_from(sender, dossier.result if dossier else known)


def _require_sense(order: Order, sender: str | None, desk: Desk) -> None:
    if not (sender or order.department):
        raise DeskError("invalid", "name the sender, or choose a department")
    if order.remember and not sender:
        raise DeskError("invalid", "name the sender whose logo is to be remembered")
    has_logo = order.remember or sender in desk.setup.senders
    if order.always and not (order.department and has_logo):
        raise DeskError(
            "invalid", "a rule needs a department, and a sender whose logo is remembered"
        )


def _lesson(
    desk: Desk, entry: Entry, sender: str, order: Order
) -> tuple[bytes, list[str], list[str]]:
    """The new reference, the warnings about it, and what is only weak."""
    dossier: Dossier | None = desk.surveyor.dossier(entry)
    assert entry.target and dossier
    picture = teaching.logo_of(desk, entry.target, dossier, sender, order.area)
    area = order.area or dossier.area(sender)
    source = entry.target, area.page if area else 1
    warnings, notes = misgivings.of_logo(desk, picture, sender)
    return (
        picture,
        [*warnings, *misgivings.of_source(desk, picture, sender, source, dossier)],
        notes,
    )


def _deliver(desk: Desk, ledger: Ledger, case: Case) -> str:
    """Returns where it went, in words."""
    (answer,) = _route(desk, ledger, [case])
    if isinstance(answer, DeliveryError):
        raise answer
    if not (isinstance(answer, Entry) and answer.target):
        raise DeskError("invalid", f"{case.path.name} cannot be sent there")
    return way_of(answer.target.parent, answer.dispatches, desk.setup.file)


def _route(desk: Desk, ledger: Ledger, cases: list[Case]) -> list[Routed]:
    setup = desk.setup
    return route(cases, Decider(setup.planner, setup.loaded.model, ledger), Courier(ledger))
