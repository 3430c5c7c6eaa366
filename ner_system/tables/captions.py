"""Finds the words that name a table."""

import re

from ner_system.tables.table import Table
from ner_system.text.sentences import Span

_REACH = 6  # paragraphs between a caption and its table
_LONGEST_CAPTION = 80
# Lines that stand between a caption and its table: 单位：元, √适用 □不适用, 编制单位：…, 2024年1—12月.
_NO_CAPTION = re.compile(
    r"\(?(?:(?:金额|货币|数量|编制)?单位|币种|审计类型)[:为均].*|.{0,2}(?:适用|是).{0,2}(?:不适用|否)"
    r"|\(?除.*(?:单位|列[示报]).*|\(?续上?表?\)?:?|[-0-9/ ]+|(?:截至|于)?[0-9]{4}年[-~至0-9年月日度止个半]*"
)


def find_caption(table: Table, text: str) -> Span | None:
    """The table's own first title row, or else the nearest line above it that says what it holds."""
    spans = [cell.span for cell in table.titles if cell.column_end > 1][:1]
    spans += [paragraph.span for paragraph in reversed(table.grid.above[-_REACH:])]
    for start, end in spans:
        start = max(start, text.rfind("\n", start, end) + 1, text.rfind("。", start, end - 1) + 1)
        if not _NO_CAPTION.fullmatch(text, start, end):
            return (start, end) if end - start <= _LONGEST_CAPTION else None
    return None
