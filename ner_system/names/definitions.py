"""Finds where a document defines its short names.

Every definition hangs on a name that was found, so the short name of a plan, a contract or a law,
which follows no name, is never read.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from ner_system.entities import Candidate
from ner_system.names.abbreviation import abbreviates, could_be_name, own_part
from ner_system.names.header import read_heading
from ner_system.text.folding import WALL, WRAP_GAP, Folded
from ner_system.text.sentences import Span
from ner_system.winners import ORGANISATIONS, between, starting_at

_DEFINED = (*ORGANISATIONS, "PERSON", "LOCATION")
_ASIDE = r"(?:[^()。]|\([^()]{0,20}\))"
_FORMERLY = "原名称?|曾用名|前称|旧称|前身|原称?|更名前(?:名称)?"
_FROM_NOW = "(?:(?:以下|下文|本文|后文?|文中)[或均可也亦中]?|下)?"
_HOW = "(?:(?P<each>分别)|(?P<all>[统合]))?"
_CUE = rf"{_FROM_NOW}\n?{_HOW}(?:简称|(?<=[下文后别均中或统合])称)(?:为|作|之为)?:?\n?"
_ENGLISH_CUE = r"(?:the ?|hereinafter [a-z ]{0,25})?(?=[“\"])"
# Typists close with the wrong mark or none, and some PDFs give -X‖ for “X”.
_OPEN, _CLOSE, _INNER = "[“\"'”-]", "[”\"'“‖]", '[^“”"()。‖]{1,45}?'
_QUOTED = rf"{_OPEN}{_INNER}(?:{_CLOSE}|(?=\)))"
_OR = r"\n?(?:[、,/]?(?:或者?(?:简?称)?|和|及|又称)|,? ?or ?(?:the ?)?|[、,/]|)\n?"
_BARE = r"[^“”\"()\],。;:]{2,45}(?=[)\],。;])"
# A bracket, perhaps after another one, that holds a cue or opens with a quotation; or a cue after a comma.
_DEFINITION = re.compile(
    rf"(?:[”\"*]|先生|女士)?(?:\({_ASIDE}{{1,40}}\))??\n? ?"
    rf"(?:(?:[(\[](?:{_ASIDE}{{0,80}}?[,;、.])??|,)(?:股票|证券)?{_CUE}|\((?:(?:{_FORMERLY}){_ASIDE}{{1,60}}?[,;])?{_ENGLISH_CUE})"
    rf"(?P<list>(?:本?公司(?:或者?|、))?{_QUOTED}(?:{_OR}{_QUOTED}){{0,7}}|{_BARE})"
)
_JOINERS = ("、", "及", "和", "与", ",")
_ITEM = re.compile(r"[^或、/,“”\"‖():|]+")
_MEANS = re.compile(r"指(?![定标导引数出南示挥派令控向责纹针])")
_LONGEST_TERM, _LONGEST_LEAD_IN = 60, 16
# 指公司的控股股东某某公司, but not 指某某公司的股东 or 指向某某公司发行的股份.
_LEAD_IN = re.compile(r":?[\n|]?(?:[^\n。,、]{0,14}(?:公司|股东|前身|,|即))?")
# Where the layout is lost, the next row's term follows at once.
_ROW_ENDS = re.compile(rf"(?:\({_ASIDE}{{1,80}}\))?(?:[\n,。;|]|\Z|[^\n,。(的]{{2,12}}\n?指)|\([^)]{{80}}")
_ROW_ABOVE = re.compile(r".*(?:有限公司|责任公司|事务所|合伙\))(?=[^、,/或(]{2})")
_OTHER_NAME = re.compile(rf"(?:{_FORMERLY}|托管[人行])[为是系]?:?[“\"]?\Z")
_NEW_NAME = r"(?:现|后|目前)?已?(?:(?:更名|改名|变更名称|名称变更)为?|改称|现名|现称):?[“\"]?"
_RENAMED, _RENAMING = re.compile(_NEW_NAME + r"\Z"), re.compile(rf"[”\"]?[(,]{_NEW_NAME}")
_DASH = re.compile(r"-{1,2}(?=[^\W\d])")


class Definition(NamedTuple):
    start: int  # of the short name where it is defined
    end: int
    label: str
    name: Candidate | None  # the full name; a header may give none
    span: Span  # the whole definition
    form: str  # bracket, glossary or header


def find_definitions(folded: Folded, winners: list[Candidate]) -> list[Definition]:
    """The definitions of real short names, in the order of the text."""
    text = folded.text
    found = [
        max(readings, key=lambda each: _fit(text, each))
        for readings in _by_short_name(_brackets(text, winners), _glossary_rows(folded, winners))
        if any(_names_its_subject(text, winners, each) for each in readings)
    ]
    heading = read_heading(folded, winners)
    if heading.stock_name:
        found.append(Definition(*heading.stock_name, "COMPANY", heading.issuer, heading.stock_name, "header"))
    return sorted(found, key=lambda each: each.start)


def _by_short_name(*definitions: Iterable[Definition]) -> Iterable[list[Definition]]:
    """In A(原名B,以下简称X) both A and B stand before the definition of X."""
    readings: dict[Span, list[Definition]] = {}
    for definition in chain(*definitions):
        readings.setdefault((definition.start, definition.end), []).append(definition)
    return readings.values()


def _fit(text: str, definition: Definition) -> tuple[bool, float, bool, int]:
    """Highest for the name that is meant. A former name or a custodian never is, where there is another."""
    name = definition.name
    assert name
    own, full = own_part(text[definition.start : definition.end]), text[name.start : name.end]
    earliest = max(name.start - _LONGEST_LEAD_IN, 0)
    shared = sum(character in full for character in own) / max(len(own), 1)
    is_current = bool(_RENAMED.search(text, earliest, name.start))
    return not _OTHER_NAME.search(text, earliest, name.start), shared, is_current, -name.start


def _subjects(text: str, winners: list[Candidate], name: Candidate) -> list[Candidate]:
    """The name, and the one that it has been changed to: B(现更名为A)."""
    after = between(winners, name.end, name.end + _LONGEST_LEAD_IN)
    link = _RENAMING.match(text, name.end)
    return [name, *(each for each in after if link and each.start == link.end() and each.label == name.label)]


def _held_fund(text: str, winners: list[Candidate], name: Candidate) -> Candidate | None:
    """The last name of 某银行-某基金, which is held through the others. None if it wasn't found."""
    found: Candidate | None = name
    while found and (dash := _DASH.match(text, found.end)):
        found = starting_at(winners, dash.end())
    return found


