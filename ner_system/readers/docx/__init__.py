"""Word's .docx: paragraphs and tables in order, then the notes."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator

from lxml import etree
from lxml.etree import _Element as Element

from ner_system.document import Document, Notice
from ner_system.errors import InputError
from ner_system.readers.breaks import FILING_HEADER, HEADER_UNIT
from ner_system.readers.builder import Builder
from ner_system.readers.content import Flat, Paragraph, Part, flatten, write
from ner_system.readers.decoding import decode
from ner_system.readers.docx.body import BodyReader
from ner_system.readers.docx.elements import attribute, local_name
from ner_system.readers.docx.package import Package
from ner_system.readers.docx.styles import Styles
from ner_system.readers.notices import hidden_text, notice

_PAGE_PART = re.compile(r"word/(?:header|footer)\d*\.xml")
_NOTES = ("word/footnotes.xml", "word/endnotes.xml")
_DEEPEST_EMBEDDING = 4
_UNIT_REACH = 3  # paragraphs above a table
_LONGEST_UNIT_NOTE = 60


def read_docx(data: bytes) -> Document:
    try:
        reader = _Reader(Package(zipfile.ZipFile(io.BytesIO(data))))
        builder = Builder()
        # Page headers are left out, but for the line that gives the stock code and the announcement's number.
        builder.add(next(filter(FILING_HEADER.search, reader.header_lines()), ""))
        write(reader.content(), builder)
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, etree.LxmlError):
        raise InputError("damaged.docx") from None
    builder.warnings += reader.warnings + hidden_text(reader.body.hidden)
    return builder.document()


class _Reader:
    def __init__(self, package: Package, depth: int = 0) -> None:
        self._package, self._depth = package, depth
        styles = Styles(package.tree("word/styles.xml"))
        self.body = BodyReader(styles, self._embedded)
        self.warnings: list[Notice] = []
        margins = BodyReader(styles, lambda _: [])
        self._margin_lines = {
            name: list(_lines(flatten(margins.read(package.elements(name)))))
            for name in sorted(filter(_PAGE_PART.fullmatch, package.names))
        }

    def header_lines(self) -> Iterator[str]:
        return (line for name, lines in self._margin_lines.items() if "header" in name for line in lines)

    def content(self) -> Iterator[Flat]:
        elements = self._package.elements(self._package.body)
        # Each section names its own headers or keeps those before it. A file that names none uses them all.
        named = bool(set(self._package.targets.values()) & self._margin_lines.keys())
        margins = {} if named else {name: name for name in self._margin_lines}
        while True:
            references: list[dict[str, str]] = []
            parts = list(flatten(self.body.read(self._section(elements, references))))
            margins |= references[0] if references else {}
            yield from _with_unit(parts, self._unit_note(margins))
            if not references:
                break
        for name in _NOTES:
            yield from flatten(self.body.read(self._package.elements(name)))

    def _section(self, elements: Iterator[Element], references: list[dict[str, str]]) -> Iterator[Element]:
        """The elements up to a section's end, where its headers and footers are added to `references`."""
        for element in elements:
            yield element
            end = element if local_name(element) == "sectPr" else element.find("{*}pPr/{*}sectPr")
            if end is not None:
                named = [each for each in end if local_name(each).endswith("Reference")]
                references.append(
                    {f"{each.tag} {attribute(each, 'type')}": self._package.target(each) for each in named}
                )
                return

    def _unit_note(self, margins: dict[str, str]) -> str:
        """The unit that a section's pages give. A table's page is not known, so they must agree."""
        lines = (line for name in margins.values() for line in self._margin_lines.get(name, ()))
        notes = {
            field.strip()
            for line in lines
            for field in re.split("\t| {3,}", line)
            if HEADER_UNIT.search(field)
        }
        return notes.pop() if len(notes) == 1 else ""

    def _embedded(self, chunk: Element) -> list[Part]:
        """A w:altChunk: a web page, a text or another Word file that stands in for part of the body."""
        name = self._package.target(chunk)
        try:
            if name in self._package.names and self._depth < _DEEPEST_EMBEDDING:
                return self._read_embedded(self._package.read(name))
        except InputError as error:
            if error.code == "too_large":
                raise
        self.warnings.append(notice("unreadable_text.embedded", name=name or "?"))
        return []

    def _read_embedded(self, data: bytes) -> list[Part]:
        from ner_system.readers import formats, mhtml
        from ner_system.readers.html import lay_out

        reader = formats.binary_reader(data)
        if reader is read_docx:
            inner = _Reader(self._package.nested(data), self._depth + 1)
            parts = inner.body.read(inner._package.elements(inner._package.body))
            self.warnings += inner.warnings
            self.body.hidden += inner.body.hidden
            return parts
        if reader not in (None, mhtml.read_mhtml):
            raise InputError("damaged.docx")  # RTF, which only a converter reads
        markup, sheets, _ = mhtml.unpack(data) if reader else (decode(data), [], True)
        if not re.search("<[a-zA-Z!]", markup):
            return [Paragraph(line) for line in markup.splitlines() if line.strip()]
        if "<pkg:package" in markup or "<w:wordDocument" in markup:
            raise InputError("unsupported.word_xml")
        layout, _ = lay_out(markup, sheets)
        self.body.hidden += layout.hidden
        return layout.content


def _lines(parts: Iterator[Flat]) -> Iterator[str]:
    for part in parts:
        texts = [part.text] if isinstance(part, Paragraph) else [item for cell in part for item in cell.items]
        yield from (line for text in texts for line in text.split("\n"))


def _with_unit(parts: list[Flat], note: str) -> Iterator[Flat]:
    """The page's unit is repeated before each table that has no unit line of its own, as in a PDF."""
    above: list[str] = []
    for part in parts:
        if isinstance(part, Paragraph):
            above.append(part.text)
        else:
            own = (text for text in above[-_UNIT_REACH:] if len(text) < _LONGEST_UNIT_NOTE)
            if note and not any(map(HEADER_UNIT.search, own)):
                yield Paragraph(note)
            above = []
        yield part
