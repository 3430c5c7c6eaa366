"""Checks where every request comes from, and sets the safety headers on every response."""

import re
import socket

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as AsgiMessage

from ner_system.messages import Message
from ner_system.web.settings import Settings, address_of, is_loopback

SAFE_METHODS = ("GET", "HEAD")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+?)\.?)(?::\d+)?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class SecurityMiddleware:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._exposed = app, settings.exposed
        names = [settings.host, *settings.allowed_hosts, *[socket.gethostname()] * settings.exposed]
        self._names = {_name_of(name) for name in names} - {""}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: AsgiMessage) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        headers, app = Headers(scope=scope), self._app
        if not self._is_ours(_name_of(headers.get("host", ""))):
            app = error_json(400, "bad_host", Message("bad_host"))
        elif _is_cross_site(headers, scope["method"]):
            app = error_json(403, "cross_site", Message("cross_site"))
        await app(scope, receive, send_with_headers)

    def _is_ours(self, name: str) -> bool:
        # Another site can point its own name at this machine, but it cannot pass for a bare address.
        return is_loopback(name) or name in self._names or (self._exposed and bool(address_of(name)))


def error_json(status: int, code: str, message: str) -> JSONResponse:
    return JSONResponse(
        {"error": {"code": code, "message": message.encode(errors="replace").decode()}}, status
    )


def _name_of(host: str) -> str:
    match = _HOST.fullmatch(host.lower())
    return (match[1] or match[2]) if match else ""


def _is_cross_site(headers: Headers, method: str) -> bool:
    """A link from another site may open a page; nothing else may come from there."""
    origin, host = headers.get("origin"), headers["host"].lower()
    if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
        return True
    is_link = method in SAFE_METHODS and headers.get("sec-fetch-dest") == "document"
    return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link
