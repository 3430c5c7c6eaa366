"""Currencies, and the units that headings give to bare figures: 万元, 人民币百万元, 千港元, 万股, %."""

import re
from functools import lru_cache
from typing import NamedTuple

from ner_system.text.numerals import parse_number

_NAMES = {
    "CNY": "人民币 RMB CNY CNH ¥",
    "HKD": "港元 港币 港圆 港仙 HK$ HKD",
    "USD": "美元 美金 美圆 美分 US$ USD",
    "EUR": "欧元 EUR €",
    "JPY": "日元 日圆 日币 JPY",
    "GBP": "英镑 GBP £",
    "AUD": "澳大利亚元 澳元 澳币 AU$ A$ AUD",
    "CAD": "加拿大元 加元 加币 C$ CAD",
    "SGD": "新加坡元 新加坡币 新元 新币 坡元 S$ SGD",
    "NZD": "新西兰元 纽元 NZD",
    "TWD": "新台币 台币 NT$ TWD",
    "MOP": "澳门元 澳门币 MOP",
    "KRW": "韩元 韩币 韩圜 KRW",
    "CHF": "瑞士法郎 瑞郎 CHF",
    "RUB": "卢布",
    "INR": "印度卢比",
    "PKR": "巴基斯坦卢比",
    "IDR": "印尼盾 印尼卢比",
    "THB": "泰铢",
    "MYR": "马来西亚林吉特 马来西亚令吉 林吉特 令吉 马币",
    "VND": "越南盾",
    "BRL": "巴西雷亚尔 雷亚尔",
    "ZAR": "南非兰特 兰特",
    "BDT": "塔卡",
    "SEK": "瑞典克朗",
    "NOK": "挪威克朗",
    "DKK": "丹麦克朗",
    "PHP": "菲律宾比索",
    "MXN": "墨西哥比索",
    "AED": "阿联酋迪拉姆",
    "SAR": "沙特里亚尔",
}
CURRENCIES = {name: code for code, names in _NAMES.items() for name in names.split()}
CURRENCY = re.compile("|".join(map(re.escape, sorted(CURRENCIES, key=len, reverse=True))))
CENTS = ("港仙", "美分")

_MEASURE_WORDS = """
    股 份 张 手 票 人 名 户 家 个 只 件 台 套 辆 艘 架 项 笔 次 人次 片 支 瓶 盒 箱 头 块 条 桶 倍
    吨 公斤 千克 克 毫克 kg 米 公里 千米 升 千升 立方米 米3 m3 m³
    平方米 平米 米2 ㎡ m2 m² 亩 公顷 平方公里 平方呎 平方英尺
    千瓦 千瓦时 兆瓦 度 kW KW MW GW kWh MWh GWh 年 月 个月 天 小时 岁
"""
_MEASURES = frozenset(_MEASURE_WORDS.split())
_SCALED = re.compile(r"([十百千]?万?亿?)(.*?)(?:/([^\W\d]{1,4}))?")


class Unit(NamedTuple):
    label: str  # MONEY, PERCENT or QUANTITY
    name: str  # an ISO currency, % or a measure word; "" for a 元 that names no currency
    power: int = 0  # of ten
    per: str | None = None


def find_currency(text: str) -> str | None:
    return CURRENCIES[found[0]] if (found := CURRENCY.search(text)) else None


@lru_cache(maxsize=1024)
def parse_unit(text: str) -> Unit | None:
    """The unit that a whole text names, if it names exactly one."""
    if text in ("%", "百分比"):
        return Unit("PERCENT", "%")
    if text in ("百分点", "个百分点"):
        return Unit("PERCENT", "pp")
    if text in ("基点", "个基点", "bp", "BP", "bps"):
        return Unit("PERCENT", "bp")
    if text in _MEASURES:
        return Unit("QUANTITY", text)
    if (measure := text.partition("/"))[0] in _MEASURES and measure[2] in _MEASURES:
        return Unit("QUANTITY", measure[0], 0, measure[2])
    currency = find_currency(text)
    if currency and len({CURRENCIES[name] for name in CURRENCY.findall(text)}) > 1:
        return None
    rest = re.sub("^/|/$", "", CURRENCY.sub("", text).replace(",", "").replace("'000", "千").strip())
    if currency and "/" in text and not text.endswith("元"):
        rest = CURRENCY.sub("", text)
    parts = _SCALED.fullmatch(rest)
    if not parts:
        return None
    scale, name, per = parts.groups()
    times = parse_number(scale)
    power = times.adjusted() if times else 0
    if name == "元" or (currency and not name):
        return Unit("MONEY", currency or "", power - 2 * any(cent in text for cent in CENTS), per)
    return Unit("QUANTITY", name, power, per) if name in _MEASURES and not currency else None
