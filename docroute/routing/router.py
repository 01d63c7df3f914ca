"""Examined documents to their folders: decide, then deliver."""

from dataclasses import replace
from pathlib import Path

from docroute.errors import DeliveryError, LedgerError, SourceChangedError, UnreadableError
from docroute.routing.decision import Case, Decider, Decision
from docroute.routing.delivery.courier import Courier, wait_for_all
from docroute.routing.delivery.share_transfers import PendingDelivery
from docroute.routing.delivery.shares import Shares
from docroute.routing.delivery.transfer import Transfer
from docroute.routing.ledger.entry import Entry
from docroute.routing.outcome import Outcome
from docroute.routing.splitting import cases_of_parts, cutting_bench, put_of_parts

BATCH = 200  # the most documents that share their commits and flushes

Routed = Entry | Decision | DeliveryError
"""What was recorded; or a decision that it stays; or why it could not be delivered."""


def route(cases: list[Case], decider: Decider, courier: Courier) -> list[Routed]:
    """One answer for each case. Raises `LedgerError`."""

    def start_cases(indexes: list[int]) -> dict[int, Routed | PendingDelivery]:
        return _start_distinct({index: cases[index] for index in indexes}, decider, courier)

    return wait_for_all(len(cases), start_cases)


def start_routing(
    cases: list[Case], decider: Decider, courier: Courier
) -> list[Routed | PendingDelivery]:
    """Return one answer for each of `cases`, as `route` does, but wait for no share."""
    answers: dict[int, Routed | PendingDelivery] = {}
    while left := {index: case for index, case in enumerate(cases) if index not in answers}:
        answers |= _start_distinct(left, decider, courier)
    return [answers[index] for index in range(len(cases))]


def route_parts(
    stack: Case, answer: Routed, decider: Decider, courier: Courier
) -> list[tuple[Case, Routed]]:
    """If the answer is that a stack was split, route its parts."""
    cases = cases_of_parts(stack, answer) if isinstance(answer, Entry) else []
    return list(zip(cases, route(cases, decider, courier), strict=True))


def _start_distinct(
    cases: dict[int, Case], decider: Decider, courier: Courier
) -> dict[int, Routed | PendingDelivery]:
    """Of documents with the same bytes or metadata file only one goes; the others depend on it."""
    answers: dict[int, Routed | PendingDelivery] = {}
    transfers: dict[int, Transfer] = {}
    originals: set[str | None] = set()
    taken_paths: set[Path] = set()
    with courier.turn() as shares, cutting_bench(decider.ledger) as bench:
        for number, case in cases.items():
            if case.result.sha256 and case.result.sha256 in originals:
                continue
            try:
                decision = decider.decide(case, shares)
                if decision.stays:
                    answers[number] = decision
                    continue
                transfer = _transfer(decision, decider, shares, bench)
            except LedgerError:
                raise
            except Exception as error:  # One document must never stop the others.
                answers[number] = undecided(case, error)
                continue
            if taken_paths.isdisjoint(paths := {take.path for take in transfer.takes}):
                transfers[number] = transfer
                taken_paths |= paths
                if decision.plan.outcome is not Outcome.DUPLICATE:
                    originals.add(case.result.sha256)
        started = courier.start_transfers([*transfers.values()], shares)
    return answers | dict(zip(transfers, started, strict=True))


def _transfer(decision: Decision, decider: Decider, shares: Shares, bench: Path) -> Transfer:
    """A stack that cannot be cut goes to review whole."""
    transfer, case = decision.transfer(), decision.case
    if decision.plan.outcome is Outcome.SPLIT:
        try:
            transfer.puts.append(put_of_parts(decision, bench))
        except UnreadableError as error:
            whole = replace(case.result, parts=(), message=f"{case.result.message}; {error}")
            held = decider.decide(replace(case, result=whole), shares)
            return _transfer(held, decider, shares, bench)
    return transfer


def undecided(case: Case, error: Exception) -> DeliveryError:
    if isinstance(error, DeliveryError):
        return error
    if not isinstance(error, OSError):
        return DeliveryError(f"docroute failed on {case.path}: {error!r}")
    if isinstance(error, FileNotFoundError):
        return SourceChangedError(case.path)
    return DeliveryError(f"cannot read {error.filename or case.path}: {error.strerror}")
