"""Proposes the role that stands beside a name in running text. In doubt it proposes none."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ner_system.enrichment.job_titles import ENCLOSED_TITLES, LAST_CHARACTERS, SHARED_TITLE, TITLES
from ner_system.entities import Candidate, Claim
from ner_system.text.folding import Folded
from ner_system.text.quotes import quote
from ner_system.text.sentences import Span
from ner_system.winners import overlapping, starting_at

_HONORIFIC = re.compile("(?:先生|女士|小姐|博士|教授|同志)?")
_NEXT_IN_LIST = re.compile(r"(?:\([^()]{1,20}\))?(?:[、及和]|以及)")
_ASIDE = "签[字名章]|盖章|主承销商|或(?:法定)?授权代表|会计主管人员"
_LINK = re.compile(
    rf"(?:之一|[签姓][字名])?(?:\((?:{_ASIDE})\))?:?\n?\Z|(?P<verb>(?:变更|分别)?为|是|包括|系):?\Z"
)
_LONGEST_LINK = 14
_ITEM_ENDS = re.compile(r"(?:\([^()]{1,20}\))?(?:[,。;、\n)及和]|\Z|夫妇|[父母][子女]|兄弟|[一二两三]人)")
_ROLE_ENDS = re.compile(r"[,。;、\n()》]|\Z|的(?:议案|公告|任职)|等?职务|一职|期间|并|及|和|[至起]")
# 张三董事长 is a title; 张三董事会, 张三股东权益 and 张三律师事务所 are not.
_ADDRESSED = re.compile("(?:长|经理|总裁|总监|主席|律师|主任|书记|总理)$")
_NO_TITLE_BEFORE = re.compile(r"(?:全体|各位?|其他|其余|部分|[名位男女\d])\Z")
_LONGEST_ROLE = 40


class _Patterns(NamedTuple):
    before: re.Pattern[str]
    enclosed: re.Pattern[str]
    titles: re.Pattern[str]
    appointed: re.Pattern[str]
    shared: re.Pattern[str]


@cache
def patterns() -> _Patterns:
    """Compiled on first use, as most short texts name nobody."""
    verb = (
        "(?:因[^,。;]{2,8}原因,?)?(?:现|时|仍|拟|将|同时|继续|申请|已获?|被|获)?"
        "(?:担任|成为|出任|当选为?|[委聘]任为|选举为|辞[去任]|作为|任|为|系|是)"
    )
    firm = (
        "(?:[本该]?公司|本行|发行人|本?集团)?"
        r"(?:第[一二三四五六七八九十\d]{1,3}届(?:董事会|监事会)?)?(?:的|之|新任)?"
    )
    return _Patterns(
        re.compile(rf"{TITLES}\Z"),
        re.compile(ENCLOSED_TITLES),
        re.compile(TITLES),
        re.compile(rf"(?:\(“[^()]{{2,8}}”\))?(?:[,:]?(?P<verb>{verb})|,|:(?=本?公司))(?P<firm>{firm})"),
        re.compile(rf"{SHARED_TITLE}(?:(?:、|兼任?){SHARED_TITLE})*"),
    )


def propose_roles(
    folded: Folded, people: list[Candidate], winners: list[Candidate]
) -> dict[int, list[Claim]]:
    """The claims by each person's start, best first: in brackets, before the name, after it."""
    text = folded.text
    claims: dict[int, list[Claim]] = {}

    def propose(holders: list[Candidate], form: str, span: Span) -> None:
        claim = Claim("role", text[span[0] : span[1]], [quote(folded, "role", form, span)])
        for person in holders:
            claims.setdefault(person.start, []).append(claim)

    taken = 0  # a role that starts before this offset is an earlier person's
    led = -1  # the end of the last name that had its role in front
    for group in _lists(text, people):
        for person in group:
            at = _name_end(text, person)
            found = text.startswith("(", at) and patterns().enclosed.match(text, at + 1)
            if found and text.startswith(")", found.end()):
                propose([person], "bracket", found.span())
        end = _name_end(text, group[-1])
        before = _role_before(folded, winners, group[0], end, taken, led)
        after, taken, is_predicate = _role_after(folded, winners, group[-1], end, bool(before))
        if before:
            led = end
            if len(group) == 1 or patterns().shared.fullmatch(text[before[0] : before[1]]):
                propose(group, "before", before)
            elif text.find("、", *before) < 0:
                propose(group[:1], "before", before)
        if after:
            together = is_predicate and patterns().shared.fullmatch(text[after[0] : after[1]])
            propose(group if together else group[-1:], "after", after)
    return claims


