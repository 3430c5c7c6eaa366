"""The routes that need no account: signing in and out, the language, and the static files."""

import re
from pathlib import PurePath
from typing import Annotated, Literal

from fastapi import Form, HTTPException, Response

from ner_system.errors import NersysError
from ner_system.web import accounts
from ner_system.web.access import SESSION_COOKIE, guarded
from ner_system.web.language import LANGUAGE_COOKIE
from ner_system.web.request_context import Context, beside, json_response
from ner_system.web.templating import STATIC

router = guarded(None)
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_YEAR = 365 * 24 * 3600


@router.get("/")
def home(context: Context) -> Response:
    rights = context.user.rights
    return context.go("/archive" if "extract" in rights else "/audit" if "audit" in rights else "/sign-in")


@router.get("/sign-in")
def sign_in_page(context: Context, next: str = "/") -> Response:
    return context.go(_local(next)) if context.user.rights else context.page("sign_in", next=_local(next))


@router.post("/sign-in")
def sign_in(
    context: Context,
    name: Annotated[str, Form(max_length=200)] = "",
    password: Annotated[str, Form()] = "",
    next: Annotated[str, Form()] = "/",
) -> Response:
    client = context.request.client
    with context.service.attempts.counted((client and client.host, accounts.account_key(name))):
        secret = accounts.sign_in(context.database, name, password)
        if secret is None:
            raise beside("password", NersysError("wrong_password"))
    response = context.go(_local(next))
    secure = context.request.url.scheme == "https"
    response.set_cookie(SESSION_COOKIE, secret, httponly=True, samesite="lax", secure=secure)
    return response


@router.get("/form-token")
def form_token(context: Context) -> Response:
    """Lets a page from before a restart or a new sign-in send its form. Another site cannot read it."""
    return json_response({"token": context.user.form_token, "account": context.name})


@router.post("/sign-out")
def sign_out(context: Context) -> Response:
    accounts.sign_out(context.database, context.request.cookies.get(SESSION_COOKIE, ""))
    response = context.go("/sign-in")
    response.delete_cookie(SESSION_COOKIE)
    return response


@router.get("/language/{code}")
def choose_language(context: Context, code: Literal["zh", "en"], next: str = "/") -> Response:
    response = context.go(_local(next))
    response.set_cookie(LANGUAGE_COOKIE, code, max_age=_YEAR, samesite="lax")
    return response


@router.get("/static/{name}")
def static(name: str) -> Response:
    if name not in STATIC:
        raise HTTPException(404)
    headers = {"Cache-Control": f"max-age={_YEAR}"}  # pages ask for it with a hash of its content
    return Response(STATIC[name], headers=headers, media_type=_MEDIA_TYPES.get(PurePath(name).suffix))


def _local(address: str) -> str:
    """Only an address on this server: a link must not send people elsewhere."""
    return address if re.fullmatch(r"/(?!/)[\w/%.~?&=+,:#*-]*", address, re.ASCII) else "/"
