"""The words that change what a figure means: its direction (亏损, 增长) and its basis (每10股)."""

import re
from functools import lru_cache

from ner_system.entities import Candidate
from ner_system.evidence import supported
from ner_system.patterns.parsed import CACHE_SIZE, cite
from ner_system.text.folding import Folded
from ner_system.text.numerals import parse_number

_LOSS = "亏损|亏蚀|亏空|净损失?|损失(?:净额)?(?!率)|(?<![盈扭减])亏"
_DOWN = (
    "负[增成]长|下[降跌滑调浮挫修行探]|减[少低退产值记收]|降[低息准价]|(?<![涨增升])[跌减降]幅|回落|[萎收]缩|缩[减水小短]|收窄|衰[退减]|削减|压降|走低|贬值|净流出"
    "|调[低降]|重挫|(?<![增加])减|(?<![升])降|(?<![涨])跌"
)
_UP = (
    "增[长加幅速产值收]|成长(?!为)|上[升涨调浮扬修行]|提[高升]|[涨升]幅|[回攀飙]升|扩大|延长|走高|升值|净流入|调[高升]|加息|[涨提]价"
    "|(?<![新定转])增|涨|(?<![0-9毫公千万/每])升"
)
_WORD = rf"(?<![/\\])(?<!/\()(?:(?P<loss>{_LOSS})|(?P<down>{_DOWN})|(?P<up>{_UP}))"
# 至 and 到 are not here: in 增长至5亿元 the figure is a level, and no change. A loss stays one at any level.
_LINK = (
    "(?:了|率|[金总净数]?额|幅度|比[例率]|区间|范围|分别|[预估]计|将|已|[高可多]?达到?|[大]?约|[为是在:]|接?近|不?超过?|不?[低高少]于"
    r"|逾|不[足到]|[至最][少多高低]|[合共累总]?计|介[于乎]|人民币|每股|\([^()0-9]{1,8}\))*"
)
_LOSS_LEVEL = "(?(loss)(?:[^,。;0-9]{0,6}(?:扩大|收窄|减少?|增加?|降低?|缩[小减]|上升|下降)[至到为]|由|从)?)"
_DIRECTION_BEFORE = re.compile(f"{_WORD}{_LOSS_LEVEL}{_LINK}\\Z")
_ENDS_DIRECTION = frozenset(_DIRECTION_BEFORE.pattern) - frozenset(",。;")
_DIRECTION_AFTER = re.compile(
    "(?:左右|以上)?(?:的(?:[同环]比|年均|复合|净){0,2}|之)"
    "(?:(?P<loss>亏损)|(?P<down>负增长|下[降跌滑]|[降跌减]幅)|(?P<up>增[长幅速]|[涨升]幅|上[升涨]))"
)
_DIRECTION_CHARACTER = re.compile("[加亏损降跌滑调浮挫修行探减落缩窄衰低贬流增成升涨扬提扩延高]")
# Since 2019 an income statement's 损失 is negative, so in a table that word says nothing.
_HEADER_DIRECTION = re.compile(
    rf"(?!.*(?:[/-]|增减|涨跌|盈亏|升降|损[益失]|填列|[利汇]率[上下提降]|[升贬减]值|扭亏|弥补|抵扣))"
    rf"[^()]*?{_WORD}(?:率|[金总净数]?额|幅度|比[例率]|数量?)?(?:\((?:(?!{_LOSS}|[增减升降]).)*\))?\Z"
)
# The amount before 或12%, which says the same in other terms.
_RESTATED = re.compile(r"-?[0-9][0-9,.]*[百千万亿]{0,2}(?:[港美]?元|股)(?:人民币)?,?(?:或|即)约?\Z")
_REACH = 16
# Between the ends of a range, or the items of a list.
JOINER = re.compile(r"(?:\(含\))? ?(?:[-~]{1,2}|[至到、和及与/]|以及) ?")
_SPAN_OF_TIME = re.compile("[年月日天周]|季度|小时")

_BASIS = re.compile(
    r"每(?:持有?)?(?P<count>[0-9][0-9,]{0,6}|[一十百千万壹拾佰仟]{1,2})?"
    r"(?:(?P<security>股(?!东)|份|张|手)|(?P<time>[年月日天周]|季度?|小时)"
    r"|(?P<thing>[吨桶克升亩度瓦台辆件户人次瓶箱片米]|平方?米|立方米|公[斤里顷]|千[克瓦]时?|盎司))"
)
_SHORT_BASIS = re.compile(
    r"(?<![0-9.])10股?(?:[送转]增?[0-9.]{1,6}股?){0,2}(?:派发?(?:现金?|息)?(?:红利)?|送|转增?)\Z"
)
_BASIS_REACH = 70
_TOTAL = re.compile("合计|共|总|累计|[。;\n]")
_HANDED_OUT = re.compile("派|送|转增|配|获得|红利|股[利息]|税[前后]")
# A few words may part the basis from its figure: 每月支付租金5万元.
_MOST_WORDS = {"time": 8, "thing": 10, "security": 30}
_MOST_PER_SECURITY = 5  # digits; a larger amount is a total
_PER_AFTER = re.compile(r"/(?:[年月日天人]|小时)")
_BRACKETED_BASIS = re.compile(r"\(每((?:10)?股|[吨年月])\)")


