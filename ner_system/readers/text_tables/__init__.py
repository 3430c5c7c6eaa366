"""Finds the tables in plain text, which are laid out with spaces or tabs."""

import re
from dataclasses import replace

from ner_system.document import Document

# A line that may be a table's row: a figure stands last on it, or before a gap, a figure or a last word.
_ROW = re.compile(
    r"(?<![^ \t\u3000\xa0\n\r\f])[-－−(（]?[\d,，.]*\d[\d,.]*(?:[十百千]?[万萬亿億])?[%％)）]{0,2}"
    r"(?:[ \u3000\xa0]*(?:[\t\r\n\f]|\Z)|[ \u3000\xa0](?:[ \u3000\xa0]|[-－—–(（\d]|不适用"
    r"|[^\W\d万萬亿億元股年月个個][^\W\d]{0,11} *(?:[\r\n]|\Z)))"
    r"|[ \t][-－—–]{1,2}[ \t]+[-－—–]{1,2}(?!\S)"
)


def with_text_tables(document: Document) -> Document:
    """The document with cells as blocks where its text holds tables, and with pages where it has form feeds.

    The text stays as it is. A document that has cells or pages already is returned itself, and so is prose.
    """
    text, blocks = document.text, document.blocks
    if any(block.kind == "cell" or block.page for block in blocks):
        return document
    rows = [
        [found.end() - 1 for found in _ROW.finditer(text, *block[:2])] if block.kind == "text" else []
        for block in blocks
    ]
    if not any(rows) and "\f" not in text:
        return document
    from ner_system.readers.text_tables.blocks import cut_blocks  # prose starts faster without it

    cut = cut_blocks(document, rows)
    return document if cut == list(blocks) else replace(document, blocks=cut)
