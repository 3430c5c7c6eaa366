"""Cuts the lines of a plain text into the pieces that may be cells, and says what each line is."""

import re
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from ner_system.readers.text_tables import wording
from ner_system.text.characters import fold_characters
from ner_system.text.page_furniture import is_page_furniture
from ner_system.text.units import CURRENCIES


class Shape(Enum):
    TEXT = auto()
    NUMBER = auto()
    SMALL = auto()  # up to three digits alone: a figure, or the number of a row, note or page
    PERCENT = auto()
    BLANK = auto()  # a dash or 不适用
    NOTE = auto()  # 六、25


class Kind(Enum):
    EMPTY = auto()
    FURNITURE = auto()  # a page's number or running title
    STOP = auto()  # a unit line or tick boxes, which stand above a table and never in it
    FIGURES = auto()
    WORDS = auto()


FIGURES = (Shape.NUMBER, Shape.SMALL, Shape.PERCENT)
_LONGEST_ROW = 600
_RUNNING_LINES = 6  # at the top of a page
_RUNNING_PAGES = 3  # a line that opens or closes so many pages is a running title

_DIGITS = r"[-+(]{0,2}[$¥]?[,.]?\d[\d,.]{0,40}+"
_SHAPES = re.compile(
    r"(?P<SMALL>\d{1,3})"
    r"|(?P<TEXT>(?:19|20)\d\d\.\d\d?\.\d\d?|\d{1,2}(?:\.\d{1,2})*\.|\d{1,2}(?:\.\d{1,2}){2,})"
    rf"|(?P<PERCENT>(?:增[加长]|减少|[上提][升高]|下降)?{_DIGITS}\)?(?:%\)?|个百?分?点?)"
    rf"|(?:增加|减少|上升|下降){_DIGITS})"
    rf"|(?P<NUMBER>{_DIGITS}\)?(?:[十百千]?[万亿])?(?:[港美]?[元股])?)"
    r"|(?P<BLANK>[-/\\]{1,4}|不适用|N/?A)"
    r"|(?P<NOTE>(?:附?注)?\(?[一二三四五六七八九十]{1,3}\)?[、.-]?\(?[\d一二三四五六七八九十]{0,3}[\d)]"
    r"(?:[.、(]+\w{1,2}\)?)?|\d{1,2}\([a-z\d]{1,2}\)|注\d{1,2})"
)
_YEAR = re.compile(r"(?:19|20)\d\d")
_WORD = re.compile("[^ \u200b]+")
_STOP = re.compile(
    r"(?<![制报设工计托资属用位])单 *位 *(?:均?为|:)|币种 *:|[□√☑■] *(?:不?适用|[是否])"
    r"|除.{0,8}[注说]明|以.{2,12}列[示报]"
    r"|编制单位|(?:法定代表|负责)人 *:|(?:代码|简称|编号) *:|\.\.|……|^第.{1,3}[章节]"
)
# What a figure's own word starts with, in 2018 年, 10 名, 1 至 2 年 or 0.54 个百分点.
_AFTER_SMALL = re.compile(r"[年月日个名号至到天人家次岁期季级层楼项条款元股万亿%]")
_AFTER_NUMBER = re.compile(r"(?:[万亿千]?[港美]?[元股]|[万亿%)]|个百?分?点?)(?![\u4e00-\u9fff])")
_BEFORE_NUMBER = re.compile(
    r"(?:[至到前第于含满过的每(~:]|\A(?:增[加长]|减少|[上提][升高]|下降|人民币|[$¥]|RMB|HK\$|US\$))\Z"
)
_DATE_GOES_ON = re.compile(r"\d{1,2}(?: ?[-~至] ?\d{1,2})? ?[月日]")
_SPACED_WORDS = re.compile(
    "项目|合计|小计|总计|金额|比例|附注|注释|资产|负债|账龄|类别|名称|姓名|职务|其他|备注|序号|地区"
)
_NUMERAL = re.compile(r"[-(]?[\d,.]+[%)]{0,2}")
WHOLE_NUMBER = re.compile(r"\(?-?(?:[1-9]\d{0,2}(?:,\d{3})+|0|[1-9]\d*)(?:\.\d+)?\)?%?\)?")
# Not a header or a unit line, which many pages may also open with.
_RUNNING = re.compile(r"(?!单位|项目)(?:\S+(?: \d{4} 年\S*)?|\d{4} 年度|\(.*\))")
_BRACKETED_WORDS = re.compile(r"\((?![一二三四五六七八九十]{1,3}\))[\u4e00-\u9fff%]")
_SCALE = re.compile("[万亿]|[美港欧日]元")
_SHARE_IN_WORDS = re.compile(r"[\d.]+%[\u4e00-\u9fff]")  # 持股 5%以上
_CURRENCY_HEADER = re.compile(r"币[种别](?! *:)(?=\s)")
_HEADER_REACH = 3000  # characters
_LATIN = re.compile(r"[A-Za-z][A-Za-z.,&]*")


