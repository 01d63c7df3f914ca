"""Dividing a ledger of version 3 or earlier among the rule files that wrote to it together."""

import json
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from docroute.routing.ledger.database import FILE_NAME, Database, Row
from docroute.routing.rules.file import RuleFile
from docroute.routing.rules.locations import located
from docroute.settings import RULE_FILE_NAME

_SHARED_FILES = ("desk.token", "desk.sqlite3", "desk.sqlite3-wal", "desk.sqlite3-shm")
_UNLISTED = "NOT IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class LedgerUser:
    """What identifies the entries of one rule file. `targets` are its rules' `to` values."""

    path: Path
    inboxes: list[Path]
    review_directories: list[Path]
    targets: set[str]


@dataclass
class AssignedRows:
    """The rows of one rule file. Work that is unfinished goes to one rule file only."""

    entries: list[int] = field(default_factory=list)
    entries_to_send: list[int] = field(default_factory=list)
    transfers: list[str] = field(default_factory=list)
    empty_runs: list[int] = field(default_factory=list)


def list_ledger_users(file: RuleFile) -> list[LedgerUser]:
    """Return `file` and the rule files beside it with the same `state`, the default name first."""
    users = []
    for path in {file.home / file.path.name, *file.home.glob("*.toml", case_sensitive=False)}:
        # Not validated: a mistake in a rule file must not hand its entries to another.
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            table = tomllib.loads(path.read_text("utf-8-sig"))
            state = located(table.get("state", ".docroute"), file.home)
            is_alias = path.name != file.path.name and path.samefile(file.path)
            if "version" in table and state == file.rules.state and not is_alias:
                users.append(_describe_user(path, table))
    return sorted(users, key=lambda user: (user.path.name != RULE_FILE_NAME, user.path))


def assign_rows(state: Path, users: list[LedgerUser]) -> list[AssignedRows]:
    """Return the rows of each of `users`. The first gets those that show no owner."""
    assignment = [AssignedRows() for _ in users]
    with closing(Database(state, users[0].path.parent, create=False)) as database:
        columns = "id, run, previous, inbox, review, rule_text"
        entries = database.rows(f"SELECT {columns} FROM entries ORDER BY id")
        certain = {row["id"]: _match_entry(row, users, database) for row in entries}
        run_votes: dict[int, Counter[int]] = defaultdict(Counter)
        for row in entries:
            run_votes[row["run"]].update(certain[row["id"]])
        owners: dict[int, list[int]] = {}
        for row in entries:
            by_run = [index for index, _ in run_votes[row["run"]].most_common(1)]
            owners[row["id"]] = owners.get(row["previous"]) or certain[row["id"]] or by_run or [0]
            assignment[owners[row["id"]][0]].entries_to_send.append(row["id"])
            for index in owners[row["id"]]:
                assignment[index].entries.append(row["id"])
        for row in database.rows("SELECT * FROM journal"):
            entry = json.loads(row["transfer"], object_hook=lambda t: t.get("$path", t))["entry"]
            indexes = owners.get(entry["previous"]) or _match_entry(entry, users, database) or [0]
            assignment[indexes[0]].transfers.append(row["token"])
        runs = database.rows("SELECT id FROM runs")
        assignment[0].empty_runs = [row["id"] for row in runs if row["id"] not in run_votes]
    return assignment


def copy_rows(state: Path, directory: Path, home: Path, rows: AssignedRows) -> None:
    """Write a ledger into `directory` that has only `rows` of the ledger in `state`."""
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    for suffix in ("", "-wal", "-shm"):  # of an interrupted attempt
        (directory / f"{FILE_NAME}{suffix}").unlink(missing_ok=True)
    with closing(Database(state, home, create=False)) as database:
        database.run("VACUUM INTO ?", str(directory / FILE_NAME))
    with closing(Database(directory, home, create=False)) as database:
        database.rows("PRAGMA journal_mode = WAL")
        database.run("UPDATE workspace SET state = ? WHERE state = ?", str(directory), str(state))
        _delete_other_rows(database, rows)


def keep_rows(state: Path, home: Path, rows: AssignedRows) -> None:
    """Delete all but `rows` from the ledger in `state`, and the desk token that all users knew."""
    for name in _SHARED_FILES:
        (state / name).unlink(missing_ok=True)
    with closing(Database(state, home, create=False)) as database:
        _delete_other_rows(database, rows)


def _describe_user(path: Path, table: dict[str, Any]) -> LedgerUser:
    inboxes = table.get("inbox", [])
    return LedgerUser(
        path,
        [located(inbox["path"], path.parent) for inbox in inboxes],
        [located(inbox.get("review", "review"), path.parent) for inbox in inboxes or [{}]],
        {rule["to"] for rule in table.get("rule", []) if "to" in rule},
    )


def _match_entry(entry: Row, users: list[LedgerUser], database: Database) -> list[int]:
    """Return the indexes of the `users` that `entry` came through, or of the only one it fits."""
    inbox = entry["inbox"] and database.absolute(entry["inbox"])
    if by_inbox := _list_indexes(inbox in user.inboxes for user in users):
        return by_inbox
    target, review = json.loads(entry["rule_text"] or "{}").get("to"), entry["review"]
    by_target = _list_indexes(target in user.targets for user in users)
    by_review = _list_indexes(database.absolute(review) in u.review_directories for u in users)
    return next((indexes for indexes in (by_review, by_target) if len(indexes) == 1), [])


def _list_indexes(flags: Iterable[bool]) -> list[int]:
    return [index for index, flag in enumerate(flags) if flag]


def _delete_other_rows(database: Database, rows: AssignedRows) -> None:
    entries = json.dumps(rows.entries)
    with database.transaction():
        database.run(f"DELETE FROM entries WHERE id {_UNLISTED}", entries)
        database.run(
            "UPDATE entries SET message = 'it has the same bytes as one of another rule file' "
            "WHERE reason = 'duplicate' AND sha256 NOT IN "
            "(SELECT sha256 FROM entries WHERE reason IS NOT 'duplicate')"
        )
        for table in ("files", "dispatches", "retained"):
            database.run(f"DELETE FROM {table} WHERE entry {_UNLISTED}", entries)
        database.run(f"DELETE FROM journal WHERE token {_UNLISTED}", json.dumps(rows.transfers))
        database.run(
            "UPDATE dispatches SET parcel = NULL, state = iif(state = 'done', state, 'cancelled') "
            f"WHERE entry {_UNLISTED}",
            json.dumps(rows.entries_to_send),
        )
        database.run(
            f"DELETE FROM deeds WHERE run NOT IN (SELECT run FROM entries) AND run {_UNLISTED}",
            json.dumps(rows.empty_runs),
        )
    database.run("VACUUM")
