"""Tables with a rule under every row and none between the columns.

Only those with wrapped cells are taken here: the rules say which lines form a row, and alignment can't.
"""

from bisect import bisect_right
from collections import defaultdict
from itertools import groupby, pairwise
from statistics import median_high
from typing import NamedTuple

from ner_system.readers.pdf.aligned import UNIT_NOTE, split_at_gaps
from ner_system.readers.pdf.columns import Stretch
from ner_system.readers.pdf.shapes import Box, Line, Page, Rule, Table, group_lines, is_figure

_GUTTER = 0.6  # characters


class _Band(NamedTuple):
    """The lines between two rules."""

    top: float
    bottom: float
    lines: list[Line]
    columns: list[Stretch]


def find_banded_tables(page: Page) -> list[Line | Table]:
    """The page's parts, with such tables in place of their lines."""
    alike: dict[tuple[int, int], list[Rule]] = defaultdict(list)
    for rule in page.level_rules:
        if rule.end - rule.start > 0.4 * page.width:
            alike[round(rule.start / 5), round(rule.end / 5)].append(rule)
    parts = page.parts
    for rules in alike.values():
        bands = [_band(parts, upper.at, lower.at) for upper, lower in pairwise(sorted(rules))]
        for in_table, group in groupby(bands, lambda band: len(band.columns) > 1):
            run = _with_open_row(list(group), parts) if in_table else []
            if run and _stands_alone(run, parts, page.level_rules) and (table := _table(run)):
                others = [
                    part for part in parts if not table.top < (part.top + part.bottom) / 2 < table.bottom
                ]
                parts = sorted([*others, table], key=lambda part: part.top)
    return parts


def _band(parts: list[Line | Table], top: float, bottom: float) -> _Band:
    inside = [part for part in parts if top < (part.top + part.bottom) / 2 < bottom]
    lines = [part for part in inside if isinstance(part, Line)]
    return _Band(top, bottom, lines, _columns(lines) if lines == inside else [])


def _with_open_row(run: list[_Band], parts: list[Line | Table]) -> list[_Band]:
    """The first row may have no rule above it."""
    lines = [line for band in run for line in band.lines]
    count, top = len(_columns(lines)), run[0].top
    for part in reversed([part for part in parts if part.top < top]):
        if not isinstance(part, Line) or top - part.bottom > 0.7 * part.size or UNIT_NOTE.search(part.text):
            break
        lines.append(part)
        if len(_columns(lines)) < count:
            break
        top = part.top
    first = _band(parts, top, run[0].top)
    return [first, *run] if len(first.columns) > 1 else run


def _columns(lines: list[Line]) -> list[Stretch]:
    columns: list[Stretch] = []
    for word in sorted((word for line in lines for word in line.words), key=lambda word: word.left):
        if columns and word.left < columns[-1][1] + _GUTTER * word.size:
            columns[-1] = (columns[-1][0], max(columns[-1][1], word.right))
        else:
            columns.append((word.left, word.right))
    return columns


def _stands_alone(run: list[_Band], parts: list[Line | Table], rules: list[Rule]) -> bool:
    """Whether the bands are a whole table: no row of it lies outside them, and no shorter rule inside."""
    top, bottom = run[0].top, run[-1].bottom
    if sum(top < rule.at < bottom for rule in rules) >= len(run):
        return False
    return not any(
        isinstance(part, Line)
        and 0 < max(top - part.middle, part.middle - bottom) < 3 * part.size
        and len(split_at_gaps(part)) > 2
        for part in parts
    )


def _table(run: list[_Band]) -> Table | None:
    columns = _columns([line for band in run for line in band.lines])
    # With fewer columns than most of its rows, the table has a heading that spans some.
    if len(run) < 2 or len(columns) < median_high(len(band.columns) for band in run):
        return None
    gutters = [(before[1] + after[0]) / 2 for before, after in pairwise(columns)]
    boxes = []
    for row, band in enumerate(run):
        words = defaultdict(list)
        for word in (word for line in band.lines for word in line.words):
            words[bisect_right(gutters, word.left)].append(word)
        cells = [Box(row, at, 1, 1, *columns[at], group_lines(words[at])) for at in sorted(words)]
        stacked = any(sum(is_figure(line.text) for line in cell.lines) > 1 for cell in cells)
        all_tall = 3 * sum(len(cell.lines) == 1 for cell in cells) < len(cells)
        if stacked or (all_tall and row and len(run) < 4):
            return None  # several rows share the band
        boxes += cells
    if all(len(box.lines) == 1 for box in boxes if box.row):
        return None
    return Table(boxes, [columns[0][0], *gutters, columns[-1][1]], run[0].top, run[-1].bottom, ruled=False)
