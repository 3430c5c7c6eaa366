"""Finds what a rendered Markdown file doesn't show: markup, hidden text, footnote marks and TeX's commands.

The text itself must stay as decoded, so a copy is made in which each such character is `BLANK`.
"""

import html
import re
from collections import defaultdict
from collections.abc import Iterator

from ner_system.readers.marks import read_raised
from ner_system.text.characters import REFERENCE

BLANK = "\ufdd2"
CUT = "\ufdd3"  # blank too, but its neighbours are not one figure, as in 2023[^1]450

_COMMENT_OR_TAG = re.compile(r"<!--|<(/?)([a-z][a-z0-9]*+)((?:\s[^<>]{0,2000})?)/?>", re.IGNORECASE)
_UNSEEN_TAGS = ("s", "del", "strike", "script", "style", "template", "rt")
_VOID_TAGS = ("br", "img", "hr", "input", "embed", "col")
_HIDING = re.compile(
    r"\shidden(?![\w-])|display\s*:\s*none|visibility\s*:\s*hidden|line-through"
    r"|(?:font-size|opacity)\s*:\s*0(?:px|pt|em|%)?\s*[;\"']",
    re.IGNORECASE,
)
_STRUCK = re.compile(r"(?<!~)~~[^~\s|](?:[^~\n|]{0,500}[^~\s|])?~~(?!~)")
_RAISED = re.compile(
    r"<(su[pb])\b[^<>]{0,200}>(?P<tag>(?:[^<>\n]|</?(?:a|span|b|i|font)\b[^<>]{0,300}>){0,40})</\1>"
    r"|\[\^(?P<note>[^\[\]\s]{1,30})\](?!:)|\^(?P<caret>[^\s^{}$]{1,8})\^"
    r"|\[(?P<link>\[?\d{1,3}\]?)\]\(#[^()\s]{1,60}\)",
    re.IGNORECASE,
)
_TAG = re.compile(r"<[^<>]*>")
# Two dollar signs enclose maths if TeX or a bare figure stands between them, and no amount follows.
_FORMULA = re.compile(
    r"(?<![\\A-Z])(\${1,2})(?P<dollars>(?:\\.|[^$\n|\\]){1,300}+)\1(?:(?!\d)|(?<=\$[-+]\$))"
    r"|\\\((?P<brackets>[^\n|]{1,300}?)\\\)"
)
_MATHS = re.compile(r"[\s\d.,+\-−%()=<>~]*\d[\s%)]*\Z|\s*[-+]\s*\Z|.*[\\_^{]")
_HAN = re.compile(r"[\u4e00-\u9fff]")
_TEX_TEXT = re.compile(r"\{[^{}]*\}")
_TEX_RAISED = re.compile(r"\^\s*(?:\{((?:[^{}]|\{[^{}]*\})*)\}|(\w|\*))")
_TEX_MARKUP = re.compile(
    r"\\(?:math[a-z]+|text(?:bf|rm|it|normal|style)?|bf|rm|it|bm|boldsymbol|pmb|operatorname|mbox|left|right"
    r"|displaystyle|scriptstyle|small|underline|q?quad)(?![a-z])|\\[,;:! ]|\\(?=[%$&#_])|[{}]"
)
_TEX_SPACES = re.compile(rf"(\\[a-z]+ )|[ {BLANK}]+")  # the space that ends a command stays
# Bold is told from the stars of a masked number or name (138****1234, 张**、李**) by its neighbours.
_MARKUP = re.compile(
    r"</?(?:b|i|u|em|strong|span|font|a|img|center|html|body|ins|mark|small|code)\b[^<>]{0,2000}>|&(?:nb|en|em|thin)sp;"
    r"|!\[[^\[\]\n]{0,200}\]\([^()\n]*\)|\\(?=[*%_|$~.\-])"
    r"|(?<!\*)(?P<stars>\*{2,3})(?P<bold>[^*\s、，。,][^*\n]{0,300}?)(?P=stars)(?!\*)"
    r"|(?<!`)`(?P<code>[^`\n]{1,300})`(?!`)|(?<![_\w])__(?P<lined>[^_\s][^_\n]{0,300}?)__(?!_)",
    re.IGNORECASE,
)
_CONTEXT = 12


def blank_markup(text: str) -> tuple[str, int]:
    """The copy, and how many characters of hidden or struck-out text it lacks."""
    hidden = sum(len("".join(_TAG.sub("", text[start:end]).split())) for start, end in _hidden_elements(text))
    text = _blank_spans(text, _hidden_elements(text))
    hidden += sum(len(struck) - len("~~~~") for struck in _STRUCK.findall(text))
    text = _STRUCK.sub(lambda found: BLANK * len(found[0]), text)
    text = _FORMULA.sub(_blank_formula, text)
    text = _RAISED.sub(_blank_raised, text)
    return REFERENCE.sub(_blank_reference, _MARKUP.sub(_blank_around, text)), hidden


