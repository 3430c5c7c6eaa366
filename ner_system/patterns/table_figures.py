"""Runs the rules that need a table, and gives every hit in a cell its headers."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any

from ner_system.entities import Candidate, Rank
from ner_system.evidence import RuleEvidence
from ner_system.patterns.amounts import bare_figure, negated
from ner_system.patterns.matching import Matcher, Span
from ner_system.tables.headings import LONGEST_HEADING, read_heading
from ner_system.tables.table import BodyCell, Cell, Content, Table, Tables, written_cell
from ner_system.tables.unit_choice import Choice, Chooser
from ner_system.text.folding import Folded

_YEAR = re.compile("(?:19|20)[0-9]{2}")
_CUT_OFF = re.compile(r"[0-9](?:,[0-9]{0,2}|\.)\Z|\A[,.][0-9]")
_LARGEST = {"%": 100_000, "年": 1900}

_Bare = tuple[Span, Choice]


def read_cells(tables: Tables, folded: Folded, matchers: Sequence[Matcher], hits: list[Candidate]) -> None:
    """Adds to `hits`, which are those of the other rules, and completes the ones that lie in cells."""
    body: list[BodyCell] = []
    bare: list[_Bare] = []
    for table in tables:
        body += table.body
        bare += _bare_figures(table, folded.text)
    if not body:
        return
    body.sort(key=lambda placed: placed.cell.items[0])
    bare.sort(key=lambda figure: figure[0])
    for matcher in matchers:
        if matcher.rule.under:
            hits += _under_header(matcher, body, folded)
        else:
            hits += _with_units(matcher, bare, folded)
    _add_headers(hits, tables, folded)


def _bare_figures(table: Table, text: str) -> Iterator[_Bare]:
    figures = [placed for placed in table.body if placed.cell.content is Content.FIGURE]
    # What a column mostly holds shows a stray 0 among percentages, or a column of years, for what it is.
    shapes = Counter((placed.columns, placed.cell.column, _shape(placed.cell.text)) for placed in figures)
    cut = {(placed.cell.row, placed.cell.column) for placed in table.body if _is_cut(placed.cell)}
    chooser = Chooser(table.unit_line, figures)
    for placed in figures:
        cell = placed.cell
        if not (choice := chooser.choose(placed)) or not _is_whole(cell, text):
            continue
        if cut and not cut.isdisjoint((cell.row + step, cell.column) for step in (-1, 0, 1)):
            continue
        percentages, years, others = (shapes[placed.columns, cell.column, shape] for shape in "%y ")
        if choice.unit.label != "PERCENT" and choice.source != "column" and percentages > years + others:
            continue
        if choice.source == "table" and (years > 2 * others + 1 or not (placed.columns or placed.labels)):
            continue
        for item in cell.items:
            yield item, choice


def _shape(figure: str) -> str:
    return "%" if "%" in figure else "y" if _YEAR.fullmatch(figure) else " "


def _is_cut(cell: Cell) -> bool:
    """Whether this is part of a figure that a page break has cut into two rows."""
    return len(cell.text) < 30 and not cell.text.strip("-0123456789,.") and bool(_CUT_OFF.search(cell.text))


def _is_whole(cell: Cell, text: str) -> bool:
    """Several figures in a cell must look alike, or they may be the lines of a single one."""
    return (
        len(cell.items) == 1 or len({len(text[slice(*item)].partition(".")[2]) for item in cell.items}) == 1
    )


def _with_units(matcher: Matcher, bare: list[_Bare], folded: Folded) -> Iterator[Candidate]:
    rule = matcher.rule
    figures = [(span, choice) for span, choice in bare if choice.unit.label == rule.label]
    texts = [folded.text[start:end] for (start, end), _ in figures]
    source = cache(partial(_source, folded))
    for (span, choice), text, fills in zip(figures, texts, matcher.fills(texts), strict=True):
        if not fills or not (reading := bare_figure(text, choice.unit)) or _is_absurd(reading[1]):
            continue
        evidence = RuleEvidence(rule.id, rule.version, *source(choice.source, choice.span))
        yield Candidate(
            *span, rule.label, "rule", Rank.RULE, [evidence], *(reading if choice.certain else ())
        )


def _is_absurd(attributes: dict[str, Any]) -> bool:
    whole, point, _ = attributes.get("amount", "0").partition(".")
    unit = attributes.get("unit", "")
    if unit in ("人", "户"):
        return bool(point)
    return abs(int(whole)) >= _LARGEST.get(unit, math.inf)


def _source(folded: Folded, source: str, span: Span) -> tuple[str, str, int, int]:
    span = max(span[0], span[1] - LONGEST_HEADING), span[1]
    start, end = folded.span(*span)
    return source, folded.written(*span), start, end


def _under_header(matcher: Matcher, body: list[BodyCell], folded: Folded) -> list[Candidate]:
    headers = list({placed.columns[-1] for placed in body if placed.columns})
    wanted = matcher.heads([header.text[:LONGEST_HEADING] for header in headers])
    chosen = {header for header, is_wanted in zip(headers, wanted, strict=True) if is_wanted}
    if not chosen:
        return []
    cells = (placed.cell for placed in body if placed.columns and placed.columns[-1] in chosen)
    return matcher.hits(folded, sorted(item for cell in cells for item in cell.items))


def _add_headers(hits: list[Candidate], tables: Tables, folded: Folded) -> None:
    written = cache(partial(_written, folded))
    for hit in hits:
        place = tables.at(hit.start)
        if not place or not (placed := place.body) or hit.label == "ADDRESS":
            continue
        start, end = placed.cell.span
        in_brackets = (
            placed.cell.content is Content.FIGURE and folded.text[start] + folded.text[end - 1] == "()"
        )
        if in_brackets and (start + 1, end - 1) == (hit.start, hit.end):
            hit.start, hit.end = start, end
            hit.value, hit.attributes = negated(hit.value, hit.attributes)
        if placed.labels:
            hit.attributes["row_header"] = written(_row_header(placed.labels))
        if placed.columns and not placed.doubtful:
            hit.attributes["column_header"] = written(placed.columns)


def _row_header(labels: tuple[Cell, ...]) -> tuple[Cell, ...]:
    """The first label; with the next, where it stands for several rows."""
    count = next((at for at, cell in enumerate(labels, 1) if cell.row_end == cell.row + 1), len(labels))
    return labels[: min(count, 2)]


def _written(folded: Folded, cells: tuple[Cell, ...]) -> str:
    named = [cell for cell in cells if not read_heading(cell.text).only_unit] or cells
    texts = (written_cell(folded, cell)[:LONGEST_HEADING] for cell in named)
    return " ".join(dict.fromkeys(texts))
