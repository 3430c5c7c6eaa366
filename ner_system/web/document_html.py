"""A document as HTML, with its entities marked.

Each element with `data-at` holds exactly the text from that offset on, so that the page can turn a
selection into offsets. A template takes several times as long over an annual report.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from ner_system.document import Block, Document
from ner_system.entities import Extraction
from ner_system.writers.highlighting import pieces

_SHEET = 2000  # characters; the browser lays out only the sheets in view
_WIDEST = 60  # columns
# A wrap inside Chinese text must not show as a space.
_WRAP = re.compile(r"(?<=[^\x00-\x7f]) ?\n ?|\n(?=[^\x00-\x7f])")


class Sheet(NamedTuple):
    page: int | None
    html: Markup


def sheets(extraction: Extraction) -> Iterator[Sheet]:
    """One for each page or, where there are no pages, for each stretch of a few thousand characters."""
    marker = _Marker(extraction)
    for page, on_page in groupby(_blocks(extraction.document), lambda block: block.page):
        parts: list[str] = []
        size = 0
        for table, group in groupby(on_page, lambda block: block.table if block.kind == "cell" else None):
            for run in ([block] for block in group) if table is None else [list(group)]:
                if page is None and size > _SHEET:
                    yield Sheet(None, Markup("".join(parts)))
                    parts, size = [], 0
                parts.append(marker.paragraph(run[0]) if table is None else marker.table(run))
                size += run[-1].end - run[0].start
        yield Sheet(page, Markup("".join(parts)))


class _Marker:
    def __init__(self, extraction: Extraction) -> None:
        self._text, self._entities = extraction.text, extraction.entities
        self._starts = [entity.start for entity in self._entities]
        self._ends = [entity.end for entity in self._entities]

    def paragraph(self, block: Block) -> str:
        tag = "h3" if block.kind == "heading" else "p"
        plain = ' class="plain"' if block.kind == "text" else ""
        return f'<{tag} data-at="{block.start}"{plain}>{self._marked(block)}</{tag}>'

    def table(self, blocks: Iterable[Block]) -> str:
        rows: dict[int, dict[int, list[Block]]] = defaultdict(lambda: defaultdict(list))
        for block in blocks:
            rows[block.row or 0][block.column or 0].append(block)
        numbers = sorted(rows)
        width = min(max(max(cells) for cells in rows.values()) + 1, _WIDEST)
        free_from = [0] * width  # the first row in which each column is not taken
        html = []
        for index, row in enumerate(numbers):
            html.append("<tr>")
            for column in sorted(rows[row].keys() | range(width)):
                if cell := rows[row].get(column):
                    first = cell[0]
                    across = range(column, min(column + first.column_span, width))
                    for each in across:
                        free_from[each] = row + first.row_span
                    down = bisect_left(numbers, row + first.row_span) - index
                    html.append(self._cell(cell, down, len(across)))
                elif free_from[column] <= row:
                    html.append("<td></td>")
        return f'<div class="grid"><table>{"".join(html)}</table></div>'

    def _cell(self, blocks: list[Block], down: int, across: int) -> str:
        spans = f' rowspan="{down}"' * (down > 1) + f' colspan="{across}"' * (across > 1)
        if len(blocks) == 1:
            return f'<td data-at="{blocks[0].start}"{spans}>{self._marked(blocks[0])}</td>'
        return f"<td{spans}>{''.join(map(self.paragraph, blocks))}</td>"

    def _marked(self, block: Block) -> str:
        inside = self._entities[bisect_right(self._ends, block.start) : bisect_left(self._starts, block.end)]
        html = []
        for text, entity in pieces(self._text, inside, block.start, block.end):
            shown = escape(text, quote=False)
            if block.kind != "text" and "\n" in shown:
                shown = _WRAP.sub(r"<i hidden>\g<0></i>", shown)
            if entity:
                facts = f'data-label="{escape(entity.label)}" data-span="{entity.start}-{entity.end}"'
                shown = f"<mark {facts}>{shown}</mark>"
            html.append(shown)
        # A browser would drop these two, and shift the offsets.
        return "".join(html).replace("\r", "&#13;").replace("\0", "\ufffd")


def _blocks(document: Document) -> Iterator[Block]:
    """A plain text is one long block: cut it at line ends. A cell stays on the page where it starts."""
    page = None
    for block in document.blocks:
        if block.kind == "cell" and block.continues:
            block = block._replace(page=page)
        page = block.page
        while block.kind == "text" and (end := document.text.find("\n", block.start + _SHEET, block.end) + 1):
            yield block._replace(end=end)
            block = block._replace(start=end)
        if block.start < block.end:
            yield block
