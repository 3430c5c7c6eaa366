"""Reads the top holders from the lines of a text dump.

Names and figures wrap so often in this table that its grid is seldom to be had. Each row has one percentage,
though, and its shares must fit that, so the rows are read from their percentages outwards.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise, takewhile
from typing import NamedTuple

from ner_system.facts.kinds import Quote
from ner_system.facts.stated_holders import CHARGES, LIST_ENDS, Number, StatedHolder
from ner_system.text.characters import fold_characters
from ner_system.text.figures import is_well_formed
from ner_system.text.page_furniture import is_page_furniture

_TITLE = re.compile(r"前\s*(?:10|十)\s*[名大](?:普通股)?股东的?持股情况")
_LONGEST_LIST, _INDENTED = 20_000, 8
_LINE, _WORD = re.compile(r"[^\r\n]+"), re.compile(r"\S+")
_PERCENT = re.compile(r"[0-9]{1,2}\.[0-9]{2,4}%?|[0-9]{1,2}(?:\.[0-9])?%")
_DIGITS = re.compile(r"[-+]?[0-9,]*[0-9][0-9,]*")
# The words of the other columns, and the pieces that wrapping leaves of them.
_OTHER_COLUMNS = "|".join(
    (
        *(
            "境内非国有法人",
            "境内国有法人",
            "境内自然人",
            "境内一般法人",
            "境内法人",
            "境外法人",
            "境外自然人",
        ),
        *(
            "国家",
            "国有股东",
            "外资股东",
            "其他",
            "其它",
            "未知",
            "质押",
            "冻结",
            "标记",
            "不适用",
            "、理财产品等",
        ),
    )
)
_HEADER = re.compile(
    "[股东名称性质全序号持有比例总数量报告期内末增减变动情况无限售条件的份押标记或冻结状态普通单位、:()% ]+"
)
_NOTE_MARK = re.compile(r"\(?注 ?[0-9]?\)?\Z")
_WHOLE_NAME = re.compile(
    r"\A[\u4e00-\u9fff]{2,3}\Z|(?:公司|合伙\)|基金|计划|组合|产品|资金|[账专]户|信托|委员会|中心|[沪深局]|LOF\)|(?i:limited|ltd\.?))\Z"
)


class _Word(NamedTuple):
    text: str  # folded
    start: int
    end: int


@dataclass(eq=False)
class _Line:
    name: list[_Word]  # its piece of a holder's name
    rest: list[_Word]
    percent: _Word | None
    after_break: bool  # it is the first of a page

    @property
    def numbers(self) -> list[_Word]:
        return [word for word in self.rest if _DIGITS.fullmatch(word.text)]


def holders_in_lines(text: str) -> Iterator[list[StatedHolder]]:
    """The rows under each title that announces the top holders."""
    for title in _TITLE.finditer(text):
        start = text.find("\n", title.end()) + 1
        stretch = fold_characters(text[start : start + _LONGEST_LIST]) if start else ""
        raw = list(_raw_lines(text[start : start + len(stretch)], stretch, start))
        is_aligned = any(indent >= _INDENTED for indent, _, _ in raw)
        lines = [
            _line(words, after_break, is_aligned and indent >= _INDENTED)
            for indent, words, after_break in raw
        ]
        anchors = [index for index, line in enumerate(lines) if line.percent]
        if anchors and not any(scale + "股" in text[title.start() - 60 : start + 400] for scale in "万千"):
            names = _names(lines, anchors, is_aligned)
            rows = (
                _row(text, lines, at, name, is_aligned)
                for at, name in zip(anchors, names, strict=True)
                if name
            )
            yield list(rows)


def _raw_lines(original: str, folded: str, offset: int) -> Iterator[tuple[int, list[_Word], bool]]:
    """Each line of the list: its indent, its words, and whether a page ended before it."""
    has_rows = after_break = False
    for line in _LINE.finditer(original):
        words = [
            _Word(each[0], offset + each.start(), offset + each.end())
            for each in _WORD.finditer(folded, *line.span())
        ]
        joined = " ".join(word.text for word in words)
        if has_rows and LIST_ENDS.match(joined):
            return
        if is_page_furniture(joined):
            after_break = True
        elif words and not (_HEADER.fullmatch(joined) and (not has_rows or len(joined) > len("质押、冻结"))):
            has_rows = has_rows or any(_PERCENT.fullmatch(word.text) for word in words)
            yield words[0].start - offset - line.start(), words, after_break
            after_break = False


def _line(words: list[_Word], after_break: bool, is_indented: bool) -> _Line:
    percent = next((word for word in words if _PERCENT.fullmatch(word.text)), None)
    count = 0
    while not is_indented and count < len(words) and _is_name_word(words, count, percent):
        count += 1
    return _Line(words[:count], words[count:], percent, after_break)


def _is_name_word(words: list[_Word], at: int, percent: _Word | None) -> bool:
    word, following = words[at], words[at + 1 : at + 2]
    if word is percent:
        return False
    if not word.text.strip("-"):
        return bool(at and following and following[0].text.isalpha())  # in a name that is spaced out
    if _DIGITS.fullmatch(word.text):
        # 沪深 300 交易型, or 稳赢 2 at a line's end, but not a column of figures.
        goes_on = (
            following
            and following[0].start == word.end + 1
            and following[0].text[0] > "z"
            and following[0].text not in _OTHER_COLUMNS
        )
        ends_piece = (
            at
            and words[at - 1].end + 1 == word.start
            and (not following or following[0].start > word.end + 1)
        )
        return (
            word.text.isdigit() and len(word.text) <= 4 and bool(goes_on or (ends_piece and word.text != "0"))
        )
    if len(word.text) == 1:
        is_rest = word.text in "人无" and (at > 0 or not following or bool(percent))
        return not is_rest
    return word.text.rstrip("、") not in _OTHER_COLUMNS or word.text in "理财产品"


def _names(lines: list[_Line], anchors: list[int], is_aligned: bool) -> list[list[_Word]]:
    """A name's lines stand above its figures in a stream of cells, and mostly around them in aligned text."""
    ways: list[Callable[[int, int], int]] = [lambda above, between: 0]
    if is_aligned:
        ways = [min, *ways, lambda above, between: between]
    readings = [_share_out(lines, anchors, way) for way in ways]
    return max(readings, key=lambda names: sum(map(_is_whole, names)))


