"""Proposes stock codes for listed companies."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ner_system.entities import Candidate, Claim
from ner_system.evidence import AliasEvidence, DictionaryEvidence
from ner_system.lexicon.snapshot import BIT_OF, Lexicon
from ner_system.names.header import read_heading
from ner_system.names.occurrences import is_everyday
from ner_system.text.folding import Folded
from ner_system.text.quotes import quote
from ner_system.text.sentences import Span

_KEY = r"(?:(?:[ABH]股|证券|股票|股份|公司)代[码号]|(?<!\w)代码|[Ss]tock [Cc]ode)[为是]? ?:? ?[“\"]?"
_CODE_BESIDE = re.compile(
    r"[”\"]?(?:\([^()]{1,40}\))??(?:"
    rf"(?:\((?:[^()]{{0,50}}?[,;、”])??|,(?:(?:股票|证券)简称[^,。]{{2,12}},)?){_KEY}(?:S[HZ]|BJ|HK)?(?P<keyed>\d{{1,6}})(?!\d)"
    r"|\((?:(?:S[HZ]|BJ)[.:]?)?(?P<bare>(?:00|30|60|68|90|43|83|87|92)\d{4}|200\d{3}(?<!200[0-9]0[1-9])(?<!200[0-9]1[0-2]))(?:\.(?i:S[HZS]|BJ|OC))?\)"
    r"|\((?P<suffixed>\d{6}(?=\.(?:S[HZ]|BJ))|\d{1,5}(?=\.(?i:HK)))\.[A-Za-z]{2}\))"
)
_LONGEST_PLACE, _SAFE_STOCK_NAME = 5, 3


def propose_stock_codes(
    folded: Folded, companies: list[Candidate], winners: list[Candidate], lexicon: Lexicon
) -> Iterator[tuple[Candidate, list[Claim]]]:
    """Each mention's claims, best first: the header's code, one beside a name, the dictionary's.

    A code holds for every mention with the same full name.
    """
    text = folded.text
    listed: dict[str | None, Claim | None] = {}
    beside: dict[str | None, Claim] = {}
    own: dict[int, Claim] = {}
    for name in companies:
        if text[name.end : name.end + 1] in '(,”"' and (found := _CODE_BESIDE.match(text, name.end)):
            group = next(group for group in ("keyed", "bare", "suffixed") if found[group])
            beside.setdefault(name.value, _stated(folded, "after", found.span(group), found[group].zfill(5)))
        if claim := _from_entry(name):
            own[name.start] = claim
            if not claim.doubted:
                listed.setdefault(name.value, claim)

    headed: dict[str | None, Claim] = {}
    heading = read_heading(folded, winners)
    if heading.code:
        claim = _stated(folded, "header", heading.code_span, heading.code)
        if heading.issuer:
            headed[heading.issuer.value] = claim
        if heading.stock_name:
            headed[folded.written(*heading.stock_name)] = claim
    for name in companies:
        value = name.value
        if value not in listed and value not in beside and value not in headed:
            listed[value] = _from_full_name(text[name.start : name.end], lexicon)
        claims = (headed.get(value), beside.get(value), listed.get(value), own.get(name.start))
        if any(claims):
            yield name, [claim for claim in claims if claim]


def _stated(folded: Folded, form: str, span: Span, code: str) -> Claim:
    return Claim("stock_code", code, [quote(folded, "stock_code", form, span)])


def _from_entry(name: Candidate) -> Claim | None:
    """The code of the dictionary entry that matched this mention."""
    for each in name.agreed or (name,):
        if "stock_code" in each.attributes and isinstance(item := each.evidence[0], DictionaryEvidence):
            evidence = replace(item, supports="stock_code")
            return Claim("stock_code", each.attributes["stock_code"], [evidence], _is_another_firm(name))
    return None


def _is_another_firm(name: Candidate) -> bool:
    """Whether the document uses a stock name for a firm that can't be listed, such as a branch."""
    defined = any(
        isinstance(item, AliasEvidence) and item.form in ("bracket", "glossary") for item in name.evidence
    )
    return defined and not re.search("股份(?:有限)?公司$", name.value or "")


def _from_full_name(name: str, lexicon: Lexicon) -> Claim | None:
    """The dictionary's code for a name that is only a place, a stock name and 股份有限公司."""
    if not name.endswith("股份有限公司"):
        return None
    stem = name.removesuffix("股份有限公司")
    for cut in range(_LONGEST_PLACE + 1):
        if cut and not lexicon.bits.get(stem[:cut], 0) & BIT_OF["place"]:
            continue
        for short in (stem[cut:], stem[cut:] + "股份"):
            if len(short) < _SAFE_STOCK_NAME or is_everyday(short, lexicon):
                continue
            for entry in lexicon.names.get(short, ()):
                if entry.mode != "never" and len(entry.codes) == 1:
                    evidence = DictionaryEvidence(
                        entry.dictionary, entry.word, entry.mode, entry.author, "stock_code"
                    )
                    return Claim("stock_code", entry.codes[0], [evidence])
    return None
