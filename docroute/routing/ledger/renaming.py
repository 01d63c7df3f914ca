"""Renames a sender and its references in a ledger."""

import json
import re
from datetime import datetime

from docroute.identify.rename_plan import RenamePlan
from docroute.names import folded
from docroute.routing.ledger.database import Database
from docroute.routing.rules.renaming import rename_sender_in_text

RENAME_COMMAND = "rename"  # a run with this command makes the review desk rebuild its index


def has_sender(database: Database, sender: str) -> bool:
    rows = database.rows("SELECT DISTINCT sender FROM entries WHERE sender NOTNULL")
    return any(folded(row["sender"]) == folded(sender) for row in rows)


def rename_in_ledger(database: Database, plan: RenamePlan) -> None:
    """Update entries, unfinished transfers and desk actions. Call it within a transaction."""
    _rename_entries(database, plan)
    for row in database.rows("SELECT token, transfer FROM journal"):
        transfer = json.loads(row["transfer"])
        entry = transfer["entry"]
        entry["sender"], entry["reference"] = _map_entry(plan, entry["sender"], entry["reference"])
        statement = "UPDATE journal SET transfer = ? WHERE token = ?"
        database.run(statement, json.dumps(transfer), row["token"])
    _rename_desk_actions(database, plan)
    statement = "INSERT INTO runs (started, command) VALUES (?, ?)"
    database.run(statement, datetime.now(), RENAME_COMMAND)


def _map_entry(
    plan: RenamePlan, sender: str | None, reference: str | None
) -> tuple[str | None, str | None]:
    is_moved = plan.is_whole_sender or reference in plan.references
    is_renamed = is_moved and sender and folded(sender) == folded(plan.old)
    return plan.new if is_renamed else sender, reference and plan.map_reference(reference)


def _rename_entries(database: Database, plan: RenamePlan) -> None:
    for row in database.rows("SELECT DISTINCT sender, reference FROM entries"):
        old_values = row["sender"], row["reference"]
        if (new_values := _map_entry(plan, *old_values)) != old_values:
            database.run(
                "UPDATE entries SET sender = ?, reference = ? WHERE sender IS ? AND reference IS ?",
                *new_values,
                *old_values,
            )


def _rename_desk_actions(database: Database, plan: RenamePlan) -> None:
    for row in database.rows("SELECT run, summary, edits FROM deeds"):
        summary, edits = _rename_in_summary(row["summary"], plan), json.loads(row["edits"])
        for edit in edits:
            if edit["kind"] != "rule":
                edit["what"] = plan.map_reference(edit["what"])
            elif plan.is_whole_sender:
                edit["what"] = rename_sender_in_text(edit["what"], plan.old, plan.new)
        if (summary, edits) != (row["summary"], json.loads(row["edits"])):
            statement = "UPDATE deeds SET summary = ?, edits = ? WHERE run = ?"
            database.run(statement, summary, json.dumps(edits), row["run"])


def _rename_in_summary(summary: str, plan: RenamePlan) -> str:
    if (reference := summary.removeprefix("Removed the logo ")) != summary:
        return f"Removed the logo {plan.map_reference(reference)}"
    if not plan.is_whole_sender:
        return summary
    old = re.escape(plan.old)
    pattern = rf"(?<= from ){old}(?= to )|(?:(?<= logo of )|(?<= the sender )){old}$"
    return re.sub(pattern, lambda _: plan.new, summary, flags=re.IGNORECASE)
