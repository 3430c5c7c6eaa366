"""Finds the currency of an amount that says only 元: in the words around it, then in the document."""

import re
from bisect import bisect_right
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from ner_system.entities import Candidate
from ner_system.evidence import TextEvidence, supported
from ner_system.messages import Message
from ner_system.patterns.amounts import ASSUMED_CURRENCY, set_currency
from ner_system.patterns.meaning import JOINER
from ner_system.patterns.parsed import cite
from ner_system.text.folding import Folded
from ner_system.text.script import is_traditional
from ner_system.text.sentences import Span
from ner_system.text.units import CURRENCIES, CURRENCY, currency_at, currency_before

_REACH = 24  # characters before an amount
_FIELD_REACH = 80  # after 币种:美元
# The last character of a currency's name, but not of 资金 or 5万元.
_NAME_END = re.compile("[币金镑郎布比铢盾朗索姆尔拉特吉普戈令$¥€£DBYRP元圆円](?<![资现基本万亿千0-9][金元])")
_AMOUNT_END = frozenset("0123456789十百千万亿拾佰仟元圆整余多")
# Between a currency and its amount: 折算美元约为, 以港币计, 美元金额不超过.
_LINK = re.compile(
    r"(?:\([^()]{1,4}\)|[总金价余]?额|价[格款值]?|现[金汇钞]|[合共总]?计[价算]?|折[算合]"
    r"|后|的|部分|大?约|[为是达:即\n ]|不?超过|不?[低高]于|每股|,(?=[约为合共即]))*"
)
_LABEL_END = re.compile(r"(?:[万千]?元|[计列][价算示]?)?[)\]][^0-9。;,\n(]{0,10}\n?")
# The currency is what the sentence speaks of, and the amount is in another: 美元贬值造成损失500万元.
_TOPIC = re.compile("[兑对区报]|的?(?:汇|中间价|指数|[升贬]值|走[强弱高低]|普通股|等|结算|支付)")
_CLAUSE = re.compile("[^,。;:\n0-9()]*:?")
_BEFORE_NAME = re.compile(
    r"(?:[整正]?[,(]|\n)(?:(?:币种|货币单位|计价货币|单位)[均为是:]{0,2}|以(?=\w{2,6}计)|(?<=\()(?=\w{2,6}[,)]))"
)
_FOREIGN = "外币"  # 600万元外币 is in some currency, but not in yuan
_RANGE_SIGN = re.compile("[-~]{1,2}|[至到]")
_CONVERTED = re.compile("[折约][合算]|等值|相当于|[。;\n]")

_STATEMENT_WORD = re.compile("下同|币种|单位|[均皆][以为指系]|指(?:(?<=[元”系是]指)|(?<=元\n指))")
_STATEMENT_STARTS = ("下同", "币种", "单位", "均", "皆", "指")
_YUAN_DEFINED = re.compile("[“、\n万亿]元”?[系是]?\n?\\Z")
_BEFORE_SAME_BELOW = re.compile(r"(?:[万千]元?|(?<=币)元)?[,(]以?\Z")
_AFTER_STATEMENT_WORD = re.compile(r"[均为是:\n]{0,3}[百千万]{0,2}")
_ABOUT_AMOUNTS = re.compile("(?:金额|货币|币种|币值|单位|款项|数[据字]|元”?)(?:单位)?\\Z")
_WRITTEN_AS_YUAN = re.compile("台币|NT[$D]|TWD|港[元币]|HK[$D]|澳门[元币]|人民币|RMB")
_TAIWAN = re.compile(
    "台[股积]|(?<!人)民国|金管会|柜台?买|上柜|法说会|资讯观测站|证交所|重大讯息|[行立][政法]院|经济部|董监改选"
    "|仟元|(?<![0-9])1[01][0-9]年[度0-9]"
)
_CLEAR_MAJORITY = 3  # times as many mentions


class _Statement(NamedTuple):
    """Words that give the currency of the amounts from `start` to `end`."""

    start: int
    end: int
    currency: str | None
    evidence: TextEvidence


