"""The desk as a web application."""

from collections.abc import Collection

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from docroute import __version__
from docroute.review.desk import Desk
from docroute.web import examining, history_api, other_pages, queue_api, queue_pages, senders_api
from docroute.web.admission import Admission
from docroute.web.forms import validate_form_fields
from docroute.web.guard import Guard
from docroute.web.models import Refusal
from docroute.web.refusals import REFUSED, refuse


def application(
    desk: Desk, token: str, names: Collection[str], upload_mb: int, worker_count: int
) -> ASGIApp:
    # FastAPI's own documentation pages load scripts from the internet.
    app = FastAPI(
        title="docroute",
        version=__version__,
        summary="Route scanned documents by the sender's logo.",
        docs_url=None,
        redoc_url=None,
        dependencies=[
            Depends(HTTPBearer(auto_error=False)),  # For the schema; `Guard` checks it.
            Depends(validate_form_fields),
        ],
        form_limits={"max_files": 1},
        responses={"4XX": {"model": Refusal}, "5XX": {"model": Refusal}},
        generate_unique_id_function=lambda route: route.name,
        exception_handlers=dict.fromkeys(REFUSED, refuse),
    )
    app.state.desk = desk
    for part in (examining, queue_api, senders_api, history_api, queue_pages, other_pages):
        app.include_router(part.router)
    app.mount("/static", StaticFiles(packages=[("docroute.web", "static")]))
    return Guard(Admission(app, worker_count), token, names, upload_mb)
