"""Completes a rule's hit on an amount in running text: its whole span, value, context and evidence."""

import re

from ner_system.entities import Candidate, Rank
from ner_system.evidence import AssumedEvidence
from ner_system.messages import Message
from ner_system.patterns.amounts import ASSUMED_CURRENCY, PARSERS, Reading, bare_figure, broken_figure_warning
from ner_system.patterns.currencies import add_currency_in_reach, share_currency_backwards
from ner_system.patterns.meaning import JOINER, add_basis, add_direction
from ner_system.patterns.parsed import cite
from ner_system.patterns.qualifiers import qualify
from ner_system.patterns.wholeness import GLUED, NO_FIGURE, WHOLE, whole_span
from ner_system.patterns.wholeness.context import is_prose
from ner_system.text.folding import SPACE_GAP, Folded
from ner_system.text.units import CURRENCY, parse_unit

FIGURE_KINDS = (*PARSERS, "unit_before")
# The rank of a hit on cells that have run together. It is reported, and proposed as no entity.
GLUED_RANK = Rank.HINT

_LONGEST_JOINER = 6
_HEADING_REACH = 20
_TABLE_REACH = 3000  # characters from a table's heading to its last row
_SCALED_HEADING = re.compile(
    r"[百千仟万亿](?<![0-9百千万亿余多一二三四五六七八九十佰仟拾壹贰叁肆伍陆柒捌玖].)万?[港美欧]?元"
)
_TO_THE_CENT = re.compile(r"(?:,[0-9]{3}){2}\.[0-9]{2}\Z")  # 3,140,000.00 is written out in full
_UNIT_BEFORE = re.compile(r"\((?:单位:)?([^()\n]{1,12})\)[:为 ]{0,2}\Z")


def read_figure(kind: str, folded: Folded, hit: Candidate, previous: Candidate | None) -> bool:
    """False if the hit is no figure after all. `previous` is the same rule's hit before it."""
    if kind == "unit_before":
        return _read_after_heading(folded, hit)
    text = folded.text
    if not (reading := PARSERS[kind](text[hit.start : hit.end])):
        return False
    start, end, state = whole_span(folded, hit.start, hit.end, kind)
    if state is NO_FIGURE:
        return False
    if start != hit.start or end != hit.end:
        hit.start, hit.end = start, end
        reading = PARSERS[kind](text[start:end])
    if state is not WHOLE or not reading or reading.is_ill_formed:
        hit.warning = broken_figure_warning(folded.written(start, end))
        if state is GLUED:
            hit.rank = GLUED_RANK
        return True

    may_be_cells = kind == "money" and (
        text[end - 1].isdigit() or _has_currency_apart(folded, start, reading)
    )
    if may_be_cells and (heading := _scale_above(folded, start, end)):
        message = Message("figure_broken.scale", figure=folded.written(start, end), heading=heading)
        hit.warning = message.code, message
        return True

    hit.value, attributes, unit, currency, per, _ = reading
    hit.attributes = attributes = attributes.copy()
    evidence = hit.evidence
    if unit:
        evidence.append(cite(folded, "unit", "inside", start + unit[0], start + unit[1]))
    else:
        evidence.append(AssumedEvidence("unit"))
    if currency:
        evidence.append(cite(folded, "currency", "inside", start + currency[0], start + currency[1]))
        if previous:
            share_currency_backwards(folded, hit, previous)
    elif "currency" in attributes:
        evidence.append(ASSUMED_CURRENCY)
        add_currency_in_reach(folded, hit, previous)
    if per:
        evidence.append(cite(folded, "per", "inside", start + per[0], start + per[1]))
    else:
        add_basis(folded, hit)
    qualify(text, start, end, attributes)
    if previous and (
        start - previous.end > _LONGEST_JOINER or not JOINER.fullmatch(text, previous.end, start)
    ):
        previous = None
    add_direction(folded, hit, previous)
    return True


def _has_currency_apart(folded: Folded, start: int, reading: Reading) -> bool:
    """As in a row whose cells are 12,000 and 新台币."""
    if not reading.currency or reading.per:
        return False
    at = start + reading.currency[0]
    return at > start and folded.text[at - 1].isdigit() and bool(folded.gaps[at] == SPACE_GAP)


def _scale_above(folded: Folded, start: int, end: int) -> str | None:
    """The heading that may give `USD 5,460` in a table's row its scale: 单位：千元."""
    text = folded.text
    if (
        is_prose(text, start, end)
        or text[start - 1] in "(:为"
        or "每" in text[max(start - _HEADING_REACH, 0) : start]
    ):
        return None
    if _TO_THE_CENT.search(text, start, end):
        return None
    first = max(start - _TABLE_REACH, 0)
    first = max(text.rfind("。", first, start), first)
    heading = _SCALED_HEADING.search(text, first, start)
    return heading and folded.written(*heading.span())


def _read_after_heading(folded: Folded, hit: Candidate) -> bool:
    """For 授信额度(万元)7,500.00."""
    text = folded.text
    heading = _UNIT_BEFORE.search(text, max(hit.start - _HEADING_REACH, 0), hit.start)
    if not heading or not (unit := parse_unit(heading[1])):
        return False
    _, end, state = whole_span(folded, hit.start, hit.end, "unit_before")
    if state is WHOLE:
        hit.value, hit.attributes = bare_figure(text[hit.start : end], unit._replace(name=unit.name or "CNY"))
    hit.end = end
    if hit.value is None:
        hit.warning = broken_figure_warning(folded.written(hit.start, end))
        return True
    hit.evidence.append(cite(folded, "unit", "before", *heading.span(1)))
    if named := CURRENCY.search(text, *heading.span(1)):
        hit.evidence.append(cite(folded, "currency", "before", *named.span()))
    elif unit.label == "MONEY":
        hit.evidence.append(ASSUMED_CURRENCY)
    if unit.per:
        hit.evidence.append(cite(folded, "per", "before", *heading.span(1)))
    add_direction(folded, hit, None)
    return True
