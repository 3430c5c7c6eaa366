"""The workbench's pages. Their addresses are not an interface: programs use the API."""

from ner_system.web.pages import (
    archive,
    audit,
    corrections,
    dictionaries,
    documents,
    history,
    identities,
    imports,
    rules,
    sign_in,
)

ROUTERS = (
    sign_in.router,
    archive.router,
    archive.upload_router,
    documents.router,
    identities.router,
    identities.judging_router,
    corrections.router,
    history.router,
    history.revert_router,
    imports.router,
    dictionaries.router,
    rules.router,
    audit.router,
)
