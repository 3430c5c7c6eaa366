"""Cuts the words for a person's roles into one role each."""

import re
from functools import cache

from ner_system.enrichment.job_titles import TITLE

_SEPARATOR = re.compile(r"[、,;/\n ]|兼任?|以?及|和(?=[^\W])")
_ROLE = re.compile(r"[^\W\d]{0,12}(?:[事长理裁监席书官师人员家问记任总表]|职责|C[EFOT]O)")
_ASIDE = re.compile(r"\([^()]*\)?")


@cache
def title_pattern() -> re.Pattern[str]:
    return re.compile(f"股东[董监]事|董事局秘书|党[委组]委员|代行.{{2,5}}职责|{TITLE}")


def split_roles(words: str) -> list[str]:
    """Cuts at separators, and where titles were run together: 财务总监董事会秘书.

    In a mainland table, 董事总经理 is two titles that lost the line break between them.
    """
    words = words.replace("董事总经理", "董事、总经理")
    roles: list[str] = []
    for piece in _SEPARATOR.split(_ASIDE.sub("、", words)):
        piece = piece.removeprefix("原").removeprefix("公司")
        roles += _titles(piece) or [piece] * (len(piece) > 1)
    return list(dict.fromkeys(roles))


def is_roles(words: str) -> bool:
    """Whether the words are roles and nothing else. A stray line of a text dump fails this."""
    roles = split_roles(words)
    return (
        bool(roles)
        and all(_ROLE.fullmatch(role) for role in roles)
        and any(map(title_pattern().search, roles))
    )


def _titles(piece: str) -> list[str]:
    """The titles that make up the whole piece, longest first, or none."""
    rests: dict[int, list[str]] = {len(piece): []}
    for start in reversed(range(len(piece))):
        ends = (end for end in sorted(rests, reverse=True) if title_pattern().fullmatch(piece, start, end))
        if end := next(ends, None):
            rests[start] = [piece[start:end], *rests[end]]
    return rests.get(0, [])
