"""The cells of a table in plain text, and the columns that a row's pieces may stand in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ner_system.readers.text_tables.lines import WHOLE_NUMBER, Piece, Shape

_LONGEST_FIGURE = 24


@dataclass(slots=True, eq=False)
class TextCell:
    pieces: list[Piece]  # in the text's order; they need not follow each other
    column: int
    column_span: int = 1
    row_span: int = 1
    slack: int = 0  # as `Block.slack`

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)


@dataclass(slots=True)
class TextTable:
    rows: list[list[TextCell]] = field(default_factory=list)


def fits(shape: Shape, column: set[Shape]) -> bool:
    """Whether a piece may stand in a column whose other pieces have these shapes."""
    column = column - {Shape.BLANK}
    if not column or shape is Shape.BLANK or shape in column:
        return True
    if Shape.NOTE in column:
        return shape is Shape.SMALL
    if shape is Shape.SMALL:
        return column != {Shape.TEXT}
    return shape is Shape.NUMBER and Shape.SMALL in column


def column_ranges(allowed: Sequence[Sequence[bool]]) -> list[tuple[int, int]] | None:
    """The first and last column that each piece can have, if they keep their order.

    `allowed` says for each piece which columns would take it.
    """
    firsts, lasts = _earliest(allowed), _earliest([row[::-1] for row in reversed(allowed)])
    if firsts is None or lasts is None:
        return None
    return [(first, len(allowed[0]) - 1 - last) for first, last in zip(firsts, reversed(lasts), strict=True)]


def _earliest(allowed: Sequence[Sequence[bool]]) -> list[int] | None:
    found = [-1]
    for row in allowed:
        column = next((at for at in range(found[-1] + 1, len(row)) if row[at]), None)
        if column is None:
            return None
        found.append(column)
    return found[1:]


def is_cut_figure(head: str, tail: str) -> bool:
    """Whether two pieces, one below the other, are one figure that was too wide: 1,058,53 and 6,842.00."""
    if len(head) > _LONGEST_FIGURE:
        return False
    if not re.fullmatch(r"[-(]?[\d,.]+", head) or not re.fullmatch(r"[\d,.]*[%)]{0,2}", tail):
        return False
    if not (WHOLE_NUMBER.fullmatch(head) and WHOLE_NUMBER.fullmatch(tail)):
        return bool(
            re.fullmatch(
                r"[-(]?\d{1,3}(?:,\d{3})*(?:,\d{0,2}|\.\d*)?[%)]{0,2}|[-(]?[\d.]+[%)]{0,2}", head + tail
            )
        )
    return bool(re.search(r"\d{3}\.\d\Z", head) and re.fullmatch(r"\d[%)]?", tail))
