"""Gives a person who fills a table's cell the role in the 职务 cell of the row, or in a heading."""

import re
from bisect import bisect_right

from ner_system.document import Block, Document
from ner_system.enrichment.roles import patterns
from ner_system.entities import Candidate
from ner_system.text.folding import Folded

_ROLE_HEADING = re.compile(
    r"(?:现任|担任的?|本?公司|在本?公司担?任的?|主要)?(?:职务|职位|任职情况|任职)|职务/职称"
)
_NAME_HEADING = re.compile(".{0,6}(?:姓名|名称)")
_FIELD_ENDS = re.compile(r"(?:[签姓][字名]|\(签[字名章]\))?:?\Z")
_NO_ROLE = re.compile(r"[\W\d]*|无|不适用")
_HONORIFIC = re.compile("(?:先生|女士|博士)?[*\\d]?")
_HEADING_ROWS, _WIDEST_REACH, _LONGEST_CELL = 3, 8, 40


class _Table:
    def __init__(self, folded: Folded) -> None:
        self.folded = folded
        self.cells: dict[tuple[int, int], Block] = {}
        self.people: dict[tuple[int, int], Candidate] = {}
        self._texts: dict[tuple[int, int], str] = {}

    def text(self, row: int, column: int) -> str:
        if (row, column) not in self._texts:
            cell = self.cells.get((row, column))
            start, end = self.folded.locate(cell.start, cell.end) if cell else (0, 0)
            self._texts[row, column] = (
                self.folded.text[start:end].strip() if end - start <= _LONGEST_CELL else ""
            )
        return self._texts[row, column]

    def title(self, row: int, column: int) -> str | None:
        cell = self.text(row, column)
        text = _FIELD_ENDS.sub("", cell)
        if patterns().enclosed.fullmatch(text):
            return text
        found = text != cell and patterns().before.search(text)  # a form's field: 事务所负责人:
        return found[0] if found else None

    def is_headed(self, pattern: re.Pattern[str], row: int, column: int) -> bool:
        return any(pattern.fullmatch(self.text(above, column)) for above in range(min(row, _HEADING_ROWS)))

    def role(self, row: int, column: int) -> str | None:
        reach = range(column + 1, column + _WIDEST_REACH)
        for other in reach:
            if (row, other) in self.people or self.is_headed(_NAME_HEADING, row, other):
                break
            if self.is_headed(_ROLE_HEADING, row, other):
                return None if _NO_ROLE.fullmatch(self.text(row, other)) else self.text(row, other)
        # In 董事长|张三|总经理|李四 the roles lead; in 张三|董事长|李四|总经理 they follow.
        first = column
        while (
            (row, first - 2) in self.people and self.title(row, first - 1) and column - first < _WIDEST_REACH
        ):
            first -= 2
        if self.title(row, first - 1):
            return self.title(row, column - 1)
        above = (self.title(heading, column) for heading in range(min(row, _HEADING_ROWS)))
        return next(filter(None, above), None) or self.title(row, column + 1)


def add_table_roles(document: Document, folded: Folded, people: list[Candidate]) -> None:
    """In a cell of their own, people lose any role that the flat text suggested."""
    blocks = document.blocks
    tables: dict[int | None, _Table] = {}
    for person in people if len(blocks) > 1 else ():
        at = int(folded.offsets[person.start])
        cell = blocks[max(bisect_right(blocks, at, key=lambda block: block.start) - 1, 0)]
        if cell.kind != "cell" or cell.row is None or cell.column is None:
            continue
        start, end = folded.locate(cell.start, cell.end)
        if start == person.start and _HONORIFIC.fullmatch(folded.text[person.end : end].rstrip()):
            tables.setdefault(cell.table, _Table(folded)).people[cell.row, cell.column] = person
    if not tables:
        return
    for cell in blocks:
        if cell.table in tables and cell.row is not None and cell.column is not None:
            tables[cell.table].cells.setdefault((cell.row, cell.column), cell)
    for table in tables.values():
        for place, person in table.people.items():
            person.attributes.pop("role", None)
            if role := table.role(*place):
                person.attributes["role"] = role
