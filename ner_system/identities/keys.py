"""The keys that names are compared by, and the kinds of name."""

import hashlib
import re
from functools import lru_cache

from ner_system.audit.encoding import name_key
from ner_system.names.abbreviation import own_part
from ner_system.text.characters import fold_characters

NODE_LENGTH = 16
_PLAIN = str.maketrans("[]{}", "()()", "“”\"'")
_LIMITED = ("股份有限公司", "有限责任公司", "有限公司")
_LEGAL = re.compile(r"(?:有限|责任|股份)公司|合伙\)|(?:limited|ltd|inc|llc|corporation|gmbh|plc|l\.p)\.?$")
_LEGAL_ENDING = re.compile(r"(?:\(?(?:集团|控股)\)?)*(?:股份)?(?:有限)?(?:责任)?公司$")
_ANONYMOUS = re.compile(r"某|[x×*]{2}|^[a-z甲乙丙丁](?:公司|银行|集团|基金|证券)")
# 市国资委, 高新区管委会 and 深圳分公司 are found in many places, or belong to many firms.
_RELATIVE = re.compile(
    r"^(?:[本该我]?[省市县区州镇乡](?!场)|自治[区州县]|(?:经济)?(?:技术)?开发区|高新区|经开区|园区|新区|当地|地方)"
    r"|^(?:(?!银行|公司|证券|保险|集团|会计|律师|电网|联通|移动|电信|国网|[工农中建交招]行).){0,6}(?:[分支]公司|[分支]行|营业部|办事处|分所|分厂)$"
)
# What is left of 科技发展有限公司 or 住房和城乡建设局 says only what such a body does.
_TRADES = re.compile(
    "科技|技术|发展|开发|实业|建设|建筑|工程|管理|咨询|服务|贸易|商贸|进出口|国际|电子|电气|电力|供电|能源|环保|化工|医药|药业|制药|"
    "生物|房地产|置业|物业|地产|财务|租赁|担保|信托|创业|产业|工业|商业|农业|农村|信息|网络|软件|材料|设备|机械|制造|销售|物流|运输|"
    "交通|城市|城乡|住房|国有|国土|资源|监督|监管|行政|工商|市场|财政|税务|[国地]税|公安|环境|保护|规划|水务|水利|劳动|人力|社会|"
    "保障|公积金|质量|安全|生产|改革|发改|国资|经济|科学|公共|交易|土地|储备|招标|采购|合作|海关|仲裁|法|[和与及新局委厅办社厂()]"
)
_OFFSHOOT = re.compile(r"\((国际|香港|亚洲)\)|公司(\w\w)\w*(?:[分支](?:公司|行)|营业部)$")
_STATE_BANK = re.compile("(?:建设|交通|工商|农业|进出口|开发)银行")
_UNNAMED_PERSON = re.compile("某|[x×*]|先生|女士|小姐|博士|^.[总董氏]?$")
_STOCK_CODE = re.compile(r"(?:s[hz]|bj|hk)?[.:]?(\d{1,6})(?:\.(?:s[hzs]|bj|hk|oc))?")


@lru_cache(maxsize=1 << 16)
def key_of(name: str) -> str:
    """The same for either script, any bracket, any width and any letter case."""
    return name_key(fold_characters(name).translate(_PLAIN))


def node_of(*parts: str | None) -> str:
    joined = "\0".join(part or "" for part in parts).rstrip("\0")
    return hashlib.sha256(joined.encode()).hexdigest()[:NODE_LENGTH]


def stock_code_in(key: str) -> str | None:
    """600519 for 600519.sh, and 00700 for 700.hk."""
    found = _STOCK_CODE.fullmatch(key)
    return found[1].zfill(5) if found else None


def is_legal(key: str) -> bool:
    return bool(_LEGAL.search(key))


def can_be_listed(key: str, code: str) -> bool:
    """On the mainland only a 股份有限公司 has shares. Hong Kong's five-digit codes go to any firm."""
    return key.endswith(("股份有限公司", "股份公司")) or (len(code) < 6 and is_legal(key))


@lru_cache(maxsize=1 << 16)
def is_generic(key: str) -> bool:
    """Whether many bodies could be called so: 财务公司, 市政府, 某银行, or a piece such as 科技有限公司."""
    if _ANONYMOUS.search(key) or (not is_legal(key) and _RELATIVE.search(key)):
        return True
    return not _TRADES.sub("", own_part(key)) and not _STATE_BANK.match(key)


def is_offshoot(key: str, short_key: str) -> bool:
    """Whether the short name is more likely the parent's: 博时基金 for 博时基金(国际)有限公司."""
    found = _OFFSHOOT.search(key)
    return bool(found and found[found.lastindex or 0] not in short_key)


def is_branch(key: str) -> bool:
    return key.endswith(("分公司", "支公司", "分行", "支行", "营业部"))


def is_unnamed_person(key: str) -> bool:
    return bool(_UNNAMED_PERSON.search(key))


def stem(key: str) -> str:
    """A name without its legal form: 杭州砚泊科技 for 杭州砚泊科技(集团)股份有限公司."""
    return _LEGAL_ENDING.sub("", key)


def as_listed(stock_name: str) -> str:
    """华夏银行股份有限公司 for 华夏银行, and 歌尔股份有限公司 for 歌尔股份."""
    return stock_name.removesuffix("股份") + _LIMITED[0]


def stock_names_of(key: str) -> list[str]:
    """The reverse of `as_listed`."""
    return [key.removesuffix(_LIMITED[0]), key.removesuffix("有限公司")] if key.endswith(_LIMITED[0]) else []


def other_forms(key: str) -> list[str]:
    """The same name with another legal form, as before or after a firm issues shares."""
    ending = next((each for each in _LIMITED if key.endswith(each)), None)
    return [key.removesuffix(ending) + each for each in _LIMITED if each != ending] if ending else []
