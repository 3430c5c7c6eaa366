"""Finds the header of an import file, and what each of its columns holds."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from ner_system.store.dictionaries.importing.sheets import HEAD_ROWS, Rows
from ner_system.text.characters import fold_characters

# What a user may say that a column holds.
MAPPABLE = (
    *("word", "full_name", "codes", "short_names", "former_names", "market", "as_of", "mode", "ambiguous"),
    *("note", "hong_kong_name", "taiwan_name", "b_code", "b_short", "ignore"),
)

_STOCK_NAMES = "A股简称 证券简称 股票简称 证券名称 股票名称 股份名称 股份简称 港股简称 H股简称"
_PLAIN_CODES = "code 公司代码 企业代码 代码 代号"  # as often a client's number as a stock code
# Where a file has two headers of one field, the one that is named first here is taken.
_HEADERS = {
    "word": "word words entry entries term terms 词 词条 词语 词汇 单词",
    "short": f"{_STOCK_NAMES} 公司简称 企业简称 机构简称 简称 中文简称"
    " shortname stockname securityname abbreviation abbr",
    "name": "公司名称 公司名 企业名称 机构名称 单位名称 companyname 姓名 人名 personname 地名 placename"
    " 片名 电影名 电影名称 影片名称 剧名 name names 名称 名字 中文名称 实体 公司 企业 机构 单位"
    " 人物 地点 电影 company person place film institution entity title 标题",
    "full_name": "fullname 全称 全名 公司全称 企业全称 机构全称 中文全称 公司中文全称 公司中文名称"
    " legalname companyfullname",
    "codes": "codes A股代码 证券代码 股票代码 上市代码 上市公司代码 股份代号 股份代码 股份编号"
    " stockcode stockcodes securitycode tscode symbol ticker 港股代码 港股代号 H股代码 H股代号"
    f" {_PLAIN_CODES}",
    "market": "market exchange 市场 交易所 上市交易所 交易市场 上市地",
    "as_of": "asof asofdate 截至日期 截止日期 数据日期 更新日期",
    "mode": "mode 模式",
    "ambiguous": "ambiguous 歧义 有歧义",
    "note": "note notes comment comments remark remarks 备注 说明 注释",
    "hong_kong_name": "hongkongname 香港全称",
    "taiwan_name": "taiwanname 台湾全称",
    "short_names": "shortnames aliases alias 别名 别称 其他简称 扩位证券简称 扩位简称",
    "former_names": "formernames formername formershortnames formershortname formerfullname formerfullnames"
    " oldname 曾用名 曾用名称 曾用简称 曾用全称 历史名称 原名 原名称 原简称 原全称 旧称",
    "b_code": "B股代码",
    "b_short": "B股简称",
    "kind": "kind",
    "dictionary": "dictionary",
    "fingerprint": "fingerprint",
}
_EXPORT_ONLY = ("kind", "dictionary", "fingerprint")
_NAMING = ("word", "short", "name", "full_name")
_LISTS = ("short_names", "former_names")
_OF_STOCKS = ("codes", "b_code", "b_short", "market")
_FIRMS = ("company", "institution")
# Whose name a header gives. A header that says nothing of it suits every dictionary.
_SUBJECTS = (
    (("person",), "姓名|人名|人物|联系人|负责人|经理|法人代表|代表人|person|contact"),
    (("place",), "地名|地点|place"),
    (("film",), "片名|电影|影片|剧名|film"),
    (_FIRMS, "公司|企业|机构|单位|证券|股票|股份|[abh港]股|company|institution|stock|security"),
)
# Headers are made up freely: 客户名称, 供应商全称, 被投企业, Client name.
_PARTY = (
    "客户|供应商|供货商|经销商|承包商|发行人|借款人|债务人|担保人|对手方?|对方|合作方|关联方|标的|主体|股东|会员|商户"
    "|公司|企业|机构|单位|client|customer|supplier|vendor|issuer|counterparty|borrower|company|firm|organi[sz]ation"
)
_MADE_UP = (
    ("former_names", re.compile(r"(?:曾用|原|旧|变更前|更名前)\w{0,4}(?:名称?|简称|全称)|\w{1,4}曾用名")),
    (
        "full_name",
        re.compile(
            rf"\w{{0,4}}(?:{_PARTY})(?:中文)?(?:全称|全名|fullname|legalname)|(?:现|新|工商|注册)全称"
        ),
    ),
    ("short", re.compile(rf"\w{{0,4}}(?:{_PARTY})(?:中文)?(?:简称|shortname)|[现新](?:证券)?简称")),
    ("name", re.compile(rf"\w{{0,4}}(?:{_PARTY})(?:中文)?(?:名称?|names?)|[现新]名称|\w{{1,4}}姓名")),
    ("name", re.compile(rf"(?:上市|被投|往来|合作|目标|关联)?(?:{_PARTY})s?")),
)
# Columns of another party than the row's own: 母公司名称, 所属单位, 英文全称.
_OTHER_PARTY = re.compile("母公司|所属|上级|控股股东|保荐|审计|经办|开户|英文|english|parent")
_LAST = len(_HEADERS["name"].split())  # the rank after every header above
_BRACKETED = re.compile(r"(?<=.)[(\[].*[)\]]\W*$")
_LONGEST_HEADER = 60
# The columns that mark an exchange's list as published: Shenzhen's, Shanghai's and Hong Kong's.
_EXCHANGE_LAYOUTS = (
    "板块 公司全称 英文名称 A股代码 A股简称",
    "A股代码 B股代码 证券简称 扩位证券简称",
    "股份代号 股份名称 分类 次分类 买卖单位",
)


class Layout(NamedTuple):
    """A user's word on how to read a file."""

    columns: Mapping[str, str] = {}  # a header, or `#3` for the third column, to one of MAPPABLE
    header_row: int | None = None  # from 1; 0 if there is none


