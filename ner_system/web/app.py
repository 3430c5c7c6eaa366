"""Puts the pages and the API together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio.to_thread
from fastapi import FastAPI
from starlette.types import ASGIApp

from ner_system.version import VERSION
from ner_system.web import api, pages
from ner_system.web.failures import handle_failures
from ner_system.web.job_queue import MAX_LONG_JOBS, MAX_SHORT_JOBS
from ner_system.web.security import SecurityMiddleware
from ner_system.web.service import Service

_OTHER_THREADS = 64


def create_app(service: Service) -> FastAPI:
    """The app closes the service when it stops."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        # A request holds a thread while it waits for a worker. Those must not use up all threads.
        threads = MAX_SHORT_JOBS + MAX_LONG_JOBS + _OTHER_THREADS
        anyio.to_thread.current_default_thread_limiter().total_tokens = threads
        yield
        service.close()

    # FastAPI's own documentation pages load scripts from the internet.
    app = FastAPI(title="nersys", version=VERSION, openapi_url=None, lifespan=lifespan)
    app.state.service = service
    for router in api.ROUTERS:
        app.include_router(router)
    for router in pages.ROUTERS:
        app.include_router(router, include_in_schema=False)
    handle_failures(app)
    return app


def protected(app: FastAPI) -> ASGIApp:
    """Outermost, so that even the answer to a crash has the safety headers."""
    return SecurityMiddleware(app, app.state.service.settings)
