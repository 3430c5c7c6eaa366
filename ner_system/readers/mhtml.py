"""A web archive (MHTML), as browsers and Word save it: the page, with its style sheets."""

import email
from email.errors import CloseBoundaryNotFoundDefect
from email.message import Message

from ner_system.document import Document
from ner_system.errors import InputError
from ner_system.readers.decoding import decode
from ner_system.readers.html import read_html
from ner_system.readers.notices import notice


def read_mhtml(data: bytes) -> Document:
    markup, sheets, whole = unpack(data)
    document = read_html(markup, sheets)
    if not whole:
        document.warnings.append(notice("truncated.web_archive"))
    return document


def unpack(data: bytes) -> tuple[str, list[str], bool]:
    """The page, its style sheets, and whether the archive is whole."""
    try:
        archive = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip())
        parts = list(archive.walk())
    except RecursionError:
        raise InputError("unsupported.web_archive") from None
    # Further pages are frames: advertisements, or Word's page headers.
    page = next((part for part in parts if part.get_content_type() == "text/html"), None)
    if page is None:
        raise InputError("unsupported.web_archive")
    # A selector is ASCII but for a rare class name, so a sheet's encoding must not fail the page.
    sheets = [
        _content(part).decode("utf-8", "replace") for part in parts if part.get_content_type() == "text/css"
    ]
    charset = page.get_content_charset()
    whole = not any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in archive.defects)
    # Word says us-ascii or unicode here, and the truth in the page.
    return decode(_content(page), None if charset in ("us-ascii", "unicode") else charset), sheets, whole


def _content(part: Message) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""
