"""Finds the columns in which the pieces of aligned lines stand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ner_system.readers.text_tables.cells import fits
from ner_system.readers.text_tables.lines import FIGURES, Kind, Line, Piece, Shape

# pdftotext moves a figure by a few characters, as the words to its left are longer or shorter.
_DRIFT = 7
_TEXT_DRIFT = 2.5
_MISFIT = 4  # added to the distance of words from a column of figures, and the other way round
_CLEARLY_NEARER = 3
MOST_COLUMNS = 40


@dataclass(slots=True, eq=False)
class Column:
    left: float  # the mean of its pieces'
    right: float
    pieces: list[Piece] = field(default_factory=list)
    shapes: set[Shape] = field(default_factory=set)
    margin: float = 1e9  # the furthest left that a piece starts
    reach: float = 0  # the furthest right that one ends
    texts: int = 0  # how many of its pieces are words
    is_notes: bool = False

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def is_text(self) -> bool:
        return 2 * self.texts > len(self.pieces)

    def add(self, piece: Piece) -> None:
        self.pieces.append(piece)
        self.shapes.add(piece.shape)
        self.texts += piece.shape is Shape.TEXT
        self.left += (piece.left - self.left) / len(self.pieces)
        self.right += (piece.right - self.right) / len(self.pieces)
        self.margin, self.reach = min(self.margin, piece.left), max(self.reach, piece.right)

    def distance(self, piece: Piece) -> float:
        """The gap between them, or less than nothing, down to -2, as far as they overlap."""
        gap = max(self.left - piece.right, piece.left - self.right)
        return gap if gap > 0 else 2 * gap / max(min(self.right - self.left, piece.right - piece.left), 1)

    def takes(self, other: "Column") -> bool:
        """Whether a column on another page may be this one."""
        if self.is_notes:
            return other.shapes <= {Shape.SMALL, Shape.NOTE, Shape.TEXT, Shape.BLANK}
        return not other.pieces or any(
            fits(shape, self.shapes) for shape in other.shapes - {Shape.BLANK} or other.shapes
        )


def find_columns(lines: list[Line]) -> list[Column]:
    """The fullest rows lay the columns down, and other lines join them. The first column is the labels'."""
    columns: list[Column] = []
    for line in sorted(lines, key=lambda line: (line.kind is not Kind.FIGURES, -len(line.pieces))):
        add_line(line.pieces, columns, _cost, _cost_of_new)
    rows = {line.number for line in lines if line.kind is Kind.FIGURES}
    at = 1
    while at < len(columns):
        if _are_one(columns[at - 1], columns[at], rows, are_labels=at == 1):
            for piece in columns.pop(at).pieces:
                columns[at - 1].add(piece)
            at = max(at - 1, 1)
        else:
            at += 1
    first = columns[0]
    numbers_rows = first.margin < 8 and not any(piece.is_amount for piece in first.pieces)
    if not first.is_text and not numbers_rows:
        columns.insert(0, Column(0, 0, margin=0))
    return columns


def add_line(
    pieces: list[Piece],
    columns: list[Column],
    cost: Callable[[Piece, Column], float],
    cost_of_new: Callable[[Piece], float],
) -> None:
    """Puts each piece in the column that it matches, or in a new one."""
    matches = match_columns(pieces, columns, cost, cost_of_new)
    matched = [None if each is None else columns[each] for each in matches]
    at = 0
    for piece, column in zip(pieces, matched, strict=True):
        if column is None:
            while at < len(columns) and columns[at].centre < piece.centre and columns[at] not in matched:
                at += 1
            column = Column(piece.left, piece.right)
            columns.insert(at, column)
        column.add(piece)
        at = columns.index(column) + 1


def _are_one(one: Column, other: Column, rows: set[int], are_labels: bool) -> bool:
    """Words spaced out, or indented in steps, come out as several columns that overlap or never meet."""
    if not (one.is_text and other.is_text):
        return False
    own = {piece.line for piece in one.pieces}
    shared = [piece for piece in other.pieces if piece.line in own]
    apart = sum(piece.gap > 1 and piece.line in rows for piece in shared)
    usual_reach = sorted(piece.right for piece in one.pieces)[3 * len(one.pieces) // 4]
    if other.margin < one.reach and other.left < usual_reach + 1:
        return 3 * apart <= len({piece.line for piece in other.pieces} & rows)
    rows_of_one = own & rows
    if 2 * sum({piece.line - 1, piece.line + 1} <= own for piece in other.pieces) >= len(other.pieces):
        return False  # cells of one line, beside labels of two
    return (
        are_labels
        and not shared
        and other.margin < one.reach + _DRIFT
        and (bool(rows_of_one) or len(own) < 3)
    )


def _cost(piece: Piece, column: Column) -> float:
    is_text = piece.shape is Shape.TEXT
    misfit = is_text != (column.pieces[0].shape is Shape.TEXT) and piece.shape is not Shape.BLANK
    distance = column.distance(piece)
    misfit |= distance > 0 and {piece.shape, column.pieces[0].shape} == {Shape.NUMBER, Shape.PERCENT}
    return distance + (_MISFIT + 2 * (distance > 0)) * misfit


def _cost_of_new(piece: Piece) -> float:
    if piece.shape is Shape.BLANK:
        return _DRIFT + 3  # a dash is narrow, so it overlaps its column less often
    return _TEXT_DRIFT if piece.shape in (Shape.TEXT, Shape.NOTE) else _DRIFT


def match_columns(
    pieces: Sequence[Piece],
    columns: Sequence[Column],
    cost: Callable[[Piece, Column], float],
    cost_of_new: Callable[[Piece], float],
) -> list[int | None]:
    """The cheapest way to give each piece a column of its own, in order, or none."""
    costs = [[cost(piece, column) for column in columns] for piece in pieces]
    nearest = [min(range(len(row)), key=row.__getitem__) for row in costs if row]
    in_order = all(one < other for one, other in pairwise(nearest))
    if nearest and in_order and all(costs[at][column] < 0 for at, column in enumerate(nearest)):
        return list(nearest)
    # best[j]: the cheapest way to place the pieces so far among the first j columns.
    best: list[tuple[float, tuple[int | None, ...]]] = [(0.0, ())] * (len(columns) + 1)
    for piece, row in zip(pieces, costs, strict=True):
        new = cost_of_new(piece)
        following = [(best[0][0] + new, (*best[0][1], None))]
        for at, each in enumerate(row):
            options = (
                following[-1],
                (best[at][0] + each, (*best[at][1], at)),
                (best[at + 1][0] + new, (*best[at + 1][1], None)),
            )
            following.append(min(options, key=lambda option: option[0]))
        best = following
    return list(best[-1][1])


def is_unsure(piece: Piece, own: Column, other: Column) -> bool:
    """Whether a figure stands nearly as close to a neighbouring column, which is empty in its row."""
    if piece.shape not in FIGURES or other.is_text or other.is_notes or not fits(piece.shape, other.shapes):
        return False
    return own.distance(piece) > -1 and other.distance(piece) - own.distance(piece) < _CLEARLY_NEARER
