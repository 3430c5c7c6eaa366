"""Cuts a document's `text` blocks into the cells of their tables, the text between them, and pages."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import count, pairwise, takewhile

from ner_system.document import Block, Document
from ner_system.readers import breaks
from ner_system.readers.text_tables.aligned import is_aligned, lay_out_aligned
from ner_system.readers.text_tables.cells import TextCell, TextTable, is_cut_figure
from ner_system.readers.text_tables.columns import MOST_COLUMNS
from ner_system.readers.text_tables.counted import lay_out_counted
from ner_system.readers.text_tables.lines import FIGURES, Kind, Lines, Piece, Shape
from ner_system.readers.text_tables.regions import Region, find_regions

_TITLE = re.compile(
    r"(?<![^\n\r\f])[ \t\u3000]{0,200}"
    r"[\w、.（）() ]{0,16}(?:[债債润潤量动動益况況]表)(?: ?[(（][续續][)）])?(?= *[\r\n])"
)
_MOST_PIECES = 8  # of one figure
_WORD = 8
_EDGE = 300  # characters on each side of a page break that show whether a paragraph goes on


def cut_blocks(document: Document, rows: list[list[int]]) -> list[Block]:
    """`rows` has, for each block, offsets on the lines that may be a table's rows."""
    text = document.text
    lines = Lines(text) if any(rows) else None
    numbers = count()
    blocks: list[Block] = []
    for block, offsets in zip(document.blocks, rows, strict=True):
        tables = _tables(lines, block, offsets) if lines and offsets else ()
        cells = sorted(cell for table in tables for cell in _cell_blocks(table, next(numbers), text))
        blocks += _mend_cut_words(_with_text_between(block, cells, text), text) if cells else [block]
    return list(_paged(blocks, text)) if "\f" in text.rstrip() else blocks


def _tables(lines: Lines, block: Block, offsets: list[int]) -> Iterator[TextTable]:
    first, last = lines.number_at(block.start), lines.number_at(block.end - 1)
    # A block that starts or ends inside a line, as between a Markdown file's tags, doesn't own that line.
    first += bool(lines.text[lines.starts[first] : block.start].strip())
    last -= bool(lines.text[block.end : lines.starts[last + 1] - 1].strip())
    numbers = (number for number in dict.fromkeys(map(lines.number_at, offsets)) if first <= number <= last)
    for region in find_regions(lines, numbers, first, last):
        if _is_table(region):
            yield from (is_aligned(region) and lay_out_aligned(region, lines)) or [lay_out_counted(region)]


def _is_table(region: Region) -> bool:
    """Prose, too, has lines that end in a figure. It takes a header, or several rows of several figures."""
    rows = [line.pieces for line in region.body if line.kind is Kind.FIGURES]
    if any(len(line.pieces) > MOST_COLUMNS for line in (*region.lead, *region.body)):
        return False
    if region.has_header:
        return (
            len(rows) > 1
            or any(piece.is_amount or piece.gap > 1 or piece.tabs for piece in rows[0][1:])
            or len(rows[0]) > 2
            or rows[0][0].is_amount
        )
    return sum(map(_is_plainly_a_row, rows)) > 1


def _is_plainly_a_row(pieces: list[Piece]) -> bool:
    figures = [piece for piece in pieces if piece.shape in FIGURES]
    if not any(piece.is_amount for piece in figures):
        return False
    side_by_side = any(Shape.TEXT not in (one.shape, other.shape) for one, other in pairwise(pieces))
    return side_by_side or (len(pieces) == 2 and (figures[-1].gap > 1 or figures[-1].tabs > 0))


def _cell_blocks(table: TextTable, number: int, text: str) -> Iterator[Block]:
    for row, cells in enumerate(each for each in table.rows if each):
        for cell in cells:
            wrapped = {piece.start for piece in cell.pieces if piece.may_go_on}
            for start, end in _items(cell, text):
                place = (number, row, cell.column, cell.row_span, cell.column_span)
                yield Block(start, end, "cell", None, *place, start in wrapped, int(cell.slack))


def _items(cell: TextCell, text: str) -> list[tuple[int, int]]:
    """A cell's pieces, joined where nothing but white space lies between them."""
    items: list[tuple[int, int]] = []
    for before, piece in zip([None, *cell.pieces], cell.pieces, strict=False):
        if before and not text[before.end : piece.start].strip() and _goes_on(cell, before, piece):
            items[-1] = items[-1][0], piece.end
        else:
            items.append((piece.start, piece.end))
    return items


def _goes_on(cell: TextCell, before: Piece, piece: Piece) -> bool:
    if before.line == piece.line:
        return not cell.slack
    if before.text == "-":
        return False
    if Shape.TEXT not in (before.shape, piece.shape):
        earlier = takewhile(lambda each: each is not piece, cell.pieces)
        is_one = cell.column_span == 1 and len(cell.pieces) <= _MOST_PIECES
        return is_cut_figure("".join(each.text for each in earlier) if is_one else before.text, piece.text)
    return not cell.slack and breaks.cell_goes_on(before.text, piece.text)


def _with_text_between(block: Block, cells: list[Block], text: str) -> Iterator[Block]:
    at = block.start
    for cell in (*cells, Block(block.end, block.end)):
        # Folding would take a title below a full line, such as that of the signatures, for its rest.
        titles = _TITLE.finditer(text, at, cell.start) if cell.start - at > 3 else ()
        for start, end in pairwise([at, *(edge for title in titles for edge in title.span()), cell.start]):
            if (between := text[start:end]).strip():
                first, last = end - len(between.lstrip()), start + len(between.rstrip())
                yield Block(first, last, continues=block.continues and start == block.start)
        if cell.end > cell.start:
            yield cell
        at = cell.end


def _mend_cut_words(blocks: Iterator[Block], text: str) -> Iterator[Block]:
    """A table's first or last line may be half of a word, as 股份有 is with 限公司."""
    before: Block | None = None
    for block in blocks:
        if before and before.table != block.table and text[before.end : block.start].strip(" \r") == "\n":
            tail, head = (
                text[max(before.start, before.end - _WORD) : before.end],
                text[block.start : block.start + _WORD],
            )
            if not (tail[-1] + head[0]).isascii() and breaks.cuts_word(tail, head):
                block = block._replace(continues=True)
        yield block
        before = block


def _paged(blocks: list[Block], text: str) -> Iterator[Block]:
    feeds = [found.start() for found in re.finditer("\f", text)]
    for block in blocks:
        page = bisect_right(feeds, block.start)
        while block.kind == "text" and page < len(feeds) and feeds[page] < block.end:
            cut = feeds[page]
            page += 1
            before = text[max(block.start, cut - _EDGE) : cut].rstrip().rpartition("\n")[2]
            if text[block.start : cut].strip():
                yield block._replace(end=cut, page=page)
            after = text[cut + 1 : min(cut + _EDGE, block.end)].lstrip().partition("\n")[0]
            block = block._replace(
                start=cut + 1, continues=bool(before and after) and breaks.paragraph_goes_on(before, after)
            )
        if block.kind != "text" or text[block.start : block.end].strip():
            yield block._replace(page=page + 1)
