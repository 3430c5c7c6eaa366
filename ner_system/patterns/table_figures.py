"""Runs the rules that need a table, and gives every hit in a cell its headers."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any

from ner_system.document import Notice
from ner_system.entities import Candidate, Rank
from ner_system.evidence import Evidence, RuleEvidence, Supports, TextEvidence
from ner_system.messages import Message
from ner_system.patterns.amounts import (
    ASSUMED_CURRENCY,
    bare_figure,
    broken_figure_warning,
    negated,
    set_currency,
)
from ner_system.patterns.matching import Matcher, Span
from ner_system.patterns.meaning import direction_of
from ner_system.patterns.parsed import cite
from ner_system.tables.bare_figures import BareFigure, Doubt, read_bare_figures
from ner_system.tables.headings import LONGEST_HEADING, read_heading
from ner_system.tables.table import BodyCell, Cell, Content, Table, Tables, written_cell
from ner_system.tables.unit_choice import Choice, Chooser
from ner_system.text.folding import Folded

_LARGEST = {"%": 100_000, "年": 1900}
_FIGURE_LABELS = ("MONEY", "PERCENT", "QUANTITY")
_COMPARES = re.compile("变[动化]|[增减差比较率]|调整|影响")
_WARNINGS = {Doubt.UNIT: "table_without_unit", Doubt.COLUMN: "table_layout"}


def read_cells(tables: Tables, folded: Folded, matchers: Sequence[Matcher], hits: list[Candidate]) -> None:
    """Adds to `hits`, which are those of the other rules, and completes the ones that lie in cells.

    Sets `tables.warnings`.
    """
    choosers = {table: Chooser(table) for table in tables}
    bare = {
        table: list(read_bare_figures(table, chooser, folded.text)) for table, chooser in choosers.items()
    }
    tables.warnings = [notice for figures in bare.values() for notice in _warnings(figures, folded)]
    hits[:] = [hit for hit in hits if _keep_in_cell(hit, tables, choosers, folded)]
    body = [each for table in tables for each in table.body]
    with_units = [figure for figures in bare.values() for figure in figures if figure.choice]
    for matcher in matchers:
        if matcher.rule.under:
            hits += _under_header(matcher, body, folded)
        else:
            hits += _with_units(matcher, with_units, folded)
    _add_headers(hits, tables, folded)


def _warnings(figures: list[BareFigure], folded: Folded) -> Iterator[Notice]:
    """One for each kind of doubt, from the first such figure to the last."""
    for doubt, code in _WARNINGS.items():
        if cells := [figure.place.cell for figure in figures if figure.doubt is doubt]:
            start, end = min(cell.span[0] for cell in cells), max(cell.span[1] for cell in cells)
            yield Notice(code, Message(code, count=len(cells)), *folded.span(start, end), cells[0].page)


def _keep_in_cell(hit: Candidate, tables: Tables, choosers: dict[Table, Chooser], folded: Folded) -> bool:
    """Corrects a prose rule's hit by its headers: 300万元 beside the 币种 美元, or an amount as a PHONE."""
    may_be_millions = hit.label == "QUANTITY" and folded.text[hit.end - 1] == "m"
    if hit.label not in ("MONEY", "PHONE") and not may_be_millions:
        return True
    if not (place := tables.at(hit.start)) or not place.body:
        return True
    chooser = choosers[place.table]
    if may_be_millions:
        return not (place.cell.content is Content.FIGURE and chooser.has_money_unit(place.body))
    if hit.label == "PHONE":
        return not (place.cell.text.isdigit() and chooser.is_headed_as_amount(place.body))
    if ASSUMED_CURRENCY in hit.evidence and (named := chooser.currency_in_reach(place.body)):
        evidence = _cite(folded, "currency", named.source, named.span)
        set_currency(hit, named.code, evidence)
        if not named.code:
            message = Message("currency_unclear", words=evidence.text)
            hit.warning = hit.warning or (message.code, message)
    return True


