"""Turns Word's paragraphs and tables into the text that a printed page would show."""

import re
from collections.abc import Callable, Iterable, Iterator

from lxml.etree import _Element as Element

from ner_system.readers.builder import Cell
from ner_system.readers.content import Paragraph, Part, Table
from ner_system.readers.docx.elements import attribute, find, is_on, local_name, value_of
from ner_system.readers.docx.styles import Format, Styles, fill_of
from ner_system.readers.marks import LEVEL, LOWERED, RAISED, resolve_marks
from ner_system.readers.symbols import read_private_symbols, read_symbols, symbol_font

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTE_REFERENCES = ("footnoteReference", "endnoteReference")
_SHIFTS = {"superscript": RAISED, "subscript": LOWERED}
_BLOCKS = ("p", "tbl", "altChunk")
_MERGED = ("", "continue")
_WIDEST_TABLE = 256
_DEEPEST_FIELD = 20
_SMALLEST_PRINT = 2  # half points
_SMALL_PRINT = 16
_LIFTED = 4
_PAPER, _UNKNOWN = "FFFFFF", "unknown"
_HIDDEN_SHAPE = re.compile(r"visibility\s*:\s*hidden")


class BodyReader:
    """`hidden` counts the characters that were left out as hidden or struck out."""

    def __init__(self, styles: Styles, embedded: Callable[[Element], list[Part]]) -> None:
        self._styles, self._embedded = styles, embedded
        self.hidden = 0

    def read(self, elements: Iterable[Element], background: str = _PAPER) -> list[Part]:
        parts: list[Part] = []
        pending: list[str] = []  # paragraphs whose mark is deleted or hidden: they run on into the next
        for element in elements:
            name = local_name(element)
            if name == "p":
                style = value_of(element, "pPr", "pStyle")
                pending.append(self._text(element, style, background))
                if not self._runs_on(element, style):
                    parts += _paragraph(pending, self._styles.is_heading(style))
                for box in filter(_is_shown, find(element, "txbxContent")):
                    parts += self.read(find(box, *_BLOCKS), _UNKNOWN)
            elif name != "sectPr":
                parts += _paragraph(pending)
                parts += [self._table(element, background)] if name == "tbl" else self._embedded(element)
        return parts + _paragraph(pending)

    def _runs_on(self, paragraph: Element, style: str | None) -> bool:
        mark = paragraph.find("{*}pPr/{*}rPr")
        deleted = mark is not None and any(local_name(each) in ("del", "moveFrom") for each in mark)
        return deleted or is_on(self._styles.format(style, mark).get("vanish"))

    def _text(self, paragraph: Element, style: str | None, background: str) -> str:
        background = fill_of(paragraph.find("{*}pPr")) or (
            _UNKNOWN if self._styles.shades(style) else background
        )
        pieces: list[str] = []
        fields: list[bool] = []  # for each open field, whether its instruction, which isn't printed, goes on
        for run, part in _runs(paragraph):
            if run is None:
                pieces.append(part)
                continue
            format = self._styles.format(style, run.find("{*}rPr"))
            text = "".join(_characters(run, format, fields))
            if _is_hidden(format, background):
                self.hidden += len("".join(text.split()))
            elif text:
                shift = part or _shift(format)
                pieces.append(shift + text + LEVEL if shift and LEVEL not in text else text)
        return "".join(pieces)

    def _table(self, element: Element, background: str) -> Table:
        shaded = self._styles.shades(value_of(element, "tblPr", "tblStyle"))
        background = _UNKNOWN if shaded else fill_of(element.find("{*}tblPr")) or background
        table = Table()
        above: dict[int, tuple[Cell, list[Part]]] = {}
        for index, row in enumerate(filter(_is_printed_row, find(element, "tr"))):
            column = _count(row, "trPr", "gridBefore")
            left: tuple[Cell, list[Part]] | None = None
            for each in find(row, "tc"):
                span = _count(each, "tcPr", "gridSpan") or 1
                deleted = value_of(each, "tcPr", "cellDel") is not None
                content = (
                    []
                    if deleted
                    else self.read(find(each, *_BLOCKS), fill_of(each.find("{*}tcPr")) or background)
                )
                if left and value_of(each, "tcPr", "hMerge") in _MERGED:
                    left[0].column_span = column + span - left[0].column
                elif value_of(each, "tcPr", "vMerge") in _MERGED and column in above:
                    left = above[column]
                    left[0].row_span = index - left[0].row + 1
                else:
                    left = above[column] = (Cell(index, column, 1, span), [])
                    table.cells.append(left)
                left[1].extend(content)
                column += span
        return table


