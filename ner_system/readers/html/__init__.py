"""HTML: the text and tables that a browser shows, without running scripts or fetching anything."""

import re
from collections.abc import Iterator, Sequence

from ner_system.document import Document
from ner_system.errors import InputError
from ner_system.readers.builder import Builder
from ner_system.readers.content import Flat, Paragraph, flatten, write
from ner_system.readers.html.layout import Layout
from ner_system.readers.html.styles import Styles
from ner_system.readers.html.tree import parse
from ner_system.readers.notices import hidden_text

_ERROR_TITLE = re.compile(
    r"\W*(?:(?:HTTP|Error)\W*)*[45]\d\d\W*(?:Not Found|Forbidden|Bad (?:Gateway|Request)|Unauthorized"
    r"|Too Many|Service (?:Temporarily )?Unavailable|Gateway Time-?out|Internal Server Error|错误|页面|\Z)",
    re.IGNORECASE,
)
_LONGEST_ERROR_PAGE = 2000


def read_html(markup: str, sheets: Sequence[str] = ()) -> Document:
    """`sheets` are the style sheets that the page links to, where an archive holds them."""
    layout, title = lay_out(markup, sheets)
    parts = list(flatten(layout.content))
    if _is_hard_wrapped([part.text for part in parts if isinstance(part, Paragraph)]):
        parts = list(_merge_lines(parts))
    builder = Builder()
    write(parts, builder)
    builder.warnings += hidden_text(layout.hidden)
    document = builder.document()
    if len(document.text) < _LONGEST_ERROR_PAGE and _ERROR_TITLE.match(title):
        raise InputError("error_page", title=title[:80])
    return document


def lay_out(markup: str, sheets: Sequence[str] = ()) -> tuple[Layout, str]:
    """The page's paragraphs and tables, and its title."""
    root = parse(markup)
    layout = Layout(root, Styles(root, sheets))
    # A page with nothing to see waits for a script to show it, or is a transparent text over its picture.
    if layout.hidden and not layout.shown and any(each.tag in ("script", "img") for each in root.iter()):
        layout = Layout(root, Styles(root, sheets, hiding=False))
    title = next(root.iter("title"), None)
    return layout, "" if title is None else " ".join((title.text or "").split())


def _is_hard_wrapped(paragraphs: list[str]) -> bool:
    """Whether each printed line has an element of its own, as in HTML made from a PDF."""
    if not paragraphs:
        return False
    lengths = sorted(map(len, paragraphs))
    margin = lengths[len(lengths) * 9 // 10]
    full = [text for text in paragraphs if len(text) >= 0.75 * margin]
    cut = [text for text in full if text[-1] not in "。；：！？;:" and re.search("[，。、]", text)]
    return 20 <= margin <= 90 and len(cut) >= max(2, 0.4 * len(full))


def _merge_lines(parts: list[Flat]) -> Iterator[Flat]:
    lines: list[str] = []
    for part in parts:
        if isinstance(part, Paragraph) and part.kind != "heading":
            lines.append(part.text)
        else:
            yield from (Paragraph("\n".join(lines), "text"), part)
            lines = []
    yield Paragraph("\n".join(lines), "text")