def _with_units(matcher: Matcher, bare: list[BareFigure], folded: Folded) -> Iterator[Candidate]:
    rule = matcher.rule
    items = [
        (span, figure, figure.choice)
        for figure in bare
        if figure.choice and figure.choice.unit.label == rule.label
        for span in figure.place.cell.items
    ]
    texts = [_figure_text(figure.place.cell, span, folded) for span, figure, _ in items]

    @cache
    def evidence(choice: Choice) -> tuple[Evidence, ...]:
        unit = _cite(folded, "unit", choice.source, choice.span)
        written = folded.written(*_shortened(choice.span))
        found: list[Evidence] = [
            RuleEvidence(rule.id, rule.version, choice.source, written, unit.start, unit.end),
            unit,
        ]
        if named := choice.currency:
            found.append(_cite(folded, "currency", named.source, named.span))
        elif rule.label == "MONEY" and choice.certain:
            found.append(ASSUMED_CURRENCY)
        return tuple(found)

    for (span, figure, choice), text, fills in zip(items, texts, matcher.fills(texts), strict=True):
        is_first = span == figure.place.cell.items[0]
        if not fills and not (figure.doubt is Doubt.BROKEN and is_first):
            continue
        value, attributes = (None, {}) if figure.doubt is Doubt.BROKEN else bare_figure(text, choice.unit)
        if _is_absurd(attributes):
            continue
        hit = Candidate(*span, rule.label, "rule", Rank.RULE, list(evidence(choice)))
        if value is None and is_first:
            hit.warning = broken_figure_warning(folded.written(*span))
        elif choice.certain:
            hit.value, hit.attributes = value, attributes
        yield hit


def _figure_text(cell: Cell, span: Span, folded: Folded) -> str:
    """A cell's own text has the brackets that stand in cells of their own."""
    return cell.text if len(cell.items) == 1 else folded.text[slice(*span)]


def _is_absurd(attributes: dict[str, Any]) -> bool:
    whole, point, _ = attributes.get("amount", "0").partition(".")
    unit = attributes.get("unit", "")
    if unit in ("人", "户", "股"):
        return bool(point)
    return abs(int(whole)) >= _LARGEST.get(unit, math.inf)


def _shortened(span: Span) -> Span:
    return max(span[0], span[1] - LONGEST_HEADING), span[1]


def _cite(folded: Folded, supports: Supports, form: str, span: Span) -> TextEvidence:
    return cite(folded, supports, form, *_shortened(span))


def _under_header(matcher: Matcher, body: list[BodyCell], folded: Folded) -> list[Candidate]:
    headers = list({each.columns[-1] for each in body if each.columns})
    wanted = matcher.heads([header.text[:LONGEST_HEADING] for header in headers])
    chosen = {header for header, is_wanted in zip(headers, wanted, strict=True) if is_wanted}
    if not chosen:
        return []
    cells = (each.cell for each in body if each.columns and each.columns[-1] in chosen)
    return matcher.hits(folded, sorted(item for cell in cells for item in cell.items))


def _add_headers(hits: list[Candidate], tables: Tables, folded: Folded) -> None:
    written = cache(partial(_written, folded))
    for hit in hits:
        place = tables.at(hit.start)
        if not place or not (body := place.body) or hit.label == "ADDRESS":
            continue
        if body.cell.content is Content.FIGURE:
            _take_in_brackets(hit, body.cell, folded)
        if body.labels and not body.labels[0].slack:
            hit.attributes["row_header"] = written(_row_header(body.labels))
        if body.columns and not body.doubtful:
            hit.attributes["column_header"] = written(body.columns)
        if hit.label in _FIGURE_LABELS and body.cell.content is Content.FIGURE and not body.doubtful:
            _add_direction(hit, body, folded)


def _add_direction(hit: Candidate, body: BodyCell, folded: Folded) -> None:
    """From the column 同比下降, or from the row 净亏损 unless the column gives its ratio or change."""
    if hit.value is None or "direction" in hit.attributes:
        return
    headers = [("column", cell) for cell in body.columns[-1:]]
    if hit.label != "PERCENT" and not any(_COMPARES.search(cell.text) for cell in body.columns):
        headers += [("row", cell) for cell in body.labels[-1:]]
    for source, cell in headers:
        if direction := direction_of(cell.text[-LONGEST_HEADING:]):
            hit.attributes["direction"] = direction
            hit.evidence.append(_cite(folded, "direction", source, cell.span))
            return


def _take_in_brackets(hit: Candidate, cell: Cell, folded: Folded) -> None:
    """A figure with a unit of its own is negative in brackets: (4.03%)."""
    start, end = cell.span
    if cell.text[0] + cell.text[-1] == "()" and folded.text[hit.start : hit.end] == cell.text[1:-1]:
        is_bare = isinstance(first := hit.evidence[0], RuleEvidence) and first.unit_from
        hit.start, hit.end = start, end
        if not is_bare:
            hit.value, hit.attributes = negated(hit.value, hit.attributes)


def _row_header(labels: tuple[Cell, ...]) -> tuple[Cell, ...]:
    """The first label; with the next, where it stands for several rows."""
    count = next((at for at, cell in enumerate(labels, 1) if cell.row_end == cell.row + 1), len(labels))
    return labels[: min(count, 2)]


def _written(folded: Folded, cells: tuple[Cell, ...]) -> str:
    named = [cell for cell in cells if not read_heading(cell.text).only_unit] or cells
    return " ".join(dict.fromkeys(written_cell(folded, cell)[:LONGEST_HEADING] for cell in named))
