"""Takes running headers, footers and page numbers off the pages."""

import re
from collections import defaultdict
from statistics import median

from ner_system.readers.breaks import FILING_HEADER, HEADER_UNIT
from ner_system.readers.pdf.shapes import Line, Page, is_figure

_ZONE, _MARGIN, _EDGE = 0.2, 0.1, 0.06  # shares of the page's length
_MOST_LINES = 5
_NEARBY = 2  # odd and even pages may differ
_PAGE_NUMBER = re.compile(
    r"[-–—－~·]*(?:(?:[0-9A-Z]{1,3}[-–—－]){0,3}\d{1,4}|[ivxIVX]{1,5})[-–—－~·]*|\d{1,4}[/／]\d{1,4}"
    r"|(?:[第共]\d{1,4}[页頁][,，/]?){1,2}|(?i:page)\d+(?:of\d+)?"
)
_NUMBER = re.compile(r"(?<![\d,.])\d{1,4}(?![\d,.年月日])")

Key = tuple[str, int | None]


def remove_running_lines(pages: list[Page]) -> None:
    for from_top in (True, False):
        outer = [_outer_lines(page, from_top) for page in pages]
        seen: dict[Key, dict[int, float]] = defaultdict(dict)
        for page, lines in zip(pages, outer, strict=True):
            for line in lines:
                for key in _keys(line, page):
                    seen[key][page.number] = _depth(line, page, from_top)
        for page, lines in zip(pages, outer, strict=True):
            _remove(page, lines, from_top, seen, len(pages))


def _depth(line: Line, page: Page, from_top: bool) -> float:
    return line.middle if from_top else page.height - line.middle


def _outer_lines(page: Page, from_top: bool) -> list[Line]:
    lines: list[Line] = []
    for part in (page.parts if from_top else page.parts[::-1])[:_MOST_LINES]:
        if not isinstance(part, Line) or _depth(part, page, from_top) > _ZONE * max(page.width, page.height):
            break
        lines.append(part)
    return lines


def _keys(line: Line, page: Page) -> list[Key]:
    """The part that repeats from page to page: the text, or the text but for a number that counts pages."""
    text = line.text
    keys: list[Key] = [("".join(text.split()), None)]
    for number in list(_NUMBER.finditer(text))[-4:]:
        rest = text[: number.start()] + text[number.end() :]
        keys.append(("".join(rest.split()), int(number[0]) - page.number))
    return keys


def _remove(
    page: Page, lines: list[Line], from_top: bool, seen: dict[Key, dict[int, float]], total: int
) -> None:
    running: list[tuple[Line, bool]] = []  # each with whether an earlier page has it too
    count = 0
    for line in lines:
        depth = _depth(line, page, from_top)
        repeats = [
            (other, seen[key][other])
            for key in _keys(line, page)
            if len(seen[key]) >= (3 if total > 4 and depth > _MARGIN * page.height else 2)
            for other in range(page.number - _NEARBY, page.number + _NEARBY + 1)
            if other != page.number and other in seen[key]
        ]
        nearby = any(abs(at - depth) < 0.6 * line.size for _, at in repeats)
        numbered = bool(_PAGE_NUMBER.fullmatch("".join(line.text.split())))
        in_margin = depth < _MARGIN * page.height
        if numbered and (nearby or (in_margin and not count and line.left > 0.3 * page.width)):
            running.append((line, True))
            count = len(running)
            continue
        underlined = from_top and in_margin and page.number > 1 and _is_underlined(line, page)
        if not (nearby or underlined) or _is_content(line, in_margin):
            break
        running.append((line, in_margin or min(repeats)[0] < page.number))
        if underlined or depth < _EDGE * page.height or _stands_apart(page, line, from_top):
            count = len(running)
    # The header of a single page has nothing to repeat, but no body text stands so near the edge.
    if total == 1 and from_top:
        edge = (line.text for line in lines if line.middle < _EDGE * page.height)
        page.unit_note = next(filter(HEADER_UNIT.search, edge), page.unit_note)
    for line, again in running[:count]:
        if HEADER_UNIT.search(line.text):
            page.unit_note = line.text
        # Away from the margin, the first of a series is the title that the others repeat.
        if again and not (page.number == 1 and FILING_HEADER.search(line.text)):
            page.parts.remove(line)


def _is_content(line: Line, in_margin: bool) -> bool:
    """A sentence or a table's row, which only happens to stand where one stood on another page."""
    figures = sum(is_figure(word.text) and ("," in word.text or "." in word.text) for word in line.words)
    return figures > 0 or (not in_margin and (len(line.words) > 4 or "。" in line.text))


def _is_underlined(line: Line, page: Page) -> bool:
    """A word processor draws a rule under the header, right across the page."""
    across = [rule.at for rule in page.level_rules if rule.end - rule.start > 0.6 * page.width]
    tops = [part.top for part in page.parts if not isinstance(part, Line)]
    return any(
        0 < at - line.middle < 1.2 * line.size
        and all(abs(top - at) > 3 for top in tops)
        and not any(0 < line.middle - other < 3 * line.size for other in across)
        for at in across
    )


def _stands_apart(page: Page, line: Line, from_top: bool) -> bool:
    parts = page.parts if from_top else page.parts[::-1]
    at = parts.index(line)
    gaps = [
        max(b.top - a.bottom, a.top - b.bottom) for a, b in zip(parts[at:], parts[at + 1 :], strict=False)
    ]
    usual = median(gaps[1:]) if len(gaps) > 1 else line.size
    return not gaps or gaps[0] > min(1.15 * usual + 1, 1.4 * line.size)
