"""The two routes that need no account."""

from fastapi import Response

from ner_system.errors import StoreError
from ner_system.version import VERSION
from ner_system.web.access import API, guarded
from ner_system.web.api import shapes
from ner_system.web.request_context import Context, json_response

router = guarded(None, prefix=API, tags=["status"])


@router.get("/health", response_model=shapes.Health, operation_id="health")
def health(context: Context) -> Response:
    """200 while the server answers and can read its database; else 503."""
    try:
        context.service.revision()
    except StoreError:
        raise StoreError("database.unreadable") from None
    return json_response({"status": "ok", "version": VERSION, "record": context.service.settings.record})


@router.get("/openapi.json", include_in_schema=False)
def openapi(context: Context) -> Response:
    return json_response(context.request.app.openapi())
