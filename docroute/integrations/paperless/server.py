"""paperless-ngx's REST API, in versions 9 and 10."""

import hashlib
import html
import os
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote

import httpx

from docroute.errors import DocrouteError, RefusedError, UnavailableError
from docroute.integrations import http

URL, TOKEN = "DOCROUTE_PAPERLESS_URL", "DOCROUTE_PAPERLESS_TOKEN"  # environment variables
VERSIONS = (10, 9)  # of the API, the preferred one first
TIMEOUT_SECONDS = 30
PAGE_SIZE = 500
_ADVICE = {
    401: "check the token",
    404: "check the address",
    406: "docroute needs API version 9 or 10",
}
_ABOUT_THE_REQUEST = (400, 413, 415, 422)
_ACTION_BY_METHOD = {"GET": "view", "POST": "add", "PATCH": "change"}
_MODEL_BY_RESOURCE = {
    "correspondents": "correspondent",
    "document_types": "documenttype",
    "documents": "document",
    "tags": "tag",
    "tasks": "paperlesstask",
    "workflows": "workflow",
}

Json = dict[str, Any]


class GoneError(UnavailableError):
    """What was asked for is not there."""


class ForbiddenError(UnavailableError):
    """The token's user lacks a permission, which the message names."""


@dataclass(frozen=True)
class Task:
    """The consumption of one file, as either version reports it."""

    name: str | None
    is_over: bool
    has_failed: bool
    document: int | None
    remark: str
    names_correspondent: bool | None
    """Whether its uploader or mail rule chose one. None in version 9, which does not say."""

    @classmethod
    def of(cls, fields: Json) -> Self:
        status, given = fields["status"].lower(), fields.get("input_data") or {}
        result = fields.get("result_data") or {}
        document = result.get("document_id") or fields.get("related_document")
        remark = fields.get("result") or result.get("error_message") or result.get("reason")
        return cls(
            name=given.get("filename") or fields.get("task_file_name"),
            is_over=status in ("success", "failure", "revoked"),
            has_failed=status in ("failure", "revoked"),
            document=int(document) if document and status == "success" else None,
            remark=str(remark or ("it is a duplicate" if "duplicate_of" in result else status)),
            names_correspondent="correspondent_id" in given.get("overrides", {}) if given else None,
        )


class Server:
    """Raises `RefusedError` if it rejects a request, and `UnavailableError` at any other fault."""

    def __init__(self, address: str, token: str, seconds: float = TIMEOUT_SECONDS) -> None:
        if not (token.isascii() and token.isprintable()):
            raise UnavailableError("the token holds a character that no token has; copy it again")
        self._base = address.rstrip("/").removesuffix("/api") + "/api/"
        self._client = http.client(seconds, {"Authorization": f"Token {token}"})
        self._versions = list(VERSIONS)

    @classmethod
    def from_environment(cls) -> Self:
        address, token = (os.environ.get(name, "").strip() for name in (URL, TOKEN))
        if not (address and token):
            raise DocrouteError(f"set {URL} to paperless's address, and {TOKEN} to an API token")
        try:
            return cls(http.checked_address(address), token)
        except ValueError as error:
            raise DocrouteError(f"{URL}: {error}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def ask(self, method: str, path: str, **options: Any) -> Any:
        response = self._request(method, path, **options)
        try:
            return response.json()
        except ValueError:
            host = http.host_of(self._base)
            raise http.NoAnswerError(f"{host} does not answer as paperless does") from None

    def listed(self, kind: str, **filters: object) -> Iterator[Json]:
        """The `next` link is not followed: behind a proxy it names the wrong host."""
        for page in count(1):
            query = {"page": page, "page_size": PAGE_SIZE} | filters
            answer = self.ask("GET", f"{kind}/", params=query)
            yield from answer if isinstance(answer, list) else answer["results"]
            if isinstance(answer, list) or not answer["next"]:
                return

    def task(self, key: str) -> Task | None:
        tasks = self.listed("tasks", task_id=key)
        return next((Task.of(each) for each in tasks if each["task_id"] == key), None)

    def is_consuming(self, name: str) -> bool:
        """Return whether an unfinished task may be the upload of the file `name`."""
        tasks, key = map(Task.of, self.listed("tasks", is_complete="false")), _get_name_key(name)
        return any(not each.is_over and _get_name_key(each.name or "") == key for each in tasks)

    def document_with(self, path: Path) -> int | None:
        """The one with these bytes. The file is removed on this answer, so it is checked twice."""
        for algorithm in ("sha256", "md5"):  # paperless 3, and 2
            with path.open("rb") as file:
                checksum = hashlib.file_digest(file, algorithm).hexdigest()
            for each in self.listed("documents", checksum__iexact=checksum, fields="id"):
                # The filter matches the first version, whose id is the document's. Without
                # `version`, the metadata describes the latest.
                query = {"version": each["id"]}
                about = self.ask("GET", f"documents/{each['id']}/metadata/", params=query)
                if about["original_checksum"] == checksum:
                    return int(each["id"])
        return None

    def upload(self, path: Path, name: str, fields: Mapping[str, object]) -> str:
        """Returns the key of a task, which has only been queued."""
        with path.open("rb") as file:
            files = {"document": (name, file)}
            return str(self.ask("POST", "documents/post_document/", data=fields, files=files))

    def download(self, document: int, path: Path) -> None:
        query = {"original": "true"}
        path.write_bytes(
            self._request("GET", f"documents/{document}/download/", params=query).content
        )

    def correspondent_of(self, document: int) -> int | None:
        answer = self.ask("GET", f"documents/{document}/", params={"fields": "correspondent"})
        correspondent: int | None = answer["correspondent"]
        return correspondent

    def set_correspondent(self, document: int, correspondent: int) -> None:
        self.ask("PATCH", f"documents/{document}/", json={"correspondent": correspondent})

    def _request(self, method: str, path: str, **options: Any) -> httpx.Response:
        headers = {"Accept": f"application/json; version={self._versions[0]}"}
        with http.reaching(self._base):
            response = self._client.request(method, self._base + path, headers=headers, **options)
        status = response.status_code
        if status == 406 and len(self._versions) > 1:
            self._versions = self._versions[1:]
            return self._request(method, path, **options)
        if status in _ABOUT_THE_REQUEST:
            is_json = "json" in response.headers.get("Content-Type", "")
            raise RefusedError(http.answer_in(response) + f": {response.text}" * is_json)
        if status == 403:
            permission = _get_required_permission(method, path)
            advice = f"the token's user needs the permission {permission}"
            raise ForbiddenError(f"{http.answer_in(response)} to {method} /api/{path}; {advice}")
        if not response.is_success:
            error = http.unavailable(response, _ADVICE.get(status, ""))
            raise GoneError(str(error)) if status == 404 else error
        return response


def _get_required_permission(method: str, path: str) -> str:
    """Return the codename of the paperless permission that a request to `path` requires."""
    action = "change" if path.endswith("/suggestions/") else _ACTION_BY_METHOD[method]
    return f"{action}_{_MODEL_BY_RESOURCE[path.partition('/')[0]]}"


def _get_name_key(file_name: str) -> str:
    """Return the part of `file_name` that an upload leaves unchanged: its letters and digits.

    paperless normalises a name to NFC, decodes HTML entities, and removes unprintable and reserved
    characters. Multipart encoding percent-escapes quotes and control characters.
    """
    decoded_name = unicodedata.normalize("NFD", html.unescape(unquote(file_name)))
    return "".join(filter(str.isalnum, decoded_name))
