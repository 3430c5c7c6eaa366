"""Currencies, and the units that headings give to bare figures: 万元, 人民币百万元, 千港元, 万股, %."""

import re
from functools import lru_cache
from typing import NamedTuple

from ner_system.text.numerals import parse_number

_NAMES = {
    "CNY": "人民币 RMB CNH ¥",
    "HKD": "港元 港币 港圆 港仙 香港元 香港币 HK$",
    "USD": "美元 美金 美圆 美分 美仙 US$ U.S.$",
    "EUR": "欧元 欧分 €",
    "JPY": "日元 日圆 日币 日本円 日円 JP¥",
    "GBP": "英镑 英币 £",
    "AUD": "澳大利亚元 澳大利亚币 澳洲元 澳洲币 澳元 澳币 AU$ A$",
    "CAD": "加拿大元 加拿大币 加元 加币 CA$ C$",
    "SGD": "新加坡元 新加坡币 新元 新币 坡元 坡币 星币 SG$ S$",
    "NZD": "新西兰元 新西兰币 纽西兰元 纽元 纽币 NZ$",
    "TWD": "新台币 台湾币 台币 NT$ NTD",
    "MOP": "澳门元 澳门币 葡币 MOP$",
    "KRW": "韩国元 韩元 韩币 韩圜 韩圆 ₩",
    "CHF": "瑞士法郎 瑞士币 瑞郎",
    "RUB": "俄罗斯卢布 卢布 俄币",
    "BYN": "白俄罗斯卢布",
    "INR": "印度卢比 印度币 ₹",
    "PKR": "巴基斯坦卢比",
    "LKR": "斯里兰卡卢比",
    "NPR": "尼泊尔卢比",
    "IDR": "印度尼西亚盾 印度尼西亚卢比 印尼盾 印尼卢比 印尼币",
    "THB": "泰国铢 泰铢 泰币",
    "MYR": "马来西亚林吉特 马来西亚令吉 马来西亚币 林吉特 令吉 马来币 马币 RM",
    "VND": "越南盾 越盾 越南币 越币",
    "MMK": "缅甸元 缅元 缅币",
    "LAK": "老挝基普 基普",
    "KHR": "柬埔寨瑞尔",
    "BND": "文莱元",
    "FJD": "斐济元",
    "NAD": "纳米比亚元",
    "JMD": "牙买加元",
    "GYD": "圭亚那元",
    "MNT": "蒙古图格里克 图格里克",
    "KZT": "哈萨克斯坦坚戈 坚戈",
    "BRL": "巴西雷亚尔 雷亚尔 R$",
    "ZAR": "南非兰特 南非币 兰特",
    "NGN": "尼日利亚奈拉 奈拉",
    "EGP": "埃及镑",
    "KES": "肯尼亚先令",
    "BDT": "孟加拉塔卡 塔卡",
    "SEK": "瑞典克朗",
    "NOK": "挪威克朗",
    "DKK": "丹麦克朗",
    "CZK": "捷克克朗",
    "PLN": "波兰兹罗提 兹罗提",
    "HUF": "匈牙利福林",
    "TRY": "土耳其里拉",
    "ILS": "以色列新谢克尔 新谢克尔 谢克尔",
    "PHP": "菲律宾比索 菲律宾币 菲币",
    "MXN": "墨西哥比索",
    "ARS": "阿根廷比索",
    "CLP": "智利比索",
    "AED": "阿联酋迪拉姆",
    "SAR": "沙特里亚尔",
    "QAR": "卡塔尔里亚尔",
    "KWD": "科威特第纳尔",
}
# The other codes are also everyday abbreviations, as PHP and SAR are.
_CODES_IN_USE = (
    "CNY HKD USD EUR JPY GBP AUD CAD SGD NZD TWD MOP KRW CHF RUB INR IDR THB MYR VND BRL ZAR SEK AED"
)
CURRENCIES = {name: code for code, names in _NAMES.items() for name in names.split()}
CURRENCIES |= {code: code for code in _CODES_IN_USE.split()}
CURRENCY = re.compile("|".join(map(re.escape, sorted(CURRENCIES, key=len, reverse=True))))
# Not the yuan, but several countries' currency.
_SHARED_NAMES = "$ 卢比 比索 克朗 法郎 迪拉姆 里亚尔 第纳尔 里拉 先令 当地币 当地货币"
CURRENCY_NAMES = frozenset((*CURRENCIES, *_SHARED_NAMES.split()))
_LONGEST_NAME = max(map(len, CURRENCY_NAMES))
_FIRST_CHARACTERS = frozenset(name[0] for name in CURRENCY_NAMES)
_LAST_PAIRS = frozenset(name[-2:] for name in CURRENCY_NAMES)
UNSURE_CURRENCY = re.compile("|".join(map(re.escape, _SHARED_NAMES.split())))
CENTS = ("港仙", "美分", "美仙", "欧分")
# Powers of ten.
LATIN_SCALES = {
    word: power
    for power, words in (
        *((3, "k thousand"), (4, "w"), (5, "lakh"), (6, "m mn mm mil mln million")),
        *((7, "crore"), (9, "b bn bil bln billion"), (12, "tn trn trillion")),
    )
    for word in words.split()
}
LATIN_SCALE = re.compile(
    rf"(?i:{'|'.join(sorted(LATIN_SCALES, key=len, reverse=True))})"
    r"(?:(?<=ion)s)?(?![a-z²³股]|[A-Z](?![A-Z]{2}))"
)

_MEASURE_WORDS = """
    股 份 张 手 票 人 名 户 家 个 只 件 台 套 辆 艘 架 项 笔 次 人次 片 支 瓶 盒 箱 头 块 条 桶 倍
    吨 公斤 千克 克 毫克 kg 米 公里 千米 升 千升 立方米 米3 m3 m³
    平方米 平米 米2 ㎡ m2 m² 亩 公顷 平方公里 平方呎 平方英尺
    千瓦 千瓦时 兆瓦 度 kW KW MW GW kWh MWh GWh 年 月 个月 天 小时 岁
"""
_MEASURES = frozenset(_MEASURE_WORDS.split())
_SCALED = re.compile(r"([十百千佰仟]?万?亿?)(.*?)(?:/([^\W\d]{1,4}))?")


class Unit(NamedTuple):
    label: str  # MONEY, PERCENT or QUANTITY
    name: str  # an ISO currency, % or a measure word; "" for a 元 that names no currency
    power: int = 0  # of ten
    per: str | None = None


def find_currency(text: str) -> str | None:
    return CURRENCIES[found[0]] if (found := CURRENCY.search(text)) else None


def currency_at(text: str, start: int) -> str:
    """The longest name of a currency that starts there, or ""."""
    if text[start : start + 1] not in _FIRST_CHARACTERS:
        return ""
    names = (text[start : start + length] for length in range(_LONGEST_NAME, 0, -1))
    return next(filter(CURRENCY_NAMES.__contains__, names), "")


def currency_before(text: str, end: int) -> str:
    """The longest name of a currency that ends there, or "". The RM of FIRM is none."""
    if text[max(end - 2, 0) : end] not in _LAST_PAIRS and text[end - 1 : end] not in _LAST_PAIRS:
        return ""
    names = (text[start:end] for start in range(max(end - _LONGEST_NAME, 0), end))
    name = next(filter(CURRENCY_NAMES.__contains__, names), "")
    edge = text[max(end - len(name) - 1, 0) : end][:2] if end > len(name) else ""
    return "" if edge.isascii() and edge.isalpha() else name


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
