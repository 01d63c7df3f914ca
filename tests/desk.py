"""Delivery without recognition: a file's first word names its sender."""

import hashlib
from datetime import datetime

from docroute import Reason, Result, Status
from docroute.routing.decision import Case, Decider
from docroute.routing.delivery.courier import Courier
from docroute.routing.inbox.retention import Retention
from docroute.routing.ledger.entry import Action
from docroute.routing.ledger.ledger import Filter, Ledger
from docroute.routing.router import route
from docroute.routing.rules.file import read_rule_file
from docroute.routing.rules.plan import Planner
from docroute.routing.stamp import Stamp
from docroute.routing.undo import undo
from scenes import files_in

RULES = """
version = 1
regions = "sidecar"
[[inbox]]
path = "inbox"
[[rule]]
sender = "both"
to = "out"
copy_to = "copies/{sender}"
[[rule]]
to = "out"
"""


class Desk:
    def __init__(self, home):
        self.home = home
        (home / "inbox").mkdir(parents=True, exist_ok=True)
        (home / "docroute.toml").write_text(RULES)
        self.file = read_rule_file(home / "docroute.toml")

    def drop(self, content=b"acme 1", name="scan.pdf"):
        (self.home / "inbox" / name).write_bytes(content)
        return self.examine(self.home / "inbox" / name)

    def examine(self, path):
        stamp, content = Stamp.at(path), path.read_bytes()
        sender = content.split()[0].decode()
        verdict = {"status": Status.IDENTIFIED, "sender": sender}
        if sender == "nobody":
            verdict = {"status": Status.UNKNOWN, "reason": Reason.NO_MATCH, "message": "no logo"}
        result = Result(sha256=hashlib.sha256(content).hexdigest(), **verdict)
        inbox = self.file.rules.inbox[0]
        return Case(path, stamp, Action.WATCH, inbox, datetime.now().astimezone(), result)

    def route(self, *cases):
        with self._ledger() as ledger:
            decider = Decider(Planner(self.file, []), "model", ledger)
            return route(list(cases), decider, Courier(ledger))

    def recover(self):
        """Returns what is still unfinished."""
        with self._ledger() as ledger:
            (courier := Courier(ledger)).recover()
            return courier.problems

    def check_retained(self):
        with self._ledger() as ledger:
            return Retention(ledger, Courier(ledger)).check_sources(self.file)

    def restart(self):
        """What a watcher does when it starts."""
        problems = self.recover()
        self.route(*map(self.examine, sorted((self.home / "inbox").glob("*.pdf"))))
        return problems

    def undo(self):
        with self._ledger() as ledger:
            return list(undo(ledger.entries(Filter(can_be_undone=True)), ledger, self.file))

    def entries(self):
        with Ledger(self.file) as ledger:
            return list(ledger.entries(Filter()))

    def files(self):
        """All but docroute's own state and rules, hidden files included."""
        own = (".docroute/", "docroute.toml")
        return {
            name: each for name, each in files_in(self.home).items() if not name.startswith(own)
        }

    def _ledger(self):
        return Ledger(self.file, "test")
