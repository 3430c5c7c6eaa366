"""Directors, supervisors and senior managers, from the tables that list them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ner_system.facts.cell_values import day_in
from ner_system.facts.kinds import Officer, Quote, Status
from ner_system.facts.report import Report, Row
from ner_system.facts.role_lists import split_roles, title_pattern
from ner_system.tables.table import Cell

_NAME, _ROLE = (
    re.compile(r"(?:\A|\|)姓名\Z"),
    re.compile(r"(?:\A|\|)(?:现任|本?公司|在本?公司担?任的?)?职[务位](?:\(注\))?\Z"),
)
_STARTS, _ENDS = re.compile("任[期职](?:起始|开始)"), re.compile("任[期职](?:终止|结束)|离任日期")
_ABOUT_OFFICERS = re.compile("董事.{0,8}(?:高级管理|高管|监事)|董监高|董事会成员|监事会成员|高级管理人员")
_ELSEWHERE = re.compile(
    "单位名称|股东单位(?:名称)?\\Z|兼职|激励|获授|授予|行权|解锁|变动(?:情形|原因)\\Z|缺席|出席"
)
_FORMER, _CURRENT = re.compile(r"离任|离职|卸任|\A原|\(原\)"), re.compile("现任|在任|任免")
_PERSON = re.compile(r"[\u4e00-\u9fff·]{2,4}|[\u4e00-\u9fff]{1,6}(?:·[\u4e00-\u9fff]{1,8})+|[A-Za-z .]{4,30}")
_MARKS = re.compile(r"\([^()]*\)|[*①-⑨]|注[0-9]?\Z|先生|女士")
_LEAD_IN, _LONGEST_ROLES = 600, 60


@dataclass
class _Post:
    """One row's roles. A person may have several rows, and stand in several tables."""

    person: str
    roles: list[str]
    status: Status | None
    starts: str | None
    ends: str | None
    evidence: list[Quote]


def find_officers(report: Report) -> list[Officer]:
    lists = list(_lists(report))
    officers: dict[tuple[str, Status], Officer] = {}
    for posts in lists:
        _fill_statuses(
            report, posts, {post.person: post.status for each in lists for post in each if post.status}
        )
        listed = {person for person, _ in officers}
        for post in posts:
            if post.person in listed or not post.status:
                continue
            date = post.ends if post.status == "former" else post.starts
            page = report.page(post.evidence[0])
            new = Officer(
                page=page,
                evidence=[],
                person=post.person,
                roles=[],
                company=report.issuer,
                status=post.status,
                date=date,
            )
            officer = officers.setdefault((post.person, post.status), new)
            officer.roles += [role for role in post.roles if role not in officer.roles]
            officer.evidence += [quote for quote in post.evidence if quote not in officer.evidence]
            if officer.date != date:
                officer.date = None  # the roles began or ended on different days
    return list(officers.values())


def _lists(report: Report) -> Iterator[list[_Post]]:
    """The rows of each list of officers, which may run over pages."""
    posts: list[_Post] = []
    end = -1
    for table in report.tables:
        goes_on = (
            bool(posts)
            and table.span[0] - end < _LEAD_IN
            and not _ABOUT_OFFICERS.search(report.text, end, table.span[0])
        )
        if posts and not goes_on:
            yield posts
            posts = []
        first = table.body[0].cell.span[0] if table.body else table.span[0]
        if goes_on or _ABOUT_OFFICERS.search(report.text, max(first - _LEAD_IN, 0), first):
            count = len(posts)
            for row in report.rows(table):
                if post := _read_row(report, row, posts[-1] if posts else None):
                    posts.append(post)
            end = table.span[1] if len(posts) > count else end
    if posts:
        yield posts


def _read_row(report: Report, row: Row, before: _Post | None) -> _Post | None:
    sex = next((at for at, cell in enumerate(row.cells) if cell.text in ("男", "女")), None)
    roles = next(iter(row.under(_ROLE)), None)
    if sex is None and (
        not roles
        or any(_ELSEWHERE.search(header.text) for each in row.table.header.rows for header in each[:5])
    ):
        return None
    if not roles or not title_pattern().search(roles.text):
        # Where the columns are in doubt, 男 or 女 still shows an officer's row.
        near = row.cells[: sex + 4] if sex else []
        roles = next((cell for cell in near if title_pattern().search(cell.text)), roles)
    if not roles or len(roles.text) > _LONGEST_ROLES:
        return None
    names = row.cells[: row.cells.index(roles)] if sex is not None else row.under(_NAME)
    named = next(filter(None, (_person(report, row, cell) for cell in names)), None)
    if named:
        person, quote = named
    elif before and row.cells[0] is roles and sex is None:
        person, quote = before.person, before.evidence[0]  # a further row beside a merged name
    else:
        return None
    words = "".join(report.text[start:end] for start, end in roles.items)
    marked = [cell for cell in row.cells if len(cell.text) <= 2 or cell is roles or cell in names]
    former = next((cell for cell in marked if _FORMER.search(cell.text)), None)
    current = next((cell for cell in marked if _CURRENT.search(cell.text)), None)
    evidence = [quote, *report.quotes(roles, "roles")]
    if stated := former or current:
        evidence += report.quotes(stated, "status")
    starts, ends = (
        next((day_in(report, cell) for cell in row.under(column)), None) for column in (_STARTS, _ENDS)
    )
    status: Status | None = "former" if former else "current" if current else None
    return _Post(person, split_roles(re.sub("现任|离任", "、", words)), status, starts, ends, evidence)


def _person(report: Report, row: Row, cell: Cell) -> tuple[str, Quote] | None:
    """A cell under 姓名 is a name, whatever the model thinks. Elsewhere the model has to find one."""
    if (
        _NAME.search(row.header(cell))
        and _PERSON.fullmatch(_MARKS.sub("", cell.text))
        and "计" not in cell.text[1:]
    ):
        mark = _MARKS.search(cell.text)
        start, end = cell.span
        name = report.written(cell)
        return name[: mark.start()] if mark else name, report.quote((start, end), "person")
    found = report.within(cell.items[-1], "PERSON")
    if len(found) != 1:
        return None
    span = found[0].start, found[0].end
    return report.folded.written(*span), report.quote(span, "person")


def _fill_statuses(report: Report, posts: list[_Post], stated: dict[str, Status | None]) -> None:
    """Without a word on it, a post is former if it ended before the report, and ahead of the others'."""
    dated = report.extraction.filing["date"] or ""
    today = dated if len(dated) == len("2024-12-31") else report.period.end if report.period else ""
    ends = Counter(post.ends for post in posts)
    for post in posts:
        if post.status is None:
            # A board whose term has run out stays on until the next is elected.
            has_ended = post.ends and post.ends <= today and ends[post.ends] <= max(len(posts) / 2, 1)
            post.status = "former" if has_ended else (not post.ends and stated.get(post.person)) or "current"
