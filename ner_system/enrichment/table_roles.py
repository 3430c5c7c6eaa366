"""Proposes the role of a person who fills a table's cell: the 职务 cell of the row, or a heading."""

import re

from ner_system.enrichment.job_titles import LAST_CHARACTERS
from ner_system.enrichment.roles import patterns
from ner_system.entities import Candidate, Claim
from ner_system.tables.table import Cell, Table, Tables
from ner_system.text.folding import Folded
from ner_system.text.quotes import quote
from ner_system.text.sentences import Span

ROLE_HEADING = re.compile(
    r"(?:现任|担任的?|本?公司|在本?公司担?任的?|主要)?(?:职务|职位|任职情况|任职)|职务/职称"
)
_NAME_HEADING = re.compile(".{0,6}(?:姓名|名称)")
_FIELD_ENDS = re.compile(r"(?:[签姓][字名]|\(签[字名章]\))?:?\Z")
_NO_ROLE = re.compile(r"[\W\d]*|无|不适用")
_HONORIFIC = re.compile("(?:先生|女士|博士)?[*\\d]?")
_WIDEST_REACH, _LONGEST_CELL, _MOST_MERGED_ROWS = 8, 40, 8


def propose_table_roles(folded: Folded, tables: Tables, people: list[Candidate]) -> dict[int, list[Claim]]:
    """The claims by each person's start. Everyone in a cell of their own has an entry, perhaps empty."""
    found: dict[Table, dict[Cell, list[Candidate]]] = {}
    for person in people if tables else ():
        if (place := tables.at(person.start)) and _fills(folded.text, person, place.cell):
            found.setdefault(place.table, {}).setdefault(place.cell, []).append(person)
    claims = {}
    for table, cells in found.items():
        finder = _RoleFinder(folded, table, set(cells))
        for cell, holders in cells.items():
            claim = finder.role(cell)
            if claim and len(holders) > 1 and len(claim.evidence) > 1:
                claim = None  # nothing says who holds which
            claims.update({person.start: [claim] if claim else [] for person in holders})
    return claims


def _fills(text: str, person: Candidate, cell: Cell) -> bool:
    return any(
        start == person.start and _HONORIFIC.fullmatch(text, person.end, end) for start, end in cell.items
    )


class _RoleFinder:
    def __init__(self, folded: Folded, table: Table, people: set[Cell]) -> None:
        self._folded, self._people = folded, people
        self._headers = {each.cell: each.columns for each in table.body if not each.doubtful}
        self._rows: dict[int, list[Cell]] = {}
        for cell in (cell for row in table.grid.rows for cell in row):
            for row in range(cell.row, min(cell.row_end, cell.row + _MOST_MERGED_ROWS)):
                self._rows.setdefault(row, []).append(cell)
        for cells in self._rows.values():
            cells.sort(key=lambda cell: cell.column)

    def role(self, person: Cell) -> Claim | None:
        row = self._rows[person.row]
        at = row.index(person)
        for cell in row[at + 1 : at + _WIDEST_REACH]:
            if cell in self._people or self._is_headed(cell, _NAME_HEADING):
                break
            if self._is_headed(cell, ROLE_HEADING):
                return self._joined([cell, *self._merged_below(person, cell)])
        # In 董事长|张三|总经理|李四 the roles lead; in 张三|董事长|李四|总经理 they follow.
        first = at
        while first > 1 and row[first - 2] in self._people and self._title(row[first - 1]):
            first -= 2
        if first and self._title(row[first - 1]):
            return self._claim("row", self._title(row[at - 1]))
        above = next(filter(None, map(self._title, self._headers.get(person, ()))), None)
        after = next(map(self._title, row[at + 1 : at + 2]), None)
        return self._claim("column", above) or self._claim("row", after)

    def _is_headed(self, cell: Cell, heading: re.Pattern[str]) -> bool:
        return any(heading.fullmatch(header.text) for header in self._headers.get(cell, ()))

    def _merged_below(self, person: Cell, role: Cell) -> list[Cell]:
        """The role cells of the next rows that the name spans, or that have nothing in its place."""
        cells = []
        for number in range(role.row_end, person.row + _MOST_MERGED_ROWS):
            row = [cell for cell in self._rows.get(number, ()) if cell.row == number]
            if not row or (number >= person.row_end and row[0].column <= person.column):
                break
            cells += [cell for cell in row if cell.column == role.column]
        return cells

    def _joined(self, cells: list[Cell]) -> Claim | None:
        spans = [
            span
            for cell in cells
            if len(cell.text) <= _LONGEST_CELL and not _NO_ROLE.fullmatch(cell.text)
            for span in cell.items
        ]
        pieces = dict.fromkeys(self._folded.text[start:end] for start, end in spans)
        role = ""
        for piece in pieces:
            # 副总 and 经理 are one role that a page break has cut, and so are 董事 and 长.
            is_next = (
                role[-1:] in LAST_CHARACTERS and len(piece) > 1 and not piece.startswith(("、", "会", "兼"))
            )
            role += "、" * is_next + piece
        return (
            Claim("role", role, [quote(self._folded, "role", "row", span) for span in spans])
            if role
            else None
        )

    def _title(self, cell: Cell) -> Span | None:
        if len(cell.text) > _LONGEST_CELL:
            return None
        start, end = cell.items[-1] if cell.text.endswith(":") else cell.items[0]
        text = _FIELD_ENDS.sub("", self._folded.text[start:end])
        found = patterns().enclosed.fullmatch(text)
        if not found and len(text) < end - start:  # a form's field: 事务所负责人:
            found = patterns().before.search(text)
        return (start + found.start(), start + found.end()) if found else None

    def _claim(self, form: str, span: Span | None) -> Claim | None:
        return span and Claim(
            "role", self._folded.text[slice(*span)], [quote(self._folded, "role", form, span)]
        )
