"""Unfinished transfers, kept in the ledger's file."""

import json
from collections.abc import Iterable
from dataclasses import fields
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from docroute.routing.delivery.transfer import Transfer
from docroute.routing.ledger.database import Database


class Journal:
    """`save` and `forget` are for use within a transaction."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def transfers(self) -> list[Transfer]:
        rows = self._database.rows("SELECT transfer FROM journal ORDER BY rowid")
        tables = (json.loads(row["transfer"], object_hook=self._decoded) for row in rows)
        return [_reader().validate_python(table) for table in tables]

    def save(self, transfers: Iterable[Transfer]) -> None:
        for transfer in transfers:
            text = json.dumps(transfer, default=self._encoded)
            self._database.run("REPLACE INTO journal VALUES (?, ?)", transfer.token, text)

    def forget(self, transfers: Iterable[Transfer]) -> None:
        for transfer in transfers:
            self._database.run("DELETE FROM journal WHERE token = ?", transfer.token)

    def _encoded(self, value: object) -> object:
        if isinstance(value, Path):
            return {"$path": self._database.relative(value)}
        return value.isoformat() if isinstance(value, datetime) else _fields(value)

    def _decoded(self, table: dict[str, Any]) -> object:
        return self._database.absolute(table["$path"]) if "$path" in table else table


def _fields(value: Any) -> dict[str, object]:
    return {field.name: getattr(value, field.name) for field in fields(value)}


@cache
def _reader() -> TypeAdapter[Transfer]:
    return TypeAdapter(Transfer)
