import os
from contextlib import ExitStack

import pytest

from paperless import LABELS, Admin, Gate, StandIn, listening


@pytest.fixture
def paperless(request, monkeypatch):
    """An empty server behind `.gate`, which is at `.address`. Its parameter is an API version."""
    with ExitStack() as stack:
        real = os.environ.get("DOCROUTE_TEST_PAPERLESS_URL")
        upstream = real or stack.enter_context(listening(StandIn()))
        token = os.environ["DOCROUTE_TEST_PAPERLESS_TOKEN"] if real else StandIn.token
        admin = stack.enter_context(Admin(upstream, token))
        if real:
            if any(any(admin.all(kind)) for kind in ("documents", "workflows", *LABELS)):
                pytest.exit(f"{real} is not empty, and these tests would delete what it holds")
            stack.callback(admin.empty)
        admin.gate, admin.token = Gate(upstream, getattr(request, "param", 10)), token
        admin.address = stack.enter_context(listening(admin.gate))
        monkeypatch.setenv("DOCROUTE_PAPERLESS_URL", admin.address)
        monkeypatch.setenv("DOCROUTE_PAPERLESS_TOKEN", token)
        yield admin
