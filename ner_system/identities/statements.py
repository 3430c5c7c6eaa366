"""Finds what a filing says about who is who: changes of name, credit codes, and who works where."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ner_system.entities import Entity
from ner_system.text.characters import fold_characters

ORGANISATIONS = ("COMPANY", "INSTITUTION")
_LONGEST_GAP = 160
_NEAR = 24  # characters before or after a pair of names that are read with it

_QUOTE = '[“”"]?'
_WHEN = r"(?:已?于?[\d〇○零一二三四五六七八九十]{2,4}年(?:\w{1,2}月)?(?:\w{1,3}日)?起?,?)?"
_DEFINED = r"(?:\((?:以?下)?简?称[^()]{1,30}\))?"
_NOW = rf"(?:现在?|后来?|目前|其后|之后|随后)?已?经?{_WHEN}(?:正式|依法|拟|将)?"
_CHANGED = (
    rf"(?:更名|改名|易名|(?:公司|企业|其)?(?:中文)?名称{_WHEN}已?(?:变更|更改)"
    r"|(?:变更|更改)(?:公司)?名称|整体(?:变更|改制))"
)
# A更名为B; A(现名B); A,2019年3月名称变更为B
_BECAME = re.compile(
    rf"{_QUOTE}{_DEFINED}[(,]?{_NOW}(?:{_CHANGED}[为成]|改称为?|现名称?为?|现称为?|[变]?更后的?(?:公司)?名称为?):?{_QUOTE}"
)
# 名称由A变更为B. Without 名称, it is a shareholder or a contractor that has changed.
_NAME_FROM = re.compile(rf"(?:名称|全称|简称)已?拟?将?(?:正式)?(?:由|从)(?:原来的|原)?:?{_QUOTE}$")
_CHANGED_TO = re.compile(rf"{_QUOTE},?(?:正式)?(?:变更|更改|改|更名|修改)为:?{_QUOTE}")
# 变更前名称:A 变更后名称:B
_LABEL = "的?(?:公司|企业)?(?:中文)?(?:名称|全称)为?:?"
_OLD_LABEL, _NEW_LABEL = (
    re.compile(rf"(?:变更前|原){_LABEL}{_QUOTE}$"),
    re.compile(rf"{_QUOTE}[,;。]?(?:变更后|新|现){_LABEL}{_QUOTE}"),
)
# B(原名A); B(以下简称“b”,曾用名A); B(原A)
_OPENS = rf"{_QUOTE}{_DEFINED}(?:\((?:(?:以?下)?简?称[^()]{{1,30}}[,;])?|,)?"
_WAS = re.compile(
    rf"{_OPENS}(?:(?:原|曾用|前|旧)(?:公司|企业)?(?:名称?|称)|更名前的?(?:名称)?|(?<=\()原)[为是]?:?{_QUOTE}"
)
_CAME_FROM = re.compile(rf"{_OPENS}[系是]?由原?{_QUOTE}")
_BY_RENAMING = re.compile(rf"{_QUOTE}{_DEFINED}{_WHEN}(?:更名|改名|整体变更)(?:而来|而成|设立|成立)")
_PREDECESSOR = re.compile(rf"{_OPENS}[的其]?前身[为是系]?:?{_QUOTE}")
# In 原名A的子公司 or 更名为A第一分公司, the name that was found is only the start of the one meant.
_GOES_ON = re.compile(
    rf"{_QUOTE}(?:的?(?:全资|控股)?子公司|下属|所属|旗下|\w{{0,6}}(?:[分支](?:公司|行|所|厂)|部|中心))"
)
# In 某设计院划入A,后更名为B it is the institute that was renamed.
_OBJECT_OF = re.compile(rf"(?:[划并归转加]入|划归|隶属于?|[给予与和及]){_QUOTE}$")
_MERGED_WITH = re.compile(rf"{_QUOTE}(?:[与和及]|、[^。()]{{2,40}}(?:合并|重组))")
_AMONG_OTHERS = re.compile(rf"{_QUOTE}[、与和及]")

_CREDIT_CODE_FOLLOWS = re.compile(r"信用代码(?:/\w{2,6})?(?:号码?)?[为是]?[:|]*[“\"]?$")
_INTRODUCED = re.compile(r"(?:名称|[甲乙丙]方|全称)[:|]*$")
_HOLDS_POST = re.compile(
    rf"{_QUOTE}{_DEFINED}[(,]?的?(?:法定代表人|副?董事长|(?:独立|执行)?董事|副?总经理|副?总裁|监事|实际控制人|财务总监|董事会秘书)[为是:]?"
)


class Said(NamedTuple):
    kind: str
    subject: Entity  # the earlier name, the firm with the code, or the person
    other: Entity


def find_statements(text: str, entities: list[Entity]) -> Iterator[Said]:
    names = [each for each in entities if each.label in (*ORGANISATIONS, "PERSON", "CREDIT_CODE")]
    firms = [each for each in names if each.label in ORGANISATIONS and not _is_being_defined(each)]
    for first, second in pairwise(firms):
        if said := _renaming(text, first, second):
            yield said
    firm = None
    for entity in names:
        if entity.label in ORGANISATIONS:
            firm = firm if _is_being_defined(entity) else entity
        elif firm and entity.start - firm.end <= _LONGEST_GAP:
            gap = _plain(text, firm.end, entity.start)
            if entity.label == "PERSON":
                if _HOLDS_POST.fullmatch(gap):
                    yield Said("works_at", entity, firm)
            elif entity.value and _CREDIT_CODE_FOLLOWS.search(gap) and _owns_code(text, firm, gap):
                yield Said("credit_code", firm, entity)
                firm = None


def _plain(text: str, start: int, end: int) -> str:
    return "".join(fold_characters(text[max(start, 0) : end]).split())


def _is_being_defined(name: Entity) -> bool:
    """The short name inside (以下简称“…”), which stands between a firm and what is said of it."""
    return any(
        item.get("form") == "bracket" and item["start"] < name.start < item["end"]
        for item in name.evidence
        if item["origin"] == "alias"
    )


def _renaming(text: str, first: Entity, second: Entity) -> Said | None:
    if second.start - first.end > _LONGEST_GAP:
        return None
    gap = text[first.end : second.start]
    if not any(cue in gap for cue in "名称稱原更改由身"):
        return None
    gap = _plain(gap, 0, len(gap))
    before, after = (
        _plain(text, first.start - _NEAR, first.start),
        _plain(text, second.end, second.end + 2 * _NEAR),
    )
    is_cut = any(
        name.text.count("(") + name.text.count("（") != sum(map(name.text.count, ")）"))
        for name in (first, second)
    )
    if is_cut or _GOES_ON.match(after) or (gap.startswith(",") and _OBJECT_OF.search(before)):
        return None
    if (
        _BECAME.fullmatch(gap)
        or (_CHANGED_TO.fullmatch(gap) and _NAME_FROM.search(before))
        or (_NEW_LABEL.fullmatch(gap) and _OLD_LABEL.search(before))
    ):
        # A与B合并后更名为C, or A、B更名为C、D
        is_listed = before.rstrip('“"').endswith("、") and after.lstrip('”"').startswith("、")
        return None if is_listed else Said("renamed", first, second)
    if _WAS.fullmatch(gap) or (_CAME_FROM.fullmatch(gap) and _BY_RENAMING.match(after)):
        # B(原A和C合并而成), and a firm that took over from a ministry: 铁路总公司(原铁道部)
        is_successor = _MERGED_WITH.match(after) or (gap.endswith("(原") and first.label != second.label)
        return Said("predecessor" if is_successor else "renamed", second, first)
    if _PREDECESSOR.fullmatch(gap) and not _AMONG_OTHERS.match(after):
        return Said("predecessor", second, first)
    return None


def _owns_code(text: str, firm: Entity, gap: str) -> bool:
    """The code follows at once, or the firm heads a profile. A shareholder named inside one doesn't."""
    if len(gap) <= _NEAR and "。" not in gap:
        return (
            not _plain(text, firm.start - _NEAR, firm.start)
            .rstrip(":|")
            .endswith(("股东", "机关", "单位", "人"))
        )
    return bool(_INTRODUCED.search(_plain(text, firm.start - _NEAR, firm.start))) and "名称" not in gap