def _name_end(text: str, person: Candidate) -> int:
    found = _HONORIFIC.match(text, person.end)
    return found.end() if found else person.end


def _lists(text: str, people: list[Candidate]) -> Iterator[list[Candidate]]:
    """The people, in runs such as 张三先生、李四及王五."""
    group = people[:1]
    for person in people[1:]:
        gap = person.start - group[-1].end
        if gap == 0 or (gap < 30 and _NEXT_IN_LIST.fullmatch(text, _name_end(text, group[-1]), person.start)):
            group.append(person)
        else:
            yield group
            group = [person]
    yield group


def _role_before(
    folded: Folded, winners: list[Candidate], person: Candidate, list_end: int, taken: int, led: int
) -> Span | None:
    text, start = folded.text, person.start
    link = _LINK.search(text, max(start - _LONGEST_LINK, 0), start)
    assert link
    end = link.start()
    if not end or text[end - 1] not in LAST_CHARACTERS:
        return None
    if link["verb"] and not _ITEM_ENDS.match(text, list_end):
        return None  # 控股股东为张三提供担保
    earliest = max(end - _LONGEST_ROLE, 0)
    line = text.rfind("\n", earliest, end) + 1
    found = (line or not earliest) and patterns().enclosed.fullmatch(text, line, end)
    if link[0] == "\n" and not (found and text[list_end : list_end + 1] in "\n"):
        return None  # only in a signature does a role lead the next line
    # The 公司 that ends a firm's name is no part of 公司负责人.
    earliest = max([earliest, *(name.end for name in overlapping(winners, earliest, end))])
    found = found or patterns().before.search(text, earliest, end)
    if not found or found.start() < taken:
        return None
    if link[0]:
        return found.span()
    at = found.start()
    if at != led and at != line and folded.gaps[at] and folded.gaps[start] and text[at - 1] not in ",。;:、":
        return None  # a table's last column, and then the next row's name
    if _NO_TITLE_BEFORE.search(text, max(at - 2, 0), at) and at != led:
        last = text.rfind("、", *found.span()) + 1
        return (last, found.end()) if last and not text[at - 1].isdigit() else None
    return found.span()


def _role_after(
    folded: Folded, winners: list[Candidate], person: Candidate, at: int, has_role: bool
) -> tuple[Span | None, int, bool]:
    """The role, where it ends, and whether a verb gave it (张三、李四为董事)."""
    text = folded.text
    if link := patterns().appointed.match(text, at):
        start = link.end()
        firm = starting_at(winners, start) if link["verb"] and not link["firm"] else None
        if firm and firm.label == "COMPANY":
            start = firm.end + text.startswith(("的", "之"), firm.end)
        found = patterns().titles.match(text, start)
        if link["firm"].endswith("事会"):  # in 第三届监事会主席 the board is part of the title
            found = (
                patterns().titles.match(text, start - 3, start + 3)
                if text.startswith(("主席", "秘书"), start)
                else found
            )
        if (
            found
            and _ROLE_ENDS.match(text, found.end())
            and (link["verb"] or text[found.end() : found.end() + 1] in ",。;\n")
        ):
            return found.span(), found.end(), bool(link["verb"])
        return None, found.end() if found and link["verb"] and text[start - 1] != "为" else 0, False
    if has_role:
        return None, 0, False
    if text.startswith("\n", at):
        found = patterns().enclosed.match(text, at + 1)
        alone = text[max(person.start - 1, 0) : person.start] in "\n"
        if found and alone and text[found.end() : found.end() + 1] in "\n(":
            return found.span(), found.end(), False
    elif found := patterns().titles.match(text, at):
        end = found.end()
        apart = end == len(text) or text[end] in "\n,。;" or (folded.gaps[at] and folded.gaps[end])
        if apart or (_ADDRESSED.search(found[0]) and not text.startswith((":", "事务所", "办公"), end)):
            return found.span(), end, False
    return None, 0, False
