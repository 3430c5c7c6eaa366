"""The two routes that need no account."""

from fastapi import Response

from ner_system.errors import StoreError
from ner_system.version import VERSION
from ner_system.web.access import API, guarded
from ner_system.web.api import shapes
from ner_system.web.request_context import Visiting, json_response

router = guarded(None, prefix=API, tags=["status"])


@router.get("/health", response_model=shapes.Health, operation_id="health")
def health(visit: Visiting) -> Response:
    """200 while the server answers and can read its database; else 503."""
    try:
        visit.service.revision()
    except StoreError:
        raise StoreError("The database cannot be read.") from None
    return json_response({"status": "ok", "version": VERSION, "record": visit.service.settings.record})


@router.get("/openapi.json", include_in_schema=False)
def openapi(visit: Visiting) -> Response:
    return json_response(visit.request.app.openapi())
