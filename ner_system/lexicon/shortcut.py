"""Decides which sentences the dictionaries can settle without the model."""

import re
from enum import IntEnum
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ner_system.lexicon.lookup import Lookup
from ner_system.lexicon.snapshot import CLEAR, DICTIONARY_BITS

# Names are built from ordinary words (方向, 高度, 绿地控股). These announce one.
CUES = (
    "先生|女士|博士|教授|同志|聘任|聘请|提名|选举|任命|担任|辞去|辞职|简称|下称|姓名|当事人|申请人|原告|被告|签字|签名"
    "|董事长|总经理|总裁|总监|秘书|主席|行长|法定代表人|负责人|联系人|代表人|控制人|经办|主持"
    "|(?:董事|监事)(?![会、和及或的])|有限公司|有限责任|控股(?!股东|子公司)|集团|电影|影片|电视剧"
)
_CUE = re.compile(CUES)
# A cell, heading or signature line this short may be nothing but a name.
_LONE_NAME = re.compile("(?:^|(?<=[\n:]))[\u4e00-\u9fff]{2,4}(?=\n|\\Z)")


class Route(IntEnum):
    DICTIONARY = 0
    UNCLEAR_WORD = 1
    AMBIGUOUS_NAME = 2
    CUE = 3
    NO_SHORTCUT = 4


@cache
def _letters() -> NDArray[np.bool_]:
    """Which code points can spell a name; the last stands for all above it. Figures and punctuation can't."""
    letters = np.ones(0x3401, dtype=bool)
    letters[:0xC0] = letters[0x2000:0x3040] = letters[0x3200:0x3400] = False
    letters[ord("A") : ord("Z") + 1] = letters[ord("a") : ord("z") + 1] = True
    letters[[ord("×"), ord("÷")]] = False
    return letters


def spells_names(word: str) -> bool:
    return bool(_letters().take([ord(each) for each in word], mode="clip").any())


def route(lookup: Lookup, sentences: NDArray[np.int64]) -> list[int]:
    """For each sentence, `Route.DICTIONARY`, or the first reason why it needs the model."""
    if not len(sentences):
        return []
    folded, starts = lookup.folded, sentences[:, 0]
    unclear = (lookup.word_bits & CLEAR == 0)[lookup.word_at] & _letters().take(folded.points, mode="clip")
    routes = np.zeros(len(sentences), np.int64)
    matches = lookup.matches
    doubtful = matches[(matches[:, 3] == 0) & (matches[:, 2] & DICTIONARY_BITS > 0), 0]
    routes[starts.searchsorted(doubtful, "right") - 1] = Route.AMBIGUOUS_NAME
    routes[np.logical_or.reduceat(unclear, starts)] = Route.UNCLEAR_WORD
    text = folded.text
    clear = np.flatnonzero(routes == Route.DICTIONARY)
    for index, (start, end) in zip(clear.tolist(), sentences[clear].tolist(), strict=True):
        if _CUE.search(text, start, end) or _LONE_NAME.search(text[start:end]):
            routes[index] = Route.CUE
    return routes.tolist()
