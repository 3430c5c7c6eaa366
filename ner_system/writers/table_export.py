"""A document's tables as rows of typed cells, joined over pages, for a workbook or a DataFrame."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple

from ner_system.document import Document
from ner_system.entities import Extraction
from ner_system.errors import InputError
from ner_system.readers import read_path
from ner_system.readers.text_tables import with_text_tables
from ner_system.tables import read_tables
from ner_system.tables.headings import Sort, read_heading
from ner_system.tables.table import BodyCell, Cell, Content, Table, written_cell
from ner_system.text.figures import whole_figure
from ner_system.text.folding import Folded, fold

if TYPE_CHECKING:
    import pandas

_LONGEST_PLAIN_NUMBER = 10  # digits without a comma: more are a telephone's or an account's
_CODE_LIKE = re.compile("[0-9]{4,}")


class ExportedCell(NamedTuple):
    row: int
    column: int
    row_span: int
    column_span: int
    text: str  # as written
    number: Decimal | None  # as printed, in the table's unit; 5.2% is 0.052
    is_header: bool
    is_unsure: bool  # plain text leaves its column in doubt


@dataclass(slots=True)
class ExportedTable:
    source: str | None
    id: str | int | None
    caption: str | None
    unit: str | None  # the unit line, as written
    page: int | None
    last_page: int | None
    start: int  # offsets into the document's text
    end: int
    cells: list[ExportedCell] = field(default_factory=list)  # row by row

    @property
    def height(self) -> int:
        return self.cells[-1].row + 1

    @property
    def width(self) -> int:
        return max(cell.column + cell.column_span for cell in self.cells)


def export_tables(source: Document | Extraction) -> list[ExportedTable]:
    """Every table of a document. For masked tables, pass a masked extraction."""
    document = with_text_tables(source.document if isinstance(source, Extraction) else source)
    folded = fold(document)
    return [_export(parts, document, folded) for parts in read_tables(document, folded).joined()]


def table_frames(source: str | os.PathLike[str] | Extraction) -> list["pandas.DataFrame"]:
    """A DataFrame for each table of a file or an extraction. Its `attrs` give caption, page and unit."""
    documents = [source.document] if isinstance(source, Extraction) else _documents(os.fspath(source))
    return [_frame(table) for document in documents for table in export_tables(document)]


def _documents(path: str) -> Iterator[Document]:
    try:
        for document in read_path(path):
            if not isinstance(document, Document):
                raise InputError.of(document.message, document.code)
            yield document
    except InputError as error:
        raise error.in_file(path) from error


def _export(parts: list[Table], document: Document, folded: Folded) -> ExportedTable:
    first, line = parts[0], parts[0].unit_line
    line = line or next((each.line for each in first.body if each.line), None)
    unit = line and " ".join(folded.written(*span) for span in (line.span, line.currency) if span)
    caption = first.caption and folded.written(*first.caption)
    pages = first.page, parts[-1].grid.rows[-1][-1].page
    span = folded.span(first.span[0], parts[-1].span[1])
    exported = ExportedTable(document.source, document.id, caption, unit, *pages, *span)
    cells: list[ExportedCell] = []
    for part in parts:
        cells += _cells(part, first, cells[-1].row + 1 if cells else 0, folded)
    # Drawn tables have more columns than cells, where the edges of their rows don't meet.
    starts = sorted({cell.column for cell in cells})
    numbers = {start: at for at, start in enumerate(starts)}
    for cell in cells:
        span_of = sum(column in numbers for column in range(cell.column, cell.column + cell.column_span))
        exported.cells.append(cell._replace(column=numbers[cell.column], column_span=span_of))
    return exported


def _cells(table: Table, first: Table, top: int, folded: Folded) -> Iterator[ExportedCell]:
    """The cells from row `top` on. A later part leaves out the header that it repeats."""
    body = {each.cell: each for each in table.body}
    repeated = {row[0] for row in table.header.rows} if table is not first else set()
    rows = [row for row in table.grid.rows if row[0] not in repeated]
    numbers = {row[0].row: at for at, row in enumerate(rows, top)}
    moved = _moved_columns(table, first)
    headers = {cell for row in table.header.rows for cell in row}
    for row in rows:
        is_later_header = len(row) > 1 and row[0] not in body
        column = -1
        for cell in row:
            place = body.get(cell)
            column = max(moved.get(cell.column, cell.column), column + 1)
            text = " ".join(written_cell(folded, part) for part in cell.parts or [cell])
            if cell.content is Content.FIGURE and len(cell.items) > 1:
                text = " ".join(folded.written(*item) for item in cell.items)
            yield ExportedCell(
                numbers[cell.row],
                column,
                sum(each in numbers for each in range(cell.row, cell.row_end)),
                1 if moved else cell.column_end - cell.column,
                text + "%" * bool(cell.percent_sign),
                _number(place, folded) if place else None,
                cell in headers or is_later_header,
                bool(cell.slack) or bool(place and place.doubtful and not place.candidates),
            )


def _moved_columns(table: Table, first: Table) -> dict[int, int]:
    """A later part's columns, as columns of the first, where they differ."""
    own, wanted = (
        sorted({cell.column for row in each.header.rows for cell in row}) for each in (table, first)
    )
    moved = dict(zip(own, wanted, strict=True)) if own != wanted and len(own) == len(wanted) else {}
    moved = moved or (table.last_header.moved if table is not first else {})
    return moved if any(old != new for old, new in moved.items()) else {}


