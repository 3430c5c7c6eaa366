"""Tells a short name (砚泊科技) from a generic reference (公司, 发行人, 甲方).

A short name keeps something of its own once the words for kinds of body are taken out, and takes
that from the full name. 发包人 or 交易对方 shares nothing with the name, so no list need hold it.
"""

import re

from ner_system.lexicon.snapshot import BIT_OF, Lexicon
from ner_system.text.words import segment

_KINDS = re.compile(
    "股份有限|有限责任|有限|股份|[子分母孙总]?公司|集团|控股|全资|参股|上市|挂牌|标的|目标|项目|合[资营作伙]|联营|"
    "企业|银行|[总分支]行|(?:中级|高级|人民)*(?:法院|政府|检察院)|(?:证券)?交易所|(?:律师|会计师|评估师?|事务所)|"
    "机构|基金|(?:资管|资产管理|信托)(?:计划|产品)?|管理人|委员会|管委会|医院|学校|大学|研究[院所]|协会|中心|"
    "证券|保险|资产|投资|登记|结算|工厂|^S?[*]?ST(?![A-Z])|"
    r"\b(?i:the|company|group|bank|stock|exchange|holdings?|limited|ltd|co|inc|corporation|fund|trust|of|and)\b"
)
_POINTERS = re.compile("[本该我贵原新各](?=[行所局会院厂司校社方]?$)|^[省市县区州](?=[行所局会院厂]?$)")
_ROLES = re.compile(
    "[甲乙丙丁买卖供需双对]方|(?:[让包标租购易资保押权务手作]方|发行人|[让包标租购荐保押权务请托款资制]人|[销包应]商)[一二三\\d]?$|"
    "股东|对象|联合体|业主|[原被]告|先生|女士|小姐|博士"
)
# What a definition names when the bracket only happens to follow a firm: 向某某公司增资 is never the firm.
_OTHER_THINGS = re.compile(
    "(?:协议书?|合同|项目|事项|交易|股权|股票|转债|债券|报告书?|公告|通知书?|函|章程|办法|规则|指引|方案|董事会|监事会|大会|"
    "[激励股]计划|案)$|[《》]"
)
_LATIN_WORD = re.compile("[A-Za-z0-9]+")
_LONGEST, _LONGEST_LATIN = 20, 40


def own_part(alias: str) -> str:
    """The alias without the words that any body might be called by."""
    return _POINTERS.sub("", _KINDS.sub("", alias)).strip(" .,()")


def could_be_name(alias: str) -> bool:
    if not 2 <= len(alias) <= (_LONGEST_LATIN if alias.isascii() else _LONGEST) or alias.isdigit():
        return False
    own = own_part(alias)
    if len(own) < 2 and (not own or own in "行所局会院厂司校社方"):
        return False
    return not (_ROLES.search(alias) or _OTHER_THINGS.search(alias))


def describes(alias: str, lexicon: Lexicon) -> bool:
    """Whether the alias may only say what kind of body it is: 财务公司, 环保工程公司, 土地中心."""
    if not alias.endswith(("公司", "中心", "基金", "支行", "分行")):
        return False
    words, _ = segment(own_part(alias))
    return "某" in alias or all(
        len(word) > 1 and lexicon.bits.get(word, 0) & BIT_OF["common"] for word in words
    )


def abbreviates(alias: str, name: str) -> bool:
    """Whether the alias takes its own part from the name, in any order (深圳巨烽, 上交所, HKSCC)."""
    own = own_part(alias)
    if own.isascii():
        return _abbreviates_latin(own, name)
    own = _LATIN_WORD.sub(lambda word: word[0] if word[0] in name else "", own) or own
    shared = sum(character in name for character in own)
    return shared == len(own) or (shared >= 2 and 2 * shared >= len(own))


def _abbreviates_latin(own: str, name: str) -> bool:
    words = _LATIN_WORD.findall(name.upper())
    initials = "".join(word[0] for word in words if word not in ("OF", "AND", "THE"))
    first = _LATIN_WORD.search(own)
    return bool(
        first
        and (len(first[0]) > 1 or not name.isascii())
        and (first[0].upper() in words or first[0] in initials)
    )
