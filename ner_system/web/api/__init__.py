"""The JSON routes under /api/v1."""

from ner_system.web.api import audit, dictionaries, extraction, status

ROUTERS = (status.router, extraction.router, dictionaries.router, dictionaries.history_router, audit.router)
