"""Puts a Document together from paragraphs and tables: a line end between rows, a tab between cells."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from ner_system.document import Block, Document, Notice
from ner_system.readers import breaks, limits

_WIDEST_TABLE = 256
_TALLEST_CELL = 999


@dataclass(slots=True)
class Cell:
    row: int
    column: int
    row_span: int = 1
    column_span: int = 1
    items: list[str] = field(default_factory=list)  # a line end inside an item is a wrap


def cell_items(lines: Iterable[str]) -> list[str]:
    """The lines of a cell, grouped into the items that no entity may cross."""
    items: list[list[str]] = []
    for line in filter(None, map(str.strip, lines)):
        if items and breaks.cell_goes_on(items[-1][-1], line):
            items[-1].append(line)
        else:
            items.append([line])
    return ["\n".join(item) for item in items]


class Grid:
    """Gives the cells of an HTML table their rows and columns, around the spans of earlier cells."""

    def __init__(self) -> None:
        self._row, self._column = -1, 0
        self._free_from: dict[int, int] = {}  # the first row in which a column is free again
        self._tall: list[Cell] = []  # the cells of this row group that span rows

    def end_group(self) -> None:
        """No cell reaches past the end of its thead, tbody, tfoot or table."""
        for cell in self._tall:
            cell.row_span = min(cell.row_span, self._row + 1 - cell.row)
        self._free_from, self._tall = {}, []

    def next_row(self) -> None:
        self._row, self._column = self._row + 1, 0

    def place(self, rowspan: str | None = None, colspan: str | None = None) -> Cell:
        self._row = max(self._row, 0)
        while self._free_from.get(self._column, 0) > self._row:
            self._column += 1
        rows = _TALLEST_CELL if rowspan == "0" else _span(rowspan, _TALLEST_CELL)  # 0: to the group's end
        cell = Cell(self._row, self._column, rows, _span(colspan, _WIDEST_TABLE))
        self._column += cell.column_span
        if cell.row_span > 1:
            self._tall.append(cell)
            for column in range(cell.column, min(self._column, _WIDEST_TABLE)):
                self._free_from[column] = cell.row + cell.row_span
        return cell


def _span(attribute: str | None, largest: int) -> int:
    digits = (attribute or "").strip()
    return min(max(int(digits), 1), largest) if digits.isdecimal() and len(digits) < 9 else 1


class Builder:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.warnings: list[Notice] = []
        self._parts: list[str] = []
        self._length = 0
        self._tables = 0

    def add(
        self,
        text: str,
        kind: Literal["text", "paragraph", "heading"] = "paragraph",
        page: int | None = None,
        continues: bool | None = None,
        separator: str = "\n",
    ) -> None:
        """Unless the caller knows whether the text `continues` the block before, its words decide."""
        if not text.strip():
            return
        if continues is None:
            after_prose = bool(self.blocks) and self.blocks[-1].kind in ("text", "paragraph")
            continues = after_prose and kind != "heading" and breaks.paragraph_goes_on(self._parts[-1], text)
        self.blocks.append(Block(*self._append(separator, text), kind, page, continues=continues))

    def new_table(self) -> int:
        self._tables += 1
        return self._tables - 1

    def add_table(self, cells: Iterable[Cell]) -> None:
        filled = [cell for cell in cells if cell.items]
        if filled:
            table = self.new_table()
            for cell in filled:
                self.add_cell(cell, table)

    def add_cell(self, cell: Cell, table: int, page: int | None = None, continues: bool = False) -> None:
        """Cells come row by row. An empty one has no block."""
        for index, item in enumerate(cell.items):
            last = self.blocks[-1] if self.blocks else None
            separator = "\n"
            if last and (last.table, last.row) == (table, cell.row) and last.column != cell.column:
                separator = "\t" * min(max(cell.column - (last.column or 0) - last.column_span + 1, 1), 20)
            place = (table, cell.row, cell.column, cell.row_span, cell.column_span)
            span = self._append(separator, item)
            self.blocks.append(Block(*span, "cell", page, *place, continues=continues and not index))

    def document(self) -> Document:
        return Document("".join(self._parts), self.blocks, warnings=self.warnings)

    def _append(self, separator: str, text: str) -> tuple[int, int]:
        if self._parts:
            self._parts.append(separator)
            self._length += len(separator)
        self._parts.append(text)
        self._length += len(text)
        limits.check_characters(self._length)
        return self._length - len(text), self._length
