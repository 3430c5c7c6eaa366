"""Finds the tables in plain text, which are laid out with spaces or tabs."""

import re
from dataclasses import replace

from ner_system.document import Document

# A line that may be a table's row: a figure stands last on it, or before a gap, a figure or a last word.
_ROW = re.compile(
    r"(?<![^ \t\u3000\xa0\n\r\f])[-－−(（]?[,.]?\d[\d,，.]{0,40}+(?:[十百千]?[万萬亿億])?[%％)）]{0,2}"
    r"(?:[ \u3000\xa0]*(?:[\t\r\n\f]|\Z)|[ \u3000\xa0](?:[ \u3000\xa0]|[-－—–(（\d]|不适用"
    r"|[^\W\d万萬亿億元股年月个個][^\W\d]{0,11} *(?:[\r\n]|\Z)))"
    r"|[ \t][-－—–]{1,2}[ \t]+[-－—–]{1,2}(?!\S)"
)
_BARS = "│┃║|｜"
# A row between bars, or a rule between rows: │收入│1,200│, ├──┼──┤.
_DRAWN_LINE = re.compile(
    r"(?<![^\n\r\f])([ \u3000]*+)([|｜+─-╬][^\n\r\f]*[|｜+─-╬])(?=[ \u3000]*+(?![^\n\r\f]))"
)
_RULE = re.compile("[─-╬]|^[-+=|: ]+$")
_TO_TABS = str.maketrans(_BARS, "\t" * len(_BARS))


def _without_rules(line: re.Match[str]) -> str:
    """A line of the same length, with a tab between its cells."""
    cells = _RULE.sub(lambda rule: " " * len(rule[0]), line[2][1:-1].translate(_TO_TABS))
    return f"{line[1]} {cells} " if cells.strip() else " " * len(line[0])


def with_text_tables(document: Document) -> Document:
    """The document with cells as blocks where its text holds tables, and with pages where it has form feeds.

    The text stays as it is. A document that has cells or pages already is returned itself, and so is prose.
    """
    text, blocks = document.text, document.blocks
    if any(block.kind == "cell" or block.page for block in blocks):
        return document
    if any(bar in text for bar in _BARS):
        text = _DRAWN_LINE.sub(_without_rules, text)
    rows = [
        [found.end() - 1 for found in _ROW.finditer(text, *block[:2])] if block.kind == "text" else []
        for block in blocks
    ]
    if not any(rows) and "\f" not in text:
        return document
    from ner_system.readers.text_tables.blocks import cut_blocks  # prose starts faster without it

    cut = cut_blocks(replace(document, text=text), rows)
    return document if cut == list(blocks) else replace(document, blocks=cut)
