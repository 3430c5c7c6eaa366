"""Reads officers from a text dump that gives a table's cells one after the other, each wrapped at will.

The exchanges' form has a name, roles, a status and a sex in a row, which needs no columns to be read.
"""

import re
from dataclasses import dataclass

from ner_system.enrichment.job_titles import LAST_CHARACTERS
from ner_system.facts.kinds import Quote, Status
from ner_system.facts.role_lists import is_roles, split_roles, title_pattern
from ner_system.text.characters import fold_characters
from ner_system.text.page_furniture import is_page_furniture

_STATUS = re.compile(r"(?<=\s)(?P<status>现任|离任|任免)\s{1,2}[男女]\s{1,2}[0-9]{2}\s")
_WORD = re.compile(r"\S+")
# The end of the row before, or of the header.
_BOUNDARY = re.compile(r"[0-9()%]|\A(?:[日月年是否至今股数量期]+|-+)\Z")
_NAME = re.compile(r"[\u4e00-\u9fff]{2,4}|[\u4e00-\u9fff]{1,6}(?:·[\u4e00-\u9fff]{1,8})+")
_LONGEST_ROW_START = 80


@dataclass
class Post:
    """One row's roles. A person may have several rows, and stand in several tables."""

    person: str
    roles: list[str]
    status: Status | None
    starts: str | None
    ends: str | None
    evidence: list[Quote]


def posts_in_lines(text: str) -> list[Post]:
    folded = fold_characters(text)
    posts = []
    for found in _STATUS.finditer(folded):
        earliest = folded.rfind("\n", 0, max(found.start() - _LONGEST_ROW_START, 0)) + 1
        words: list[re.Match[str]] = []
        for word in reversed(
            list(_WORD.finditer(folded, max(earliest, found.start() - 4 * _LONGEST_ROW_START), found.start()))
        ):
            if _BOUNDARY.search(word[0]) or is_page_furniture(word[0]):
                break
            words.insert(0, word)
        # Aligned text sets a wrapped cell's lines between those of the other cells. The grid reads that.
        if (
            words
            and "   " not in text[words[0].start() - 3 : found.end()]
            and (post := _post(text, words, found))
        ):
            posts.append(post)
    return posts


def _post(text: str, words: list[re.Match[str]], status: re.Match[str]) -> Post | None:
    """The name ends with the word after which the roles begin."""
    if len(words) > 2 and words[0][0] in LAST_CHARACTERS and len(words[1][0]) > 1:
        words = words[1:]  # the end of the role above, which a page break has cut off
    for count in range(1, len(words)):
        name, roles = ("".join(word[0] for word in part) for part in (words[:count], words[count:]))
        if _NAME.fullmatch(name) and title_pattern().match(roles.removeprefix("原")) and is_roles(roles):
            spans = (
                (words[0].start(), words[count - 1].end(), "person"),
                (words[count].start(), words[-1].end(), "roles"),
                (*status.span("status"), "status"),
            )
            evidence = [Quote(start, end, text[start:end], supports) for start, end, supports in spans]
            person = "".join(evidence[0].text.split())
            return Post(
                person,
                split_roles(roles),
                "former" if status["status"] == "离任" else "current",
                None,
                None,
                evidence,
            )
    return None
