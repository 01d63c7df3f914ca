"""Whether a new document's correspondent is known to come from paperless's automatic matching.

paperless does not record who assigned a correspondent, so every other source must be excluded.
"""

from docroute.integrations.paperless.server import ForbiddenError, Server


def explain_why_not_guessed(
    server: Server, document_id: int, correspondent_id: int, task_id: str | None
) -> str | None:
    """Return why `correspondent_id` may be a deliberate choice, or None if matching assigned it."""
    try:
        return (
            _check_upload(server, task_id)
            or _check_workflows(server, correspondent_id)
            or _check_matching(server, document_id, correspondent_id)
        )
    except ForbiddenError as error:
        return f"its origin is unknown: {error}"


def _check_upload(server: Server, task_id: str | None) -> str | None:
    if not (task := server.task(task_id) if task_id else None):
        return "its origin is unknown: only a staff user's token can see other users' tasks"
    if task.names_correspondent is None:
        return "its origin is unknown: API version 9 does not report the upload's fields"
    return "it was chosen by the uploader or a mail rule" if task.names_correspondent else None


def _check_workflows(server: Server, correspondent_id: int) -> str | None:
    """The API does not report which workflows ran, so any enabled one counts."""
    for workflow in server.listed("workflows"):
        assigned_ids = [action.get("assign_correspondent") for action in workflow["actions"]]
        if workflow["enabled"] and correspondent_id in assigned_ids:
            return f"the workflow {workflow['name']!r} assigns it"
    return None


def _check_matching(server: Server, document_id: int, correspondent_id: int) -> str | None:
    suggestions = server.ask("GET", f"documents/{document_id}/suggestions/")
    if correspondent_id not in suggestions["correspondents"]:
        return "paperless's automatic matching does not suggest it"
    return None
