"""The paragraphs and tables of a web page or a Word file, and how tables inside tables are laid flat."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from ner_system.readers.builder import Builder, Cell, cell_items

_ARTICLE = 3000  # characters: a cell this long may be the page's whole text
_FIGURE = re.compile(r"\s*[-−－(（]?[$¥￥]?\d[\d,，.]*[)）]?\s*[万萬亿億]?[元股%％]?\s*")


@dataclass(slots=True)
class Paragraph:
    text: str
    kind: Literal["text", "paragraph", "heading"] = "paragraph"


@dataclass(slots=True)
class Table:
    cells: list[tuple[Cell, list["Part"]]] = field(default_factory=list)  # row by row


Part = Paragraph | Table
Flat = Paragraph | list[Cell]


def flatten(parts: Iterable[Part]) -> Iterator[Flat]:
    """A table that only frames other content gives way to it. A table in a real table's cell comes after."""
    for part in parts:
        if isinstance(part, Paragraph):
            yield part
        elif _is_frame(part):
            for _, content in part.cells:
                yield from flatten(content)
        else:
            later: list[Flat] = []
            for cell, content in part.cells:
                later += _fill(cell, list(flatten(content)))
            yield [cell for cell, _ in part.cells]
            yield from later


def write(parts: Iterable[Flat], builder: Builder) -> None:
    for part in parts:
        if isinstance(part, Paragraph):
            builder.add(part.text, part.kind)
        else:
            builder.add_table(part)


def _fill(cell: Cell, content: list[Flat]) -> list[Flat]:
    """Gives a cell its text. Returns the tables in it, with the prose that holds their titles and units."""
    content = [_as_line(each) or each for each in content]
    nested = not all(isinstance(each, Paragraph) for each in content)
    texts, later = [], []
    for each in content:
        if isinstance(each, Paragraph) and (not nested or _FIGURE.fullmatch(each.text)):
            texts.append(each.text)
        else:
            later.append(each)
    cell.items = cell_items(line for text in texts for line in text.split("\n"))
    return later


def _as_line(part: Flat) -> Paragraph | None:
    """A table of one row that only sets one figure apart from its signs, as `$ | 1,234`."""
    if isinstance(part, Paragraph) or len({cell.row for cell in part}) > 1:
        return None
    items = [item for cell in part for item in cell.items]
    return Paragraph("".join(items)) if sum(len(item) > 3 or item.isdigit() for item in items) < 2 else None


def _is_frame(table: Table) -> bool:
    """Old pages are laid out with tables, which hold other tables or a whole article."""
    filled = [(cell, content) for cell, content in table.cells if content]
    if len(filled) < 2:
        return True
    if not any(_length(content) >= _ARTICLE for _, content in filled):
        return False
    # A real table has figures beside labels, or several rows of several short cells.
    widths = Counter(cell.row for cell, _ in filled)
    short = Counter(cell.row for cell, content in filled if _length(content) < _ARTICLE)
    figures = any(widths[cell.row] > 1 and _is_figure(content) for cell, content in filled)
    return not figures and sum(count > 1 for count in short.values()) < 2


def _length(content: list[Part]) -> int:
    return sum(len(each.text) if isinstance(each, Paragraph) else _ARTICLE for each in content)


def _is_figure(content: list[Part]) -> bool:
    first = content[0]
    if isinstance(first, Paragraph):
        return bool(_FIGURE.fullmatch(first.text))
    filled = [inner for _, inner in first.cells if inner]
    return len(filled) == 1 and _is_figure(filled[0])
