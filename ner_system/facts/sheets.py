"""Facts as the sheets of a workbook."""

from decimal import Decimal
from functools import partial
from typing import Any

from ner_system.facts.export import fact_columns, fact_rows, fact_term
from ner_system.facts.kinds import KINDS, FoundFacts
from ner_system.writers.sheets import Workbook


class FactSheets:
    """A sheet for each kind of fact. Its last column quotes the evidence."""

    def __init__(self, book: Workbook, language: str) -> None:
        self._language, header = language, partial(fact_term, language=language)
        self._columns = {
            kind: {name: type_ for name, type_ in fact_columns([kind]).items() if name != "kind"}
            for kind in KINDS
        }
        self._sheets = {
            kind: book.add_sheet(list(self._columns[kind]), header(kind), header) for kind in KINDS
        }

    def add(self, found: FoundFacts) -> None:
        for kind, sheet in self._sheets.items():
            of_kind = FoundFacts(
                found.source, found.id, found.filing, [it for it in found.facts if it.kind == kind]
            )
            columns = self._columns[kind]
            for *cells, evidence in fact_rows([of_kind], columns, self._language):
                shown = [_cell(name, cell) for name, cell in zip(columns, cells, strict=False)]
                sheet.extend([[*shown, " | ".join(quote["text"] for quote in evidence)]])


def _cell(name: str, cell: Any) -> Any:
    if name in ("shares", "pledged", "frozen") and cell and cell.isdecimal():
        return Decimal(cell)
    return "、".join(cell) if isinstance(cell, list) else cell
