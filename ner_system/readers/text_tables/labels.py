"""Gives each row of figures the lines above and below it that hold the rest of its label."""

import itertools
from dataclasses import dataclass

from ner_system.readers.text_tables import wording
from ner_system.readers.text_tables.lines import Line

_MOST_LINES = 8  # on one side of the figures
_FULL = 0.7  # of the widest wrapped line: a shorter line was not wrapped
_NARROWEST_WRAP = 4
_SHORTEST_HANGING = 10  # over an indented line, a shorter one is a heading over its items


@dataclass(slots=True, eq=False)
class Row:
    lines: list[Line]
    label: str  # what the lines hold in the labels' column
    has_figures: bool = False
    width: int = 0  # of the label on its first line, with the indent
    indent: float = 0
    above: int = 0  # lines of the label above the figures
    below: int = 0
    last: int = 0  # the last line of its other cells, where they reach further down than `lines`


def join_labels(rows: list[Row], *, centred: bool) -> list[Row]:
    """Merges wrapped lines into their rows.

    Where the text keeps the page's look, a label of two lines is `centred`, with its figures between them.
    Otherwise the figures may also follow both.
    """
    wrapped = [
        upper.width
        for upper, lower in itertools.pairwise(rows)
        if not upper.has_figures
        and upper.label
        and (not lower.label or wording.must_go_on(upper.label, lower.label))
    ]
    full = max(_FULL * (sorted(wrapped)[len(wrapped) // 2] if wrapped else 12), _NARROWEST_WRAP)
    alone = not any(row.has_figures and row.label for row in rows)  # each cell has a line to itself
    joined: list[Row] = []
    at = 0
    while at < len(rows):
        row = rows[at]
        at += 1
        bare = row.has_figures and not row.label
        while joined and _takes_above(row, joined[-1], full, bare and not centred and not alone):
            upper = joined.pop()
            row.lines[:0], row.label = upper.lines, upper.label + row.label
            row.width, row.indent = upper.width, upper.indent
            row.above += upper.above + 1
        while (
            row.has_figures and at < len(rows) and _takes_below(row, rows[at : at + 2], bare, centred, alone)
        ):
            row.lines += rows[at].lines
            row.label += rows[at].label
            row.below, row.last = row.below + 1, rows[at].last
            at += 1
        joined.append(row)
    return joined


def _adjoin(upper: Row, lower: Row) -> bool:
    return lower.lines[0].number - max(upper.lines[-1].number, upper.last) == 1


def _takes_above(row: Row, upper: Row, full: float, needs_two: bool) -> bool:
    if upper.has_figures or not upper.label or row.above >= _MOST_LINES:
        return False
    if not row.label:
        return row.has_figures and (_adjoin(upper, row) or wording.looks_cut(upper.label))
    if wording.must_go_on(upper.label, row.label):
        return True
    if wording.PERIOD.fullmatch(upper.label):
        return False
    if not _adjoin(upper, row) or wording.ITEM_START.match(row.label) or upper.label.endswith(":"):
        return False
    hangs = 0 < row.indent - upper.indent <= 2 and len(upper.label) >= _SHORTEST_HANGING
    return upper.width >= full and (hangs or wording.looks_cut(upper.label) or (needs_two and row.above == 1))


def _takes_below(row: Row, following: list[Row], bare: bool, centred: bool, alone: bool) -> bool:
    lower = following[0]
    if lower.has_figures or not lower.label or not row.label or row.below >= _MOST_LINES:
        return False
    if wording.must_go_on(row.label, lower.label):
        return True
    if not _adjoin(row, lower) or wording.ITEM_START.match(lower.label) or row.below >= row.above:
        return False
    if lower.label.endswith(":"):
        return False
    if not bare:  # the middle line of three is as full as the first
        return wording.looks_cut(row.label) and len(row.label) >= (row.above + 1) * (row.width - 1) - 4
    if wording.looks_cut(row.label):
        return True
    needed = following[-1].has_figures and not following[-1].label and _adjoin(lower, following[-1])
    return not needed and (centred or (row.above == 1 and not alone))