class Header(NamedTuple):
    row: int  # -1 if there is none
    cells: list[str]
    columns: dict[str, int]  # by field; `word` is always there
    lists: dict[str, list[int]]  # the columns of short_names and of former_names
    mapped: frozenset[str] = frozenset()  # the fields that the user chose a column for
    first_row: int = 0  # of the words, in a list without a header

    @property
    def of_an_exchange(self) -> bool:
        names = set(map(plain, self.cells))
        return any(_plain_set(layout) <= names for layout in _EXCHANGE_LAYOUTS)

    @property
    def of_stocks(self) -> bool:
        return "codes" in self.columns or plain(self.of("word")) in _plain_set(_STOCK_NAMES)

    @property
    def has_plain_codes(self) -> bool:
        """Whether nothing says that the codes are stock codes."""
        unsaid = self.mapped.isdisjoint({"codes"}) and not re.search(
            "股|证券|stock", self.of("codes").lower()
        )
        return unsaid and plain(self.of("codes")) in _plain_set(_PLAIN_CODES)

    @property
    def fields(self) -> dict[int, str]:
        """The field of each column that is read."""
        listed = {index: name for name, indexes in self.lists.items() for index in indexes}
        return listed | {index: name for name, index in self.columns.items()} | {self.columns["word"]: "word"}

    def of(self, field: str) -> str:
        return self.cells[self.columns[field]].strip() if field in self.columns else ""


def find_header(rows: Rows, dictionary: str, layout: Layout) -> Header | None:
    """The row near the top with the most headers that we know, a name's among them."""
    if layout.header_row == 0:
        return _read([""] * max(map(len, rows[:HEAD_ROWS]), default=0), -1, dictionary, layout)
    wanted = range(HEAD_ROWS) if layout.header_row is None else [layout.header_row - 1]
    found = (_read(rows[at], at, dictionary, layout) for at in wanted if at < len(rows))
    return max(filter(None, found), key=lambda each: (score(each), _filled(each.cells)), default=None)


def score(header: Header | None) -> int:
    return len(header.fields) if header else 0


def other_dictionary(rows: Rows, dictionary: str) -> tuple[str, str] | None:
    """A header of names that belong in another dictionary, and that dictionary."""
    for other in ("company", "person", "place", "film"):
        if other != dictionary and (header := find_header(rows, other, Layout())):
            return header.of("word"), other
    return None


