"""Appointments and resignations, from the sentences of a notice."""

import re
from collections.abc import Iterator

from ner_system.facts.kinds import Officer, Status
from ner_system.facts.report import Found, Report
from ner_system.facts.role_lists import title_pattern

_HONORIFIC = r"(?:先生|女士|小姐|博士|教授|同志)?(?:\([^()]{0,20}\))?"
_NEXT_IN_LIST = re.compile(rf"{_HONORIFIC}(?:[、及和与]|以及)")
_APPOINTS = re.compile(r"(?:聘任|续聘|选举|推选|任命|委任|增补|补选)了?(?:公司)?[^,。;为]{0,8}?\Z")
_AND_ALSO = re.compile(r"(?:聘任|续聘|选举|推选|任命|委任)[^。;]{4,80}[、,]\Z")
_AS = re.compile(rf"{_HONORIFIC}(?:继续)?(?:担任|出任|为|任)")
_IS_APPOINTED = re.compile(
    rf"{_HONORIFIC},?(?:[已将均]|自[^,。]{{4,16}}起|于[^,。]{{4,14}}日)*(?:[获被](?:[委聘调]任|选举?|任命)|当选)为?"
)
_RESIGNS = re.compile(
    rf"{_HONORIFIC}(?P<why>[^。;]{{0,70}}?)(?:辞去|辞任|(?<!申)请辞|退任|不再(?:担任|兼任))"
)
# The words between the verb and the first title: 其所担任的公司第三届董事会.
_POST = re.compile(
    r"(?:了|为|其|所|在|原|现|担任|兼任|的|之|新任|本?公司|本行|本?集团|第[一二三四五六七八九十0-9]{1,3}届|(?:董事|监事)[会局](?!副?主席|秘书))*"
)
_COMMITTEE = re.compile(r"(?:薪酬[与及和]考核|[^\W\d及和]{2,6}?)委员会(?:主任委员|委员|主席|成员|召集人)")
_NEXT_ROLE = re.compile(r"(?:职务)?(?:[、,及和]|以及|兼任?|并兼?任?|同时辞去|一并辞去)")
_NOT_YET_OR_PAST = re.compile("候选|提名|提议|建议|拟(?!辞)|曾|历任|未获|否决|不同意|如果|若|倘")
# The board only proposes directors and supervisors: the shareholders elect them.
_AWAITS_VOTE, _ELECTED = (
    re.compile("(?<![无不])(?:[需须]提交|提请|[需须]经).{0,20}股东大?会"),
    re.compile(r"[董监]事\Z"),
)
_TAKES_EFFECT = re.compile(r"起?(?:生效|起)")
_REACH = 160


def find_appointments(report: Report) -> list[Officer]:
    officers: dict[tuple[str, str | None, Status], Officer] = {}
    for group in _lists(report):
        for officer in _read(report, group):
            known = officers.setdefault((officer.person, officer.company, officer.status), officer)
            if new := [role for role in officer.roles if not _is_among(role, known.roles)]:
                known.roles += new
                known.evidence += officer.evidence
            known.date = known.date or officer.date
    return list(officers.values())


def _is_among(role: str, roles: list[str]) -> bool:
    """A notice gives a title in full once (职工代表监事), and then for short (监事)."""
    return any(each.endswith(role) and not each.endswith("副" + role) for each in roles)


def _lists(report: Report) -> Iterator[list[Found]]:
    """The people, in runs such as 张三先生、李四及王五."""
    group: list[Found] = []
    for person in report.within((0, len(report.text)), "PERSON"):
        if group and not _NEXT_IN_LIST.fullmatch(report.text, group[-1].end, person.start):
            yield group
            group = []
        group.append(person)
    if group:
        yield group


def _read(report: Report, people: list[Found]) -> Iterator[Officer]:
    text, first, last = report.text, people[0].start, people[-1].end
    earliest = max(first - _REACH, 0)
    opening = max(earliest, *(text.rfind(mark, earliest, first) + 1 for mark in "。;\n"))
    status: Status = "appointed"
    by_someone = _APPOINTS.search(text, opening, first) or _AND_ALSO.search(text, opening, first)
    verb = (by_someone and _AS.match(text, last)) or _IS_APPOINTED.match(text, last)
    if not verb and (verb := _RESIGNS.match(text, last)):
        status = "resigned"
        if report.within(verb.span("why"), "PERSON"):
            return
    if not verb:
        return
    firm = next(iter(report.within((verb.end(), _end_of(_POST, text, verb.end()) + 1), "COMPANY")), None)
    start = _end_of(_POST, text, firm.end if firm else verb.end())
    roles, end = _roles(text, start)
    is_motion = text.rfind("《", opening, first) > text.rfind("》", opening, first) or text.startswith(
        "的议案", end
    )
    clause = max(opening, text.rfind(",", opening, first))
    if not roles or is_motion or _NOT_YET_OR_PAST.search(text, clause, end + 3):
        return
    closing = min((at for mark in "。;\n" if (at := text.find(mark, end, end + _REACH)) >= 0), default=end)
    if (
        status == "appointed"
        and _AWAITS_VOTE.search(text, end, closing + _REACH // 2)
        and _ELECTED.search(roles[0])
    ):
        return
    dates = [
        each for each in report.within((opening, closing), "DATE") if _TAKES_EFFECT.match(text, each.end)
    ]
    for person in people:
        evidence = [report.quote((person.start, person.end), "person"), report.quote((start, end), "roles")]
        evidence.append(report.quote((max(verb.end() - 2, verb.start()), verb.end()), "status"))
        evidence += [report.quote((each.start, each.end), "date") for each in dates[:1]]
        yield Officer(
            page=person.entity.page,
            evidence=evidence,
            person=report.folded.written(person.start, person.end),
            roles=list(roles),
            company=firm.entity.value if firm else report.issuer,
            status=status,
            date=dates[0].entity.value if dates else None,
        )


def _end_of(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at


def _roles(text: str, at: int) -> tuple[list[str], int]:
    """The titles from `at` on, and where they end."""
    roles: list[str] = []
    end = at
    while found := _title_at(text, at):
        roles.append(found)
        end = at + len(found)
        if not (link := _NEXT_ROLE.match(text, end)):
            break
        at = _end_of(_POST, text, link.end())
    return list(dict.fromkeys(roles)), end


def _title_at(text: str, at: int) -> str | None:
    found = _COMMITTEE.match(text, at) or title_pattern().match(text, at)
    return found[0] if found and not text.startswith("会", found.end()) else None
