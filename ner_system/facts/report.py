"""An extraction with its tables laid out, as every kind of fact reads it. Spans are folded offsets."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from ner_system.document import Notice
from ner_system.entities import Entity, Extraction
from ner_system.facts.kinds import Quote
from ner_system.facts.periods import Period, report_period
from ner_system.messages import Message
from ner_system.tables import read_tables
from ner_system.tables.table import BodyCell, Cell, Table, written_cell
from ner_system.tables.unit_choice import Chooser
from ner_system.text.folding import fold, fold_key
from ner_system.text.sentences import Span

_PERIODIC = re.compile(
    "(?:年度*|季度|中期)(?:报告|业绩)|[年季中]报|业绩(?:公[告布]|快报)|(?:审计|财务)报告|财务报表"
)
_OPENING = 600


class Found(NamedTuple):
    start: int
    end: int
    entity: Entity


class Row(NamedTuple):
    """A row of a table's grid, whether or not the layout took it for a header."""

    table: Table
    cells: list[Cell]
    body: dict[Cell, BodyCell]

    @property
    def text(self) -> str:
        return "|".join(cell.text for cell in self.cells)

    def header(self, cell: Cell) -> str:
        """The headers over a cell, joined by `|`. Empty where its column is in doubt."""
        placed = self.body.get(cell)
        return "|".join(each.text for each in placed.columns) if placed and not placed.doubtful else ""

    def under(self, pattern: re.Pattern[str]) -> list[Cell]:
        return [cell for cell in self.cells if pattern.search(self.header(cell))]


class Report:
    def __init__(self, extraction: Extraction) -> None:
        self.extraction = extraction
        self.folded = fold(extraction.document)
        self.text = self.folded.text
        self.tables = read_tables(extraction.document, self.folded)
        self.title = fold_key(extraction.filing["title"] or "")
        self.issuer = extraction.filing["issuer"]
        self.warnings: list[Notice] = []
        self._choosers: dict[Table, Chooser] = {}
        edges = self.folded.offsets.searchsorted([(each.start, each.end) for each in extraction.entities])
        self.entities = [
            Found(start, end, each)
            for (start, end), each in zip(edges.tolist(), extraction.entities, strict=True)
        ]

    @cached_property
    def is_periodic(self) -> bool:
        """Whether it is an annual, interim or quarterly report, or an announcement of results."""
        return bool(_PERIODIC.search(self.title or self.text[:_OPENING])) and "关于" not in self.title

    @cached_property
    def period(self) -> Period | None:
        return report_period(self.title) or report_period(self.text[:_OPENING]) if self.is_periodic else None

    @cached_property
    def is_plain_text(self) -> bool:
        """Whether its tables' columns were inferred from spaces, and so may be astray."""
        return any(block.kind == "text" for block in self.extraction.document.blocks)

    def rows(self, table: Table) -> Iterator[Row]:
        body = {each.cell: each for each in table.body}
        return (Row(table, cells, body) for cells in table.grid.rows)

    def chooser(self, table: Table) -> Chooser:
        if table not in self._choosers:
            self._choosers[table] = Chooser(table)
        return self._choosers[table]

    def within(self, span: Span, *labels: str) -> list[Found]:
        """The entities with these labels that start in the span."""
        first, last = (bisect_left(self.entities, edge, key=lambda each: each.start) for edge in span)
        return [each for each in self.entities[first:last] if each.entity.label in labels]

    def written(self, cell: Cell) -> str:
        return written_cell(self.folded, cell)

    def quote(self, span: Span, supports: str) -> Quote:
        start, end = self.folded.span(*span)
        return Quote(start, end, self.extraction.text[start:end], supports)

    def quotes(self, cell: Cell, supports: str) -> list[Quote]:
        """One for each piece of the cell, as a text dump's cell may lie on several lines."""
        return [self.quote(item, supports) for item in cell.items]

    def page(self, quote: Quote) -> int | None:
        blocks = self.extraction.document.blocks
        return blocks[max(bisect_right(blocks, quote.start, key=lambda block: block.start) - 1, 0)].page

    def warn(self, quote: Quote, key: str, /, **parameters: Any) -> None:
        message = Message(key, **parameters)
        self.warnings.append(Notice(message.code, message, quote.start, quote.end, self.page(quote)))
