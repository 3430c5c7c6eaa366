"""Checks an amount that is given twice, in figures and in capital numerals (大写)."""

import re
from decimal import Decimal

from ner_system.entities import Candidate
from ner_system.messages import Message
from ner_system.text.folding import Folded
from ner_system.text.numerals import CAPITALS, EXACT

_WORDS = "(?:人民币|金额|合计|为|即|[:,\n ])*"
# The text between the two: a bracket that opens, or a word that says which form comes next.
_BETWEEN = re.compile(
    rf"{_WORDS}(?:[(\[]|,即){_WORDS}|[)\];。]?{_WORDS}[(\[]?{_WORDS}\(?([大小])写\)?{_WORDS}"
)
_LONGEST_BETWEEN = 16
_ROUNDED = re.compile(r"\.([0-9]+)([万亿])")


def warn_of_disagreement(folded: Folded, hits: list[Candidate]) -> None:
    """Puts the warning on the amount in capitals."""
    text = folded.text
    money = [hit for hit in hits if hit.label == "MONEY"]
    in_capitals = {hit.start for hit in money if not CAPITALS.isdisjoint(text[hit.start : hit.end])}
    if not in_capitals:
        return
    previous, reached = None, 0
    for hit in sorted(money, key=lambda hit: (hit.start, -hit.end)):
        if hit.start < reached:
            continue
        reached = hit.end
        if previous and (previous.start in in_capitals) != (hit.start in in_capitals):
            capital, figure = (hit, previous) if hit.start in in_capitals else (previous, hit)
            if _restates(text, previous.end, hit.start, "大" if hit is capital else "小"):
                _compare(folded, capital, figure)
                previous = None
                continue
        previous = hit


def _restates(text: str, start: int, end: int, form: str) -> bool:
    between = _BETWEEN.fullmatch(text, start, end) if end - start <= _LONGEST_BETWEEN else None
    return between is not None and between[1] in (None, form)


def _compare(folded: Folded, capital: Candidate, figure: Candidate) -> None:
    if not capital.value or not figure.value or figure.attributes.get("approximate"):
        return
    currencies = {hit.attributes.get("currency") for hit in (capital, figure)}
    # In 100万美元(大写:壹佰万元整) the 元 is the same dollar; 壹佰万美元(人民币700万元) is a conversion.
    if len(currencies) > 1 and any("人民币" in folded.text[hit.start : hit.end] for hit in (capital, figure)):
        return
    one, other = (Decimal(hit.attributes.get("amount", 0)) for hit in (capital, figure))
    allowed = Decimal(0)
    if rounded := _ROUNDED.search(folded.text, figure.start, figure.end):
        allowed = Decimal(5).scaleb((4 if rounded[2] == "万" else 8) - len(rounded[1]) - 1, EXACT)
    if EXACT.subtract(one, other).copy_abs() > allowed:
        message = Message(
            "amounts_disagree",
            capitals=folded.written(capital.start, capital.end),
            capitals_value=capital.value,
            figure=folded.written(figure.start, figure.end),
            figure_value=figure.value,
        )
        capital.warning = message.code, message
