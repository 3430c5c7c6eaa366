"""The filing record: issuer, stock code, number, title and date, from the heading and signature."""

import re

from ner_system.enrichment.filing_title import find_title
from ner_system.entities import FILING_FIELDS, Candidate
from ner_system.names.header import Heading, read_heading
from ner_system.tables.table import Tables
from ner_system.text.folding import WRAP_GAP, Folded
from ner_system.winners import between, index_from, starting_at

_NUMBER_KEY = re.compile(r"(?:公告|临时|(?<![^\W\d]))编[号码]:?\n?|编号:|编码:(?=临|20\d\d-)")
_NUMBER = re.compile(
    r"[\[(]??(?P<number>(?:<\w{1,2}>)?(?:临时?)?-?(?:\d{2,4}|[\[(]\d{2,4}[\])])"
    r"(?: ?[-~]?[临定]?-?\d{1,4}){1,2}号?)"
)
_YEARLY_NUMBER = re.compile(r"\n?(?P<number>临?20\d\d-\d{2,3})(?![\d-])")
_DAY, _MONTH = re.compile(r"\d{4}-\d\d-\d\d"), re.compile(r"\d{4}-\d\d")
_SIGNED = re.compile(
    r"(?:董事[会局]|监事会|特此(?:公告|通知)[。!]?|香港,|Hong Kong, ?"
    r"|(?:签署|报送|披露|公告|报告)日期?:)\n?\Z"
)
# Hong Kong's: 承董事会命, then the firm, a title and a name on lines of their own, then perhaps a city.
_BY_ORDER = re.compile(r"(?:承|代表)董事[会局]命?\n(?:[^\n。]{1,60}\n){1,5}(?:\w{2,8},)?\Z")
_LONGEST_ORDER = 150
_SIGNATURE = re.compile(
    r"\n?(?:\([盖公]章\))?\n?(?:董事[会局]|监事会)?(?:\([盖公]章\))?\n?(?:(?:董事长|法定代表人):?[^\n]{0,5}\n?)?(?:日期:)?"
)
_AFTER_SIGNATURE = re.compile(r"\n|。?\Z|附|备查|报备|于本公告|As at|-?\d|\(星期.\)")
_TIME_OF_DAY = re.compile(r"(?: \d\d:\d\d(?::\d\d)?)?(?:\n|\Z)")
_CLOSING = 300
_DATA_CELLS = 3


def describe_filing(folded: Folded, tables: Tables, winners: list[Candidate]) -> dict[str, str | None]:
    """A field that the document doesn't give is None. The dictionaries are never asked."""
    heading = read_heading(folded, winners)
    date, signer = _signature(folded, tables, winners, heading)
    issuer = _cleaner(folded.text, heading.issuer or signer, _ordering_firm(folded.text, winners))
    title = find_title(folded, winners, heading, issuer)
    values = (
        folded.written(issuer.start, issuer.end) if issuer else None,
        heading.code,
        _number(folded, winners, heading, title[1] if title else None),
        folded.written(*title) if title else None,
        date or _cover_date(folded, tables, winners, heading),
    )
    return dict(zip(FILING_FIELDS, values, strict=True))


def _number(folded: Folded, winners: list[Candidate], heading: Heading, title_end: int | None) -> str | None:
    text = folded.text
    key = _NUMBER_KEY.search(text, 0, heading.end)
    if key and "," not in text[text.rfind("\n", 0, key.start()) + 1 : key.start()]:
        found = _NUMBER.match(text, key.end())
        number = starting_at(winners, key.end())
        if number and number.label == "DOC_NUMBER":
            return number.value
        if found:
            return folded.written(*found.span("number"))
    if heading.stock_name and (found := _YEARLY_NUMBER.match(text, heading.stock_name[1])):
        return folded.written(*found.span("number"))
    if title_end:
        # A regulator's decision carries its number straight after the title.
        for number in between(winners, title_end, title_end + 2):
            if number.label == "DOC_NUMBER":
                return number.value
    return None


def _in_row_of_data(tables: Tables, date: Candidate) -> bool:
    """Whether its table's row has more cells than it takes to lay out a cover or a signature."""
    place = tables.at(date.start)
    return place is not None and len(place.row) >= _DATA_CELLS


def _signature(
    folded: Folded, tables: Tables, winners: list[Candidate], heading: Heading
) -> tuple[str | None, Candidate | None]:
    """The date and the firm of the first signature after 特此公告, or else of the last one."""
    text = folded.text
    closing = text.rfind("特此公告")
    after_closing = range(index_from(winners, closing), index_from(winners, closing + _CLOSING))
    for index in (*(after_closing if closing >= 0 else ()), *reversed(range(len(winners)))):
        date = winners[index]
        if date.label != "DATE" or not _AFTER_SIGNATURE.match(text, date.end):
            continue
        if not _DAY.fullmatch(date.value or ""):
            continue
        signer = _signer(text, winners[max(index - 2, 0) : index], date)
        by_board = signer and "事会" in text[signer.end : date.start]
        # Far from the end, a firm and a date are mostly a row of some table.
        early = date.end < len(text) - _CLOSING
        if signer and heading.issuer and early and not (by_board and signer.value == heading.issuer.value):
            continue
        last_line = date.end >= len(text) - 8 and text[date.start - 1] == "\n"
        if _is_signed(text, date.start) or ((signer or last_line) and not _in_row_of_data(tables, date)):
            is_issuer = signer and (by_board or 0 <= closing < signer.start)
            return date.value, signer if is_issuer else None
    return None, None


def _is_signed(text: str, at: int) -> bool:
    if _SIGNED.search(text, max(at - 12, 0), at):
        return True
    return text[at - 1] in "\n," and bool(_BY_ORDER.search(text, max(at - _LONGEST_ORDER, 0), at))


def _signer(text: str, before: list[Candidate], date: Candidate) -> Candidate | None:
    for name in reversed(before):
        if name.label == "COMPANY" and _SIGNATURE.fullmatch(text, name.end, date.start):
            return name if text[max(name.start - 1, 0) : name.start] in "\n。!告" else None
    return None


def _cleaner(text: str, named: Candidate | None, signed: Candidate | None) -> Candidate | None:
    """A name in a sentence may have taken in the words before it. One on a line of its own has not."""
    if named and signed and not text.endswith(text[signed.start : signed.end], named.start, named.end):
        return named
    return signed or named


def _ordering_firm(text: str, winners: list[Candidate]) -> Candidate | None:
    """The firm under 承董事会命."""
    order = "承董事会命\n"
    at = text.rfind(order)
    firm = starting_at(winners, at + len(order)) if at >= 0 else None
    return firm if firm and firm.label == "COMPANY" and text.startswith("\n", firm.end) else None


def _cover_date(folded: Folded, tables: Tables, winners: list[Candidate], heading: Heading) -> str | None:
    """A date on a line of its own in the heading. A cover often gives only the month."""
    text = folded.text
    for date in between(winners, 1, heading.end):
        stamped = folded.gaps[date.start] == WRAP_GAP and text.startswith(" ", date.end)
        alone = (stamped or text[date.start - 1] == "\n") and _TIME_OF_DAY.match(text, date.end)
        if (
            alone
            and date.label == "DATE"
            and (_DAY.fullmatch(date.value or "") or _MONTH.fullmatch(date.value or ""))
            and not _in_row_of_data(tables, date)
        ):
            return date.value
    return None
