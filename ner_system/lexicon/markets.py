"""Tells which market a passage was written for, so that 證監會 gets the full name that it has there."""

import re
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ner_system.lexicon.entries import Market
from ner_system.text.characters import code_points
from ner_system.text.folding import Folded

# Only what a filing says of itself counts. A code in a sentence, 腾讯（股份代号：700）, is another firm's.
_SIGNS: dict[Market, re.Pattern[str]] = {
    "mainland": re.compile(r"^(?:A股)?(?:证券|股票|公司|A股)代码:\n?\d{6}", re.MULTILINE),
    "hong_kong": re.compile(
        r"香港交易及结算所有限公司[^。]{0,120}概不负责|Hong Kong Exchanges and Clearing Limited(?=,| and)"
        r"|(?:^\(?|(?<=公司\))\()(?:H股)?股份(?:代号|代码|编号):?\n?\d{1,5}(?!\d)"
        r"|^\(?Stock [Cc]ode ?: ?\d{1,5}(?!\d)",
        re.MULTILINE,
    ),
    "taiwan": re.compile(r"公开资讯观测站|事实发生日:|民国(?:1\d\d|[一二][〇○零一二三四五六七八九]{2})年"),
}
_FRONT = 20_000  # a report may give its code only in the company profile
_PASSAGE = 100  # characters on either side, whose script is judged
# Folding changes a quarter or more of Traditional prose, and next to nothing of Simplified.
_LEAST_TRADITIONAL = 0.08
_FIRST_HAN, _LAST_HAN = 0x3400, 0x9FFF


class MarketSign(NamedTuple):
    """A market, and the folded span that shows it."""

    market: Market
    start: int
    end: int


class MarketFinder:
    def __init__(self, folded: Folded) -> None:
        self._folded = folded

    def at(self, start: int, end: int) -> MarketSign | None:
        """The market of the passage around a span, or None if nothing tells.

        A sign counts for the passages in its own script, because a mainland announcement in Simplified
        characters is often filed in Hong Kong under a Traditional cover. Without a single such market,
        Simplified text is the mainland's, and the span itself is the sign.
        """
        traditional = self._is_traditional(start, end)
        signs = [sign for sign, script in self._signs if script == traditional]
        if len(signs) == 1:
            return signs[0]
        return None if traditional else MarketSign("mainland", start, end)

    @cached_property
    def _signs(self) -> list[tuple[MarketSign, bool]]:
        """Each market's first sign, and whether it is in Traditional characters. English goes with those."""
        found = ((market, pattern.search(self._folded.text, 0, _FRONT)) for market, pattern in _SIGNS.items())
        return [
            (MarketSign(market, *sign.span()), sign[0].isascii() or self._is_traditional(*sign.span(), 0))
            for market, sign in found
            if sign
        ]

    def _is_traditional(self, start: int, end: int, around: int = _PASSAGE) -> bool:
        folded = self._folded
        window = slice(max(start - around, 0), end + around)
        offsets, points = folded.offsets[window], folded.points[window]
        written = code_points(folded.original[offsets[0] : offsets[-1] + 1])[offsets - offsets[0]]
        han = (written >= _FIRST_HAN) & (written <= _LAST_HAN)
        return bool(np.count_nonzero(han & (written != points)) > _LEAST_TRADITIONAL * np.count_nonzero(han))