def _number(place: BodyCell, folded: Folded) -> Decimal | None:
    cell = place.cell
    if (
        cell.content is not Content.FIGURE
        or _is_code(place)
        or (cell.slack and len(cell.items) > 1 and cell.column_end > cell.column + 1)
    ):
        return None
    text = " ".join(folded.text[slice(*item)] for item in cell.items) if len(cell.items) > 1 else cell.text
    if len(cell.items) > 1 and text.startswith("- "):  # a minus, or an empty cell
        return None
    if (figure := whole_figure(text.replace("%", "", 1))) is None:
        return None
    return Decimal(figure).scaleb(-2) if "%" in text or cell.percent_sign else Decimal(figure)


def _is_code(place: BodyCell) -> bool:
    """Stock codes, years and telephone numbers stay text."""
    if not _CODE_LIKE.fullmatch(place.cell.text):
        return False
    headers: tuple[Cell, ...] = (*place.columns[-1:], *place.labels[-1:])
    is_named = any(read_heading(header.text).sort is Sort.OTHER for header in headers)
    return is_named or not headers or place.cell.column == 0 or len(place.cell.text) > _LONGEST_PLAIN_NUMBER


def _frame(table: ExportedTable) -> "pandas.DataFrame":
    import pandas

    width = table.width
    first_header = next((cell.row for cell in table.cells if cell.is_header), 0)
    top = next(
        (cell.row for cell in table.cells if cell.row >= first_header and not cell.is_header), table.height
    )
    names: list[list[str]] = [[] for _ in range(width)]
    rows: list[list[Decimal | str | None]] = [[None] * width for _ in range(top, table.height)]
    for cell in table.cells:
        if cell.row >= top:
            rows[cell.row - top][cell.column] = cell.text if cell.number is None else cell.number
        elif cell.is_header and not cell.is_unsure:
            for column in range(cell.column, cell.column + cell.column_span):
                names[column].append(cell.text)
    frame = pandas.DataFrame(
        rows, columns=[" ".join(name) or at for at, name in enumerate(names)], dtype=object
    )
    frame.attrs = {
        name: getattr(table, name) for name in ("source", "id", "caption", "unit", "page", "last_page")
    }
    frame.attrs["unsure"] = [
        (cell.row - top, cell.column) for cell in table.cells if cell.is_unsure and cell.row >= top
    ]
    return frame
