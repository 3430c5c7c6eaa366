"""The verdicts on a figure, and the questions about its surroundings that its head and its tail share."""

import re
from enum import Enum

from ner_system.text.numerals import DIGITS as NUMERAL_DIGITS

REACH = 40  # characters, on either side of a match
WORD_REACH = 12
DIGITS = "0123456789"
NUMERALS = "".join(NUMERAL_DIGITS) + "十百千万亿兆拾佰仟"

_CLAUSE_END = re.compile(r"[^0-9\n],|,[^0-9 ]|[。;]")


class State(Enum):
    WHOLE = 1
    BROKEN = 2  # it may be part of a longer figure: an entity without a value
    GLUED = 3  # cells have run together: a warning, and no entity
    NO_FIGURE = 4


# Looking a member up in its class is slow, and this runs for every figure.
WHOLE, BROKEN, GLUED, NO_FIGURE = State


def is_prose(text: str, start: int, end: int) -> bool:
    """Whether the line around a span has a clause's end, which a table's row lacks."""
    first = max(text.rfind("\n", max(start - REACH, 0), start) + 1, start - REACH, 0)
    last = text.find("\n", end, end + REACH)
    return _CLAUSE_END.search(text, first, end + REACH if last < 0 else last) is not None


def follows(words: re.Pattern[str], text: str, at: int) -> bool:
    return words.search(text, max(at - WORD_REACH, 0), at) is not None
