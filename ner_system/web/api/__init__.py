"""The JSON routes under /api/v1."""

from ner_system.web.api import archive, audit, dictionaries, extraction, identities, status

ROUTERS = (
    status.router,
    extraction.router,
    archive.router,
    archive.upload_router,
    identities.router,
    identities.judging_router,
    dictionaries.router,
    dictionaries.history_router,
    audit.router,
)
