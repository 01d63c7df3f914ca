"""The secret that every request must show."""

import os
import re
import secrets
from pathlib import Path

from docroute.errors import WorkspaceError
from docroute.presence import exists

VARIABLE = "DOCROUTE_TOKEN"
FILE_NAME = "desk.token"
_FORM = re.compile(r"[A-Za-z0-9._~-]{16,}")


def token_for(state: Path) -> str:
    """From the environment, or else kept in the state folder, so that links outlast a restart."""
    path = state / FILE_NAME
    if VARIABLE not in os.environ and not exists(path):
        path.touch(0o600)
        path.write_text(secrets.token_urlsafe(32))
    source = VARIABLE if VARIABLE in os.environ else path
    token = os.environ[VARIABLE] if VARIABLE in os.environ else path.read_text("latin-1")
    if not _FORM.fullmatch(token := token.strip()):
        raise WorkspaceError(
            f"{source}: a token needs at least 16 letters, digits or . _ ~ -; "
            "mend it, or remove it to have one made"
        )
    return token
