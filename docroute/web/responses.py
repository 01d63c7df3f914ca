"""JSON as the commands print it."""

import json

from starlette.responses import JSONResponse


class Json(JSONResponse):
    """ASCII, because a file's name need not be valid Unicode."""

    def render(self, content: object) -> bytes:
        return json.dumps(content, default=str).encode()
