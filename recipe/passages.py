"""Cuts labelled documents into passages and fragments, and wraps passages anew."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from ner_system.evaluation.corpora.records import Mention, Record

# A sentence's end, but not in the middle of a printed line: folding judges a wrap by its line's length.
_PASSAGE_END = re.compile(r"[。；](?:[ \t\r\u3000]*\n|(?![^\n]{0,80}\n))")
_CONTEXT_END = re.compile(r"[^。；]{0,12}[。；]|.{12,60}?[。；，\n]", re.DOTALL)


def passages(record: Record) -> Iterator[Record]:
    text, mentions = record.text, record.mentions
    starts = [each.start for each in mentions]
    start = 0
    for end in [*(found.end() for found in _PASSAGE_END.finditer(text)), len(text)]:
        inside = mentions[bisect_left(starts, start) : bisect_left(starts, end)]
        if end > start and not (inside and inside[-1].end > end):
            yield _part(record, start, end, inside)
            start = end


def fragments(record: Record, pattern: re.Pattern[str]) -> Iterator[Record]:
    """Each match as a text of its own, unless it cuts a name."""
    starts, ends = [each.start for each in record.mentions], [each.end for each in record.mentions]
    for found in pattern.finditer(record.text):
        start, end = found.span()
        inside = record.mentions[bisect_left(ends, start + 1) : bisect_left(starts, end)]
        if not inside or (start <= inside[0].start and inside[-1].end <= end):
            yield _part(record, start, end, inside)


def around(record: Record, spans: Iterable[tuple[int, int, object]]) -> Iterator[Record]:
    """Each span with a little context: whole printed lines, or else whole clauses."""
    text, mentions = record.text, record.mentions
    starts, ends = [each.start for each in mentions], [each.end for each in mentions]
    parts: list[tuple[int, int]] = []
    for start, end, _ in sorted(spans):
        before = text[max(start - 90, 0) : max(start - 12, 0)]
        cut = before.rfind("\n") + 1 or max(map(before.rfind, "。；，")) + 1
        first = max(start - 90, 0) + cut
        closing = _CONTEXT_END.match(text, end)
        last = closing.end() if closing else min(end + 40, len(text))
        if inside := mentions[bisect_left(ends, first + 1) : bisect_left(starts, last)]:
            first, last = min(first, inside[0].start), max(last, inside[-1].end)
        if parts and first < parts[-1][1]:
            earlier = parts.pop()
            first, last = min(earlier[0], first), max(earlier[1], last)
        parts.append((first, last))
    for first, last in parts:
        yield _part(record, first, last, mentions[bisect_left(starts, first) : bisect_left(starts, last)])


def _part(record: Record, start: int, end: int, inside: list[Mention]) -> Record:
    moved = [Mention(first - start, last - start, label) for first, last, label in inside]
    return record._replace(text=record.text[start:end], mentions=moved)


def run_together(record: Record, label: str) -> Record:
    """Drops the 、 between neighbouring names of one label."""
    text, mentions, done = "", list[Mention](), 0
    for start, end, own in record.mentions:
        gap = record.text[done:start]
        text += "" if gap == "、" and mentions and own == label == mentions[-1].label else gap
        mentions.append(Mention(len(text), len(text) + end - start, own))
        text, done = text + record.text[start:end], end
    return record._replace(text=text + record.text[done:], mentions=mentions)


def rewrap(record: Record, width: int) -> Record:
    """Breaks every line after each `width` characters, as a narrower page would."""
    text = record.text
    cuts = [
        at for line in re.finditer(r"[^\r\n]+", text) for at in range(line.start() + width, line.end(), width)
    ]
    wrapped = "\n".join(text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True))
    mentions = [
        Mention(start + bisect_left(cuts, start + 1), end + bisect_left(cuts, end), label)
        for start, end, label in record.mentions
    ]
    return record._replace(text=wrapped, mentions=mentions)
