"""Gives each figure of a table that has no unit of its own a unit, or a reason why not."""

import re
from collections import Counter
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from ner_system.tables.table import BodyCell, Cell, Content, Table
from ner_system.tables.unit_choice import Choice, Chooser
from ner_system.text.figures import is_too_long, is_well_formed
from ner_system.text.units import Unit

_YEAR = re.compile("(?:19|20)[0-9]{2}")
_CUT_OFF = re.compile(r"[0-9](?:,[0-9]{0,2}|\.)\Z|\A[,.][0-9]")
_OWN_UNIT = re.compile("[%点元仙股户吨人份]")
_SMALL = re.compile(r"[-+(]?(?:[0-9]{1,2}|100)(?:\.[0-9]+)?\)?")
_MENTIONS_RATIO = re.compile("比[例重]|占比|率|%")
_FIGURES = re.compile("[0-9][,.][0-9]|^[0-9]+$")


class Doubt(Enum):
    UNIT = auto()  # no unit is in reach, or several are
    COLUMN = auto()  # its column is unknown, and that decides the unit
    BROKEN = auto()  # it is a part of a figure


class BareFigure(NamedTuple):
    place: BodyCell
    choice: Choice | None
    doubt: Doubt | None = None  # why it has no value. Years, serial numbers and their like need no reason


def read_bare_figures(table: Table, chooser: Chooser, text: str) -> Iterator[BareFigure]:
    figures = [each for each in table.body if each.cell.content is Content.FIGURE]
    # What a column mostly holds shows a stray 0 among percentages, or a column of years, for what it is.
    shapes = Counter((each.columns, each.cell.column, _shape(each.cell.text)) for each in figures)
    has_large = any("," in each.cell.text for each in figures)
    cut = _cut_places(table)
    for each in table.body:
        cell = each.cell
        if cell.slack and cell.column_end > cell.column + 1:  # a row with more figures than there are columns
            if _FIGURES.search(cell.text):
                yield BareFigure(each, None, Doubt.COLUMN)
        elif cell.content is not Content.FIGURE:
            continue
        elif cell.percent_sign:
            yield BareFigure(each, Choice(Unit("PERCENT", "%"), "row", cell.percent_sign))
        elif not _OWN_UNIT.search(cell.text) and not (cell.text.isdigit() and is_too_long(cell.text)):
            choice = chooser.choose(each)
            counts = [shapes[each.columns, cell.column, shape] for shape in "%ys "]
            if choice and not _suits_column(choice, each, counts, has_large):
                choice = None
            if choice and ((cell.row, cell.column) in cut or not _is_whole(cell, text)):
                yield BareFigure(each, choice, Doubt.BROKEN)
            elif choice:
                yield BareFigure(each, choice, None if choice.certain else Doubt.UNIT)
            elif chooser.needs_unit(each):
                lost = each.doubtful and chooser.has_line(each)
                yield BareFigure(each, None, Doubt.COLUMN if lost else Doubt.UNIT)


def _shape(figure: str) -> str:
    return (
        "%" if "%" in figure else "y" if _YEAR.fullmatch(figure) else "s" if _SMALL.fullmatch(figure) else " "
    )


def _suits_column(choice: Choice, figure: BodyCell, counts: list[int], has_large: bool) -> bool:
    """Whether the other figures of its column allow a unit that doesn't come from that column's header."""
    percentages, years, small, large = counts
    if choice.source == "column":
        return True
    if choice.unit.label != "PERCENT" and percentages > years + small + large:
        return False
    if choice.source == "row":
        return True
    if years > 2 * (small + large) + 1 or not (figure.columns or figure.labels or figure.candidates):
        return False
    if large or choice.unit.label == "PERCENT":
        return True
    # Nothing over 100: ratios, if the header speaks of one anywhere, or is lost beside columns of amounts.
    paths = figure.candidates or [figure.columns]
    if any(cell.content is Content.FIGURE for cell in figure.columns[-1:]):
        return True  # the ratio is this header's own: -5 under 汇率变动(%)
    headers = "".join(cell.text for path in paths for cell in path)
    if has_large and not figure.labels and figure.cell.text.isdigit():  # a row's number
        return False
    if not headers:
        return not has_large or not figure.cell.text.strip("0.")
    return not _MENTIONS_RATIO.search(headers) or headers.endswith(("额", "影响"))


def _cut_places(table: Table) -> set[tuple[int, int]]:
    """The cells that may be halves of figures that a page break has cut into two rows."""
    places = set()
    for each in table.body:
        cell = each.cell
        if len(cell.text) < 30 and not cell.text.strip("-0123456789,.") and _CUT_OFF.search(cell.text):
            places.add((cell.row, cell.column))
            places.add((cell.row + (-1 if cell.text[0] in ",." else 1), cell.column))
            # The other figures of the row are cut too, though their halves may look whole: 83 beside .09.
            row = table.body_rows[cell.row] if cell.text[0] in ",." else ()
            places.update((cell.row, other.cell.column) for other in row if other.cell.text.isdigit())
    return places


def _is_whole(cell: Cell, text: str) -> bool:
    """Several figures in a cell must look alike, or they may be the lines of a single one."""
    if len(cell.items) == 1:
        return True
    items = [text[start:end].strip("-+()") for start, end in cell.items]
    return all(map(is_well_formed, items)) and len({len(item.partition(".")[2]) for item in items}) == 1
