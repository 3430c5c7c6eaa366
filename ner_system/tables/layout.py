"""Tells a table's headers from its body, and gives each cell of the body its headers."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from ner_system.tables.headings import Sort, read_heading
from ner_system.tables.table import BodyCell, Cell, Content, Grid, Header, Table, UnitLine
from ner_system.tables.unit_lines import read_unit_line

_MOST_HEADER_ROWS, _MOST_LABELS = 6, 6
_YEAR = re.compile(r"(?:19|20)[0-9]{2}(?:\.[01]?[0-9])?")
_PERIOD = re.compile(r"(?:19|20)[0-9]{2}|二[〇零]|\(?未?经(?:审[计核]|重[列述])")
_MAIN_ITEM = re.compile("[一二三四五六七八九十]{1,2}、")
_FIELD = re.compile("(?:(?:公司|企业|中文)名称|简称|地址|住所|代表人|联系人)$")
_COLUMN_NAME = re.compile(
    "(?:.{0,8}(?:姓名|名称|职[务位]|性别|关系|性质|类[别型]|状态|情况|原因|内容|说明|日期|时间)|序号|项目|备注|股东|关联方)"
)
_DATED_FIELD = re.compile("(?:披露日|实施期限)$")
_TICKED = re.compile("[√☑■].*□|□.*[√☑■]")
_DATE_END = re.compile("[年月][0-9]{1,2}[月日](?:[0-9]{1,2}日)?")
_LABEL_COLUMN = re.compile("(?:项目|科目|指标|负债.{0,12})")


def lay_out(grid: Grid, text: str, before: Table | None) -> Table:
    """`before` is the table that this one may be the rest of."""
    header = _carried_over(before, grid) if before else Header()
    table = Table(grid, Header(), header)
    textual = _textual_columns(grid)
    section, line = None, None
    in_header, started = False, False
    spanning: list[Cell] = []  # labels that reach down from the rows above
    for row, figures_below in zip(grid.rows, _figures_below(grid), strict=True):
        spanning = [cell for cell in spanning if cell.row_end > row[0].row]
        texts = [cell for cell in row if cell.content is Content.TEXT]
        if len(texts) == len(row) <= 3 and (stated := _unit_row(row, text)):
            line = stated
        elif len(row) == 1 and texts and _is_title(row[0], grid, header, in_header or bool(spanning)):
            section, in_header = row[0], in_header and header.rows[-1][0].column > 0
            if not started:
                table.titles.append(row[0])
        elif in_header and _goes_on(header, row, bool(figures_below)):
            header.askew |= _is_shifted(row, grid)
            header.add(row)
        elif _is_header(row, figures_below, _may_open(row, section, not started and not before), textual):
            header = table.last_header = Header([*_kept_rows(header, row), row])
            table.header = table.header if started else header
            section = section if section and _outlasts_header(section, row) else None
            in_header = started = True
        else:
            if texts and _MAIN_ITEM.match(texts[0].text):
                section = None
            first = next((cell.column for cell in row if cell.content is Content.FIGURE), None)
            doubtful = header.askew or (first in textual and row[-1].column_end < grid.width)
            for cell, labels in _labelled(row, spanning, header):
                columns = header.over(cell.column) or _over_rest(cell, header)
                if not doubtful and (cell.slack or any(each.slack for each in columns)):
                    candidates = _candidates(cell, header)
                    table.body.append(BodyCell(cell, (), labels, section, line, True, candidates))
                else:
                    table.body.append(BodyCell(cell, columns, labels, section, line, doubtful))
            in_header, started = False, True
            spanning = [*spanning, *(cell for cell in texts if cell.row_end > cell.row + 1)][:_MOST_LABELS]
    return table


def _candidates(cell: Cell, header: Header) -> tuple[tuple[Cell, ...], ...]:
    """The headers over each column that a cell may stand in."""
    paths = [header.over(column) for column in range(cell.column, cell.column + cell.slack + 1)]
    loose = next((each for path in paths for each in path if each.slack), None)
    if not loose:
        return tuple(paths)
    # With fewer headers than columns, figures may have been cut at a space: 1 234 567.00.
    return (
        tuple((part,) for part in loose.parts) if len(loose.items) >= loose.column_end - loose.column else ()
    )


def _figures_below(grid: Grid) -> list[list[int]]:
    """For each row, the columns of figures in the next row that has any, if that row is near."""
    below: list[list[int]] = []
    columns: list[int] = []
    distance = 0
    for row in reversed(grid.rows):
        distance += 1
        below.append(columns if distance <= _MOST_HEADER_ROWS else [])
        if _has_figures(row):
            columns, distance = [cell.column for cell in row if cell.content is Content.FIGURE], 0
    return below[::-1]


def _outlasts_header(section: Cell, row: list[Cell]) -> bool:
    heading = read_heading(section.text)
    return section.row + 1 == row[0].row and (heading.unit is not None or heading.sort is Sort.PRICE)


def _may_open(row: list[Cell], section: Cell | None, first: bool) -> bool:
    """Whether a header is to be expected: atop a table, or under a title across it."""
    under_title = section is not None and section.column_end > 1 and section.row + 1 == row[0].row
    return first or (under_title and len(row) > 2 and all(cell.content is Content.TEXT for cell in row))


def _reads_as_header(cell: Cell) -> bool:
    return bool(_PERIOD.match(cell.text)) or read_heading(cell.text)[:2] != (None, Sort.OPEN)


def _unit_row(row: list[Cell], text: str) -> UnitLine | None:
    if any(cell.text.lstrip("(").startswith(("单位:", "金额单位", "货币单位")) for cell in row) and (
        len(row) == 1 or all(":" in cell.text for cell in row)
    ):
        return read_unit_line(text, (row[0].span[0], row[-1].span[1]))
    return None


def _is_title(cell: Cell, grid: Grid, header: Header, in_row: bool) -> bool:
    """Whether a row's only cell is a title for the rows below, rather than a part of another row."""
    if cell.column == 0:
        return grid.width > 1
    if in_row:
        return False
    over = header.over(cell.column)
    if over and _is_narrow(cell) and _COLUMN_NAME.fullmatch(over[-1].text):
        return False  # a second role under 职务, beside a name that is merged from above
    return cell.row > 1 and not read_heading(cell.text).only_unit


