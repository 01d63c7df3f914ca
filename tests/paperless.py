"""A stand-in for paperless-ngx that follows its API, and a gate that makes any server misbehave."""

import hashlib
import html
import json
import re
import threading
import time
import unicodedata
import uuid
from contextlib import contextmanager, suppress
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

import httpx
from pathvalidate import sanitize_filename

from scenes import ROOT

LABELS = ("correspondents", "tags", "document_types")
CONSUMING_SECONDS = 0.3
MOST_A_PAGE = 3  # so that paging is needed
MATCH_REGEX = 4
TEST_USERNAME = "docroute-test"
CONSUMPTION_STARTED, DOCUMENT_ADDED = 1, 2  # workflow trigger types
FORBIDDEN = 403, {"detail": "You do not have permission to perform this action."}
NOT_FOUND = 404, {"detail": "Not found."}
_TYPES = {b"%PDF": "application/pdf", b"II*\0": "image/tiff", b"\xff\xd8": "image/jpeg"}


@contextmanager
def listening(answer, port=0, ssl_context=None):
    """Yields the address. `answer` takes the request, and returns a status, a body and headers."""

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, body, *more = answer(self)
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            headers = {"Content-Type": "application/json", "Content-Length": len(body)}
            with suppress(ConnectionError):
                self.send_response(status)
                for header in (headers | dict(*more)).items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(body)

        do_GET = do_POST = do_PATCH = do_DELETE = handle_any

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        if ssl_context:
            server.socket = ssl_context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"{'https' if ssl_context else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Gate:
    """Passes requests on, except as `fault` has it. With version 9, it refuses version 10."""

    def __init__(self, upstream, version):
        self.upstream, self.version, self.uploads, self.fault = upstream, version, 0, None
        self._client = httpx.Client(base_url=upstream, timeout=60)

    def __call__(self, request):
        if f"version={self.version + 1}" in request.headers.get("Accept", ""):
            return 406, {"detail": 'Invalid version in "Accept" header.'}
        return (self.fault and self.fault(request)) or self.forward(request)

    def forward(self, request):
        self.uploads += is_upload(request)
        headers = {k: v for k, v in request.headers.items() if k != "Host"}
        answer = self._client.request(
            request.command, request.path, headers=headers, content=request.body
        )
        return answer.status_code, answer.content


def list_permissions(use):
    """Return the permissions that the manual lists for `use`, a row of its table."""
    row = re.search(rf"^\| \[?{use}\b.*", (ROOT / "docs/paperless.md").read_text(), re.MULTILINE)
    return set(re.findall(r"`((?:view|add|change)_\w+)`", row[0]))


def is_upload(request):
    return "post_document" in request.path


