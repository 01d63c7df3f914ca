"""Rejection of form parts that an endpoint would otherwise discard."""

from fastapi import Request, params
from starlette.exceptions import HTTPException


async def validate_form_fields(request: Request) -> None:
    """Raise a 422 if the form repeats a field, or has one that the endpoint does not declare.

    A misspelt `inbox` field would otherwise send the document to the default inbox.
    """
    expected_names = [
        field.alias
        for field in request.scope["route"].dependant.body_params
        if isinstance(field.field_info, params.Form)
    ]
    if not expected_names:
        return
    form = await request.form()
    for name in form:
        if name not in expected_names:
            raise HTTPException(422, f"{name}: unknown field; expected {', '.join(expected_names)}")
        if (value_count := len(form.getlist(name))) > 1:
            raise HTTPException(422, f"{name}: expected one value, but got {value_count}")
    for name in request.query_params:
        if name in expected_names:
            raise HTTPException(422, f"{name}: expected in the form, not in the query string")
