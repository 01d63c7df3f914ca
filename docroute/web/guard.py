"""What every request must pass before anything reads it: Host, Origin, token and size."""

import hashlib
import ipaddress
import secrets
from collections.abc import Collection
from contextlib import suppress
from urllib.parse import quote, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from docroute.web.refusals import refusal

MEGABYTE = 1_000_000
MOST_JSON_BYTES = 2 * MEGABYTE
LIVENESS_PATH = "/livez"
COOKIE_SECONDS = 30 * 86_400
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; img-src 'self' data:; style-src 'self'; "
    "script-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """`names` are the host names that the desk answers to, besides `localhost` and addresses."""

    def __init__(self, app: ASGIApp, token: str, names: Collection[str], upload_mb: int) -> None:
        self._app, self._token, self._upload_bytes = app, token, upload_mb * MEGABYTE
        self._names = {"localhost", *(name.lower() for name in names)}
        # Cookies know no ports, so two desks on one machine must not share a name for theirs.
        self._cookie = f"docroute-{hashlib.sha256(token.encode()).hexdigest()[:8]}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope)
        is_upload = request.headers.get("content-type", "").startswith("multipart/form-data")
        limit = self._upload_bytes if is_upload else MOST_JSON_BYTES
        app = self._answer_at_the_door(request, limit) or self._app
        await app(scope, _limited(receive, limit), send_with_headers)

    def _answer_at_the_door(self, request: Request, limit: int) -> Response | None:
        headers, is_reading = request.headers, request.method in ("GET", "HEAD")
        if is_reading and request.scope["path"] == LIVENESS_PATH:
            return Response()
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._is_own(host):
            advice = "the desk does not answer to that name; start it with --name to allow it"
            return refusal(request, 400, "foreign-host", advice)
        if origin is not None and origin.lower() not in (
            f"{s}://{host.lower()}" for s in ("http", "https")
        ):
            return refusal(request, 403, "foreign-origin", "another site may not use the desk")
        if is_reading and self._is_token(request.query_params.get("token")):
            return self._sign_in(request)
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        if not (scheme.lower() == "bearer" and self._is_token(bearer.strip())):
            if not self._is_token(request.cookies.get(self._cookie)):
                advice = "send the token from the desk's link as `Authorization: Bearer TOKEN`"
                response = refusal(request, 401, "no-token", advice)
                response.headers["WWW-Authenticate"] = "Bearer"
                return response
            if not is_reading and origin is None:
                return refusal(request, 403, "foreign-origin", "a change by cookie needs an Origin")
        if int(headers.get("content-length", 0)) > limit:
            return refusal(request, 413, "too-large", _too_large(limit))
        return None

    def _is_own(self, host: str) -> bool:
        """Another site can point its own name at this machine, but it cannot borrow an address."""
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or ipaddress.ip_address(name) is not None
        return False

    def _is_token(self, shown: str | None) -> bool:
        return secrets.compare_digest((shown or "").encode(errors="replace"), self._token.encode())

    def _sign_in(self, request: Request) -> Response:
        """The token moves to a cookie, out of the address bar."""
        response = RedirectResponse("/" + quote(request.scope["path"].lstrip("/")), 303)
        is_secure = request.scope["scheme"] == "https"
        response.set_cookie(
            self._cookie, self._token, COOKIE_SECONDS, httponly=True, secure=is_secure
        )
        return response


def _limited(receive: Receive, limit: int) -> Receive:
    """For a body that does not say how long it is."""
    size = 0

    async def counted() -> Message:
        nonlocal size
        message = await receive()
        if (size := size + len(message.get("body", b""))) > limit:
            raise HTTPException(413, _too_large(limit))
        return message

    return counted


def _too_large(limit: int) -> str:
    return f"it is over the limit of {limit // MEGABYTE} MB"
