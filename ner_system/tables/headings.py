"""Reads a row's or column's heading for its figures' unit, or at least their sort."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from ner_system.text.units import Unit, parse_unit

LONGEST_HEADING = 120


class Sort(Enum):
    OPEN = auto()  # 2024年, 合计, a name: any unit may apply
    MONEY = auto()
    PRICE = auto()  # money for each share, tonne or person, which is seldom in the table's scale
    FOREIGN = auto()  # money in a currency that the heading does not give
    SHARES = auto()
    COUNT = auto()
    HEADCOUNT = auto()
    PEOPLE = auto()  # 研发人员 is a head count, unless the column says what else it is
    RATIO = auto()
    CHANGE = auto()  # 同比增减 may be an amount, a percentage or points
    OTHER = auto()  # serial and note numbers, years, codes, and figures in a unit that we don't know


class Heading(NamedTuple):
    unit: Unit | None
    sort: Sort
    per: str | None = None
    only_unit: bool = False


_BRACKET = re.compile(r"[(\[]([^()\[\]]{0,40})[)\]]")
_UNIT_WORDS = re.compile(r"^(?:金额|货币|数量)?单位[:为]?|[,、;]?不?含税[,、;]?|[,、;]?未?经审[计核][,、;]?")
_TRAILING_UNIT = re.compile(
    r"(?:(?<=[/:,])[^/:,]{1,8}(?:/[^/:,]{1,4})?|%|(?:人民币|港币)?[百千万亿]{1,2}(?:[港美欧日]?元|股)"
    r"|人民币元|港币元|港仙|美分|(?<=[年月日度])[港美]元|(?:RMB|HK\$|US\$) ?'000)\Z"
)
# 持股5% is a share, and 注册资本500万元 an amount; neither gives a unit.
_TRAILING_AMOUNT = re.compile(r"[0-9一二三四五六七八九十](?:%|[百千万亿]+.?.)\Z")
_UNKNOWN_UNIT = re.compile(
    r"[百千万亿][^0-9]{1,6}|.{0,6}(?:[元吨股米克升瓦]/|/[年月日天吨股米人]).{0,6}|[A-Za-z$]{0,4}'000"
    r"|.{0,4}(?<![单本外原民])[元币盾镑]"
    r"|(?![注续附减增亏损负盈正含略税原新旧总净上下中前后预估一二三四五六七八九十])[^\W0-9A-Za-z]"
)
_MARKS = re.compile(r"(?:[-=+*/:,.①-⑳]|(?<=[^附备])注[0-9]?|(?<![0-9])[0-9](?![0-9]))+\Z")
_PER = re.compile(r"每([0-9十]{0,3}股|份|吨|平方米)")
# A heading's last words say what it is: 汇率 is a ratio, but 汇率变动的影响 is not. The first fit counts.
_SORTS = {
    Sort.OTHER: (
        "^(?:附注|注释|注|备注|行次|年度?|月份?|期[间数]|页码?|[Nn]o|[Nn]otes?)[一二三四五六七八九十]{0,3}$",
        "(?:附注|注释|[序编账帐证代型批卡]号|号码|[代编]码|身份证|证件|邮编|联系方式|热线|电话|手机|传真|规格|索引)$",
        "(?:年[份龄限]|(?<!无)[期时]限|限售期|锁定期|账期|寿命|[工账]龄|日期|时间|久期|[天月]数)$",
        "(?:排名|名次|[评等层]级|[评得]分|[倍系指乘]数|(?:募集|分红|会计|所属|到期)年度)$",
    ),
    Sort.PRICE: (
        "^(?!.*(?:计算|用于|用作|率$|比例$|红股|转增|股数)).*每(?:[0-9十]{0,3}股|份|吨|平|人|单位)",
        "^[-(一二)0-9.、]{0,3}(?:基本|稀释|摊薄)(?:[及和与](?:摊薄|稀释))?$|EPS",
        "(?:[单均股售市盘行权予]价|价格|(?:份额|单位)净值|最[高低]价)$",
        "^(?!.*(?:率|比例|量|数)$).*(?:[人户店]均|单位(?:成本|毛利|售价)|平均(?:薪酬|工资|年薪))",
    ),
    Sort.FOREIGN: ("^(?!.*(?:折|人民币)).*(?:外币(?:[金余]额|数)|原币)",),
    Sort.RATIO: (
        "(?:[率比]|比[例重]|幅度|[增降涨跌]幅|增速|进度|[程浓]度|集中度|权重|[利息]差|百分点|RO[AE]|P[EB])"
        "(?:的?(?:变[动化]|增减|范围|区间|合计|平?均值|[上下]限)(?:情况)?)?$",
        "^占(?!用|款)",
    ),
    Sort.CHANGE: (
        "(?:[同环]比|[比较][上去年期同0-9]).*(?:[增减长加少动化]|情况)$",
        "^(?:增减|变[动化]|增长){1,2}(?:情况)?$",
    ),
    Sort.HEADCOUNT: (
        "(?:[人户家次笔个]数|人次)(?:合计)?$",
        "(?:股东|员工|人员|职工|客户|机构|网点|门店|供应商|经销商)的?总?数[量目]?(?:合计)?$",
    ),
    Sort.PEOPLE: ("(?:人员|员工|职工)$",),
    Sort.SHARES: ("(?:股份?总?数[量目]?|持股总?量?|总股本|股本总数|股.{0,8}(?:平均数|数量|数目))(?:合计)?$",),
    Sort.MONEY: (
        "(?:(?<![份名])额|的份额|收入|成本|利润|费用?|资产|负债|[价净市估原]值|资[本金]|款项?|[收损权]益"
        "|现金流量?|支出|毛利|[报薪]酬|准备|溢利|亏损|开支|利息|税|折旧|摊销)(?:[合总小]计)?$",
    ),
    Sort.COUNT: (
        "数量|(?:[产销售存货购用耗电放交易总容重储运吐行机油气水]量|面积|产能|份额|里程|长度|数目)(?:合计)?$",
        # 期末数 and its like are amounts.
        "(?<![期年初末计算额生整少加定面审际动提回销入出比并司账响减])数(?:合计)?$",
    ),
}
_TESTS = [(sort, re.compile("|".join(patterns)).search) for sort, patterns in _SORTS.items()]


@lru_cache(maxsize=1 << 14)
def read_heading(text: str) -> Heading:
    text = text[-LONGEST_HEADING:].replace("(股)公司", "股份有限公司")  # as Taiwan shortens it
    if text not in ("年", "月") and (unit := _unit(text.strip("()[]"))):
        return Heading(unit, Sort.OPEN, only_unit=True)
    brackets = _BRACKET.findall(text)
    words = _BRACKET.sub("", text)
    units = {unit for inside in brackets if (unit := _unit(inside) or _unit_among(inside))}
    tail = None if units or _TRAILING_AMOUNT.search(words) else _TRAILING_UNIT.search(words)
    if tail and (unit := _unit(tail[0])):
        units, words = {unit}, words[: tail.start()]
    if len(units) > 1 or (not units and any(map(_UNKNOWN_UNIT.fullmatch, brackets))):
        return Heading(None, Sort.OTHER)
    words = _MARKS.sub("", words)
    sort = next((sort for sort, test in _TESTS if test(words)), Sort.OPEN)
    if sort is Sort.MONEY and "有限公司-" in words:
        sort = Sort.OPEN  # a shareholder's account, such as 某某有限公司-自有资金
    per = _PER.search(words) if sort is Sort.PRICE else None
    return Heading(units.pop() if units else None, sort, per[1].replace("十", "10") if per else None)


def _unit(text: str) -> Unit | None:
    return parse_unit(_UNIT_WORDS.sub("", text)) if 0 < len(text) <= 24 else None


def _unit_among(words: str) -> Unit | None:
    """As in (年末,元)."""
    units = [unit for word in words.split(",") if (unit := _unit(word))]
    return units[0] if len(units) == 1 else None
