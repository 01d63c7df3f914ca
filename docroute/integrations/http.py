"""Asking a web server. No message holds an address's path or a header, which may be secret."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Annotated

import httpx
import truststore
from pydantic import AfterValidator, Field

from docroute import __version__
from docroute.errors import UnavailableError

_UNSENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.LocalProtocolError)


class NoAnswerError(UnavailableError):
    """The server may have acted on the request, or may still."""


class NotSentError(UnavailableError):
    """The request did not reach the server."""


def checked_address(text: str) -> str:
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise ValueError("it should be an address that starts with http:// or https://")
    if url.userinfo:
        raise ValueError("it should hold no user name or password")
    return text


Address = Annotated[str, AfterValidator(checked_address)]
Seconds = Annotated[float, Field(gt=0, le=3_600)]


def client(seconds: float, headers: dict[str, str] | None = None) -> httpx.Client:
    """It follows no redirect, which could lead a document or a token elsewhere."""
    headers = {"User-Agent": f"docroute/{__version__}"} | (headers or {})
    return httpx.Client(headers=headers, timeout=seconds, verify=_trust())


@contextmanager
def reaching(address: str) -> Iterator[None]:
    """Turns a failure of the connection into `UnavailableError`."""
    host = host_of(address)
    try:
        yield
    except _UNSENT as error:
        raise NotSentError(f"cannot connect to {host}: {error}") from None
    except httpx.TimeoutException:
        raise NoAnswerError(f"{host} did not answer in time") from None
    except httpx.HTTPError as error:
        raise NoAnswerError(f"the connection to {host} broke: {error}") from None


def unavailable(response: httpx.Response, advice: str = "") -> UnavailableError:
    """For an answer that is no success."""
    if response.is_redirect:
        advice = "give the address that it redirects to"
    message = "; ".join(filter(None, [answer_in(response), advice]))
    is_from_gateway = response.status_code in (502, 504)
    kind = NoAnswerError if is_from_gateway else UnavailableError
    return kind(message, parse_retry_after(response.headers.get("Retry-After", "")))


def parse_retry_after(value: str) -> float:
    """Return the seconds to wait for a `Retry-After` of seconds or an HTTP date; 0 if invalid."""
    if value.isascii() and value.isdigit():
        return float(value)
    try:
        retry_time = parsedate_to_datetime(value)
    except ValueError, OverflowError:
        return 0
    retry_time = retry_time.replace(tzinfo=retry_time.tzinfo or UTC)
    return max((retry_time - datetime.now(UTC)).total_seconds(), 0)


def answer_in(response: httpx.Response) -> str:
    status = response.status_code
    return f"{host_of(response.url)} answered {status} {httpx.codes.get_reason_phrase(status)}"


def host_of(address: str | httpx.URL) -> str:
    return httpx.URL(address).netloc.decode()


@cache
def _trust() -> ssl.SSLContext:
    """The operating system's certificate store, which includes private authorities."""
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
