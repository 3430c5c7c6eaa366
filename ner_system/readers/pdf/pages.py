"""Reads one page: its lines and ruled tables, in each direction that its text runs in."""

import pypdfium2 as pdfium

from ner_system.document import Notice
from ner_system.readers.breaks import HEADER_UNIT
from ner_system.readers.notices import notice
from ner_system.readers.pdf import ocr
from ner_system.readers.pdf.characters import read_characters
from ner_system.readers.pdf.drawing import find_rules, seen_strokes
from ner_system.readers.pdf.glyphs import Frame, TextLayer
from ner_system.readers.pdf.integrity import Survey
from ner_system.readers.pdf.objects import Objects, Rectangle, read_objects
from ner_system.readers.pdf.ruled import find_ruled_tables
from ner_system.readers.pdf.shapes import Line, Page, Table, Word, group_lines, is_figure
from ner_system.readers.pdf.visibility import OUTLINES, Visibility
from ner_system.readers.pdf.watermarks import find_watermarks

_STAMP = 60  # characters: a scan may carry a typed header and page number
_SCANNED, _PICTURED = 0.4, 0.02  # the share under pictures of a page with such a stamp, and without
_FEWEST_FIGURES = 2  # of a sideways table


def read_page(source: pdfium.PdfPage, number: int, survey: Survey, warnings: list[Notice]) -> list[Page]:
    """The page, and after it each sideways table as a page of its own."""
    objects = read_objects(source)
    visibility = Visibility(source, objects)
    unseen = visibility.unseen(survey.layered)
    watermarks = find_watermarks(objects, visibility, unseen.texts, survey.tagged)
    characters = read_characters(source, unseen, watermarks)
    layer = TextLayer(source, characters)
    garbled = characters.unreadable > len(layer) / 2
    if garbled or _is_scan(objects, layer):
        if ocr.is_installed():
            warnings.append(notice("ocr", page=number))
            width, height = source.get_size()
            return [Page(number, width, height, [*group_lines(ocr.recognise(source))])]
        warnings.append(notice("no_text_layer", page=number))
        if garbled:
            return [Page(number, *layer.frame.size)]
    strokes = seen_strokes(objects, visibility)
    page, _ = _lay_out(layer, layer.frame, strokes, number)
    page.characters = len(layer)
    pages = [page]
    for turns in sorted(layer.other_turns):
        turned, words = _lay_out(layer, Frame(layer.frame.box, turns), strokes, number)
        if _is_table(words):
            pages.append(turned)
            continue
        lines = [line.text for line in group_lines(words)]
        page.asides.append("\n".join(lines))
        page.unit_note = next(filter(HEADER_UNIT.search, lines), page.unit_note)
    for turned in pages[1:]:  # the upright text may give the unit of a table that is turned
        notes = (part.text for part in page.parts[-2:] if isinstance(part, Line))
        turned.unit_note = next(
            (text for text in notes if len(text) < _STAMP and HEADER_UNIT.search(text)), ""
        )
    if characters.unreadable:
        warnings.append(notice("unreadable_text.font", page=number, count=characters.unreadable))
    if hidden := characters.hidden + layer.struck:
        warnings.append(notice("hidden_text.page", page=number, count=hidden))
    return pages


def _is_scan(objects: Objects, layer: TextLayer) -> bool:
    width, height = layer.frame.size
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in objects.pictures)
    pictured = area / max(width * height, 1)
    if not len(layer):
        return pictured > _PICTURED or objects.paths > OUTLINES
    return pictured > _SCANNED and len(layer) < _STAMP


def _lay_out(
    layer: TextLayer, frame: Frame, strokes: list[Rectangle], number: int
) -> tuple[Page, list[Word]]:
    level, upright = find_rules(strokes, frame)
    words = layer.words(frame, level, upright)
    tables, outside = find_ruled_tables(words, level, upright)
    parts: list[Line | Table] = [*tables, *group_lines(outside)]
    parts.sort(key=lambda part: part.top)
    return Page(number, *frame.size, parts, level), words


def _is_table(words: list[Word]) -> bool:
    """Figures and their labels, not a running title in the margin or an axis's years."""
    figures = [word for word in words if is_figure(word.text)]
    return len(words) > len(figures) >= _FEWEST_FIGURES and len(group_lines(words)) > 1 and len(words) > 3
