"""Reads the top of a filing: the stock header (证券代码, 证券简称, 公告编号) and the issuer's name."""

import re
from typing import NamedTuple

from ner_system.entities import Candidate
from ner_system.names.abbreviation import abbreviates
from ner_system.text.folding import Folded
from ner_system.text.sentences import Span
from ner_system.winners import between, starting_at

# The heading ends with the first sentence. Hong Kong's stands after its disclaimers, and a report
# may give its stock name only in the company profile.
_HEADING, _HONG_KONG_HEADING, _PROFILE = 800, 5000, 20_000
_MARKET = r"(?:[ABH]股(?:股票|证券)?|证券|股票|公司|股份)"
_CODE = re.compile(
    _MARKET
    + r"代码(?:\(A股?(?:/[BH]股?)?\))?:?\n?(?:S[HZ]|BJ|A股?)?(\d{6})(?![\d的])|"
    + _MARKET
    + r"代码:(\d{6})[29]0\d{4}"
)
_HONG_KONG_CODE = re.compile(
    r"(?:股份|股票)(?:代号|代码|编号):?(\d{1,5})(?![\d,.]\d)|Stock [Cc]ode ?: ?(\d{1,5})\b"
)
_NAME_KEY = re.compile(_MARKET + r"(?:简称|(?<!公司)名称)(?:\(A股?(?:/[BH]股?)?\))?:?\n?")
_NEXT_KEY = (
    rf"{_MARKET}(?:代码|简称)|(?:公告|临时)?编[号码]|(?:可?转债|债券|优先股)|主办券商|上市地|临\d|20\d\d-"
)
_STOCK_NAME = re.compile(rf"(?:S?\*?ST ?)?(?:(?!{_NEXT_KEY})[\w]){{2,9}}")
_USUAL_STOCK_NAME, _LONGEST_STOCK_NAME = 5, 8
_LEGAL_FORM = re.compile(r"(?:公司|(?i:limited|ltd\.?|inc\.?|corporation))$")
_ADVISER = re.compile("事务所|证券|评估|咨询|顾问|保荐")
_SELF = re.compile(r"\((?:[^()]{0,30}[称“\"、或]|)(?:本?公司|本行|发行人|Company)[”\")、或]")
_PROSPECTUS = re.compile("招股(?:说明|意向)书|创业板|科创板")
_REPORT = re.compile("(?m)^[0-9]{4}年?半?年度报告")
_LEGAL_NAME_KEY = re.compile(r"公司的?(?:法定)?中文名称:?\n?")
_AFTER_HEADER = re.compile(r"(?:[\n\d号)]|\A)\Z")
_AFTER_ISSUER = re.compile(
    r"\n|\Z|[^\n,。:(]{0,80}(?:关于|公告|报告|通知|计划|说明|意见|预案|书|章程|快报|预告)"
)


class Heading(NamedTuple):
    end: int
    issuer: Candidate | None
    code: str | None
    code_span: Span
    code_end: int  # 0 unless the code stands in the heading itself
    stock_name: Span | None


def read_heading(folded: Folded, winners: list[Candidate]) -> Heading:
    text = folded.text
    stop = text.find("。", 0, _HEADING)
    end = stop if stop >= 0 else min(len(text), _HEADING)
    code = _header_field(_CODE, text, end)
    key = _header_field(_NAME_KEY, text, end)
    stock_name = _stock_name(folded, winners, key.end()) if key else None
    if not code and (code := _hong_kong_code(text)):
        issuer = _self_named(text, winners) or _named_above(text, winners, code.start())
        return Heading(
            code.end(), issuer, (code[1] or code[2]).zfill(5), _digits(code), code.end(), stock_name
        )

    issuer = _issuer(text, winners, end, stock_name)
    if code or stock_name:
        issuer = issuer or _self_named(text, winners)
    elif issuer := issuer or _prospectus_issuer(text, winners) or _profiled_issuer(text, winners, end):
        code, stock_name = _profile(folded, winners, text[issuer.start : issuer.end])
    return Heading(
        end,
        issuer,
        (code[1] or code[2]) if code else None,
        _digits(code) if code else (0, 0),
        code.end() if code and code.end() <= end else 0,
        stock_name,
    )


def _digits(code: re.Match[str]) -> Span:
    return code.span(1 if code[1] else 2)


def _header_field(pattern: re.Pattern[str], text: str, end: int) -> re.Match[str] | None:
    """The first match, unless it stands in a sentence or in a bracket after some firm's name."""
    found = pattern.search(text, 0, end)
    if found:
        line = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
        if ("(" in line[1:] and line.rfind("(") > line.rfind(")")) or ("," in line and ":" not in line):
            return None
    return found


def _hong_kong_code(text: str) -> re.Match[str] | None:
    if all(text.find(key, 0, _HONG_KONG_HEADING) < 0 for key in ("代号", "股份代码", "股份编号", "tock ")):
        return None
    for found in _HONG_KONG_CODE.finditer(text, 0, _HONG_KONG_HEADING):
        before = text[max(found.start() - 12, 0) : found.start()].rstrip("(H股 ")
        if not before or before.endswith(("\n", "公司)", "liability)")):
            return found
    return None


