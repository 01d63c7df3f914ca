"""One thing done at the desk: its deliveries, and its changes to the rules and logos."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from docroute.errors import DeskError, RuleFileError
from docroute.identify import senders
from docroute.identify.folder import logo_file
from docroute.names import shortened
from docroute.presence import exists
from docroute.routing.delivery.disk import digest, holds
from docroute.routing.ledger.database import Row
from docroute.routing.ledger.ledger import Ledger
from docroute.routing.rules import editing
from docroute.routing.rules.file import RuleFile
from docroute.routing.rules.schema import Rule

_DEEDS = "SELECT deeds.*, started FROM deeds JOIN runs ON id = run"


@dataclass(frozen=True)
class Edit:
    """A rule's text; an added reference and its digest; or a removed one and where it is kept."""

    kind: Literal["rule", "added", "removed"]
    what: str
    detail: str = ""


@dataclass
class Deed:
    """It is one run in the ledger. Each edit is recorded as it is made."""

    run: int
    summary: str
    after: int
    time: datetime
    edits: list[Edit] = field(default_factory=list)
    is_undone: bool = False

    @classmethod
    def begin(cls, ledger: Ledger, summary: str) -> Deed:
        (row,) = ledger.database.rows("SELECT coalesce(max(id), 0) AS last FROM entries")
        deed = cls(ledger.run(), summary, row["last"], datetime.now().astimezone())
        deed.save(ledger)
        return deed

    @classmethod
    def of_run(cls, ledger: Ledger, run: int) -> Deed | None:
        return next(map(cls._of, ledger.database.rows(f"{_DEEDS} WHERE run = ?", run)), None)

    @classmethod
    def latest(cls, ledger: Ledger, most: int, skipped: int = 0) -> list[Deed]:
        query = f"{_DEEDS} ORDER BY run DESC LIMIT ? OFFSET ?"
        return [*map(cls._of, ledger.database.rows(query, most, skipped))]

    def save(self, ledger: Ledger) -> None:
        edits = json.dumps([asdict(edit) for edit in self.edits])
        values = self.run, self.summary, self.after, edits, self.is_undone
        ledger.database.run("REPLACE INTO deeds VALUES (?, ?, ?, ?, ?)", *values)

    def forget(self, ledger: Ledger) -> None:
        ledger.database.run("DELETE FROM deeds WHERE run = ?", self.run)

    def add_rule(self, ledger: Ledger, file: RuleFile, sender: str, way: Rule) -> None:
        try:
            self._note(ledger, Edit("rule", editing.add_rule(file.path, sender, way)))
        except RuleFileError as error:
            advice = "no rule can be added for now; send it without one, or have this put right"
            raise DeskError("invalid", f"{advice}: {error}") from error

    def add_reference(
        self, ledger: Ledger, file: RuleFile, sender: str, name: str, picture: bytes
    ) -> None:
        path, is_new = senders.store(file.rules.logos, sender, name, picture)
        if is_new:
            self._note(ledger, Edit("added", logo_file(file.rules.logos, path).name, digest(path)))

    def remove_reference(self, ledger: Ledger, file: RuleFile, name: str) -> None:
        logos = file.rules.logos
        kept = senders.put_away(logos, logo_file(logos, logos / name))
        self._note(ledger, Edit("removed", name, shortened(kept, logos)))

    def revert(self, ledger: Ledger, file: RuleFile) -> Iterator[str]:
        """Take the edits back, last first. Yields a note on each that has had to be left."""
        while self.edits:
            yield from filter(None, [_revert(self.edits[-1], file)])
            self.edits.pop()
            self.save(ledger)

    def _note(self, ledger: Ledger, edit: Edit) -> None:
        self.edits.append(edit)
        self.save(ledger)

    @classmethod
    def _of(cls, row: Row) -> Deed:
        edits = [Edit(**each) for each in json.loads(row["edits"])]
        time = datetime.fromisoformat(row["started"]).astimezone()
        return cls(row["run"], row["summary"], row["after"], time, edits, bool(row["is_undone"]))


def _revert(edit: Edit, file: RuleFile) -> str | None:
    logos = file.rules.logos
    if edit.kind == "rule":
        is_removed = editing.remove_rule(file.path, edit.what)
        return None if is_removed else "its rule has been edited since, and is left as it is"
    path = logos / edit.what
    if edit.kind == "added":
        if not holds(path, edit.detail):
            return f"the logo {edit.what} has been changed, moved or removed since"
        senders.put_away(logos, logo_file(logos, path))
    elif not exists(logos / edit.detail):
        return f"the logo {edit.what} has been deleted, and cannot be put back"
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        (logos / edit.detail).rename(senders.free_path(path.parent, Path(path.name)))
    return None
