"""Raised characters: a footnote's mark is left out, so that it neither lengthens nor cuts a figure."""

import re

# A reader puts these noncharacters around raised or lowered text, and `resolve_marks` takes them out again.
RAISED, LOWERED, LEVEL = "\ufdd0", "\ufdd4", "\ufdd1"

_ITEM = r"(?:(?:附?[注註]|(?i:notes?))[:：]?\s?)?(?:\d{1,3}|[a-z]|[ivx]{1,4}|[①-⒇❶-❿]|[一二三四五六七八九十])"
_MARK = re.compile(
    rf"(?:[\[(（【〔［]?(?:{_ITEM}|附?[注註])(?![a-z])[\])）】〕］]?[,，、\-–]?\s?|[*＊†‡#§△▲]\s?){{1,8}}+"
)
_AREA_OR_VOLUME = re.compile(r"(?:(?<![A-Za-z])(?:[kcdmhNK]?[mM]|ft)|[米ｍ])\Z")
_TEN = re.compile(r"(?<![\d.,])10\Z")
_TIMES_TEN = re.compile(r"[×xX*＊]\s*10\Z")
_SUPERSCRIPTS = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_RAISED_TEXT = re.compile(f"([{RAISED}{LOWERED}])([^{RAISED}{LOWERED}{LEVEL}]*){LEVEL}")
_CONTEXT = 12


def read_raised(before: str, raised: str, after: str) -> str:
    """The text that raised characters stand for, given their neighbours in the line.

    2,860¹万元 is 2,860万元, but 500m² and 3×10⁴吨 keep their exponents, and 1ˢᵗ its letters.
    """
    mark = raised.strip()
    if not mark or not (before.strip() or after.strip()):
        return raised
    if _is_exponent(before, mark, after):
        return mark.translate(_SUPERSCRIPTS)
    if not before.strip():  # the note itself, which its number opens
        return mark + " " * (not after[0].isspace())
    kept = "" if _MARK.fullmatch(mark) else raised
    pieces = [before[-1], *filter(None, [kept]), after[:1]]
    left, right = (
        first[-1].isdigit() and second[:1].isdigit() for first, second in (pieces[:2], pieces[-2:])
    )
    return " " * left + kept + " " * (right and bool(kept))


def _is_exponent(before: str, mark: str, after: str) -> bool:
    if mark in ("2", "3") and _AREA_OR_VOLUME.search(before):
        return True
    if not (_TEN.search(before) and re.fullmatch(r"[-−]?\d\d?", mark)):
        return False
    return bool(_TIMES_TEN.search(before)) or (mark not in "12" and after.lstrip()[:1] not in "万萬亿億%％")


def resolve_marks(line: str) -> str:
    if LEVEL not in line:
        return line
    line = line.replace(LEVEL + RAISED, "").replace(LEVEL + LOWERED, "")

    def read(found: re.Match[str]) -> str:
        before = line[max(found.start() - _CONTEXT, 0) : found.start()]
        if found[1] == LOWERED and before[-1:].isascii() and before[-1:].isalpha():
            return found[2]  # CO₂
        return read_raised(before, found[2], line[found.end() : found.end() + _CONTEXT])

    return _RAISED_TEXT.sub(read, line).replace(RAISED, "").replace(LOWERED, "").replace(LEVEL, "")
