"""A table as figures, roles and facts see it. Spans are offsets into the folded text."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from ner_system.document import Notice
from ner_system.text.folding import Folded
from ner_system.text.sentences import Span
from ner_system.text.units import Unit


class Content(Enum):
    TEXT = auto()
    FIGURE = auto()
    BLANK = auto()  # a dash, 不适用 or the like


@dataclass(slots=True, eq=False)
class Cell:
    row: int
    column: int
    row_end: int
    column_end: int
    items: list[Span]  # its paragraphs
    page: int | None = None
    slack: int = 0  # as `Block.slack`
    text: str = ""
    content: Content = Content.TEXT
    percent_sign: Span | None = None  # a % that follows in a cell of its own
    parts: tuple["Cell", ...] = ()  # of a header that fits its columns in no known way, with `slack`

    @property
    def span(self) -> Span:
        """In plain text, other cells may lie between its lines."""
        return self.items[0][0], self.items[-1][1]


def written_cell(folded: Folded, cell: Cell) -> str:
    """A cell's text in the document's own characters, without its wraps."""
    return "".join(folded.written(*item) for item in cell.items)


class Paragraph(NamedTuple):
    span: Span
    page: int | None


@dataclass(slots=True)
class Grid:
    """The cells of a table, before headers are told from the body. Empty cells and rows are left out."""

    number: int | None  # `Block.table`
    above: list[Paragraph]  # the text since the table before
    page: int | None
    rows: list[list[Cell]] = field(default_factory=list)
    width: int = 0


class UnitLine(NamedTuple):
    """Words such as 单位：万元. No `units` means that there is such a line, but it can't be understood."""

    units: tuple[Unit, ...]
    span: Span
    page: int | None = None
    distant: bool = False  # it was stated for many tables, and not on this one's page
    currency: Span | None = None  # of 币种:人民币


@dataclass(slots=True)
class Header:
    """One or more rows that head the columns below them."""

    rows: list[list[Cell]] = field(default_factory=list)
    askew: bool = False  # its cells don't stand over their figures, or it was lost at a page break
    moved: dict[int, int] = field(default_factory=dict)  # a later page's columns, as columns of these rows
    _paths: dict[int, tuple[Cell, ...]] = field(default_factory=dict)

    def over(self, column: int) -> tuple[Cell, ...]:
        """The cells over a column, from the top down."""
        if column not in self._paths:
            at = self.moved.get(column, column)
            nearest = (row[bisect_right(row, at, key=lambda cell: cell.column) - 1] for row in self.rows)
            self._paths[column] = tuple(
                cell
                for cell in nearest
                if cell.column <= at < cell.column_end and cell.content is not Content.BLANK
            )
        return self._paths[column]

    def add(self, row: list[Cell]) -> None:
        self.rows.append(row)
        self._paths.clear()

    def wording(self) -> list[str]:
        return [re.sub("[-0-9]", "", cell.text) for row in self.rows for cell in row]


class BodyCell(NamedTuple):
    cell: Cell
    columns: tuple[Cell, ...]  # the headers over it, from the top down
    labels: tuple[Cell, ...]  # its row's headers: the text to its left
    section: Cell | None  # the last row above that holds only a label
    line: UnitLine | None  # a unit line that stands inside the table
    doubtful: bool  # its column may not be the one that it seems to stand in
    candidates: tuple[tuple[Cell, ...], ...] = ()  # if so, the headers that it may be under, where known


@dataclass(eq=False)
class Table:
    grid: Grid
    header: Header  # the first, which is that of the table before if this one has none and `continues` it
    last_header: Header  # a long table may start a new header further down
    body: list[BodyCell] = field(default_factory=list)  # row by row
    titles: list[Cell] = field(default_factory=list)  # rows of a single cell above the first header
    unit_line: UnitLine | None = None
    caption: Span | None = None
    continues: bool = False  # it is the rest of the table before, as on a new page

    @property
    def page(self) -> int | None:
        return self.grid.page

    @property
    def span(self) -> Span:
        return self.grid.rows[0][0].span[0], self.grid.rows[-1][-1].span[1]

    @cached_property
    def body_rows(self) -> dict[int, list[BodyCell]]:
        """The body's cells by their row's number."""
        return {row: list(cells) for row, cells in groupby(self.body, lambda each: each.cell.row)}


class Place(NamedTuple):
    table: Table
    cell: Cell
    row: list[Cell]  # the cells that start in its row
    body: BodyCell | None  # None in a header, title or unit row


class Tables:
    """A document's tables, in order."""

    def __init__(self, tables: Iterable[Table] = ()) -> None:
        self._tables = list(tables)
        self.warnings: list[Notice] = []  # the rules add them, as they read the figures

    def __iter__(self) -> Iterator[Table]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def __getitem__(self, index: int) -> Table:
        return self._tables[index]

    def at(self, offset: int) -> Place | None:
        """The cell that holds an offset of the folded text."""
        spans, places = self._index
        found = bisect_right(spans, offset, key=lambda span: span[0]) - 1
        return places[found] if found >= 0 and offset < spans[found][1] else None

    def joined(self) -> list[list[Table]]:
        """Each table together with those that continue it."""
        groups: list[list[Table]] = []
        for table in self._tables:
            if table.continues and groups:
                groups[-1].append(table)
            else:
                groups.append([table])
        return groups

    @cached_property
    def _index(self) -> tuple[Sequence[Span], Sequence[Place]]:
        items = []
        for table in self._tables:
            body = {each.cell: each for each in table.body}
            for row in table.grid.rows:
                for cell in row:
                    place = Place(table, cell, row, body.get(cell))
                    items += [(span, place) for span in cell.items]
        items.sort(key=lambda item: item[0])
        return [span for span, _ in items], [place for _, place in items]