def _over_rest(cell: Cell, header: Header) -> tuple[Cell, ...]:
    """The only header over a wide cell's other columns, as when a stray rule splits the header's cell."""
    paths = {header.over(column) for column in range(cell.column + 1, cell.column_end)[:_MOST_LABELS]} - {()}
    return paths.pop() if len(paths) == 1 and cell.column else ()


def _has_figures(row: list[Cell]) -> bool:
    """Years that follow one another, as in 项目 2024 2023, are no figures."""
    figures = [cell.text for cell in row if cell.content is Content.FIGURE]
    if not all(map(_YEAR.fullmatch, figures)):
        return True
    steps = [abs(int(one[:4]) - int(other[:4])) for one, other in pairwise(figures)]
    return bool(figures) and (max(steps) > 2 if steps else row[0].row > 0 or len(row) > 3)


def _is_header(row: list[Cell], figures_below: list[int], expected: bool, textual: set[int]) -> bool:
    words = [cell for cell in row if cell.content is not Content.BLANK]
    if not words or _has_figures(row) or any(cell.text.endswith(":") for cell in words[1:]):
        return False
    if len(words) == 2 and (_DATED_FIELD.search(words[0].text) or _TICKED.search(words[1].text)):
        return False  # a form's field and its answer
    if row[0].row == 0 and row[-1].slack:
        return True
    heads = [cell for cell in words if cell.column] or words
    if len(heads) == 1 and words[0].column == 0 and not _reads_as_header(heads[0]):
        if expected and len(words) == 2 and all(_COLUMN_NAME.fullmatch(cell.text) for cell in words):
            return True
        # 注册地址 and an address are a label and its value.
        over_figures = heads[0].column in figures_below and heads[0].column not in textual
        return expected and over_figures and not _FIELD.search(words[0].text)
    if expected or (words[0].column > 0 and all(read_heading(cell.text).only_unit for cell in heads)):
        return True
    covered = sum(
        bisect_left(figures_below, c.column_end) - bisect_left(figures_below, c.column) for c in heads
    )
    return 2 * covered > len(figures_below) and (len(words) == len(row) or any(map(_reads_as_header, heads)))


def _names_scenarios(header: Header, row: list[Cell]) -> bool:
    """As -50 and +50 do under 利率变更(基点). The rows below give what each would bring."""
    if row[0].column == 0 or len(row) < 2 or not any(cell.text[0] in "+-(增减上下" for cell in row):
        return False
    above = [
        [each for line in header.rows for each in line if each.column <= cell.column < each.column_end]
        for cell in row
    ]
    units = [read_heading(cells[-1].text).unit if cells else None for cells in above]
    return all(unit and unit.label == "PERCENT" for unit in units) and all(
        "." not in cell.text for cell in row
    )