def _blank_reference(found: re.Match[str]) -> str:
    """One character of `&minus;` stays, and folding reads the sign there. It is the last one of a unit."""
    written, sign = found[0], html.unescape(found[0])
    if len(sign) > 1:
        return written
    blanks = BLANK * (len(written) - 1)
    if sign.isspace():
        return blanks + BLANK
    return blanks + ";" if sign in "%‰)²³" else "&" + blanks


def _blank_spans(text: str, spans: Iterator[tuple[int, int]]) -> str:
    pieces, at = [], 0
    for start, end in spans:
        pieces += [text[at:start], BLANK * (end - start)]
        at = end
    return "".join([*pieces, text[at:]])


def _hidden_elements(text: str) -> Iterator[tuple[int, int]]:
    """Comments, and elements that are hidden or struck out. One that is never closed is shown."""
    spans: list[tuple[int, int]] = []
    opened: dict[str, list[int | None]] = defaultdict(list)  # by tag; where each begins, if it hides
    at, last_comment = 0, text.rfind("-->")
    while tag := _COMMENT_OR_TAG.search(text, at):
        at, name = tag.end(), (tag[2] or "").lower()
        if not name and at <= last_comment:
            at = text.index("-->", at) + len("-->")
            spans.append((tag.start(), at))
        elif name and not tag[1] and name not in _VOID_TAGS:
            opened[name].append(tag.start() if name in _UNSEEN_TAGS or _HIDING.search(tag[3]) else None)
        elif opened[name] and (start := opened[name].pop()) is not None:
            while spans and spans[-1][1] > start:
                start = min(start, spans.pop()[0])
            spans.append((start, at))
    return iter(spans)


def _blank_around(found: re.Match[str]) -> str:
    inner = next((name for name in ("bold", "code", "lined") if found[name]), None)
    if inner is None:
        return BLANK * len(found[0])
    edge = BLANK * (found.start(inner) - found.start())
    return edge + _MARKUP.sub(_blank_around, found[inner]) + edge


def _blank_raised(found: re.Match[str]) -> str:
    text, (start, end) = found.string, found.span()
    before = text[max(start - _CONTEXT, 0) : start].rpartition("\n")[2].rstrip("*" + BLANK)
    raised = "*" if found["note"] else _TAG.sub("", found["tag"] or found["caret"] or found["link"] or "")
    return _as_read(found[0], before, raised, text[end : end + _CONTEXT].partition("\n")[0])


def _as_read(written: str, before: str, raised: str, after: str) -> str:
    """`written` with all blanked but the raised characters that are read."""
    reading = read_raised(before, raised, after)
    at = written.rfind(raised) if reading.strip() else -1
    if at < 0:
        return (CUT if reading else BLANK) * len(written)
    if before[-1:].isdigit() and raised.lstrip("-−").isdigit():
        return written[0].ljust(len(written), BLANK)  # 10^4吨 must read neither as 104吨 nor as 4吨
    rest = len(written) - at - len(raised)
    return BLANK * at + raised + (CUT if after[:1].isdigit() else BLANK) * rest


def _blank_formula(found: re.Match[str]) -> str:
    name = "dollars" if found["dollars"] else "brackets"
    tex = found[name]
    if name == "dollars" and (not _MATHS.match(tex) or _HAN.search(_TEX_TEXT.sub("", tex))):
        return found[0]
    if name == "brackets" and not re.search(r"[\\^{]|\A\s|\d[,.]\d|\d [\d,.]", tex):
        return found[0]  # more likely escaped brackets, as in a negative \(450\)
    outside = found.string[max(found.start() - _CONTEXT, 0) : found.start()].rpartition("\n")[2]
    following = found.string[found.end() : found.end() + _CONTEXT].partition("\n")[0]

    def shown(part: str) -> str:
        return _TEX_MARKUP.sub("", part).replace(" ", "")

    def blank_raised(raised: re.Match[str]) -> str:
        before = outside.rstrip() + shown(tex[: raised.start()])
        return _as_read(
            raised[0], before, shown(raised[1] or raised[2] or ""), shown(tex[raised.end() :]) + following
        )

    plain = _TEX_MARKUP.sub(lambda markup: BLANK * len(markup[0]), _TEX_RAISED.sub(blank_raised, tex))
    # TeX ignores spaces, and converters write 2 3 . 5 6. But 2019 2020 is two figures in any reader's eyes.
    if not re.search(r"\d\d +\d|\d +\d\d", tex) or re.search(r"\d +\d +\d|[.,] +\d|\d +[.,]", tex):
        plain = _TEX_SPACES.sub(lambda spaces: spaces[1] or BLANK * len(spaces[0]), plain)
    lead = len(plain) - len(plain.lstrip(" " + BLANK))
    plain = BLANK * lead + plain[lead:].rstrip(" ").ljust(len(plain) - lead, BLANK)
    edge = BLANK * (found.start(name) - found.start())
    return edge + plain + edge
