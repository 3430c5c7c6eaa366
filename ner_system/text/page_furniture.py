"""Recognises the page numbers and running titles that a text dump leaves among a page's own lines."""

import re

_LONGEST = 70
_PAGE_NUMBER = re.compile(
    r"第? ?\d{1,4} ?(?:页|/ ?\d{1,4}页?)(?: ?[,/]? ?共 ?\d{1,4} ?页)?"
    r"|- ?\d{1,4} ?-|\d-\d-\d{1,4}|-+ ?[Pp]age \d+ ?-+"
)
_RUNNING_TITLE = re.compile(
    r"(?:\d{1,4} )?(?![(\d一二三四五六七八九十]{1,3}[、).])[^,。;:《“]{2,}?"
    r"(?:(?:年度?|季度|中期) ?报 ?告?|招股(?:说明|意向)书|募集说明书|报告书|财务报表附注)"
    r" ?(?:全文|正文|摘要|\(.{1,8}\))*(?: \d{1,4})?"
)
_NAMES_REPORT = re.compile(r"公司|银行|集团|(?:19|20)\d\d|二[〇零]")


def is_page_furniture(line: str) -> bool:
    """For a line in folded characters: 58 / 143, 第 71 页, or 某某股份有限公司 2024 年年度报告全文.

    A bare number may be a page's or a cell's, so that is left to the caller.
    """
    if len(line) > _LONGEST:
        return False
    return bool(
        _PAGE_NUMBER.fullmatch(line) or (_NAMES_REPORT.search(line) and _RUNNING_TITLE.fullmatch(line))
    )