@lru_cache(maxsize=CACHE_SIZE)
def direction_of(header: str) -> str | None:
    """The direction that a header ends in: `up` for 同比增长(%), none for 增加/(减少) or 减:营业成本."""
    if not (word := _HEADER_DIRECTION.match(header)):
        return None
    return "up" if word["up"] else "down"


def add_direction(folded: Folded, hit: Candidate, joined: Candidate | None) -> None:
    """`joined` is the figure before this one in a range or a list, whose direction it shares."""
    text, last = folded.text, hit.start
    if hit.label == "PERCENT" and text[last - 1] in "或即约":
        amount = _RESTATED.search(text, max(last - 2 * _REACH, 0), last)
        last = amount.start() if amount else last
    first = last - _REACH if last > _REACH else 0
    word = None
    if text[last - 1] in _ENDS_DIRECTION and (cue := _DIRECTION_CHARACTER.search(text, first, last)):
        first = max(cue.start() - 3, 0)
        word = _word_before(text[first:last])
    if word:
        kind, form, start, end = word[0], "before", first + word[1], first + word[2]
    elif joined and "direction" in joined.attributes:
        _share(joined, hit, "direction")
        return
    elif text[hit.end : hit.end + 1] in "的之左以" and (after := _DIRECTION_AFTER.match(text, hit.end)):
        kind, form, (start, end) = after.lastgroup or "", "after", after.span(after.lastindex or 0)
    else:
        return
    # 亏损3年 and 上涨5天 say for how long, not by how much.
    may_be_duration = hit.label == "QUANTITY" and text[start:end] not in ("增加", "减少", "延长", "缩短")
    if may_be_duration and (kind == "loss" or _SPAN_OF_TIME.search(hit.attributes.get("unit", ""))):
        return
    hit.attributes["direction"] = "up" if kind == "up" else "down"
    hit.evidence.append(cite(folded, "direction", form, start, end))


@lru_cache(maxsize=CACHE_SIZE)
def _word_before(text: str) -> tuple[str, int, int] | None:
    if not (word := _DIRECTION_BEFORE.search(text)):
        return None
    kind = "loss" if word["loss"] else "down" if word["down"] else "up"
    return kind, *word.span(kind)


def add_basis(folded: Folded, hit: Candidate) -> None:
    """Adds `per`, for 每10股派2.5元, 10派2.5元, 每月租金5万元 and 5万吨/年."""
    text, start = folded.text, hit.start
    if (
        text[hit.end : hit.end + 1] == "/"
        and hit.label != "MONEY"
        and (per := _PER_AFTER.match(text, hit.end))
    ):
        _set_basis(folded, hit, per[0][1:], "after", per.start(), per.end())
        return
    if text[hit.end : hit.end + 2] == "(每" and (per := _BRACKETED_BASIS.match(text, hit.end)):
        _set_basis(folded, hit, per[1], "after", per.start() + 1, per.end() - 1)
        return
    if (at := text.rfind("每", start - _BASIS_REACH if start > _BASIS_REACH else 0, start)) >= 0:
        basis = _BASIS.match(text, at, start)
        if basis and _reaches(basis, text[basis.end() : start], hit):
            count = parse_number(basis["count"] or "1")
            name = basis[basis.lastgroup or 0]
            _set_basis(folded, hit, name if count == 1 else f"{count:f}{name}", "before", *basis.span())
            return
    may_be_dividend = text[start - 1] in "派发现金息利送转增" and hit.label != "PERCENT"
    if may_be_dividend and (short := _SHORT_BASIS.search(text, max(start - 2 * _REACH, 0), start)):
        _set_basis(folded, hit, "10股", "before", short.start(), short.start() + 2)


def _reaches(basis: re.Match[str], between: str, hit: Candidate) -> bool:
    """Whether the figure is the one that a basis speaks of, given the words between them."""
    if _TOTAL.search(between) or (basis["count"] and parse_number(basis["count"]) is None):
        return False
    kind = basis.lastgroup or ""
    clause = between.rpartition(",")[2]
    if kind != "security":
        if hit.label != "MONEY":
            return between in ("", "按", "为") and not _SPAN_OF_TIME.search(hit.attributes.get("unit", ""))
        return clause == between and len(between) <= _MOST_WORDS[kind] and not re.search("[0-9、]", between)
    if len(hit.attributes.get("amount", "").partition(".")[0]) >= _MOST_PER_SECURITY:
        return False
    if hit.label != "MONEY":
        return hit.attributes.get("unit") == "股" and bool(_HANDED_OUT.search(clause[-6:]))
    # 每10股送3股，派2.5元 goes on past its comma; 每股面值1元，手续费5元 doesn't.
    if clause != between:
        return bool(_HANDED_OUT.search(clause)) or clause in ("为", "即", "约", "折合")
    return len(between) <= _MOST_WORDS[kind]


def _set_basis(folded: Folded, hit: Candidate, basis: str, form: str, start: int, end: int) -> None:
    hit.attributes["per"] = basis
    hit.evidence.append(cite(folded, "per", form, start, end))


def _share(source: Candidate, hit: Candidate, attribute: str) -> None:
    hit.attributes[attribute] = source.attributes[attribute]
    hit.evidence += [item for item in source.evidence if supported(item) == attribute]