class StandIn:
    """The parts of paperless-ngx 3.6.3 that docroute uses. A scan's text is empty.

    Like the real one, it only queues an upload, and stores the same bytes again.
    """

    token = "0123456789abcdef0123456789abcdef01234567"

    def __init__(self):
        self._tables = {kind: {} for kind in (*LABELS, "documents", "workflows", "users")}
        self._tasks, self._ids, self._files, self._lock = [], count(2), {}, threading.Lock()
        self._user_by_token = {self.token: {"id": 1, "is_superuser": True, "is_staff": True}}

    def __call__(self, request):
        url, is_old = urlsplit(request.path), "version=9" in request.headers.get("Accept", "")
        query, path = dict(parse_qsl(url.query)), url.path.strip("/").split("/")[1:]
        if path == ["token"]:
            return self._create_token(json.loads(request.body)["username"])
        token = request.headers.get("Authorization", "").removeprefix("Token ")
        if not (user := self._user_by_token.get(token)):
            return 401, {"detail": "Invalid token."}
        if not _has_global_permission(user, request.command, path[0]):
            return FORBIDDEN
        with self._lock:
            match request.command, path:
                case "POST", ["documents", "post_document"]:
                    return self._queue_upload(request, user)
                case "GET", ["tasks"]:
                    return self._list_tasks(query, is_old, user)
                case "GET", [kind]:
                    rows = [
                        _serialize_row(row, query, user)
                        for row in self._tables[kind].values()
                        if _fits(row, query) and _has_object_permission(user, "view", row)
                    ]
                    return 200, _page(rows, query)
                case "POST", ["workflows" | "users" as kind]:
                    row = {"id": next(self._ids)} | json.loads(request.body)
                    return 201, self._tables[kind].setdefault(row["id"], row)
                case "POST", [kind] if kind in LABELS:
                    return self._create_label(kind, json.loads(request.body), user)
                case _, ["documents", number, *rest] if int(number) in self._tables["documents"]:
                    return self._handle_document_request(request, int(number), rest, query, user)
        return NOT_FOUND

    def _create_token(self, username):
        (user,) = (row for row in self._tables["users"].values() if row["username"] == username)
        self._user_by_token[token := uuid.uuid4().hex] = user
        return 200, {"token": token}

    def _create_label(self, kind, fields, user):
        label = {"id": next(self._ids), "owner": user["id"], "matching_algorithm": 1} | fields
        for each in self._tables[kind].values():
            if (each["name"], each["owner"]) == (label["name"], label["owner"]):
                return 400, {"error": "Object violates owner / name unique constraint"}
        return 201, self._tables[kind].setdefault(label["id"], label)

    def _handle_document_request(self, request, number, rest, query, user):
        document = self._tables["documents"][number]
        if not _has_object_permission(user, "view", document):
            return FORBIDDEN if rest else NOT_FOUND
        is_change = request.command != "GET" or rest == ["suggestions"]
        if is_change and not _has_object_permission(user, "change", document):
            return FORBIDDEN
        content = self._files[int(query.get("version", document["versions"][0]["id"]))]
        match request.command, rest:
            case "GET", ["download"]:
                return 200, content if query.get("original") == "true" else b"%PDF archive"
            case "GET", ["metadata"]:
                return 200, {"original_checksum": hashlib.sha256(content).hexdigest()}
            case "GET", ["suggestions"]:
                return 200, {"correspondents": self._match_correspondents(user)}
            case "POST", ["update_version"]:
                return self._queue_upload(request, user, root=document)
            case "PATCH", []:
                document |= json.loads(request.body)
        return 200, _serialize_row(document, query, user)

    def _match_correspondents(self, user):
        return [
            each["id"]
            for each in self._tables["correspondents"].values()
            if each["matching_algorithm"] == MATCH_REGEX
            and re.search(each["match"], "")
            and _has_object_permission(user, "view", each)
        ]

    def _run_workflows(self, trigger_type, document):
        for workflow in self._tables["workflows"].values():
            if workflow["enabled"] and workflow["triggers"][0]["type"] == trigger_type:
                document["correspondent"] = workflow["actions"][0]["assign_correspondent"]

    def _queue_upload(self, request, user, root=None):
        head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
        fields = {"tags": [], "correspondent": None, "document_type": None}
        for part in message_from_bytes(head + request.body, policy=policy.HTTP).iter_parts():
            key, value = (
                part.get_param("name", header="content-disposition"),
                part.get_payload(decode=True),
            )
            if key == "document":
                name, content = _normalize_file_name(part.get_filename()), value
            elif int(value) not in self._tables[key.removesuffix("s") + "s"]:
                return 400, {key: ["Invalid pk"]}
            else:
                fields[key] = [*fields["tags"], int(value)] if key == "tags" else int(value)
        kind = next((kind for start, kind in _TYPES.items() if content.startswith(start)), None)
        if not (kind or name.endswith(".pdf")):
            return 400, {"document": ["File type application/octet-stream not supported"]}
        # The task records the upload's own fields, and nothing that a workflow assigns later.
        overrides = {"correspondent_id": fields["correspondent"]} if fields["correspondent"] else {}
        task = {"task_id": str(uuid.uuid4()), "status": "pending", "result_data": None}
        task["input_data"] = {"filename": sanitize_filename(name), "overrides": overrides}
        task["owner"] = user["id"]
        self._tasks.append(task)
        fields |= {"title": name.rpartition(".")[0], "mime_type": kind, "owner": user["id"]}
        arguments = [task, fields, content, user, root]
        threading.Timer(CONSUMING_SECONDS, self._consume_upload, arguments).start()
        return 200, task["task_id"]

    def _consume_upload(self, task, fields, content, user, root):
        with self._lock:
            if not fields["mime_type"]:
                task |= {
                    "status": "failure",
                    "result_data": {"error_message": "Unsupported mime type"},
                }
                return
            number, checksum = next(self._ids), hashlib.sha256(content).hexdigest()
            version, self._files[number] = {"id": number, "checksum": checksum}, content
            if root:  # Lists and filters still see only the first version's checksum.
                root["versions"].insert(0, version)
            else:
                document = fields | version | {"versions": [version]}
                self._run_workflows(CONSUMPTION_STARTED, document)
                guessed_id = next(iter(self._match_correspondents(user)), None)
                document["correspondent"] = document["correspondent"] or guessed_id
                self._run_workflows(DOCUMENT_ADDED, document)
                self._tables["documents"][number] = document
            task |= {"status": "success", "result_data": {"document_id": number}}

    def _list_tasks(self, query, is_old, user):
        tasks = [
            task
            for task in reversed(self._tasks)
            if query.get("task_id") in (None, task["task_id"])
            and query.get("name", "") in task["input_data"]["filename"]
            and (query.get("is_complete") != "false" or task["status"] == "pending")
            and (user.get("is_staff") or task["owner"] == user["id"])
        ]
        return 200, [*map(_as_version_9, tasks)] if is_old else _page(tasks, query)