def _paragraph(pending: list[str], heading: bool = False) -> list[Part]:
    """Empties `pending` into one paragraph."""
    text = resolve_marks("".join(pending)).strip()
    pending.clear()
    return (
        [Paragraph(text, "text" if "\n" in text else "heading" if heading else "paragraph")] if text else []
    )


def _runs(element: Element, raised: str = "") -> Iterator[tuple[Element | None, str]]:
    """Each run, with RAISED if it is an equation's exponent; or None with the stroke of a fraction."""
    for each in find(element, "r", "sup", "den"):
        name = local_name(each)
        if name == "r":
            yield each, raised
            continue
        if name == "den":
            yield None, "/"
        yield from _runs(each, RAISED if name == "sup" else raised)


def _characters(run: Element, format: Format, fields: list[bool]) -> Iterator[str]:
    font = symbol_font(format.get("rFonts", ""))
    for each in find(run, "t", "sym", "fldChar", *_CHARACTERS, *_NOTE_REFERENCES):
        name = local_name(each)
        if name == "fldChar":
            kind = attribute(each, "fldCharType")
            fields[len(fields) - (kind != "begin") :] = [] if kind == "end" else [kind == "begin"]
        elif any(fields[-_DEEPEST_FIELD:]):
            continue
        elif name == "t":
            yield read_symbols(each.text or "", font) if font else read_private_symbols(each.text or "", None)
        elif name == "sym":
            sign = chr(int(attribute(each, "char") or "FFFD", 16) & 0xFFFF)
            own = symbol_font(attribute(each, "font"))
            yield read_symbols(sign, own) if own else read_private_symbols(sign, None)
        else:
            yield _CHARACTERS.get(name, RAISED + "*" + LEVEL)


def _half_points(format: Format, name: str, default: int) -> int:
    value = format.get(name, "")
    return int(value) if value.removeprefix("-").isdecimal() and len(value) < 9 else default


def _is_hidden(format: Format, background: str) -> bool:
    if any(is_on(format.get(name)) for name in ("vanish", "strike", "dstrike")):
        return True
    if format.get("highlight", "none") != "none":
        background = _UNKNOWN
    elif format.get("shd", "") not in ("", "auto"):
        background = format["shd"]
    return (
        format.get("color", "").upper() == background.upper()
        or 0 < _half_points(format, "sz", 0) <= _SMALLEST_PRINT
    )


def _shift(format: Format) -> str:
    lifted = _half_points(format, "position", 0) >= _LIFTED and _half_points(format, "sz", 99) <= _SMALL_PRINT
    return _SHIFTS.get(format.get("vertAlign", ""), RAISED * lifted)


def _is_printed_row(row: Element) -> bool:
    return value_of(row, "trPr", "del") is None and not is_on(value_of(row, "trPr", "hidden"))


def _is_shown(box: Element) -> bool:
    for shape in box.iterancestors():
        properties = shape.find("{*}docPr") if local_name(shape) in ("anchor", "inline") else None
        if _HIDDEN_SHAPE.search(shape.get("style", "")) or (
            properties is not None and is_on(properties.get("hidden"))
        ):
            return False
        if local_name(shape) == "p":
            break
    return True


def _count(element: Element, group: str, name: str) -> int:
    return min(max(int(value_of(element, group, name) or 0), 0), _WIDEST_TABLE)
