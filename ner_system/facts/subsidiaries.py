"""Subsidiaries, from the tables that list them with the share that the company holds."""

import re

from ner_system.facts.cell_values import percent_in
from ner_system.facts.kinds import Subsidiary
from ner_system.facts.report import Report, Row
from ner_system.tables.table import Cell, Content
from ner_system.text.folding import fold_key
from ner_system.text.numerals import plain

_NAME = re.compile(r"(?<!原)(?:子|附属)公司(?:名称|全称)?\Z")
_PERCENT = re.compile(
    r"\A(?!.*(?:少数|非控|表决|上年|[年期]初|处置|取得|剩余)).*(?:持股|持有|股权|权益).*(?:比例|百分比)"
)
_TOTAL, _PART = re.compile("[合总]计"), re.compile("[直间]接")
_PLACES = re.compile("注册(?:成立)?地|成立地"), re.compile("经营地")
_GONE = re.compile("不再|处置|注销|出售|减少|丧失")
_FIRM = re.compile(
    r"(?:公司|企业|合伙\)|中心|[院所厂店校行]|基金|(?i:limited|ltd|inc|llc|gmbh|corp|corporation|co|pte|[bs]\.?[av])\.?)\Z"
)
_ASIDE = re.compile(r"[(（](?:以下简称|简称|注|[“「])[^()（）]*[)）]?\Z|[*①-⑨]+\Z|注[0-9]+\Z")
_NUMBER = re.compile(r"\A[0-9]{1,2}(?:[-.][0-9]{1,2})?[、.．]?(?=[\u4e00-\u9fff])")
# In a text dump a name may have lost its start at a page break, or gained a neighbour's words.
_NOT_ONE_NAME = re.compile(r"\A(?:有限|股份|责任|公司)|[资股]子公司\Z|有限公司.+有限公司")
_FULLEST = "企业集团的构成"


def find_subsidiaries(report: Report) -> list[Subsidiary]:
    """A company that stands in several tables counts once, as the notes on the group give it."""
    tables = [(report.text[slice(*table.caption)] if table.caption else "", table) for table in report.tables]
    found: dict[str, Subsidiary] = {}
    for caption, table in sorted(tables, key=lambda each: _FULLEST not in each[0]):
        for row in () if _GONE.search(caption) else report.rows(table):
            if subsidiary := _read_row(report, row):
                found.setdefault(fold_key(subsidiary.company), subsidiary)
    return list(found.values())


def _possible_headers(row: Row, cell: Cell) -> list[str]:
    """Plain text may not show whether a share is 直接 or 间接, and for their sum it doesn't matter."""
    paths = row.body[cell].candidates if cell in row.body else ()
    return ["|".join(each.text for each in path) for path in paths] or [row.header(cell)]


def _read_row(report: Report, row: Row) -> Subsidiary | None:
    names = row.under(_NAME)
    headers = (
        "|".join(each.text for each in row.table.last_header.over(at)) for at in range(row.table.grid.width)
    )
    if not names or not any(map(_PERCENT.search, headers)):
        return None
    name = _NUMBER.sub("", _ASIDE.sub("", report.written(names[0])))
    if not _FIRM.search(fold_key(name)) or len(name) < len("某某公司") or _NOT_ONE_NAME.search(name):
        return None
    evidence = report.quotes(names[0], "company")
    headers_of = {
        cell: _possible_headers(row, cell) for cell in row.cells if cell.content is not Content.BLANK
    }
    cells = [cell for cell, found in headers_of.items() if all(map(_PERCENT.search, found))]
    cells = [cell for cell in cells if _TOTAL.search(row.header(cell))] or cells
    parts = [percent_in(cell) for cell in cells]
    total = sum(part for part in parts if part)
    adds_up = len(cells) == 1 or all(_PART.search(each) for cell in cells for each in headers_of[cell])
    percent = f"{plain(total)}%" if total and total <= 100 and adds_up and None not in parts else None
    if percent:
        evidence += [quote for cell in cells for quote in report.quotes(cell, "percent")]
    place = next(
        (cell for column in _PLACES for cell in row.under(column) if cell.content is Content.TEXT), None
    )
    if place:
        evidence += report.quotes(place, "place")
    return Subsidiary(
        page=report.page(evidence[0]),
        evidence=evidence,
        company=name,
        percent=percent,
        place=report.written(place) if place else None,
    )
