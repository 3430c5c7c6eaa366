"""Gives listed companies their stock codes."""

import re

from ner_system.entities import Candidate
from ner_system.evidence import AliasEvidence
from ner_system.lexicon.snapshot import BIT_OF, Lexicon
from ner_system.names.header import read_heading
from ner_system.names.occurrences import is_everyday
from ner_system.text.folding import Folded

_KEY = r"(?:(?:[AH]股|证券|股票|股份|公司)代[码号]|(?<!\w)代码|[Ss]tock [Cc]ode)[为是]? ?:? ?[“\"]?"
_CODE_BESIDE = re.compile(
    r"[”\"]?(?:\([^()]{1,40}\))??(?:"
    rf"(?:\((?:[^()]{{0,50}}?[,;、”])??|,(?:(?:股票|证券)简称[^,。]{{2,12}},)?){_KEY}(?:S[HZ])?(?P<keyed>\d{{1,6}})(?!\d)"
    r"|\((?:S[HZ][.:]?)?(?P<bare>(?:00|30|60|68|90|43|83|87|92)\d{4})(?:\.(?i:S[HZS]|BJ|OC))?\)"
    r"|\((?P<suffixed>\d{6}(?=\.(?:S[HZ]|BJ))|\d{1,5}(?=\.HK))\.[A-Z]{2}\))"
)
_LONGEST_PLACE, _SAFE_STOCK_NAME = 5, 3


def add_stock_codes(
    folded: Folded, companies: list[Candidate], winners: list[Candidate], lexicon: Lexicon
) -> None:
    """The header's code beats one beside a name, which beats the dictionary's."""
    text = folded.text
    listed: dict[str | None, str] = {}
    stated: dict[str | None, str] = {}
    for name in companies:
        if text[name.end : name.end + 1] in '(,”"' and (found := _CODE_BESIDE.match(text, name.end)):
            code = found["keyed"] or found["bare"] or found["suffixed"]
            stated.setdefault(name.value, code.zfill(5))
        if "stock_code" in name.attributes:
            if _is_another_firm(name):
                del name.attributes["stock_code"]
            else:
                listed.setdefault(name.value, name.attributes["stock_code"])

    heading = read_heading(folded, winners)
    if heading.code and heading.issuer:
        stated[heading.issuer.value] = heading.code
    if heading.code and heading.stock_name:
        stated[folded.written(*heading.stock_name)] = heading.code
    codes: dict[str | None, str | None] = {**listed, **stated}
    for name in companies:
        if name.value not in codes:
            codes[name.value] = _code_of_full_name(text[name.start : name.end], lexicon)
    for name in companies:
        if known := codes[name.value]:
            name.attributes["stock_code"] = known


def _is_another_firm(name: Candidate) -> bool:
    """Whether the document uses a stock name for a firm that can't be listed, such as a branch."""
    defined = any(
        isinstance(item, AliasEvidence) and item.form in ("bracket", "glossary") for item in name.evidence
    )
    return defined and not re.search("股份(?:有限)?公司$", name.value or "")


def _code_of_full_name(name: str, lexicon: Lexicon) -> str | None:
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
                    return entry.codes[0]
    return None