@dataclass(slots=True, eq=False)
class Piece:
    start: int
    end: int
    text: str  # in folded characters, without spaces
    line: int
    shape: Shape = Shape.TEXT
    gap: int = 0  # the spaces before it
    tabs: int = 0  # the tabs before it on its line
    opens_line: bool = False
    may_go_on: bool = False  # it may be the rest of the words that end the line before
    labelless: bool = False  # its line starts with a figure
    left: float = 0  # its place on the line, once the table's measure is known
    right: float = 0

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def is_amount(self) -> bool:
        """Whether it is written as no year, code or telephone number is."""
        return self.shape is Shape.PERCENT or (self.shape is Shape.NUMBER and not self.text.isdigit())


@dataclass(slots=True, eq=False)
class Line:
    number: int
    start: int
    end: int
    kind: Kind
    pieces: list[Piece] = field(default_factory=list)
    text: str = ""  # its pieces, run together
    tabs: int = 0


class Lines:
    """The lines of a text. Each is cut up when it is first asked for, since most prose never is."""

    def __init__(self, original: str) -> None:
        self.original = original
        self.text = fold_characters(original.replace("\r\n", " \n"))
        self.starts = [0, *(found.end() for found in re.finditer("\n", self.text)), len(original) + 1]
        self._lines: dict[int, Line] = {}

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, number: int) -> Line:
        if number not in self._lines:
            self._lines[number] = self._read(number)
        return self._lines[number]

    def number_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def _plain(self, number: int) -> str:
        inside = 0 <= number < len(self)
        return (
            " ".join(self.text[self.starts[number] : self.starts[number + 1] - 1].split()) if inside else ""
        )

    def _read(self, number: int) -> Line:
        start, end = self.starts[number], self.starts[number + 1] - 1
        plain = self._plain(number)
        if not plain:
            return Line(number, start, end, Kind.EMPTY)
        if self._is_furniture(number, plain):
            return Line(number, start, end, Kind.FURNITURE)
        if len(plain) > _LONGEST_ROW or _STOP.search(plain):
            return Line(number, start, end, Kind.STOP, text=plain)
        pieces = self._pieces(number, start, end)
        kind = Kind.FIGURES if _has_figures(pieces) else Kind.WORDS if pieces else Kind.EMPTY
        text = "".join(piece.text for piece in pieces)
        return Line(number, start, end, kind, pieces, text, self.original.count("\t", start, end))

    def _is_furniture(self, number: int, plain: str) -> bool:
        if is_page_furniture(plain):
            return True
        if not plain.isdecimal() or len(plain) > 4:
            return number in self._running
        near = (self._plain(self._neighbour(number, step)) for step in (-1, 1))
        return number in self._page_edges or any(map(is_page_furniture, near))

    def _neighbour(self, number: int, step: int) -> int:
        """The nearest line that isn't empty, within half a page."""
        return next((at for at in range(number + step, number + 40 * step, step) if self._plain(at)), number)

    @cached_property
    def _page_edges(self) -> set[int]:
        breaks = [self.number_at(found.start()) for found in re.finditer("\f", self.original)]
        return {at for each in breaks for at in (self._neighbour(each, 1), self._neighbour(each + 1, -1))}

    @cached_property
    def _running(self) -> set[int]:
        """The lines that open many pages in the same words, and the lines below them that do too."""
        running: set[int] = set()
        tops = [self.number_at(found.start()) for found in re.finditer("\f", self.original)]
        least = max(_RUNNING_PAGES, len(tops) // 8)
        for _ in range(_RUNNING_LINES):
            tops = [self._neighbour(top, 1) for top in tops]
            counts = Counter(map(self._plain, tops))
            tops = [
                top for top in tops if counts[text := self._plain(top)] >= least and _RUNNING.fullmatch(text)
            ]
            running.update(tops)
        return running

    def _pieces(self, number: int, start: int, end: int) -> list[Piece]:
        pieces: list[Piece] = []
        at, tabs = start, 0
        tabbed = "\t" in self.original[start:end].strip()  # then spaces part nothing
        for word in _WORD.finditer(self.text, start, end):
            first, last = word.span()
            between = self.original.count("\t", at, first)
            tabs += between
            if pieces and not between and (tabbed or self._belongs(pieces, word[0], first, end)):
                pieces[-1].text += word[0]
                pieces[-1].end = last
            else:
                pieces.append(
                    Piece(first, last, word[0], number, gap=first - at, tabs=tabs, opens_line=not pieces)
                )
            at = last
        _mend_stray_space(pieces)
        for piece in pieces:
            if found := _SHAPES.fullmatch(piece.text):
                piece.shape = Shape[str(found.lastgroup)]
        if pieces and pieces[0].shape is Shape.NOTE and pieces[0].gap < 8:
            pieces[0].shape = Shape.TEXT
        for piece in pieces:
            piece.labelless = pieces[0].shape is not Shape.TEXT
        return pieces

    def _belongs(self, pieces: list[Piece], word: str, start: int, end: int) -> bool:
        """Whether a word is the rest of the piece before it."""
        before, gap = pieces[-1].text, start - pieces[-1].end
        if len(word) == len(before) == 1 and word > "\u4e00" <= before:
            return bool(_SPACED_WORDS.fullmatch(before + word)) or (len(pieces) == 1 and gap < 6)  # 曾 志
        if len(pieces) == 1 and word >= "\u4e00" and gap < 4 and wording.ITEM_START.fullmatch(before):
            return not before.endswith("计")
        if gap > 1:
            return False
        if (
            len(word) == 1
            and word > "\u4e00"
            and self.text[start - 3 : start - 2] == " "
            and before[-1] > "\u4e00"
        ):
            return word not in "男女是否"  # justified, as 地 方 财 政
        if (word in CURRENCIES or before in CURRENCIES) and _CURRENCY_HEADER.search(
            self.text, max(start - _HEADER_REACH, 0), start
        ):
            return False  # it has a column of its own
        if word[0] == "(" and before[0] != "(" and before[-1] > "\u4e00" and _BRACKETED_WORDS.match(word):
            return True  # 金额 (万元), 砚泊地产 (香港) 有限公司
        if before[-1] == ")" and re.fullmatch(r"注\d?", word) and len(pieces) == 1:
            return True
        if before[-1] == ")" and word.endswith("公司") and word.startswith(("有限", "股份")):
            return True
        if before[-1].isdigit():
            if len(pieces) > 1 and _SCALE.match(word):
                return True
            is_small = (
                before[-4:].isdigit()
                if _YEAR.fullmatch(before)
                else not re.search(r"[,.]\d+\Z|\d{4}\Z", before)
            )
            if word[0] in "-~" and _DATE_GOES_ON.match(self.text, start + 1, end) and is_small:
                return True
            return bool((_AFTER_SMALL if is_small else _AFTER_NUMBER).match(word))
        if word[0].isdigit():
            if before[-1] in "年月" and (date := _DATE_GOES_ON.match(self.text, start, end)):
                return date[0][-1] != before[-1]
            if len(word) <= 2 and re.search(r"\d月\Z", before):  # 03 月 03, with 日 on the next line
                return True
            if len(word) == 1 and before.endswith(("注", "Note")) and len(before) > 2:  # a footnote's mark
                return True
            if before.count("(") > before.count(")") or (
                before[-1] > "\u4e00" and _SHARE_IN_WORDS.match(word)
            ):
                return not WHOLE_NUMBER.fullmatch(word) or (len(word) < 4 and "%" not in word)
            counts = word.isdigit() and _AFTER_SMALL.match(self.text, start + len(word) + 1, end)
            is_prefix = _BEFORE_NUMBER.search(before) and (counts or len(before) <= 3 or "%" in word[:-1])
            return bool(is_prefix) and not (before[-1] == ":" and not counts)
        if _LATIN.fullmatch(word) and word != "NA":
            return before == "%" or (not before[-1].isdigit() and before[-1] not in "%)")
        if before[-1].isascii() and before[-1].isalpha():
            return word[0] == "股" or (len(before) < 4 and word >= "\u4e00")  # A 股
        return word[0] == ")" or before[-1] == "(" or (before.count("(") > before.count(")") and before > "9")


def _mend_stray_space(pieces: list[Piece]) -> None:
    """Joins 3,655. and 18. Several such pieces on a line are figures that wrap in their cells."""
    for at in range(len(pieces) - 2, 0, -1):
        figure, decimals = pieces[at : at + 2]
        is_near = (
            decimals.gap == 1 and decimals.tabs == figure.tabs and not _NUMERAL.fullmatch(pieces[0].text)
        )
        if (
            figure.text[-1] == "."
            and is_near
            and re.fullmatch(r"[-(]?[\d,]+\.\d\d[%)]?", figure.text + decimals.text)
        ):
            figure.text, figure.end = figure.text + decimals.text, pieces.pop(at + 1).end
    broken = [
        at
        for at, piece in enumerate(pieces)
        if at and _NUMERAL.fullmatch(piece.text) and not WHOLE_NUMBER.fullmatch(piece.text)
    ]
    if not broken or broken[-1] - broken[0] > 1 or _NUMERAL.fullmatch(pieces[0].text):
        return
    at = broken[0] - (pieces[broken[0]].text[0] in ",.0")
    is_near = at + 1 < len(pieces) and pieces[at + 1].gap == 1 and pieces[at + 1].tabs == pieces[at].tabs
    if is_near and WHOLE_NUMBER.fullmatch(joined := pieces[at].text + pieces[at + 1].text):
        pieces[at].text, pieces[at].end = joined, pieces.pop(at + 1).end


def _has_figures(pieces: list[Piece]) -> bool:
    """Whether figures stand on the line as cells do, and not as in a sentence."""
    figures = [
        at for at, piece in enumerate(pieces) if piece.shape in FIGURES and not _YEAR.fullmatch(piece.text)
    ]
    if (
        figures[:1] == [0]
        and pieces[0].shape is Shape.SMALL
        and (len(pieces) == 1 or pieces[1].shape is Shape.TEXT)
    ):
        del figures[0]
    if not figures:
        return len(pieces) > 2 and all(piece.shape is Shape.BLANK for piece in pieces[-2:])
    words = "".join(piece.text for piece in pieces if piece.shape is Shape.TEXT)
    if not any(mark in words for mark in ",。;") or (figures[-1] == len(pieces) - 1 and len(figures) > 1):
        return True
    last = pieces[figures[-1]]
    return last.gap > 1 or bool(last.tabs) or len(figures) > 2