def _names_its_subject(text: str, winners: list[Candidate], definition: Definition) -> bool:
    name, alias = definition.name, text[definition.start : definition.end].replace("\n", "")
    assert name
    full = text[name.start : name.end]
    is_fragment = not own_part(full) or full.count("(") != full.count(")")
    if alias == full or is_fragment or not could_be_name(alias):
        return False
    tagged = starting_at(winners, definition.start)
    if tagged and tagged.end == definition.end and tagged.label == name.label:
        return True  # a name in its own right, as a stock name may share nothing with the legal one
    return name.label in ORGANISATIONS and abbreviates(alias, full)


def _brackets(text: str, winners: list[Candidate]) -> Iterator[Definition]:
    for index, name in enumerate(winners):
        if name.label not in _DEFINED or text[name.end : name.end + 1] not in '([,”"*\n 先女':
            continue
        found = _DEFINITION.match(text, name.end)
        # A name for several firms together (统称) is the name of none.
        if not found or (found["all"] and text.endswith(_JOINERS, 0, name.start)):
            continue
        start, end = found.span("list")
        aliases = _items(text, start, end)
        names = (
            winners[max(index + 1 - len(aliases), 0) : index + 1] if found["each"] else [name] * len(aliases)
        )
        for alias, subject in zip(aliases, names, strict=False):
            for each in _subjects(text, winners, subject) if subject.label in _DEFINED else ():
                yield Definition(*alias, each.label, each, (subject.start, end), "bracket")


def _items(text: str, start: int, end: int) -> list[Span]:
    """The short names in a list of them, quoted or not."""
    spans = []
    for item in _ITEM.finditer(text, start, end):
        word = item[0].removeprefix("者").strip(" \n-'")
        if len(word) > 1 and word not in ("or", "or the", "又称", "简称"):
            first = text.index(word, item.start())
            spans.append((first, first + len(word)))
    return spans


def _glossary_rows(folded: Folded, winners: list[Candidate]) -> Iterator[Definition]:
    text = folded.text
    for means in _MEANS.finditer(text):
        names = between(winners, means.end(), means.end() + _LONGEST_LEAD_IN)
        if not names or names[0].label not in ORGANISATIONS:
            continue
        name = _held_fund(text, winners, names[0])
        if not name or not _LEAD_IN.fullmatch(text, means.end(), names[0].start):
            continue
        if not _ROW_ENDS.match(text, name.end) and not folded.gaps[name.end]:
            continue
        start, end = _term(folded, means.start())
        for alias in _items(text, start, end):
            for each in _subjects(text, winners, name):
                yield Definition(*alias, each.label, each, (start, each.end), "glossary")


def _term(folded: Folded, means_at: int) -> Span:
    """The left side of a glossary row."""
    text = folded.text
    end = means_at - (means_at > 0 and text[means_at - 1] in "\n是系")
    earliest = max(end - _LONGEST_TERM, 0)
    start = max(earliest, *(text.rfind(mark, earliest, end) + 1 for mark in "\n。;"))
    if folded.gaps[end] != WALL:
        # Outside a cell, a line that was taken for wrapped is the row above.
        wraps = (folded.gaps[start + 1 : end] == WRAP_GAP).nonzero()[0]
        start += int(wraps[-1]) + 1 if len(wraps) else 0
    above = _ROW_ABOVE.match(text, start, end)
    return above.end() if above else start, end