def _has_global_permission(user, method, resource):
    action = {"GET": "view", "POST": "add", "PATCH": "change", "DELETE": "delete"}[method]
    model = "paperlesstask" if resource == "tasks" else resource.replace("_", "")[:-1]
    return user.get("is_superuser") or f"{action}_{model}" in user["user_permissions"]


def _has_object_permission(user, action, row):
    granted_ids = row.get("set_permissions", {}).get(action, {}).get("users", [])
    is_owner = row.get("owner") in (None, user["id"])
    return user.get("is_superuser") or is_owner or user["id"] in granted_ids


def _serialize_row(row, query, user):
    row = row | {"user_can_change": _has_object_permission(user, "change", row)}
    return {key: row[key] for key in query["fields"].split(",")} if "fields" in query else row


def _normalize_file_name(name):
    printable_name = "".join(filter(str.isprintable, html.unescape(name)))
    return unicodedata.normalize("NFC", printable_name)


def _as_version_9(task):
    result = task["result_data"] or {}
    return {
        "task_id": task["task_id"],
        "status": task["status"].upper(),
        "task_file_name": task["input_data"]["filename"],
        "related_document": result.get("document_id"),
        "result": result.get("error_message"),
    }


def _fits(row, query):
    def holds(field, test, wanted):
        if test == "isnull":
            return (row[field] is None) == (wanted == "true")
        return row[field].lower() == wanted.lower()

    return all(holds(*key.split("__"), value) for key, value in query.items() if "__" in key)


def _page(rows, query):
    end = int(query.get("page", 1)) * MOST_A_PAGE
    following = "http://behind-a-proxy.invalid/" if end < len(rows) else None
    return {"count": len(rows), "next": following, "results": rows[end - MOST_A_PAGE : end]}