def _stock_name(folded: Folded, winners: list[Candidate], start: int) -> Span | None:
    found = _STOCK_NAME.match(folded.text, start)
    if not found:
        return None
    end = found.end()
    if end - start > _USUAL_STOCK_NAME:
        # The B share's name or the next line may be joined on. Only a gap or the model can tell.
        first = start + 3 + max(found[0].find("T", 0, 4) + 1, 0)
        gap = next((at for at in range(first, end - 1) if folded.gaps[at] and not folded.gaps[at + 1]), None)
        name = starting_at(winners, start)
        end = name.end if name and first <= name.end < end - 1 else gap or end
    return (start, end) if end - start <= _LONGEST_STOCK_NAME else None


def _profile(
    folded: Folded, winners: list[Candidate], issuer: str
) -> tuple[re.Match[str] | None, Span | None]:
    """A stock name and code further down, if the name is the issuer's."""
    text = folded.text
    for key in ("股票简称", "证券简称"):
        at = text.find(key, 0, _PROFILE)
        if at >= 0 and (found := _NAME_KEY.match(text, at)):
            name = _stock_name(folded, winners, found.end())
            if name and abbreviates(text[name[0] : name[1]], issuer):
                return _CODE.search(text, max(at - 20, 0), name[1] + 30), name
    return None, None


def _issuer(text: str, winners: list[Candidate], end: int, stock_name: Span | None) -> Candidate | None:
    firms = [each for each in between(winners, 0, end) if each.label == "COMPANY"]
    legal = [each for each in firms if _LEGAL_FORM.search(text, each.start, each.end)]
    first = next((each for each in firms if _opens_line(text, each, stock_name)), None)
    if first and _ADVISER.search(text, first.start, first.end) and not stock_name:
        # An adviser's opinion is filed by the company that it is about.
        about = re.match("\n?关于\n?", text[first.end : first.end + 4])
        subject = about and starting_at(legal, first.end + about.end())
        if subject:
            return subject
    if stock_name:
        short = text[stock_name[0] : stock_name[1]]
        named = [each for each in legal if abbreviates(short, text[each.start : each.end])]
        if named and not (
            first in legal
            and first
            and first.start < named[0].start
            and not _ADVISER.search(text, first.start, first.end)
        ):
            return named[0]
    return first if first in legal else _subject_of_letter(text, winners)


def _subject_of_letter(text: str, winners: list[Candidate]) -> Candidate | None:
    """The firm after an opening 关于, if the letter calls it 发行人. Otherwise it is a counterparty."""
    about = starting_at(winners, len("关于")) if text.startswith("关于") else None
    named = _self_named(text, winners) if about else None
    return about if about and named and text.startswith(text[named.start : named.end], about.start) else None


def _prospectus_issuer(text: str, winners: list[Candidate]) -> Candidate | None:
    """A growth board's cover opens with a warning, so the name stands after the first sentence."""
    if _PROSPECTUS.search(text, 0, _HEADING):
        for name in between(winners, 1, _HEADING):
            line = text[name.start - 1 : name.end]
            is_issuer = line.startswith("\n") and line.endswith("股份有限公司") and not _ADVISER.search(line)
            if is_issuer and text.startswith(("\n", "招股", "首次"), name.end):
                return name
    return None


def _profiled_issuer(text: str, winners: list[Candidate], end: int) -> Candidate | None:
    """A report whose cover is a picture names its issuer only in the company profile."""
    key = _REPORT.search(text, 0, end) and _LEGAL_NAME_KEY.search(text, 0, _PROFILE)
    name = starting_at(winners, key.end()) if key else None
    return name if name and name.label == "COMPANY" and text.endswith("股份有限公司", 0, name.end) else None


def _opens_line(text: str, name: Candidate, stock_name: Span | None) -> bool:
    """Whether a full name stands at the head of a title, or on a line of its own."""
    opens = _AFTER_HEADER.search(text[max(name.start - 1, 0) : name.start]) or (
        stock_name and stock_name[1] == name.start
    )
    full = _LEGAL_FORM.search(text, name.start, name.end) or "事务所" in text[name.start : name.end]
    return bool(opens and full and _AFTER_ISSUER.match(text, name.end))


def _self_named(text: str, winners: list[Candidate]) -> Candidate | None:
    """The firm that the document calls 本公司."""
    for name in between(winners, 0, _HONG_KONG_HEADING):
        if name.label == "COMPANY" and _SELF.match(text, name.end):
            return name
    return None


def _named_above(text: str, winners: list[Candidate], code_at: int) -> Candidate | None:
    for name in reversed(between(winners, code_at - 150, code_at)):
        if name.label == "COMPANY" and text[name.end : name.end + 1] in "\n(*":
            return name
    return None
