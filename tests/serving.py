"""The real `docroute serve`, on loopback."""

import re
import shutil
from contextlib import contextmanager

import httpx

from mailroom import INBOX
from scenes import KESTREL, KESTREL_SCAN, SCANS

RULES = f"""# Our post.
{INBOX}
[[rule]]  # the bank
sender = "tidewell-bank"
to = "departments/finance"
rename = "{{sender}} {{stem}}"

# Everybody else. Keep this last.
[[rule]]
to = "out/{{sender}}"
"""
INVOICES = [KESTREL_SCAN, SCANS / "doc_00231.tif", SCANS / "IMG_0415.jpg"]


class Client(httpx.Client):
    """`link` is the one that the server printed."""

    def __init__(self, room, link):
        self.address, token = link.split("?token=")
        headers = {"Authorization": f"Bearer {token}"}
        super().__init__(base_url=self.address, headers=headers, timeout=90, trust_env=False)
        self.room, self.link, self.token = room, link, token

    def ask(self, method, path, status=200, **options):
        response = self.request(method, f"/api/{path}", **options)
        assert response.status_code == status, response.text
        return response.json()

    def queue(self):
        return {each["name"]: each for each in self.ask("GET", "queue")["documents"]}

    def wait_for(self, name, content):
        """Drop a document that will need review. Returns its id."""
        self.room.drop(name, content)
        return self.room.until(lambda: self.queue().get(name))["id"]

    def decide(self, number, status=200, **decision):
        return self.ask("POST", f"queue/{number}/send", status, json=decision)

    def undo(self, done, status=200, **options):
        return self.ask("POST", f"actions/{done['action']}/undo", status, json=options)

    def matches(self):
        """Once every waiting document has been tried."""
        self.room.until(lambda: not self.ask("GET", "matches")["untried"])
        return self.ask("GET", "matches")["ids"]


def with_a_stranger(room):
    shutil.rmtree(room / "logos" / KESTREL)
    room.rules(RULES)
    return room


@contextmanager
def serving(room, *options):
    with room.running("is at http", "serve", "--port", "0", "--jobs", "1", *options) as process:
        if "--watch" in options:
            room.logs("docroute: watching")
        with Client(room, re.search(r"http://\S+", room.log)[0]) as client:
            client.pid = process.pid
            yield client
