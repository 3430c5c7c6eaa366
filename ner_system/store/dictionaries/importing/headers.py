"""Finds the header of an import file, and what each of its columns holds."""

import re
import unicodedata
from typing import NamedTuple

from ner_system.store.dictionaries.importing.sheets import HEAD_ROWS, Rows
from ner_system.text.characters import fold_characters

_OFFICIAL = "A股简称 证券简称 股票简称 证券名称 股票名称 股份名称 股份简称"
# Where a file has two headers of one field, the one that is named first here is taken.
_HEADERS = {
    "word": "word words entry entries term terms 词 词条 词语 词汇 单词",
    "short": f"{_OFFICIAL} 公司简称 企业简称 机构简称 简称 中文简称"
    " shortname stockname securityname abbreviation abbr",
    "name": "name names 名称 姓名 人名 名字 地名 片名 电影名 电影名称 影片名称 剧名 标题"
    " 公司名称 公司名 企业名称 机构名称 单位名称 中文名称 实体 公司 企业 机构 人物 地点 电影"
    " title companyname personname placename company person place film institution entity",
    "full_name": "fullname 全称 全名 公司全称 企业全称 机构全称 中文全称 公司中文全称 公司中文名称"
    " legalname companyfullname",
    "codes": "codes A股代码 证券代码 股票代码 股份代号 股份代码 code stockcode stockcodes securitycode"
    " 公司代码 代码 代号 tscode symbol ticker 港股代码 H股代码",
    "market": "market exchange 市场 交易所 上市交易所 交易市场 上市地",
    "as_of": "asof asofdate 截至日期 截止日期 数据日期 更新日期",
    "mode": "mode 模式",
    "ambiguous": "ambiguous 歧义 有歧义",
    "note": "note notes comment comments remark remarks 备注 说明 注释",
    "kind": "kind",
    "hong_kong_name": "hongkongname 香港全称 港股公告中的全称",
    "taiwan_name": "taiwanname 台湾全称",
    "short_names": "shortnames aliases alias 别名 别称 其他简称 扩位证券简称 扩位简称",
    "former_names": "formernames formername formershortnames formershortname formerfullname formerfullnames"
    " oldname 曾用名 曾用名称 曾用简称 曾用全称 历史名称 原名 原名称 原简称 旧称",
    "b_code": "B股代码",
    "b_short": "B股简称",
}
_NAMING = ("word", "short", "name", "full_name")
_LISTS = ("short_names", "former_names")
_BRACKETED = re.compile(r"(?<=.)[(\[].*[)\]]$")


def _plain(cell: str) -> str:
    text = fold_characters(unicodedata.normalize("NFKC", cell[:60])).lower().strip()
    return re.sub(r"[\W_]+", "", _BRACKETED.sub("", text))


_FIELD_OF = {
    _plain(header): (field, rank)
    for field, headers in _HEADERS.items()
    for rank, header in enumerate(headers.split())
}


class Header(NamedTuple):
    row: int  # -1 in a word list, which has none
    cells: list[str]
    columns: dict[str, int]  # by field; `word` is always there
    lists: dict[str, list[int]]  # the columns of short_names and of former_names

    @property
    def official(self) -> bool:
        return self.row >= 0 and _plain(self.cells[self.columns["word"]]) in _plain_set(_OFFICIAL)

    @property
    def of_stocks(self) -> bool:
        return "codes" in self.columns or self.official

    @property
    def ignored(self) -> list[str]:
        used = {*self.columns.values(), *(index for each in self.lists.values() for index in each)}
        return [
            "".join(cell.split())
            for index, cell in enumerate(self.cells)
            if index not in used and cell.strip()
        ]


WORD_LIST = Header(-1, [""], {"word": 0}, {})


def find_header(rows: Rows, word_column: str | None) -> Header | None:
    """The row near the top with the most headers that we know, a name's among them."""
    found = [header for at in range(min(len(rows), HEAD_ROWS)) if (header := _read(rows, at, word_column))]
    return max(found, key=score, default=None)


def score(header: Header | None) -> int:
    return len(set(header.columns.values())) + len(header.lists) if header else 0


def _read(rows: Rows, at: int, word_column: str | None) -> Header | None:
    ranked = sorted(
        (*_FIELD_OF[name], index) for index, name in enumerate(map(_plain, rows[at])) if name in _FIELD_OF
    )
    columns: dict[str, int] = {}
    lists: dict[str, list[int]] = {}
    for field, _, index in ranked:
        if field in _LISTS:
            lists.setdefault(field, []).append(index)
        else:
            columns.setdefault(field, index)
    if word_column is not None:
        chosen = [index for index, cell in enumerate(rows[at]) if _plain(cell) == _plain(word_column)]
    else:
        chosen = [columns[field] for field in _NAMING if field in columns]
    if not chosen:
        return None
    short, name = columns.pop("short", None), columns.pop("name", None)
    if short is not None and short != chosen[0]:
        lists.setdefault("short_names", []).append(short)
    elif short is not None and name is not None:
        columns.setdefault("full_name", name)  # 公司名称 beside 简称
    if "kind" in columns and "ambiguous" not in columns:
        del columns["kind"]  # not our export, so somebody else's idea of a kind
    return Header(at, rows[at], columns | {"word": chosen[0]}, lists)


def _plain_set(headers: str) -> set[str]:
    return set(map(_plain, headers.split()))
