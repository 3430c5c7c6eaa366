"""One request as a route sees it, and the responses that it can give."""

from collections.abc import Callable, Iterator
from tempfile import SpooledTemporaryFile
from typing import Annotated, Any, BinaryIO, cast
from urllib.parse import quote, urlencode

from fastapi import Depends, Request, Response, UploadFile
from fastapi.responses import HTMLResponse, RedirectResponse, StreamingResponse

from ner_system.errors import NersysError
from ner_system.store.dictionaries.validation import storable
from ner_system.web.access import User, too_large
from ner_system.web.jobs import Upload
from ner_system.web.language import language_of
from ner_system.web.service import Service
from ner_system.web.templating import TEMPLATES
from ner_system.writers.jsonl import json_line

# Our script sends it with a form, and shows the answer inside the page.
INLINE_HEADER = "Nersys-Inline"
_SAID_ONCE = ("done", "removed", "saved")  # parameters that ask for a notice


class RequestContext:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.service: Service = request.app.state.service
        self.database = self.service.database
        self.user: User = getattr(request.state, "user", User())
        self.name = self.user.name
        self.language = language_of(request)
        self.inline = INLINE_HEADER in request.headers

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        language = self.language
        words = {"_": language.say, "term": language.term, "message": language.message}
        html = TEMPLATES.get_template(f"{template}.html").render(context=self, **words, **values)
        return HTMLResponse(html.encode(errors="replace"), status)

    def go(self, path: str, fragment: str = "", **query: Any) -> Response:
        location = link(path, **query) + (f"#{fragment}" if fragment else "")
        if self.inline:
            return Response(status_code=204, headers={"Location": quote(location, safe="/?&=#%+:,")})
        return RedirectResponse(location, 303)

    def here(self, path: str = "", /, **changes: Any) -> str:
        """A link that keeps this page's query, but for the changes."""
        query = self.request.query_params
        kept = {name: ",".join(query.getlist(name)) for name in query if name not in _SAID_ONCE}
        return link(path or quote(self.request.url.path), **kept | changes)

    def read(self, file: UploadFile, encoding: str | None = None) -> Upload:
        if (file.size or 0) > self.service.settings.max_bytes:
            raise too_large(self.service.settings.max_bytes)
        name = storable(file.filename or "upload").replace("\\", "/").rpartition("/")[2][-200:]
        return Upload(name, file.file.read(), encoding)


async def _context(request: Request) -> RequestContext:
    return RequestContext(request)


Context = Annotated[RequestContext, Depends(_context)]


def beside(field: str, error: NersysError) -> NersysError:
    """The same error, which a page then shows beside the form's field of that name."""
    vars(error)["field"] = field
    return error


def link(path: str, /, **query: Any) -> str:
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}" if given else path


def json_response(value: Any, status: int = 200) -> Response:
    return Response(json_line(value), status, media_type="application/json")


def download(name: str, write: Callable[[BinaryIO], object]) -> Response:
    """Written in full first, so that a failure is an error and not half a file."""
    stream = SpooledTemporaryFile(8 << 20)  # noqa: SIM115 (closed when it has been sent)
    try:
        write(cast(BinaryIO, stream))
    except BaseException:
        stream.close()
        raise

    def chunks() -> Iterator[bytes]:
        with stream:
            stream.seek(0)
            yield from iter(lambda: stream.read(1 << 20), b"")

    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
        "Content-Length": str(stream.seek(0, 2)),
    }
    return StreamingResponse(chunks(), headers=headers, media_type="application/octet-stream")
