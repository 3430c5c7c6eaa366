"""Tells a file's format from its content. Each reader is imported only when it is needed."""

import importlib
import re
from collections.abc import Callable

from ner_system.document import Document
from ner_system.errors import InputError
from ner_system.readers import limits

# A signature, and the module whose `read_<module>` takes such a file.
_SIGNATURES = {b"PK\x03\x04": "docx", b"PK\x05\x06": "docx", b"\xd0\xcf\x11\xe0": "doc", b"{\\rtf": "doc"}
_PDF = re.compile(rb"(?:\A|[\0-\x20\xbf])%PDF-\d\.\d\s*(?:%|\d+ \d+ obj|\Z)|\A%PDF-")
_REFUSED = {
    (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*"): "binary.image",
    (b"\x1f\x8b", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!\x1a", b"BZh91AY"): "binary.compressed",
}
_HEAD = 1 << 16
_HTML_PAGE = re.compile(r"<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE)
_HTML_FRAGMENT = re.compile(
    r"\s*<(?:!--|(?:p|div|table|h[1-6]|meta|title|span|font|pre|ul|ol|section|article|center|style|script)"
    r"[\s/>])",
    re.IGNORECASE,
)
_MARKDOWN = re.compile(r"(?:^|\r)(?:#{1,6} +\S|[ |:]{0,9}-[-: ]{0,200}\|[-|: ]*\r?$)", re.MULTILINE)
_WEB_ARCHIVE = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:(?:[\w-]+:|[ \t]).*+\n){0,40}?Content-Type:\s*(?:multipart/|text/html)",
    re.IGNORECASE,
)
_WORD_XML = re.compile(r'progid="Word\.Document"|<w:wordDocument')
_INLINE_MARKUP = re.compile(r"<table[\s>]", re.IGNORECASE)


def binary_reader(head: bytes) -> Callable[[bytes], Document] | None:
    """The reader for a file that starts so, or None for text."""
    for signatures, key in _REFUSED.items():
        if head.startswith(signatures):
            raise InputError(key)
    name = next((name for signature, name in _SIGNATURES.items() if head.startswith(signature)), None)
    if name is None and _PDF.search(head[:1024]):
        name = "pdf"
    if name is None and _WEB_ARCHIVE.match(head):
        name = "mhtml"
    if name is None:
        return None
    return getattr(importlib.import_module(f"ner_system.readers.{name}"), f"read_{name}")


def read_text(text: str, source: str) -> Document:
    """HTML, CSV, Markdown or plain text. The name only settles what the content leaves open."""
    if _WORD_XML.search(text, 0, 1024):
        raise InputError("unsupported.word_xml")
    if _WEB_ARCHIVE.match(text[:_HEAD].replace("\r\n", "\n").replace("\r", "\n").encode("ascii", "replace")):
        raise InputError("unsupported.web_archive")  # an editor saved it as UTF-16, or with CR alone
    name = source.lower()
    markdown = name.endswith((".md", ".markdown")) or bool(_MARKDOWN.search(text))
    page = _HTML_PAGE.search(text[:_HEAD])
    opens_page = page is not None and (page.start() < 1024 or text.lstrip().startswith("<"))
    tagged = _HTML_FRAGMENT.match(text[:_HEAD]) or (name.endswith((".html", ".htm")) and "<" in text)
    if (opens_page and (not markdown or text.lstrip().startswith("<"))) or (tagged and not markdown):
        from ner_system.readers.html import read_html

        return read_html(text)
    limits.check_characters(len(text))
    if name.endswith((".csv", ".tsv")):
        from ner_system.readers.csv import read_csv

        return read_csv(text)
    if markdown or _INLINE_MARKUP.search(text):
        from ner_system.readers.markdown import read_markdown

        return read_markdown(text)
    return Document(text)