def _share_out(lines: list[_Line], anchors: list[int], below: Callable[[int, int], int]) -> list[list[_Word]]:
    """`below` gives how many of the name lines between two rows are the upper row's."""
    names = []
    above = [line for line in lines[: anchors[0]] if line.name]
    for at, following in pairwise([*anchors, len(lines)]):
        between = [line for line in lines[at + 1 : following] if line.name]
        own = [word for line in (*above, lines[at]) for word in line.name]
        count = below(len(above), len(between))
        if any(line.after_break for line in lines[at + 1 : following + 1]):
            # The page's end may have cut the name, whose rest then heads the next page.
            longer = (
                [*own, *(word for line in between[:more] for word in line.name)]
                for more in range(count, len(between) + 1)
            )
            is_named = following >= len(lines) or _is_whole(lines[following].name)
            more = next((more for more, name in enumerate(longer, count) if _is_whole(name)), count)
            count = more if more < len(between) or is_named else count
        names.append([*own, *(word for line in between[:count] for word in line.name)])
        above = between[count:]
    return names


def _is_whole(name: list[_Word]) -> bool:
    return bool(_WHOLE_NAME.search(_NOTE_MARK.sub("", "".join(word.text for word in name))))


def _row(text: str, lines: list[_Line], at: int, name: list[_Word], is_aligned: bool) -> StatedHolder:
    line = lines[at]
    assert line.percent

    def quotes(words: list[_Word], supports: str) -> list[Quote]:
        return [Quote(word.start, word.end, text[word.start : word.end], supports) for word in words]

    def counts(readings: list[list[_Word]], supports: str) -> list[Number]:
        joined = (("".join(word.text for word in words), words) for words in readings)
        return [
            Number(Decimal(figure.replace(",", "")), quotes(words, supports))
            for figure, words in joined
            if figure[:1].isdigit() and is_well_formed(figure) and figure.strip("0")
        ]

    above, below = _neighbours(lines, at)
    percent = Number(Decimal(line.percent.text.rstrip("%")), quotes([line.percent], "percent"))
    shares = counts(_share_readings(lines, at, is_aligned), "shares")
    holder = StatedHolder(_written(text, name), quotes(name, "holder"), percent, shares, False)
    later = takewhile(
        lambda each: not each.percent and not (is_aligned and each is not below), lines[at + 1 :]
    )
    for each in (*([above] if above and is_aligned else ()), line, *later):
        for word, following in pairwise(each.rest):
            # Without its commas, or at a wrap, a figure may go on in the next line.
            found = (
                word.text in CHARGES
                and _DIGITS.fullmatch(following.text)
                and counts([[following]], CHARGES[word.text])
            )
            if found and "," in following.text and not _goes_on(each, following, lines, is_aligned):
                holder.charges[CHARGES[word.text]] = found[0]
    return holder


def _share_readings(lines: list[_Line], at: int, is_aligned: bool) -> list[list[_Word]]:
    """The figure before the percentage, else the one after it; each whole, or wrapped over two lines."""
    percent = lines[at].percent
    assert percent
    if is_aligned:
        upper, lower = (each.numbers if each else [] for each in _neighbours(lines, at))
        before = [word for word in lines[at].numbers if word.end < percent.start][-1:]
        after = [word for word in lines[at].numbers if word.start > percent.end][:1]
        wrapped = [[first, second] for first, second in zip(upper, lower, strict=False)]
        return [before, *wrapped[:2], after, lower[:1], upper[:1]]
    stream = [word for line in lines[max(at - 2, 0) : at + 3] for word in (*line.name, *line.rest)]
    index = stream.index(percent)
    before, after = (
        list(takewhile(lambda word: _DIGITS.fullmatch(word.text), words))
        for words in (stream[:index][::-1], stream[index + 1 :])
    )
    return [before[:1], before[:2][::-1], after[:1], after[:2]]


def _neighbours(lines: list[_Line], at: int) -> tuple[_Line | None, _Line | None]:
    """The lines above and below, unless they are rows of their own."""
    above, below = (
        [line for line in lines[index : index + 1] if not line.percent] for index in (at - 1, at + 1)
    )
    return next(iter(above), None), next(iter(below), None)


def _goes_on(line: _Line, word: _Word, lines: list[_Line], is_aligned: bool) -> bool:
    following = lines[lines.index(line) + 1 :][:1]
    rest = following and not following[0].name and not following[0].percent and following[0].rest[0].text
    return not is_aligned and word is line.rest[-1] and bool(rest) and str(rest).startswith(",")


def _written(text: str, name: list[_Word]) -> str:
    """Spaces stay only between Latin words."""
    written = ""
    for word in name:
        piece = text[word.start : word.end]
        written += (
            " "
            * (
                written[-1:].isascii()
                and written[-1:].isalpha()
                and piece[0].isascii()
                and piece[0].isalpha()
            )
            + piece
        )
    return _NOTE_MARK.sub("", written)
