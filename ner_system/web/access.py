"""Who may call a route. Every route comes from `guarded`, which checks before the body is read."""

import hmac
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack
from typing import Any, Literal, NamedTuple

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.types import Message

from ner_system.audit.recorder import user_name
from ner_system.errors import NersysError
from ner_system.web import accounts
from ner_system.web.security import SAFE_METHODS
from ner_system.web.service import Service

API = "/api/v1"
SESSION_COOKIE = "nersys_session"
# history: to read that of the dictionaries. names: to look up who is in the documents that one may read.
Right = Literal["extract", "edit", "audit", "history", "names"]
RIGHTS_OF: dict[str, set[Right]] = {
    "analyst": {"extract", "edit", "history", "names"},
    "auditor": {"audit", "history", "names"},
    "client": {"extract", "names"},
}
MAX_FILES = 200  # in one request; each holds a file descriptor and up to 1 MB of memory
_MAX_FIELDS = 100
_BYTES_A_PART = 4096  # the wrapping around one of many files
_SMALL_BODY = 1 << 16  # a form without a file, and the wrapping around one


class User(NamedTuple):
    name: str = ""  # empty until they sign in
    rights: frozenset[Right] = frozenset()
    signed_in: bool = False
    form_token: str = ""  # proves that a form came from one of our pages


def guarded(right: Right | None, *, many_files: bool = False, **options: Any) -> APIRouter:
    """A router whose routes need `right`. With None they are public."""

    class GuardedRoute(APIRoute):
        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handler = super().get_route_handler()

            async def guard_and_handle(request: Request) -> Response:
                return await _guard(request, right, many_files, handler)

            return guard_and_handle

    return APIRouter(route_class=GuardedRoute, **options)


def is_api(request: Request) -> bool:
    return request.url.path.startswith("/api/")


def too_large(limit: int) -> NersysError:
    return NersysError("too_large.upload", size=limit >> 20)


async def _guard(
    request: Request,
    right: Right | None,
    many_files: bool,
    handler: Callable[[Request], Coroutine[Any, Any, Response]],
) -> Response:
    if right is None and is_api(request):
        return await handler(request)
    service: Service = request.app.state.service
    user = request.state.user = await run_in_threadpool(_identify, service, request)
    if right and not user.name:
        raise NersysError("unauthorized.token") if is_api(request) else NersysError("unauthorized")
    if right and right not in user.rights:
        raise NersysError("forbidden")
    if request.method in SAFE_METHODS:
        return await handler(request)

    settings = service.settings
    is_multipart = request.headers.get("content-type", "").lower().startswith("multipart/")
    if many_files and is_multipart:
        limit = settings.max_request_bytes + MAX_FILES * _BYTES_A_PART
        request = _limited(request, limit, too_large(settings.max_request_bytes))
        parts = {"max_files": MAX_FILES, "max_fields": MAX_FILES + 1, "max_part_size": _BYTES_A_PART}
    else:
        limit = _SMALL_BODY + (settings.max_bytes if right in ("extract", "edit") else 0)
        request = _limited(request, limit, too_large(settings.max_bytes))
        parts = {"max_files": 1, "max_fields": _MAX_FIELDS, "max_part_size": limit}
    async with AsyncExitStack() as stack:
        # The request keeps what we read here. FastAPI would hide our errors in its own.
        if not is_multipart:
            await request.body()
        try:
            form = await stack.enter_async_context(request.form(**parts))
        except HTTPException as error:
            if many_files and error.detail.startswith("Too many files"):
                raise NersysError("too_large.files", limit=MAX_FILES) from None
            raise
        sent = str(form.get("form_token")).encode(errors="replace")
        if not is_api(request) and not hmac.compare_digest(sent, user.form_token.encode()):
            raise NersysError("bad_form_token")
        return await handler(request)


def _identify(service: Service, request: Request) -> User:
    """The API takes only tokens, which a browser never sends by itself; pages take only the cookie."""
    if not service.needs_account():
        everything = frozenset[Right]().union(*RIGHTS_OF.values())
        return User(user_name() or "unknown", everything, False, _form_token(service.secret))
    if is_api(request):
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        account = accounts.by_token(service.database, secret.strip()) if scheme.lower() == "bearer" else None
    else:
        secret = request.cookies.get(SESSION_COOKIE, "")
        account = accounts.by_session(service.database, secret) if secret else None
    if account is None:
        return User(form_token=_form_token(service.secret))
    rights = frozenset(right for role in account.roles for right in RIGHTS_OF.get(role, ()))
    return User(account.name, rights, True, _form_token(secret))


def _form_token(secret: str) -> str:
    return hmac.new(secret.encode(), b"form", "sha256").hexdigest()


def _limited(request: Request, limit: int, refusal: NersysError) -> Request:
    if int(request.headers.get("content-length", 0)) > limit:
        raise refusal
    received = 0

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise refusal
        return message

    return Request(request.scope, receive)
