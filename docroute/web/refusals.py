"""Saying no: as JSON to programs, and as a page to people."""

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from docroute.errors import DeskError, DocrouteError, LogoError, UnreadableError
from docroute.names import printable
from docroute.web.rendering import page

REFUSED = (DocrouteError, OSError, HTTPException, RequestValidationError)
_STATUSES = {"not-found": 404, "gone": 410, "invalid": 422}  # any other code is a conflict
_CODES = {404: "not-found", 408: "timeout", 413: "too-large"}


def refusal(request: Request, status: int, code: str, message: str) -> Response:
    if "text/html" in request.headers.get("accept", ""):
        return page("refusal", status, code=code, message=message)
    return JSONResponse({"code": code, "message": printable(message)}, status)


async def refuse(request: Request, error: Exception) -> Response:
    match error:
        case DeskError():
            answer = _STATUSES.get(error.code, 409), error.code, str(error)
        case UnreadableError():
            answer = 422, error.reason, str(error)
        case LogoError():
            answer = 422, "invalid", str(error)
        case HTTPException():
            answer = error.status_code, _CODES.get(error.status_code, "invalid"), error.detail
        case RequestValidationError():
            causes = (f"{_field(each['loc'])}: {each['msg']}" for each in error.errors())
            answer = 422, "invalid", "; ".join(causes)
        case OSError(filename=str()):
            answer = 503, "unavailable", f"{error.filename}: {error.strerror}"
        case _:
            answer = 503, "unavailable", str(error)
    return refusal(request, *answer)


def _field(location: tuple[str | int, ...]) -> str:
    """The first step is `body` or `query`, and a number is a place in a list."""
    return ".".join(step for step in location[1:] if isinstance(step, str)) or str(location[0])
