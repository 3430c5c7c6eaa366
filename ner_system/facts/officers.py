"""Directors, supervisors and senior managers, from the tables that list them."""

import re
from collections import Counter
from collections.abc import Iterator

from ner_system.facts.cell_values import day_in
from ner_system.facts.kinds import Officer, Quote, Status
from ner_system.facts.officer_lines import Post, posts_in_lines
from ner_system.facts.report import Report, Row
from ner_system.facts.role_lists import is_roles, split_roles, title_pattern
from ner_system.names.occurrences import occurrences
from ner_system.tables.table import Cell
from ner_system.text.folding import fold_key

_NAME, _ROLE = (
    re.compile(r"(?:\A|\|)姓名\Z"),
    re.compile(r"(?:\A|\|)(?:现任|本?公司|在本?公司担?任的?)?职[务位](?:\(注\))?\Z"),
)
_STARTS, _ENDS = re.compile("任[期职](?:起始|开始)"), re.compile("任[期职](?:终止|结束)|离任日期")
_ABOUT_OFFICERS = re.compile("董事.{0,8}(?:高级管理|高管|监事)|董监高|董事会成员|监事会成员|高级管理人员")
_ELSEWHERE = re.compile(
    "单位名称|股东单位(?:名称)?\\Z|兼职|激励|获授|授予|行权|解锁|变动(?:情形|原因)\\Z|缺席|出席"
)
_FORMER, _CURRENT = re.compile(r"离任|离职|卸任|\A原(?!因)|\(原\)"), re.compile("现任|在任|任免")
_PERSON = re.compile(r"[\u4e00-\u9fff·]{2,4}|[\u4e00-\u9fff]{1,6}(?:·[\u4e00-\u9fff]{1,8})+|[A-Za-z .]{4,30}")
_CHANGE = re.compile(
    r"(?P<roles>[^\d。:]{0,30}?)\n?(?:(?P<left>(?:任期满)?离任|解聘)|聘任|被?选举)(?![\n]?[男女])"
)
_MARKS = re.compile(r"\([^()]*\)|[*①-⑨]|注[0-9]?\Z|先生|女士")
_ALL = "*"  # a text dump has set the roles on other lines
_LEAD_IN, _LONGEST_ROLES = 600, 60


def find_officers(report: Report) -> list[Officer]:
    lists = [*([posts_in_lines(report.extraction.text)] if report.is_plain_text else ()), *_lists(report)]
    stated = {post.person: post.status for posts in lists for post in posts if post.status}
    left = _roles_left(report, {post.person for posts in lists for post in posts if not post.status})
    officers: dict[tuple[str, Status], Officer] = {}
    for posts in lists:
        _fill_statuses(report, posts, stated, left)
        listed = {person for person, _ in officers}
        for post in posts:
            if (
                any(
                    post.person in person
                    for person in listed
                    if report.is_plain_text or person == post.person
                )
                or not post.status
            ):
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


def _lists(report: Report) -> Iterator[list[Post]]:
    """The rows of each list of officers, which may run over pages."""
    posts: list[Post] = []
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


def _read_row(report: Report, row: Row, before: Post | None) -> Post | None:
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
    if report.is_plain_text and not is_roles(roles.text):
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
    if report.is_plain_text and (not starts or len(roles.items) > 1):
        ends = None  # a row's only date may stand under either header, and a second role has its own
    elif before and not named and not ends and before.ends and _spans_row(row, before.ends, report):
        ends = before.ends
    status: Status | None = "former" if former else "current" if current else None
    return Post(person, split_roles(re.sub("现任|离任", "、", words)), status, starts, ends, evidence)


def _spans_row(row: Row, day: str, report: Report) -> bool:
    """Whether a merged cell with this day reaches down into the row."""
    number = row.cells[0].row
    return any(cell.row < number < cell.row_end and day_in(report, cell) == day for cell in row.body)


def _roles_left(report: Report, people: set[str]) -> dict[str, set[str]]:
    """The roles that the list of changes says each person has left, and not taken up again."""
    changes: dict[bool, dict[str, set[str]]] = {True: {}, False: {}}
    keys = {fold_key(person): person for person in people}
    for _, end, key in occurrences(report.text, keys):
        if (found := _CHANGE.match(report.text, end)) and (
            is_roles(found["roles"]) or not found["roles"].strip()
        ):
            changes[bool(found["left"])].setdefault(keys[key], set()).update(
                split_roles(found["roles"]) or [_ALL]
            )
    left, joined = changes[True], changes[False]
    return {
        person: roles - {_ALL, *joined[person]} if person in joined else roles
        for person, roles in left.items()
    }


def _person(report: Report, row: Row, cell: Cell) -> tuple[str, Quote] | None:
    """A cell under 姓名 is a name, whatever the model thinks. Elsewhere the model has to find one."""
    if (
        _NAME.search(row.header(cell))
        and _PERSON.fullmatch(_MARKS.sub("", cell.text))
        and "计" not in cell.text[1:]
        and not title_pattern().search(cell.text)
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


def _fill_statuses(
    report: Report, posts: list[Post], stated: dict[str, Status], left: dict[str, set[str]]
) -> None:
    """Without a word on it, a post is former if it was left, or ended before the report and the others'."""
    dated = report.extraction.filing["date"] or ""
    today = dated if len(dated) == len("2024-12-31") else report.period.end if report.period else ""
    ends = Counter(post.ends for post in posts)
    for post in posts:
        if post.status is None:
            # A board whose term has run out stays on until the next is elected.
            has_ended = post.ends and post.ends <= today and ends[post.ends] <= max(len(posts) / 2, 1)
            offices = {role for role in post.roles if not role.startswith(("党", "纪委", "工会"))}
            gone = left.get(post.person, set())
            was_left = _ALL in gone or (offices and offices <= gone)
            post.status = (
                "former"
                if has_ended or was_left
                else (not post.ends and stated.get(post.person)) or "current"
            )
