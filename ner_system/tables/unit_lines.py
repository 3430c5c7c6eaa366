"""The lines that give a whole table its unit: 单位：万元, or 除特别注明外，金额单位均为人民币百万元."""

import re
from itertools import groupby

from ner_system.tables.table import Grid, UnitLine
from ner_system.text.sentences import Span
from ner_system.text.units import Unit, find_currency, parse_unit

_REACH = 4  # paragraphs between a unit line and its table
_LONGEST_CAPTION = 60
_PAGE_TOP = 5  # lines
_NAMED = re.compile(
    r"(?:(?<![制报设工计托资属用位])|(?<=[年季中]报))单位(?:均?[为是]:?|:)?((?:(?!单位|币种|审计类型|编制|金额|数量|货币)[^()。\n]){1,30})"
)
_SHOWN_IN = re.compile(r"以([^,()。]{2,10}?)(?:为单位|列[示报值账]|呈[列报])")
_CAPTION = re.compile(r"\(([^()]{1,16})\)[:。]?\Z|\A([^()]{2,10})\Z")
_CURRENCY = re.compile(r"币种:?([^()。,;\n]{2,6})")
_STANDING = re.compile(r"除非?(?:有?特[别殊]|另有?|另[外行]|文义)|[如若]无特[别殊]|附注中报表的单位")
_CHAPTER = re.compile(r"第[一二三四五六七八九十]{1,3}[节章]")
_NUMBERED = re.compile(r"\(?[一二三四五六七八九十0-9a-z]{1,3}[、)]|[0-9]{1,2}\.|.*。\Z")
_HINT = re.compile("(?<![0-9百千万余多一二三四五六七八九十])[百千万亿]{1,2}(?:[港美]?元|股)")
_LIST = re.compile("[,、;和及 ]|/(?=[万亿%])|(?<=[股吨%])/(?=元)")


def read_unit_line(text: str, span: Span, *, caption: bool = False) -> UnitLine | None:
    """The unit line in a span, whose end it must be near. A `caption` needs no 单位: 主要数据(万元)."""
    start = max(span[0], span[1] - _LONGEST_CAPTION)
    line = text[start : span[1]]
    found = [match for match in _NAMED.finditer(line) if not match[0][2].isalpha() or _units(match[1])]
    found = found or [match for match in _SHOWN_IN.finditer(line) if _units(match[1])]
    if found:
        units = [_units(match[1]) for match in found]
        where = start + found[0].start(), start + found[-1].end()
        stated = [unit for each in units for unit in each] if all(units) else []
    elif caption and (match := _CAPTION.search(line)) and (stated := _units(match[1] or match[2])):
        where = start + match.start(), start + match.end()
    else:
        return None
    return _in_currency(UnitLine(tuple(stated), where), text, start, span[1])


def _units(text: str) -> list[Unit]:
    text = re.sub(r"(?<=人民币)[, ]|,?(?:除|另有|下同|特别|百分比除外).*|[:,;、 ]+\Z", "", text)
    units = [parse_unit(part) for part in _LIST.split(text) if part]
    return [unit for unit in units if unit] if all(units) else []


def _in_currency(line: UnitLine, text: str, start: int, end: int) -> UnitLine:
    """Adds a 币种 that stands between `start` and `end`."""
    if not (named := _CURRENCY.search(text, start, end)):
        return line
    currency = find_currency(named[1])
    units = tuple(unit._replace(name=unit.name or currency) for unit in line.units) if currency else ()
    is_used = any(unit.label == "MONEY" and not unit.name for unit in line.units)
    return line._replace(units=units, currency=named.span() if is_used else line.currency)


class UnitLines:
    """Goes through a document's tables in order, and remembers the line that holds for many of them."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._standing: UnitLine | None = None
        self._page: int | None = None
        self._page_tops: dict[str, tuple[int, int]] = {}  # a line's last page, and how many in a row

    def own(self, grid: Grid) -> UnitLine | None:
        """The line just above the table."""
        text = self._text
        self._read_page_tops(grid)
        for span, page in grid.above:
            if _CHAPTER.match(text, *span):
                self._standing = None
            elif self._is_standing(span) and (line := read_unit_line(text, span)):
                self._standing = line._replace(page=page)
        for distance, (span, _) in enumerate(reversed(grid.above[-_REACH:])):
            if self._is_standing(span):
                continue
            if line := read_unit_line(text, span, caption=not distance):
                first = grid.above[max(len(grid.above) - distance - 2, 0)][0][0]
                return _in_currency(line, text, max(first, span[1] - _LONGEST_CAPTION), grid.above[-1][0][1])
            if span[1] - span[0] > _LONGEST_CAPTION or _NUMBERED.match(text, *span):
                break
        return None

    def _read_page_tops(self, grid: Grid) -> None:
        """A line that opens one page after another, as (金额单位: 人民币元), is a standing one."""
        for page, paragraphs in groupby(grid.above, lambda paragraph: paragraph.page):
            for span, _ in list(paragraphs)[:_PAGE_TOP] if page != self._page else ():
                words = self._text[slice(*span)]
                if page and words[0] + words[-1] == "()" and (line := read_unit_line(self._text, span)):
                    last_page, pages = self._page_tops.get(words, (0, 0))
                    pages = pages + 1 if page - last_page <= 2 else 1
                    self._page_tops[words] = page, pages
                    # Right above a table it may be that table's own, so there it takes one page more.
                    if pages > 1 + (span == grid.above[-1].span):
                        self._standing = line._replace(page=page)
        self._page = grid.rows[-1][-1].page

    def standing(self, grid: Grid) -> UnitLine | None:
        """The line for many tables, unless the words just above this one hint at another unit."""
        line = self._standing
        for span, _ in grid.above[-2:]:
            if not self._is_standing(span) and _HINT.search(self._text, *span):
                return None
        return line and line._replace(distant=grid.page is None or grid.page != line.page)

    def adjoins(self, grid: Grid) -> bool:
        """Whether nothing but a page's header or 续 parts the table from the one before."""
        return all(
            self._is_standing(span)
            or self._text[slice(*span)].strip("():") in ("续", "续表", "续上表", "接上表")
            for span, _ in grid.above
        )

    def _is_standing(self, span: Span) -> bool:
        return span[1] - span[0] <= _LONGEST_CAPTION and bool(_STANDING.search(self._text, *span))
