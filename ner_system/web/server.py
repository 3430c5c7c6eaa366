"""Runs the app until it is stopped."""

import socket
from collections.abc import Callable
from contextlib import closing, suppress

import uvicorn

from ner_system.errors import NersysError
from ner_system.web.app import create_app, protected
from ner_system.web.service import Service
from ner_system.web.settings import Settings, is_loopback


def serve(settings: Settings, say: Callable[[str], None]) -> None:
    with closing(Service(settings)) as service, _listen(settings) as listener:
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        app = protected(create_app(service))
        # No access log: addresses hold what people searched for.
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=5)
        say(f"The workbench is at http://{host}:{listener.getsockname()[1]}/ (Ctrl+C stops it).")
        say(f"{'All extractions' if settings.record else 'Only archives'} are recorded in the audit trail.")
        if not service.needs_account():
            say("There are no accounts, so anyone on this machine may use it.")
        if not is_loopback(settings.host):
            say(
                "Warning: plain HTTP shows passwords and filings to the network. Put an HTTPS proxy in front."
            )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise NersysError("cannot_listen", host=settings.host, port=settings.port, cause=cause) from error
    # Connections inherit it. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