def _goes_on(header: Header, row: list[Cell], over_figures: bool) -> bool:
    if _has_figures(row) and _names_scenarios(header, row):
        return True
    if _has_figures(row) or len(header.rows) >= _MOST_HEADER_ROWS:
        return False
    if row[0].column > 0:
        return True
    if any(cell.content is Content.BLANK or cell.text.endswith(":") for cell in row[1:]):
        return False
    above = header.rows[-1]
    if not over_figures and not any(
        _COLUMN_NAME.fullmatch(cell.text) or _reads_as_header(cell) for cell in row[1:]
    ):
        return row[0].text == above[0].text  # 姓名|周强|吕旭光 below |董事会秘书|证券事务代表
    return (
        any(cell.column_end > cell.column + 1 for cell in above[1:])
        or (all(each[0].column > 0 for each in header.rows) and all(len(cell.text) <= 12 for cell in row[1:]))
        or any(read_heading(cell.text).unit for cell in row[1:])
        or 2 * sum(map(_reads_as_header, row[1:])) >= len(row)
        or row[0].text == above[0].text
    )


def _is_shifted(row: list[Cell], grid: Grid) -> bool:
    """A converter that drops row spans moves a header's second row to the left edge."""
    first = read_heading(row[0].text)
    return row[0].column == 0 and row[-1].column_end < grid.width and first[:2] != (None, Sort.OPEN)


def _kept_rows(header: Header, row: list[Cell]) -> list[list[Cell]]:
    """A row of units alone, such as 港仙 above earnings per share, changes only the header's units."""
    if not all(read_heading(cell.text).only_unit for cell in row if cell.column) or header.moved:
        return []
    rows = ([cell for cell in each if not read_heading(cell.text).only_unit] for each in header.rows)
    return [each for each in rows if each][: _MOST_HEADER_ROWS - 1]


def _carried_over(before: Table, grid: Grid) -> Header:
    """The header of the page before. Other rows on a page can shift its columns, but not their order."""
    header = before.last_header
    old = sorted({cell.column for row in header.rows for cell in row})
    new: set[tuple[int, int]] = set()
    for row in grid.rows:
        if new and len(row) > 1 and not _has_figures(row):
            break
        new.update((cell.column, cell.column_end) for cell in row if len(row) > 1)
    if not old and grid.width == before.grid.width:
        return Header(askew=header.askew)
    if len(old) == len(starts := sorted({start for start, _ in new})):
        return Header(header.rows, header.askew, dict(zip(starts, old, strict=True)))
    spans = {(0, 1), *((cell.column, cell.column_end) for row in header.rows for cell in row)}
    same = grid.width == before.grid.width and new <= spans
    return Header(header.rows, header.askew) if same else Header(askew=True)


def _textual_columns(grid: Grid) -> set[int]:
    counts = Counter((cell.column, cell.content) for row in grid.rows for cell in row if _is_narrow(cell))
    return {
        column
        for (column, content), count in counts.items()
        if content is Content.TEXT and count > 2 * counts[column, Content.FIGURE]
    }


def _is_narrow(cell: Cell) -> bool:
    return cell.column_end == cell.column + 1


def _labelled(
    row: list[Cell], spanning: list[Cell], header: Header
) -> Iterator[tuple[Cell, tuple[Cell, ...]]]:
    labels: tuple[Cell, ...] = ()
    after_figure = False
    for cell in sorted([*spanning, *row], key=lambda cell: cell.column) if spanning else row:
        if cell.content is Content.TEXT and after_figure and _opens_half(cell, header):
            labels, after_figure = (), False
        if cell.row == row[0].row:
            yield cell, labels
        if cell.content is not Content.TEXT:
            if cell.column == 0 and _YEAR.fullmatch(cell.text):
                labels = (cell,)
            else:
                after_figure = bool(labels) and (after_figure or cell.content is Content.FIGURE)
        elif _is_stray_word(cell, header):
            continue
        elif len(labels) < _MOST_LABELS and (not after_figure or read_heading(cell.text).only_unit):
            labels += (cell,)


def _is_stray_word(cell: Cell, header: Header) -> bool:
    """The 支 of 支行, left over on a line, is no unit, unless its column is one of units."""
    if _DATE_END.fullmatch(cell.text):
        return True  # nor is the 月01日 of a wrapped date a label
    if len(cell.text) > 1 or cell.text in "元%" or not read_heading(cell.text).only_unit:
        return False
    over = header.over(cell.column)
    return not over or "单位" not in over[-1].text


def _opens_half(cell: Cell, header: Header) -> bool:
    """Whether a label starts anew in mid-row, as 负债 does beside 资产."""
    over, first = header.over(cell.column), header.over(0)
    if not over:
        return len(cell.text) > 1
    return bool(_LABEL_COLUMN.fullmatch(over[-1].text)) or (bool(first) and over[-1].text == first[-1].text)