class Admin(httpx.Client):
    """What a test does and sees by the API, on either server."""

    def __init__(self, address, token):
        headers = {"Authorization": f"Token {token}"}
        super().__init__(base_url=f"{address}/api/", headers=headers, timeout=60)

    def all(self, kind, **query):
        for page in count(1):
            answer = self.get(f"{kind}/", params=query | {"page": page}).json()
            yield from answer["results"]
            if not answer["next"]:
                return

    def make(self, kind, name):
        fields = {"name": name, "matching_algorithm": 0}
        return self.post(f"{kind}/", json=fields).raise_for_status().json()["id"]

    def create_guessed_correspondent(self, name):
        """Return the id of a correspondent that automatic matching assigns to every document."""
        fields = {"name": name, "owner": None, "matching_algorithm": MATCH_REGEX, "match": "^"}
        return self.post("correspondents/", json=fields).raise_for_status().json()["id"]

    def create_workflow(self, trigger_type, correspondent_id, enabled=True):
        fields = {
            "name": "Assign",
            "enabled": enabled,
            "triggers": [{"type": trigger_type, "sources": [1, 2, 3, 4], "filter_filename": "*"}],
            "actions": [{"type": 1, "assign_correspondent": correspondent_id}],
        }
        self.post("workflows/", json=fields).raise_for_status()

    def create_user(self, permissions, is_staff=False):
        """Return the id and token of a new user with the global `permissions`."""
        credentials = {"username": TEST_USERNAME, "password": uuid.uuid4().hex}
        fields = credentials | {"user_permissions": [*permissions], "is_staff": is_staff}
        user_id = self.post("users/", json=fields).raise_for_status().json()["id"]
        while (response := self.post("token/", json=credentials)).status_code == 429:
            time.sleep(int(response.headers["Retry-After"]))
        return user_id, response.raise_for_status().json()["token"]

    def grant_permissions(self, document_id, user_id, *actions):
        """Let a user `view` or `change` one document."""
        permissions = {action: {"users": [user_id], "groups": []} for action in actions}
        fields = {"set_permissions": permissions}
        self.patch(f"documents/{document_id}/", json=fields).raise_for_status()

    def add_version(self, document_id, name, content):
        """Return the finished task that stored `content` as a document's latest version."""
        files = {"document": (name, content)}
        response = self.post(f"documents/{document_id}/update_version/", files=files)
        self.settle()
        return next(self.all("tasks", task_id=response.raise_for_status().json()))

    def store(self, *uploads):
        """Each is a name, bytes and a correspondent's id. Returns their tasks."""
        keys = [
            self.post(
                "documents/post_document/",
                files={"document": (name, content)},
                data={"correspondent": correspondent} if correspondent else {},
            ).json()
            for name, content, correspondent in uploads
        ]
        self.settle()
        return [next(self.all("tasks", task_id=key)) for key in keys]

    def settle(self):
        deadline = time.monotonic() + 200
        while any(task["status"] in ("pending", "started") for task in self.all("tasks")):
            assert time.monotonic() < deadline
            time.sleep(0.1)

    def documents(self):
        """Title, correspondent, document type, tags and bytes, once nothing is being consumed."""
        self.settle()
        correspondents, tags, types = (
            {each["id"]: each["name"] for each in self.all(kind)} for kind in LABELS
        )
        return [
            (
                each["title"],
                correspondents.get(each["correspondent"]),
                types.get(each["document_type"]),
                sorted(map(tags.get, each["tags"])),
                self.get(f"documents/{each['id']}/download/?original=true").content,
            )
            for each in sorted(self.all("documents"), key=lambda each: each["title"])
        ]

    def empty(self):
        self.settle()
        for kind in ("documents", "workflows", *LABELS):
            for each in list(self.all(kind)):
                self.delete(f"{kind}/{each['id']}/").raise_for_status()
        self.post("trash/", json={"action": "empty"}).raise_for_status()
        for user in list(self.all("users", username__iexact=TEST_USERNAME)):
            self.delete(f"users/{user['id']}/").raise_for_status()
