"""An error as JSON for the API, and as a page or a notice for people."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from ner_system.errors import NersysError
from ner_system.web.access import is_api
from ner_system.web.request_context import RequestContext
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
}


def handle_failures(app: FastAPI) -> None:
    for kind in (NersysError, HTTPException, RequestValidationError, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _respond)


def _respond(request: Request, raised: Exception) -> Response:
    error = _as_ours(raised)
    status = STATUS.get(error.code, 422)
    if is_api(request):
        response = error_json(status, error.code, str(error))
        if status == 401:
            response.headers["WWW-Authenticate"] = "Bearer"
        return response
    visit = RequestContext(request)
    if error.code == "unauthorized" and request.method == "GET" and not visit.inline:
        return visit.go("/sign-in", next=visit.here())
    return visit.page("error", status, error=error)


def _as_ours(error: Exception) -> NersysError:
    if isinstance(error, NersysError):
        return error
    if isinstance(error, RequestValidationError):
        if isinstance(error.body, bytes) and error.body:
            return NersysError("Send JSON, with Content-Type: application/json.", "invalid_request")
        faults = (
            f"{'.'.join(map(str, fault['loc'][1:] or fault['loc']))[:100]}: {fault['msg']}"
            for fault in error.errors()[:5]
        )
        return NersysError("; ".join(faults).replace("Value error, ", "") + ".", "invalid_request")
    if isinstance(error, HTTPException):
        if error.status_code == 404:
            return NersysError("There is nothing at this address.", "not_found")
        return NersysError(str(error.detail), "bad_method" if error.status_code == 405 else "bad_request")
    if isinstance(error, ClientDisconnect):
        return NersysError("The upload was cut off.", "bad_request")
    return NersysError("nersys failed. The server's log has the cause.", "internal")