def add_currency_in_reach(folded: Folded, hit: Candidate, previous: Candidate | None) -> None:
    """For 注册资本（美元）：300万元, 折算美元约为3.5亿元 and 300万元，币种为港币."""
    text, start = folded.text, hit.start
    field = text[hit.end : hit.end + 1] in ",(\n整正" and _BEFORE_NAME.match(text, hit.end)
    if field and (name := _name_at(text, field.end())):
        _name_currency(folded, hit, name, "after")
        return
    for at, form in ((hit.end, "after"), (max(start - len(_FOREIGN), 0), "before")):
        if text.startswith(_FOREIGN, at):
            _doubt(hit, cite(folded, "currency", form, at, at + len(_FOREIGN)))
            return
    first = max(start - _REACH, previous.end if previous else 0)
    if _NAME_END.search(text, first, start):
        name = _last_name(text, first, start)
        if name and _read_name_before(folded, hit, name):
            return
    if previous and previous.attributes.get("currency") != "CNY":
        _follow_previous(folded, hit, previous)


def share_currency_backwards(folded: Folded, hit: Candidate, previous: Candidate) -> None:
    """In 100万元至200万元港币 the currency is that of both ends."""
    if ASSUMED_CURRENCY in previous.evidence and _RANGE_SIGN.fullmatch(folded.text, previous.end, hit.start):
        named = next(item for item in hit.evidence if supported(item) == "currency")
        assert isinstance(named, TextEvidence)
        if folded.text[hit.start].isdigit() and "元" in CURRENCY.sub("", folded.text[hit.start : hit.end]):
            set_currency(previous, hit.attributes["currency"], replace(named, form="after"))


def _last_name(text: str, start: int, end: int) -> Span | None:
    for last in reversed([*_NAME_END.finditer(text, start, end)]):
        if name := currency_before(text, last.end()):
            return last.end() - len(name), last.end()
    return None


def _name_at(text: str, start: int) -> Span | None:
    """The name of a currency that starts there, unless it opens an amount of its own."""
    end = start + len(currency_at(text, start))
    return (start, end) if end > start and not text[end : end + 1].isdigit() else None


def _read_name_before(folded: Folded, hit: Candidate, name: Span) -> bool:
    """False if the currency that is named before the amount says nothing about it."""
    text, (start, end) = folded.text, name
    lead = text[max(start - 3, 0) : start]
    if lead.rstrip("百千万").endswith(("(", "[", "(以", "(按", "位:")) and _LABEL_END.fullmatch(
        text, end, hit.start
    ):
        _name_currency(folded, hit, name, "before")
    elif lead[-1:] in _AMOUNT_END or lead.endswith(("兑", "对")) or _TOPIC.match(text, end):
        return False
    elif _LINK.fullmatch(text, end, hit.start):
        _name_currency(folded, hit, name, "before")
    elif CURRENCIES.get(text[start:end]) != "CNY" and _CLAUSE.fullmatch(text, end, hit.start):
        # 美元借款余额500万元 may be dollars, or their worth in yuan.
        _doubt(hit, cite(folded, "currency", "before", start, end))
    else:
        return False
    return True


def _follow_previous(folded: Folded, hit: Candidate, previous: Candidate) -> None:
    """After 港币100万元, a bare 元 is the same in a range or a list, and in doubt later in the sentence."""
    text = folded.text
    named = next((item for item in previous.evidence if supported(item) == "currency"), None)
    written = CURRENCY.sub("", text[previous.start : previous.end])
    if not isinstance(named, TextEvidence) or "元" not in written or hit.start - previous.end > _FIELD_REACH:
        return
    evidence = replace(named, form="before")
    currency = previous.attributes.get("currency")
    if currency and JOINER.fullmatch(text, previous.end, hit.start):
        set_currency(hit, currency, evidence)
    elif not _CONVERTED.search(text, previous.end, hit.start):
        _doubt(hit, evidence)


def _name_currency(folded: Folded, hit: Candidate, name: Span, form: str) -> None:
    evidence = cite(folded, "currency", form, *name)
    if currency := CURRENCIES.get(folded.text[slice(*name)]):
        set_currency(hit, currency, evidence)
    else:
        _doubt(hit, evidence)


def _doubt(hit: Candidate, evidence: TextEvidence) -> None:
    set_currency(hit, None, evidence)
    message = Message("currency_unclear", words=evidence.text)
    hit.warning = hit.warning or (message.code, message)