def column_key(cells: list[str], index: int) -> str:
    """How a Layout names a column."""
    name = "".join(cells[index].split())[:_LONGEST_HEADER] if index < len(cells) else ""
    unique = plain(name) and list(map(plain, cells)).count(plain(name)) == 1
    return name if unique and not name.startswith("#") else f"#{index + 1}"


def plain(cell: str) -> str:
    """A header without its width, case, script, spacing and bracketed hint."""
    text = fold_characters(unicodedata.normalize("NFKC", cell[:_LONGEST_HEADER])).lower().strip()
    return re.sub(r"[\W_]+", "", _BRACKETED.sub("", text))


def mapped_columns(cells: list[str], layout: Layout) -> dict[str, int]:
    """The column of each of the layout's keys that this row has."""
    names = list(map(plain, cells)) if layout.columns else []
    found = {}
    for key in layout.columns:
        if re.fullmatch(r"#[1-9]\d{0,4}", key):
            found[key] = int(key[1:]) - 1
        elif plain(key) and plain(key) in names:
            found[key] = names.index(plain(key))
    return {key: index for key, index in found.items() if index < len(cells)}


def _read(cells: list[str], at: int, dictionary: str, layout: Layout) -> Header | None:
    chosen = {index: layout.columns[key] for key, index in mapped_columns(cells, layout).items()}
    known = ((_field_of(plain(cell), dictionary), index) for index, cell in enumerate(cells) if cell)
    ranked = [(*field, index) for field, index in known if field and chosen.get(index, "word") == "word"]
    ranked += [(field, -1, index) for index, field in chosen.items() if field != "ignore"]
    columns: dict[str, int] = {}
    lists: dict[str, list[int]] = {}
    for field, _, index in sorted(ranked):
        if field in _LISTS:
            lists.setdefault(field, []).append(index)
        else:
            columns.setdefault(field, index)
    word = next((columns[field] for field in _NAMING if field in columns), None)
    if word is None or ("word" in layout.columns.values() and "word" not in chosen.values()):
        return None
    short, name = columns.pop("short", None), columns.pop("name", None)
    if short is not None and short != word:
        lists.setdefault("short_names", []).append(short)
    elif short is not None and name is not None:
        columns.setdefault("full_name", name)  # 公司名称 beside 简称
    if (
        "kind" not in columns or "ambiguous" not in columns
    ):  # not our export, so somebody else's idea of a kind
        columns = {field: index for field, index in columns.items() if field not in _EXPORT_ONLY}
    if dictionary not in _FIRMS and "kind" not in columns:
        columns = {
            field: index for field, index in columns.items() if field not in _OF_STOCKS or index in chosen
        }
    return Header(at, cells, columns | {"word": word}, lists, frozenset(chosen.values()))


def _field_of(name: str, dictionary: str) -> tuple[str, int] | None:
    """The field under a header, and the header's rank among those of that field."""
    found = _known_headers().get(name)
    # In a list of common words, 股东 is one of them.
    if found is None and dictionary != "common" and not _OTHER_PARTY.search(name):
        made_up = ((field, rank) for rank, (field, form) in enumerate(_MADE_UP) if form.fullmatch(name))
        found = next(((field, _LAST + rank) for field, rank in made_up), None)
        if found and found[0] == "name" and not name.isascii() and name.endswith("名称"):
            found = (
                "name",
                _known_headers()["name"][1] - 1,
            )  # 客户名称 says more than 名称, and less than 姓名
    if found and found[0] in _NAMING and dictionary != "common":
        suited = next((each for each, signs in _SUBJECTS if re.search(signs, name)), (dictionary,))
        return found if dictionary in suited else None
    return found


@cache
def _known_headers() -> dict[str, tuple[str, int]]:
    return {
        plain(header): (field, rank)
        for field, headers in _HEADERS.items()
        for rank, header in enumerate(headers.split())
    }


@cache
def _plain_set(headers: str) -> frozenset[str]:
    return frozenset(map(plain, headers.split()))


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)
