"""`logos rename`: moves a sender's files, and updates every rule file and ledger that uses them.

A journal file in the logos directory exists from the first change to the last. While it does, no
document of the two senders is filed. Every step can be repeated, so an interrupted rename is
completed by running it again.
"""

import shlex
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from docroute.errors import LogoError
from docroute.identify.folder import logo_files
from docroute.identify.rename_plan import (
    JOURNAL_NAME,
    RenamePlan,
    plan_rename,
    read_pending_rename,
)
from docroute.identify.senders import check_name
from docroute.names import folded
from docroute.presence import exists, is_taken
from docroute.routing.delivery.courier import delivery_lock
from docroute.routing.delivery.disk import flush, rename_exclusive
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.ledger.renaming import has_sender, rename_in_ledger
from docroute.routing.rules import editing
from docroute.routing.rules.file import RuleFile
from docroute.routing.rules.rename_conflicts import require_same_routing
from docroute.routing.rules.renaming import is_exact_name
from docroute.routing.rules.siblings import find_rule_files
from docroute.routing.sender_history import has_record, record_rename

# A watcher that checked for the journal just before it appeared takes the delivery lock by then.
WATCHER_DELAY_SECONDS = 0.3


def rename_sender(
    logos: Path, name: str, new: str, config: Path | None
) -> tuple[RenamePlan, list[Path]]:
    """Rename the sender or move the reference `name`. Return the plan and the changed rule files.

    Raises `LogoError` or `RuleFileError` before any change if the rename cannot be completed.
    """
    check_name(new)
    if (pending := read_pending_rename(logos)) and not _is_same_command(pending, name, new):
        command = shlex.join(["docroute", "logos", "rename", pending.name, pending.new])
        raise LogoError(f"another rename is unfinished in {logos}; run `{command}` first")
    known_paths = [*filter(None, [config]), *map(Path, pending.rule_files if pending else ())]
    files = find_rule_files(logos, known_paths, pending.old if pending else name)
    with ExitStack() as stack:
        ledgers = list(_open_existing_ledgers(stack, files))
        if not (plan := pending):
            plan = _create_plan(logos, name, new, files, ledgers)
            _write_journal(logos, plan)
        changed_paths = [
            file.path
            for file in (files if plan.is_whole_sender else ())
            if editing.rename_sender(file.path, plan.old, plan.new)
        ]
        _move_files(logos, plan)
        time.sleep(WATCHER_DELAY_SECONDS if ledgers else 0)
        for ledger in ledgers:
            with delivery_lock(ledger), ledger.database.transaction():
                rename_in_ledger(ledger.database, plan)
                record_rename(ledger, plan)
    (logos / JOURNAL_NAME).unlink(missing_ok=True)
    flush(logos)
    return plan, changed_paths


def _is_same_command(plan: RenamePlan, name: str, new: str) -> bool:
    return (folded(name), folded(new)) == (folded(plan.name), folded(plan.new))


def _open_existing_ledgers(stack: ExitStack, files: Iterable[RuleFile]) -> Iterator[Ledger]:
    for file in files:
        ledger = stack.enter_context(Ledger(file))
        if exists(ledger.database.path):
            yield ledger


def _create_plan(
    logos: Path, name: str, new: str, files: list[RuleFile], ledgers: list[Ledger]
) -> RenamePlan:
    try:
        plan = plan_rename(logos, name, new)
    except LogoError:
        if not (repair_plan := _plan_repair(logos, name, new, files, ledgers)):
            raise
        plan = repair_plan
    for file in files if plan.is_whole_sender else ():
        require_same_routing(file, plan.old, plan.new, is_merge=plan.is_merge)
        editing.rename_sender(file.path, plan.old, plan.new, dry_run=True)
    return replace(plan, rule_files=tuple(str(file.path) for file in files))


def _plan_repair(
    logos: Path, old: str, new: str, files: list[RuleFile], ledgers: list[Ledger]
) -> RenamePlan | None:
    """Return a plan with no moves, if the directory `old` was renamed to `new` by other means."""
    senders = {folded(file.sender): file.sender for file in logo_files(logos)}
    if folded(old) in senders or folded(new) not in senders:
        return None
    names = [name for file in files for name in (*file.rules.routed_names, *file.rules.senders)]
    is_in_history = any(has_record(each, old) or has_sender(each.database, old) for each in ledgers)
    if not (is_in_history or any(is_exact_name(name, old) for name in names)):
        return None
    is_merge = any(is_exact_name(name, new) for name in names)
    return RenamePlan(old, old, senders[folded(new)], True, is_merge, {}, {})


def _write_journal(logos: Path, plan: RenamePlan) -> None:
    temporary_path = logos / f"{JOURNAL_NAME}.{uuid.uuid4().hex}"
    try:
        temporary_path.write_text(plan.to_json(), "ascii")
        with suppress(OSError):  # Watchers must read it. Some shares set the mode themselves.
            temporary_path.chmod(logos.stat().st_mode & 0o666)
        flush(temporary_path)
        rename_exclusive(temporary_path, logos / JOURNAL_NAME)
    except FileExistsError as error:
        raise LogoError(f"another rename is running in {logos}; try again") from error
    except OSError as error:
        raise LogoError(f"{logos}: cannot change it: {error.strerror}") from error
    finally:
        with suppress(OSError):
            temporary_path.unlink()
    flush(logos)


def _move_files(logos: Path, plan: RenamePlan) -> None:
    for old_name, new_name in plan.moves.items():
        source, target = logos / old_name, logos / new_name
        if is_taken(source) and old_name != new_name:
            target.parent.mkdir(exist_ok=True)
            if "/" in new_name:
                rename_exclusive(source, target)
            else:  # A directory. On some file systems its new spelling already refers to it.
                source.rename(target)
            flush(target.parent)
        with suppress(OSError):  # Only empty directories are removed.
            for parent in source.parents[: old_name.count("/")]:
                parent.rmdir()
    flush(logos)
