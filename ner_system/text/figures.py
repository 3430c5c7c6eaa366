"""Checks that digits make one whole figure. Table cells and every rule's hits go through this check."""

import re

from ner_system.text.numerals import MAX_LENGTH

# A footnote's mark, which may stand between a figure and its unit: 2,860¹万元, 2,860[注1]万元.
FOOTNOTE_MARK = re.compile(
    r"[⁰¹²³⁴-⁹⁽⁾①-⑳]{1,4}|[\[(]注[0-9]{0,2}[\])]|\[[0-9]{1,2}\]"
    r"|(?<=[0-9万亿])(?:\([0-9]{1,2}\)|\*)(?=[万亿元%]|\Z)"
)
# Longer than this, the digits before the point are an account's or identity number's, or two cells'.
MOST_WHOLE_DIGITS = 14

_FIGURE = re.compile(r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[1-9][0-9]*|0)(?:\.[0-9]+)?")
_SPACED_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?: [0-9]{3})+(?:\.[0-9]+)?")
_SIGNED = re.compile(r"\( ?-?([^()]+?) ?\)|([-+]?) ?(.+)", re.DOTALL)
_MARK_AT_END = re.compile(rf"(?:{FOOTNOTE_MARK.pattern})\Z")
_ONE_DECIMAL = re.compile(r"[0-9,]+\.[0-9]\s[0-9]")


def is_well_formed(figure: str) -> bool:
    """Whether commas stand between threes, with at most one point and no leading zero."""
    return _FIGURE.fullmatch(figure) is not None


def is_too_long(figure: str) -> bool:
    return len(figure.partition(".")[0].replace(",", "")) > MOST_WHOLE_DIGITS


def has_spaced_thousands(figure: str) -> bool:
    """1 234 567.00"""
    return _SPACED_THOUSANDS.fullmatch(figure) is not None


def is_one_figure(pieces: list[str]) -> bool:
    """Whether the pieces make one figure, and can't be several: 12,3 and 45.67, but not 12 and 345."""
    return is_well_formed("".join(pieces)) and not any(
        is_well_formed("".join(pieces[:at])) and is_well_formed("".join(pieces[at:]))
        for at in range(1, len(pieces))
    )


def whole_figure(text: str) -> str | None:
    """The clean form of a text that should be one bare figure: `3,655. 18` is 3655.18, `(1,208)` is -1208.

    None if it is the head or the tail of a figure, or several figures.
    """
    if len(text) > MAX_LENGTH or not (signed := _SIGNED.fullmatch(_MARK_AT_END.sub("", text.strip()))):
        return None
    figure = signed[1] or signed[3]
    pieces = figure.split()
    joined = "".join(pieces)
    if is_too_long(joined) or not is_well_formed(joined):
        return None
    # In a cell of its own, 195,530,118.0 6 is a figure whose last digit has wrapped.
    if not (is_one_figure(pieces) or has_spaced_thousands(figure) or _ONE_DECIMAL.fullmatch(figure)):
        return None
    return "-" * bool(signed[1] or signed[2] == "-") + joined.replace(",", "")
