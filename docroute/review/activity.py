"""Searching the history, and counting what has been done."""

import os
import unicodedata
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from docroute.names import folded
from docroute.review.register import Register
from docroute.routing.outcome import Outcome

FEWEST_LETTERS = 3  # the index holds every three in a row


@dataclass(frozen=True)
class Day:
    """How many documents came, and how many of them were filed with nobody's help."""

    day: date
    arrived: int
    filed: int


class Activity:
    def __init__(self, register: Register) -> None:
        self._rows = register.rows

    def search(self, text: str, outcome: Outcome | None, before: int, most: int) -> list[int]:
        """Entries, newest first, with every word somewhere in their paths or sender."""
        words = unicodedata.normalize("NFC", text.replace("\0", " ")).split()
        if any(len(word) < FEWEST_LETTERS for word in words):
            words = [" ".join(words)]
        if words and len(words[0]) < FEWEST_LETTERS:
            words = [f" {words[0]} "]  # A sender such as BP stands between spaces.
        terms = [f"names:{_quoted(word)}" for word in words]
        terms += [f"outcome:{_quoted(outcome)}"] if outcome else []
        if terms:
            query = "SELECT rowid FROM words(?) WHERE rowid < ? ORDER BY rowid DESC LIMIT ?"
            return [row[0] for row in self._rows(query, " ".join(terms), before, most)]
        query = "SELECT id FROM entries WHERE id < ? ORDER BY id DESC LIMIT ?"
        return [row[0] for row in self._rows(query, before, most)]

    def first_after(self, day: date) -> int:
        """The entry that follows the end of this day."""

        def is_later(entry: int) -> bool:
            query = "SELECT date(time, 'localtime') > ? FROM entries WHERE id >= ? LIMIT 1"
            return bool(self._rows(query, day.isoformat(), entry)[0][0])

        ((last,),) = self._rows("SELECT coalesce(max(id), -1) FROM entries")
        return bisect_left(range(last + 1), True, key=is_later)

    def days(self, count: int) -> list[Day]:
        """The last so many, up to today."""
        days = [datetime.now().date() - timedelta(n) for n in reversed(range(count))]
        query = (
            "SELECT date(hour || ':30', 'localtime'), sum(arrived), sum(filed) FROM hours "
            "WHERE hour >= ? GROUP BY 1"
        )
        sums = {row[0]: row[1:] for row in self._rows(query, str(days[0] - timedelta(1)))}
        return [Day(day, *sums.get(str(day), (0, 0))) for day in days]

    def filed(self) -> Counter[str]:
        """Deliveries that stand, by the folded name of their sender."""
        counts = Counter[str]()
        for sender, count in self._rows("SELECT * FROM senders"):
            counts[folded(os.fsdecode(sender))] += count
        return counts


def _quoted(word: str) -> str:
    return '"' + word.replace('"', '""') + '"'