def add_document_currency(folded: Folded, hits: list[Candidate]) -> None:
    """Gives amounts still without a currency the one that the document states: 新台币（下同）, 币种：美元."""
    if not any(hit.label == "MONEY" for hit in hits):
        return
    standing, fields = _statements(folded)
    usual = _usual_currency(folded)
    if not (standing or fields or usual):
        return
    money = (hit for hit in hits if hit.label == "MONEY")
    bare = [hit for hit in money if _is_doubted(hit) or ASSUMED_CURRENCY in hit.evidence]
    is_warned = False
    for hit in bare:
        statement = _in_force(fields, hit.start) or _in_force(standing, hit.start) or usual
        if not statement:
            continue
        if _is_doubted(hit):
            # The doubt is over if the document's currency is the one that raised it.
            if not statement.currency or statement.currency != _doubted_currency(folded, hit):
                continue
            hit.warning = None
        if statement.currency or is_warned:
            set_currency(hit, statement.currency if hit.attributes else None, statement.evidence)
        else:
            _doubt(hit, statement.evidence)
            is_warned = True


def _is_doubted(hit: Candidate) -> bool:
    return hit.warning is not None and hit.warning[0] == "currency_unclear"


def _doubted_currency(folded: Folded, hit: Candidate) -> str | None:
    named = next(
        item for item in hit.evidence if isinstance(item, TextEvidence) and item.supports == "currency"
    )
    return CURRENCIES.get(folded.text[slice(*folded.locate(named.start, named.end))])


def _in_force(statements: list[_Statement], at: int) -> _Statement | None:
    index = bisect_right(statements, at, key=lambda statement: statement.start)
    return statements[index - 1] if index and at < statements[index - 1].end else None


def _statements(folded: Folded) -> tuple[list[_Statement], list[_Statement]]:
    """Those for the rest of the document, and the fields that speak only of the next few lines."""
    text = folded.text
    standing: list[_Statement] = []
    fields: list[_Statement] = []
    for word in _statement_words(text):
        if name := _stated_name(text, word):
            is_field = word[0] in ("币种", "单位") and text[word.end()] != "均"
            end = name[1] + _FIELD_REACH if is_field else len(text)
            evidence = cite(folded, "currency", "document", *name)
            statement = _Statement(name[0], end, CURRENCIES.get(text[slice(*name)]), evidence)
            (fields if is_field else standing).append(statement)
    return standing, fields


def _statement_words(text: str) -> list[re.Match[str]]:
    """`str.find` is many times faster than a search for the whole pattern."""
    words = []
    for opening in _STATEMENT_STARTS:
        at = -1
        while (at := text.find(opening, at + 1)) >= 0:
            if word := _STATEMENT_WORD.match(text, at):
                words.append(word)
    return sorted(words, key=re.Match.start)


def _stated_name(text: str, word: re.Match[str]) -> Span | None:
    first = max(word.start() - _REACH, 0)
    if word[0] == "下同":
        between = _BEFORE_SAME_BELOW.search(text, first, word.start())
        name = between and currency_before(text, between.start())
        return (between.start() - len(name), between.start()) if between and name else None
    if word[0][0] in "均皆" and not _ABOUT_AMOUNTS.search(text, first, word.start()):
        return None
    if word[0] == "指" and not _YUAN_DEFINED.search(text, first, word.start()):
        return None  # 港元指香港法定货币 defines another word
    between = _AFTER_STATEMENT_WORD.match(text, word.end())
    return between and _name_at(text, between.end())


def _usual_currency(folded: Folded) -> _Statement | None:
    """In Traditional characters, 元 is as often Taiwan's or Hong Kong's dollar as it is the yuan."""
    text = folded.text
    if not is_traditional(folded.original):
        return None
    names = list(_WRITTEN_AS_YUAN.finditer(text))
    counts = Counter(CURRENCIES[name[0]] for name in names)
    word, currency = _TAIWAN.search(text), None
    if word and "TWD" in counts:
        currency = "TWD"
    elif names and not word:
        (most, count), *others = counts.most_common(2)
        if not others or (most != "HKD" and count >= _CLEAR_MAJORITY * others[0][1]):
            currency = most
    if currency:
        word = next(name for name in names if CURRENCIES[name[0]] == currency)
    elif not word:
        word = next((name for name in names if CURRENCIES[name[0]] != "CNY"), None)
    if not word:
        return None
    return _Statement(0, len(text), currency, cite(folded, "currency", "document", *word.span()))
