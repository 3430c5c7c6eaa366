"""An error as JSON for the API, and as a page or a notice for people."""

from collections.abc import Sequence
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from ner_system.errors import NersysError
from ner_system.web.access import is_api
from ner_system.web.request_context import RequestContext, beside
from ner_system.web.security import error_json

# Every other code is about the input, and gives 422.
STATUS = {
    "bad_request": 400,
    "unauthorized": 401,
    "wrong_password": 401,
    "forbidden": 403,
    "bad_form_token": 403,
    "not_found": 404,
    "bad_method": 405,
    "conflict": 409,
    "purged": 410,
    "too_large": 413,
    "too_many_attempts": 429,
    "internal": 500,
    "busy": 503,
    "database": 503,
    "storage": 503,
}


def handle_failures(app: FastAPI) -> None:
    for kind in (NersysError, HTTPException, RequestValidationError, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _respond)


def _respond(request: Request, raised: Exception) -> Response:
    error = _as_ours(raised, for_page=not is_api(request))
    status = STATUS.get(error.code, 422)
    if is_api(request):
        response: Response = error_json(status, error.code, str(error))
        if status == 401:
            response.headers["WWW-Authenticate"] = "Bearer"
        return response
    context = RequestContext(request)
    if error.code == "unauthorized" and request.method == "GET" and not context.inline:
        return context.go("/sign-in", next=context.here())
    response = context.page("error", status, error=error)
    response.headers["Nersys-Error"] = error.code  # for forms.js
    return response


def _as_ours(error: Exception, for_page: bool) -> NersysError:
    if isinstance(error, NersysError):
        return error
    if isinstance(error, RequestValidationError):
        if isinstance(error.body, bytes) and error.body:
            return NersysError("invalid_request.not_json")
        return _field_error(error.errors()) if for_page else _invalid_fields(error.errors())
    if isinstance(error, HTTPException):
        if error.status_code == 404:
            return NersysError("not_found.address")
        if error.status_code == 405:
            return NersysError("bad_method")
        return NersysError("bad_request", cause=str(error.detail))
    if isinstance(error, ClientDisconnect):
        return NersysError("bad_request.cut_off")
    return NersysError("internal.server")


def _invalid_fields(faults: Sequence[Any]) -> NersysError:
    listed = (f"{'.'.join(map(str, it['loc'][1:] or it['loc']))[:100]}: {it['msg']}" for it in faults[:5])
    return NersysError("invalid_request.fields", faults="; ".join(listed).replace("Value error, ", ""))


def _field_error(faults: Sequence[Any]) -> NersysError:
    """A form's first fault, to be shown beside its field."""
    where, kind = faults[0]["loc"], faults[0]["type"]
    error = _invalid_fields(faults)
    if where[0] != "body" or len(where) < 2:
        return error
    if kind == "missing":
        error = NersysError("invalid_request.required")
    elif kind == "string_too_long":
        error = NersysError("invalid_request.too_long", limit=faults[0]["ctx"]["max_length"])
    elif kind.startswith(("int_", "greater_than", "less_than")):
        error = NersysError("invalid_request.number")
    return beside(str(where[1]), error)
