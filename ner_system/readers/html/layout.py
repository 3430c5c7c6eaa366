"""Lays an HTML tree out as paragraphs and tables."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from ner_system.readers.builder import Grid
from ner_system.readers.content import Paragraph, Part, Table
from ner_system.readers.html.appearance import WHITE, Look
from ner_system.readers.html.styles import Declarations, Styles
from ner_system.readers.marks import LEVEL, resolve_marks
from ner_system.readers.symbols import read_private_symbols, read_symbols

_NEVER_SHOWN = {
    *("script", "style", "title", "template", "noscript", "noembed", "select", "datalist", "rt", "rp", "xml"),
    *("iframe", "video", "audio", "canvas", "annotation", "desc", "defs"),
}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _HEADINGS | {
    *("p", "div", "li", "ul", "ol", "dl", "dt", "dd", "pre", "hr", "blockquote", "center", "address", "form"),
    *("section", "article", "header", "footer", "nav", "aside", "main", "figure", "figcaption", "caption"),
    *("body", "details", "summary", "fieldset", "legend", "textarea", "button", "dialog"),
}
_TABLE_PARTS = {
    **{"table": "table", "tr": "table-row", "td": "table-cell", "th": "table-cell"},
    **dict.fromkeys(("thead", "tbody", "tfoot"), "table-row-group"),
}
_DISPLAYS = {
    **dict.fromkeys(("block", "flex", "grid", "list-item", "flow-root", "table-caption"), "block"),
    **{display: display for display in (*_TABLE_PARTS.values(), "inline")},
}
_WHITE_SPACE = re.compile("[ \t\r\n\f]+")
_LINE_BREAK = "\0"  # the parser lets no NUL through
_DEEPEST_TABLE = 40


@dataclass(slots=True)
class _OpenTable:
    table: Table
    grid: Grid = field(default_factory=Grid)
    in_cell: bool = False


class Layout:
    """`content` is the result. `shown` and `hidden` count characters."""

    def __init__(self, root: Element, styles: Styles) -> None:
        self.content: list[Part] = []
        self.shown = self.hidden = 0
        self._styles = styles
        self._tables: list[_OpenTable] = []
        self._text: list[str] = []
        self._headings = 0
        self._preformatted = False
        # No recursion, since unclosed tags nest to any depth.
        stack = [self._visit(root, Look(background=WHITE if styles.complete else None))]
        while stack:
            if child := next(stack[-1], None):
                stack.append(self._visit(*child))
            else:
                stack.pop()
        self._flush()

    def _visit(self, element: Element, look: Look) -> Iterator[tuple[Element, Look]]:
        """Lays the element out, and yields each child in its turn."""
        tag = element.tag
        if tag in _NEVER_SHOWN:
            return
        # A hidden body waits for a script to show it.
        style = self._styles.of(element)
        if tag in ("html", "body"):
            style = {name: style[name] for name in style.keys() - {"display", "visibility", "opacity"}}
        if _takes_no_place(element, style):
            self.hidden += _count_text(element)
            return
        display = self._display(tag, style)
        look = look.under(style, display == "inline")
        if tag == "br":
            self._text.append(_LINE_BREAK)
        elif display != "inline":
            self._open(element, display)
        self._add(element.text, look)
        for child in element:
            yield child, look
            self._add(child.tail, look)
        if display != "inline":
            self._close(tag, display)

    def _display(self, tag: str, style: Declarations) -> str:
        default = "block" if tag in _BLOCKS else "inline"
        display = _TABLE_PARTS.get(tag) or _DISPLAYS.get(style.get("display", ""), default)
        if display == "table":
            return display if len(self._tables) < _DEEPEST_TABLE else "block"
        return "block" if display.startswith("table") and not self._tables else display

    def _open(self, element: Element, display: str) -> None:
        self._flush()
        self._headings += element.tag in _HEADINGS
        if display == "table":
            table = Table()
            self._container().append(table)
            self._tables.append(_OpenTable(table))
        elif display == "table-row-group":
            self._tables[-1].grid.end_group()
        elif display == "table-row":
            self._tables[-1].grid.next_row()
        elif display == "table-cell":
            last = self._tables[-1]
            last.table.cells.append((last.grid.place(element.get("rowspan"), element.get("colspan")), []))
            last.in_cell = True
        elif element.get("type") == "paragraph" and element.get("title", "").strip():
            # The exchanges' PDF converter keeps a section's first line only here.
            self._container().append(Paragraph(" ".join(element.attrib["title"].split())))

    def _close(self, tag: str, display: str) -> None:
        self._flush()
        self._headings -= tag in _HEADINGS
        if display == "table":
            self._tables.pop().grid.end_group()
        elif display == "table-row-group":
            self._tables[-1].grid.end_group()
        elif display == "table-cell":
            self._tables[-1].in_cell = False

    def _add(self, text: str | None, look: Look) -> None:
        if not text:
            return
        if not look.is_seen:
            self.hidden += len("".join(text.split()))
            return
        self.shown += len(text.strip())
        self._preformatted |= look.preformatted
        text = read_symbols(text, look.symbols) if look.symbols else read_private_symbols(text, None)
        self._text.append(look.shift + text + LEVEL if look.shift else text)

    def _container(self) -> list[Part]:
        return next(
            (each.table.cells[-1][1] for each in reversed(self._tables) if each.in_cell), self.content
        )

    def _flush(self) -> None:
        """Ends the paragraph."""
        if not self._text:
            return
        text, preformatted = "".join(self._text), self._preformatted
        self._text, self._preformatted = [], False
        if preformatted:
            text = "\n".join(map(resolve_marks, text.split(_LINE_BREAK))).strip("\r\n")
        else:
            lines = (resolve_marks(line).strip() for line in _WHITE_SPACE.sub(" ", text).split(_LINE_BREAK))
            text = "\n".join(filter(None, lines))
        if not text.strip():
            return
        paragraph = Paragraph(text, "text" if "\n" in text else "heading" if self._headings else "paragraph")
        container = self._container()
        # As in a browser, a caption and any other text outside the cells comes before the table.
        before_table = bool(self._tables) and not self._tables[-1].in_cell
        container.insert(len(container) - before_table, paragraph)


def _takes_no_place(element: Element, style: Declarations) -> bool:
    closed = element.tag == "dialog" and "open" not in element.attrib
    return closed or style.get("display") == "none" or style.get("mso-hide") == "all"


def _count_text(element: Element) -> int:
    texts = (
        (each.tag not in _NEVER_SHOWN and each.text, each is not element and each.tail)
        for each in element.iter()
    )
    return sum(len("".join(text.split())) for pair in texts for text in pair if text)
