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
from ner_system.readers.pdf.flow import write_pages
from ner_system.readers.pdf.integrity import Survey, is_truncated, survey_streams
from ner_system.readers.pdf.pages import read_page
from ner_system.readers.pdf.shapes import Page

_PDFIUM = threading.Lock()  # it crashes if two threads are in it at once


def read_pdf(data: bytes) -> Document:
    survey = survey_streams(data)
    builder = Builder()
    with _PDFIUM, closing(_open(data)) as pdf:
        pages = _read_pages(pdf, survey, builder.warnings)
    write_pages(pages, builder)
    codes = Counter(warning.code for warning in builder.warnings)
    if not builder.blocks and (survey.broken or codes["damaged_page"]):
        raise InputError("damaged.pdf_pages")
    if codes["no_text_layer"] and (codes["no_text_layer"] == pages[-1].number or not builder.blocks):
        raise InputError("scanned.no_extra")
    if not builder.blocks and codes["ocr"]:
        raise InputError("scanned.no_text")
    if is_truncated(data):
        builder.warnings.append(notice("truncated.pdf_end"))
    elif survey.broken:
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


def _read_pages(pdf: pdfium.PdfDocument, survey: Survey, warnings: list[Notice]) -> list[Page]:
    if len(pdf) > limits.MAX_PAGES:
        raise InputError("too_large.pages", limit=limits.MAX_PAGES)
    pages: list[Page] = []
    characters = 0
    for number in range(1, len(pdf) + 1):
        try:
            with closing(pdf[number - 1]) as source:
                found = read_page(source, number, survey, warnings)
            pages += found
            characters += found[0].characters
            limits.check_characters(characters)
        except pdfium.PdfiumError:
            warnings.append(notice("damaged_page", page=number))
            pages.append(Page(number, 1, 1))
    return pages
