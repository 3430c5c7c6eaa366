"""Finds a filing's title, without the issuer's name in front of it."""

import re
from collections.abc import Iterator
from itertools import islice
from string import digits

from ner_system.entities import Candidate
from ner_system.names.header import Heading
from ner_system.text.folding import Folded
from ner_system.text.sentences import Span
from ner_system.winners import between

_KINDS = (
    "公告书?|公布|公示|报告书?|通知书?|通告|通函|说明书?|意向书|意见书?|决定书?|[预议方]案|计划|快报|预告|决议|章程|"
    "制度|规则|细则|办法|的规定|的分析|声明|回复|[询注示诺的]函|名单|记录表|批复"
)
_VERSION = r"(?:\n?(?:\((?!\[?\d{4}[\])])[^()\n]{1,14}\)|摘要|概要|正文|全文|草案))"
_BODY_OPENS = r"本公司|本行|公司及|公司董事会|重要|特别提示|(?:证券|股票)(?:代码|简称)|经查|当事人|致:|一、"
_NUMBER_OR_DATE = r"\w?\(?[\[(]\d{4}[\])]\d|\d{4}-\d\d-\d\d"
_TITLE = re.compile(
    rf"(?!第.{{1,2}}[章节])(?:[^。,:;]|(?<=\d),){{0,120}}?(?:{_KINDS}){_VERSION}{{0,3}}"
    rf"(?=\d?\n(?!的|之|及|暨|实施考核)|\Z|{_BODY_OPENS}|{_NUMBER_OR_DATE})"
)
# A cover's date, or a preface on a line of its own, is never part of the title.
_PAST_THE_TITLE = re.compile(r"(?:\A|\n)(?:声明|[^\n]{4}年[^\n]{1,2}月)(?:\n|\Z)")
# Header fields, page numbers and Hong Kong's lines of small print.
_NO_TITLE = re.compile(
    r"(?:[^\n:]{0,8}(?:代码|简称|编号|代号|上市地点?|券商|网址):[^\n]*|[\W\d]*|[^\n]*(?:http|www\.)[^\n]*|"
    r"\([^\n]*\)|(?:证券|股票|公司)(?:代码|简称)[^\n]*)(?:\n|\Z)"
)
_PLAIN_LINES = re.compile(
    rf"(?:(?!{_BODY_OPENS}|兹提述|[^\n]*(?:保荐人|协调人))[^\n。,:]{{2,80}}\n|及\n){{1,5}}"
)
_LINE = re.compile("[^\n]+")
_FIRST_LINES, _COVER = 12, 800
_BARE_KIND = 4  # 自愿公告 and 内幕消息 only lead the title


def find_title(
    folded: Folded, winners: list[Candidate], heading: Heading, issuer: Candidate | None
) -> Span | None:
    text = folded.text
    name = text[issuer.start : issuer.end] if issuer else None
    if heading.code and len(heading.code) == 5:
        return _hong_kong_title(text, heading.code_end, name)
    for start in _starts(text, winners, heading, name):
        start = _skip_small_print(text, start + text.startswith("\n", start))
        # A cover repeats the issuer's name, and the title ends before it.
        again = text.find(name, start + 1, start + _COVER) if name else -1
        last = start + len(text[start:again].rstrip(digits)) if again > 0 else 0  # before a page's number
        found = (last and _TITLE.fullmatch(text, start, last)) or _TITLE.match(text, start)
        if found and not _PAST_THE_TITLE.search(found[0]):
            return _without_names(text, found.span(), name)
    return None


def _starts(text: str, winners: list[Candidate], heading: Heading, name: str | None) -> Iterator[int]:
    """Where a title may start, the likeliest first."""
    names = [each for each in between(winners, 0, _COVER) if text[each.start : each.end] == name]
    if names and not text.endswith(("关于", "关于\n"), 0, names[0].start):
        # What stands above the stock header is often a running header.
        inside = [each.end for each in names if each.end <= heading.end]
        yield from sorted(inside, key=lambda end: end < heading.code_end)
    yield from (line.start() for line in islice(_LINE.finditer(text, 0, heading.end), _FIRST_LINES))
    yield from (each.end for each in names if each.end > heading.end and text[each.start - 1] == "\n")


def _skip_small_print(text: str, start: int) -> int:
    for _ in range(_FIRST_LINES):
        found = _NO_TITLE.match(text, start, start + 200)
        if not found or not found[0].endswith("\n"):
            break
        start = found.end()
    return start


def _without_names(text: str, span: Span, name: str | None) -> Span:
    """A cover may give the issuer's name several times, and in English, before the title."""
    start, end = span
    for line in _LINE.finditer(text, start, end):
        if line.end() == end or not (line[0].isascii() or line[0] in (name, "董事会")):
            break
        start = line.end() + 1
    return start + len(name) if name and text.startswith(name, start, end - 1) else start, end


def _hong_kong_title(text: str, code_end: int, name: str | None) -> Span | None:
    """Hong Kong's titles name no kind of document: take the lines between the code and the first sentence."""
    start = code_end + text.startswith(")", code_end)
    start = _skip_small_print(text, start + text.startswith("\n", start))
    if name and (at := text.find(name, start, text.find("\n", start))) >= 0 and text[start:at].isascii():
        start = at + len(name) + text.startswith("\n", at + len(name))
    found = _PLAIN_LINES.match(text, start)
    if not found or found[0].isascii():
        # An offering lists its terms, the code among them, under the title.
        at = text.rfind("\n全球发售\n", 0, code_end) + 1
        return (at, at + len("全球发售")) if at else None
    end = start
    for line in _LINE.finditer(text, start, found.end()):
        if len(line[0]) > 1 and line[0] in text[start:end].replace("\n", ""):
            break  # the first section's heading
        end = line.end()
        if line[0].endswith(("公告", "公布")) and end - start > _BARE_KIND:
            break
    return start, end
