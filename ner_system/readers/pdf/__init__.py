"""PDF: paragraphs, headings and table cells, from where the characters and rules stand."""

import threading
from collections import Counter
from contextlib import closing

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ner_system.document import Document, Notice
from ner_system.errors import InputError
from ner_system.readers import limits
from ner_system.readers.builder import Builder
from ner_system.readers.notices import notice
from ner_system.readers.pdf import ocr
from ner_system.readers.pdf.drawing import read_drawing
from ner_system.readers.pdf.flow import write_pages
from ner_system.readers.pdf.glyphs import TextLayer
from ner_system.readers.pdf.integrity import has_broken_stream, is_truncated
from ner_system.readers.pdf.ruled import find_ruled_tables
from ner_system.readers.pdf.shapes import Line, Page, Table, group_lines

_PDFIUM = threading.Lock()  # it crashes if two threads are in it at once
_STAMP = 60  # characters: a scan may carry a typed header and page number
_OUTLINES = 100  # paths: a page of text turned into drawings has more


def read_pdf(data: bytes) -> Document:
    broken = has_broken_stream(data)
    builder = Builder()
    with _PDFIUM, closing(_open(data)) as pdf:
        pages = _read_pages(pdf, builder.warnings)
    write_pages(pages, builder)
    codes = Counter(warning.code for warning in builder.warnings)
    if not builder.blocks and (broken or codes["damaged_page"]):
        raise InputError("damaged.pdf_pages")
    if codes["no_text_layer"] and (codes["no_text_layer"] == len(pages) or not builder.blocks):
        raise InputError("scanned.no_extra")
    if not builder.blocks and codes["ocr"]:
        raise InputError("scanned.no_text")
    if is_truncated(data):
        builder.warnings.append(notice("truncated.pdf_end"))
    elif broken:
        builder.warnings.append(notice("damaged.pdf_part"))
    return builder.document()


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError("encrypted.pdf") from None
        if is_truncated(data):
            raise InputError("truncated.pdf", size=len(data)) from None
        raise InputError("damaged.pdf") from None


def _read_pages(pdf: pdfium.PdfDocument, warnings: list[Notice]) -> list[Page]:
    if len(pdf) > limits.MAX_PAGES:
        raise InputError("too_large.pages", limit=limits.MAX_PAGES)
    pages, characters = [], 0
    for number in range(1, len(pdf) + 1):
        try:
            with closing(pdf[number - 1]) as source, closing(source.get_textpage()) as textpage:
                characters += textpage.count_chars()
                limits.check_characters(characters)
                pages.append(_read_page(source, TextLayer(source, textpage), number, warnings))
        except pdfium.PdfiumError:
            warnings.append(notice("damaged_page", page=number))
            pages.append(Page(number, 1, 1))
    return pages


def _read_page(source: pdfium.PdfPage, layer: TextLayer, number: int, warnings: list[Notice]) -> Page:
    drawing = read_drawing(source, layer.frame)
    pictured = drawing.pictured > (0.4 if len(layer) else 0.02) or (
        not len(layer) and drawing.paths > _OUTLINES
    )
    if (pictured and len(layer) < _STAMP) or layer.is_garbled:
        if ocr.is_installed():
            warnings.append(notice("ocr", page=number))
            width, height = source.get_size()
            return Page(number, width, height, [*group_lines(ocr.recognise(source))])
        warnings.append(notice("no_text_layer", page=number))
        if layer.is_garbled:
            return Page(number, *layer.frame.size)
    words = layer.words(drawing.upright_rules)
    tables, words = find_ruled_tables(words, drawing.level_rules, drawing.upright_rules)
    parts: list[Line | Table] = [*tables, *group_lines(words)]
    parts.sort(key=lambda part: part.top)
    return Page(number, *layer.frame.size, parts, drawing.level_rules, [layer.sideways])
