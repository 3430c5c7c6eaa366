"""Finds the columns in which the pieces of aligned lines stand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ner_system.readers.text_tables.cells import fits
from ner_system.readers.text_tables.lines import FIGURES, Kind, Line, Piece, Shape

# pdftotext moves a figure by a few characters, as the words to its left are longer or shorter.
_DRIFT = 7
_TEXT_DRIFT = 3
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
    is_notes: bool = False

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def is_text(self) -> bool:
        return 2 * sum(piece.shape is Shape.TEXT for piece in self.pieces) > len(self.pieces)

    def add(self, piece: Piece) -> None:
        self.pieces.append(piece)
        self.shapes.add(piece.shape)
        self.left += (piece.left - self.left) / len(self.pieces)
        self.right += (piece.right - self.right) / len(self.pieces)
        self.margin = min(self.margin, piece.left)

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
    """The fullest rows lay the columns down, and other lines join them or add their own. The first is the labels'."""
    columns: list[Column] = []
    for line in sorted(lines, key=lambda line: (line.kind is not Kind.FIGURES, -len(line.pieces))):
        _merge_label(line, columns)
        matches = match_columns(line.pieces, columns, _cost, _cost_of_new)
        at = len(columns)
        for piece, match in reversed(list(zip(line.pieces, matches, strict=True))):
            if match is None:
                lowest = max(
                    (each + 1 for each in matches[: line.pieces.index(piece)] if each is not None), default=0
                )
                while at > lowest and columns[at - 1].centre > piece.centre:
                    at -= 1
                columns.insert(at, Column(piece.left, piece.right))
            else:
                at = match
            columns[at].add(piece)
    # Labels are indented in steps, so they may have come out as several columns that no row has two of.
    while len(columns) > 1 and columns[0].is_text and columns[1].is_text and not _share_a_line(*columns[:2]):
        for piece in columns.pop(1).pieces:
            columns[0].add(piece)
    if (
        not columns[0].is_text
        and columns[0].shapes - {Shape.SMALL, Shape.TEXT}
        and not _holds_years(columns[0])
    ):
        columns.insert(0, Column(0, 0, margin=0))
    return columns


def _holds_years(column: Column) -> bool:
    return column.margin < 4 and not any(piece.is_amount for piece in column.pieces)


def _merge_label(line: Line, columns: list[Column]) -> None:
    """Words one space apart are one cell, unless a column starts between them: 其中: 对联营企业."""
    for at in range(len(line.pieces) - 1, 0, -1):
        before, piece = line.pieces[at - 1 : at + 1]
        if piece.gap == 1 and before.shape is piece.shape is Shape.TEXT and columns:
            nearest = [min(columns, key=lambda column: column.distance(each)) for each in (before, piece)]
            if nearest[0] is nearest[1] and nearest[0].distance(piece) < _TEXT_DRIFT:
                before.end, before.right, before.text = piece.end, piece.right, before.text + piece.text
                del line.pieces[at]


def _share_a_line(one: Column, other: Column) -> bool:
    return not {piece.line for piece in one.pieces}.isdisjoint(piece.line for piece in other.pieces)


def _cost(piece: Piece, column: Column) -> float:
    misfit = (piece.shape is Shape.TEXT) != (
        column.pieces[0].shape is Shape.TEXT
    ) and piece.shape is not Shape.BLANK
    return column.distance(piece) + _MISFIT * misfit


def _cost_of_new(piece: Piece) -> float:
    return _TEXT_DRIFT + 0.5 if piece.shape in (Shape.TEXT, Shape.NOTE) else _DRIFT


def match_columns(
    pieces: Sequence[Piece],
    columns: Sequence[Column],
    cost: Callable[[Piece, Column], float],
    cost_of_new: Callable[[Piece], float],
) -> list[int | None]:
    """The cheapest way to give each piece a column of its own, in order, or none."""
    costs = [[cost(piece, column) for column in columns] for piece in pieces]
    nearest = [min(range(len(row)), key=row.__getitem__) for row in costs if row]
    if nearest and all(costs[at][column] < 0 for at, column in enumerate(nearest)):
        if all(one < other for one, other in zip(nearest, nearest[1:], strict=False)):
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
