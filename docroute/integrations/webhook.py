"""The `webhook` destination: JSON, signed as the Standard Webhooks specification has it."""

import hmac
import json
import time
from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import Self

import httpx
from pydantic import model_validator

from docroute.destinations import (
    Destination,
    Parcel,
    RefusedError,
    UnavailableError,
    Variable,
    secret,
)
from docroute.integrations import http

ENCODED = "whsec_"  # what starts a secret that is in base 64
_ABOUT_THE_EVENT = (400, 409, 413, 422)
_SIGNATURE_REJECTIONS = (400, 401, 403, 404, 406, 422, 500)


class Webhook(Destination):
    url: http.Address | None = None
    url_env: Variable | None = None
    secret_env: Variable
    timeout_seconds: http.Seconds = 15

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if bool(self.url) == bool(self.url_env):
            raise ValueError("give either `url` or `url_env`")
        return self

    def deliver(self, parcel: Parcel) -> str:
        keys = self._derive_keys()
        response = self._post_event(parcel, keys)
        if len(keys) > 1 and response.status_code in _SIGNATURE_REJECTIONS:
            # A receiver that compares the whole header cannot accept a list of signatures.
            response = self._post_event(parcel, keys[:1])
        if response.status_code in _ABOUT_THE_EVENT:
            raise RefusedError(http.answer_in(response))
        if not response.is_success:
            raise http.unavailable(response)
        return f"answered {response.status_code}"

    def _post_event(self, parcel: Parcel, keys: Sequence[bytes]) -> httpx.Response:
        """Return the response, without its body, to the event signed with each of `keys`."""
        address, body = self._address(), json.dumps(_event(parcel)).encode()
        headers = {"Content-Type": "application/json"} | _sign_event(parcel.id, body, keys)
        with (
            http.reaching(address),
            http.client(self.timeout_seconds, headers) as client,
            client.stream("POST", address, content=body) as response,
        ):
            return response

    def _address(self) -> str:
        try:
            return self.url or http.checked_address(secret(self.url_env or ""))
        except ValueError as error:
            raise UnavailableError(f"{self.url_env}: {error}") from None

    def _derive_keys(self) -> list[bytes]:
        """Return the signing keys: each key that a receiver may derive from the secret.

        Without the `whsec_` prefix, that is the text itself, and also its base 64 decoding, which
        is how the Standard Webhooks libraries read it.
        """
        text = secret(self.secret_env)
        try:
            decoded_key = b64decode(text.removeprefix(ENCODED) + "==")  # Padding is optional.
        except ValueError:
            decoded_key = b""
        if not text.startswith(ENCODED):
            return [text.encode(), decoded_key] if decoded_key else [text.encode()]
        if not decoded_key:
            raise UnavailableError(f"{self.secret_env} is not base 64 after {ENCODED}")
        return [decoded_key]


def _sign_event(event_id: str, body: bytes, keys: Sequence[bytes]) -> dict[str, str]:
    """Return the Standard Webhooks headers for `body`, with one signature for each of `keys`."""
    timestamp = str(int(time.time()))
    content = f"{event_id}.{timestamp}.".encode() + body
    signatures = (b64encode(hmac.digest(key, content, "sha256")).decode() for key in keys)
    return {
        "webhook-id": event_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": " ".join(f"v1,{signature}" for signature in signatures),
    }


def _event(parcel: Parcel) -> dict[str, object]:
    return {
        "type": "document.filed",
        "id": parcel.id,
        "name": parcel.name,
        "original_name": parcel.original_name,
        "received": parcel.received.isoformat(timespec="seconds"),
        "sha256": parcel.sha256,
        "page_count": parcel.page_count,
        "sender": parcel.sender,
        "confidence": round(parcel.confidence, 4),
        "filed": [*map(str, parcel.filed)],
        "receipts": dict(parcel.receipts),
    }
