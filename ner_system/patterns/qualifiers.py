"""The words around an amount that bound it or make it approximate: 不超过, 以上, 约, 左右."""

import re
from functools import lru_cache
from typing import Any

from ner_system.patterns.parsed import CACHE_SIZE

_NOT = "(?:不|未|没有?|无)(?:得|应|能|会|可|宜|曾|将|应当|可以)?"
# The words between a bound and its figure: 不超过(含)3亿元, 不超过等值人民币10亿元.
_FILLER = r"(?:\((?:含(?:本数)?|下同)\)|等值于?|折合|合计|总计|人民币){0,3}"
_REACH = 18
_BEFORE = re.compile(
    f"(?:(?P<at_most>{_NOT}(?:超过|超出|高于|多于|大于|高过|逾|超)|[最至]多(?:可?达)?|最高(?:可?达|额度?|限额)?"
    "|上限|[小低]于或?等于|≤|<=)"
    f"|(?P<at_least>{_NOT}(?:低于|少于|小于|短于)|不下于?|[至最]少|最低|下限|[大高]于或?等于|达到或者?超过|≥|>=)"
    "|(?P<above>超过了?|超出|高于|多于|大于|突破了?|超逾|逾|超|>)"
    "|(?P<below>低于|少于|小于|不足|不到|[未不]满|未达到?|<))?"
    "(?P<approximate>(?<![合违履签条契公节预邀要解纽续缔])约(?:合|计|占|达|有|等于|相当于)?|大概|(?<![最附])近|≈)?"
    f"[为是]?:?{_FILLER}(?:每(?:股|份|张|吨|平方米)[为约]?)?\\Z"
)
_CHARACTERS = "".join(set(re.sub("[A-Za-z0-9_]", "", _BEFORE.pattern)))
_LAST_BEFORE = frozenset("过出于逾超多达高度额限≤=下少低≥了破>足到满<约合计占有概近≈为是:股份张吨米)值币")
_AFTER = re.compile(
    r"(?:\((?P<open>不)?含[^()\n]{0,12}\))?[或及]?(?:(?P<at_least>[以之]上)(?![市海述])|(?P<at_most>以下(?![简称统合])|[以之]内))"
    r"(?P<open_after>\(不含)?|(?P<approximate>左右|上下(?![游浮])|[多余](?![元个家项次名种年额款下]))"
)
_FIRST_AFTER = frozenset("(或及以之左上多余")
_STRICT = {"at_least": "above", "at_most": "below"}
_SPANS_OF_TIME = ("年", "个月", "天", "日", "周", "年度")


def qualify(text: str, start: int, end: int, attributes: dict[str, Any]) -> None:
    """Adds `bound` and `approximate` to the attributes of text[start:end]."""
    if text[end : end + 1] in _FIRST_AFTER and (after := _AFTER.match(text, end)):
        if after["approximate"]:
            attributes["approximate"] = True
        else:
            bound = "at_least" if after["at_least"] else "at_most"
            attributes["bound"] = _STRICT[bound] if after["open"] or after["open_after"] else bound
    if text[start] in "百千万亿" and text[start - 1 : start] == "上":
        attributes["approximate"] = True
    elif start and text[start - 1] in _LAST_BEFORE:
        # Only the characters of such words matter, and the one before them; few texts are left to parse.
        words = text[max(start - _REACH, 0) : start]
        bound_before, approximate = _before(words[max(len(words.rstrip(_CHARACTERS)) - 1, 0) :])
        if bound_before:
            attributes["bound"] = bound_before
        # 近三年 means the last three years, not nearly three.
        if approximate and not (approximate == "近" and attributes.get("unit", "").endswith(_SPANS_OF_TIME)):
            attributes["approximate"] = True


@lru_cache(maxsize=CACHE_SIZE)
def _before(text: str) -> tuple[str | None, str | None]:
    found = _BEFORE.search(text)
    assert found  # every part is optional
    bound = next((name for name in ("at_most", "at_least", "above", "below") if found[name]), None)
    return bound, found["approximate"]
