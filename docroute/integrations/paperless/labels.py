"""Correspondents, tags and document types, by name."""

import re
from functools import cached_property

from docroute.errors import RefusedError
from docroute.integrations.paperless.server import Server
from docroute.names import folded

NO_MATCHING = 0  # so that paperless does not hand a new label out by itself


def loosely(name: str) -> str:
    """The same for the sender `alder-timber` and the correspondent `Alder Timber`."""
    return " ".join(re.findall(r"[^\W_]+", folded(name))) or name


class Labels:
    """Those of one `kind`: `correspondents`, `tags` or `document_types`."""

    def __init__(self, server: Server, kind: str) -> None:
        self._server, self._kind, self._ids = server, kind, dict[str, int]()

    @cached_property
    def names(self) -> dict[int, str]:
        listed = self._server.listed(self._kind, ordering="name")
        return {each["id"]: each["name"] for each in listed}

    def find(self, name: str) -> int | None:
        """In any letter case, or else the only one that differs just in punctuation."""
        if name not in self._ids and (found := self._look_up(name)):
            self._ids[name] = found
        return self._ids.get(name)

    def id_of(self, name: str) -> int:
        """One that is missing is made, with no owner, so that every user can see it."""
        return self._ids.setdefault(name, self.find(name) or self._make(name))

    def _look_up(self, name: str) -> int | None:
        for each in self._server.listed(self._kind, name__iexact=name):
            if folded(each["name"]) == folded(name):
                return int(each["id"])
        for form in (folded, loosely):
            if len(alike := [n for n, each in self.names.items() if form(each) == form(name)]) == 1:
                return alike[0]
        return None

    def _make(self, name: str) -> int:
        fields = {"name": name, "owner": None, "matching_algorithm": NO_MATCHING}
        try:
            return int(self._server.ask("POST", f"{self._kind}/", json=fields)["id"])
        except RefusedError:
            if found := self.find(name):  # Another process was first.
                return found
            raise
