"""Finds the figures that a footnote's mark or a line break cuts, by matching again without it.

Only cuts that have no other reading are closed: 2,860¹万元, 人民⏎币, 12⏎亿元. Where both sides could stand
alone, as with a space between digits, `heads` decides.
"""

import re
from collections.abc import Callable, Iterator

import numpy as np

from ner_system.entities import Candidate
from ner_system.patterns.wholeness.context import DIGITS, NUMERALS
from ner_system.text.characters import NEWLINE, from_code_points
from ner_system.text.figures import FOOTNOTE_MARK
from ner_system.text.folding import WALL, Folded
from ner_system.text.sentences import Span
from ner_system.text.units import CURRENCY_NAMES, LATIN_SCALES, currency_at

_WINDOW = 64  # characters on either side of a cut
_WORDS = (*CURRENCY_NAMES, *LATIN_SCALES)
_PAIRS = frozenset(word[at : at + 2] for word in _WORDS for at in range(len(word) - 1))
_IN_AMOUNT = frozenset("".join(_WORDS) + DIGITS + NUMERALS + "-,.点元圆角分%")
_LONGEST_WORD = max(map(len, _WORDS))
_POSSIBLE_CUT = re.compile(
    rf"[\n \[(*⁰¹²³⁴-⁹⁽①-⑳](?<=[{re.escape(''.join(sorted(_IN_AMOUNT)))}](?s:.))"
    r"(?:(?<=[A-Za-z] )(?=[A-Za-z$])|(?<=[0-9] )(?=[0-9]{1,3}[万千])"
    r"|(?=注|[0-9]{1,2}\])(?<=[\[(])|(?<=[0-9万亿]\()|(?<=[^ \[(]))"
)
_UNIT_OPENS_LINE = re.compile(
    rf"(?<=[0-9{NUMERALS}])(?<![第案之统件表].)\n"
    rf"(?:[十百千万亿拾佰仟]+(?:[0-9{NUMERALS}元圆股,。;]|[港美欧日]元|人民币)"
    rf"|[元圆][零整{NUMERALS}]|角[{NUMERALS}])"
)
_INSIDE_LOWER_PART = re.compile(r"[0-9]亿[0-9]{1,3}[ \n]\Z")  # 197亿2 096万
_POWER = re.compile(
    r"(?<=10)(?<![0-9.]10)(?<![0-9],10)[⁰¹²³⁴-⁹]|(?<=[m米])[²³]"
)  # 10⁴ and m² have no footnotes


def hits_across_cuts(folded: Folded, find: Callable[[Folded], list[Candidate]]) -> list[Candidate]:
    """`find` runs the rules for figures. Its hits are longer than their pieces, and so beat them."""
    if not (cuts := list(_cuts(folded))):
        return []
    is_kept = np.zeros(len(folded.text), dtype=bool)
    for start, end in cuts:
        is_kept[max(start - _WINDOW, 0) : end + _WINDOW] = True
    window_ends = np.flatnonzero(is_kept[:-1] & ~is_kept[1:])
    for start, end in cuts:
        is_kept[start:end] = False
    kept = np.flatnonzero(is_kept)
    points, gaps = folded.points[kept], folded.gaps[kept]
    walls = np.isin(kept, window_ends)
    points[walls], gaps[walls] = NEWLINE, WALL
    hits = []
    for hit in find(Folded(from_code_points(points), points, folded.offsets[kept], gaps, folded.original)):
        start, end = kept.item(hit.start), kept.item(hit.end - 1) + 1
        if end - start > hit.end - hit.start:
            hit.start, hit.end = start, end
            hits.append(hit)
    return hits


def _cuts(folded: Folded) -> Iterator[Span]:
    text, reached = folded.text, 1
    for found in _POSSIBLE_CUT.finditer(text):
        start, end = found.span()
        if start < reached:
            continue
        if text[start] in " \n":
            if not _cuts_word(text, start) or folded.gaps[start] == WALL:
                continue
        elif mark := FOOTNOTE_MARK.match(text, start):
            end = mark.end()
            is_between_digits = text[start - 1] in DIGITS and text[end : end + 1] in DIGITS
            if is_between_digits or _POWER.match(text, start):
                continue
        else:
            continue
        reached = end
        yield start, end


def _cuts_word(text: str, at: int) -> bool:
    if text[at - 1] + text[at + 1 : at + 2] in _PAIRS:
        before = text[max(at - _LONGEST_WORD, 0) : at]
        joined = before + text[at + 1 : at + _LONGEST_WORD]
        for start in range(len(before)):
            scales = (word for word in LATIN_SCALES if joined.startswith(word, start))
            if start + len(max((currency_at(joined, start), *scales), key=len)) > len(before):
                return True
    if text[at - 1] in DIGITS and text[at + 1 : at + 2] in DIGITS:
        return _INSIDE_LOWER_PART.search(text, max(at - _LONGEST_WORD, 0), at + 1) is not None
    return _UNIT_OPENS_LINE.match(text, at) is not None
