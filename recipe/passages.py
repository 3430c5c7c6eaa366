"""Cuts labelled documents into passages and fragments, and wraps passages anew."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from ner_system.evaluation.corpora.records import Mention, Record

# A sentence's end, but not in the middle of a printed line: folding judges a wrap by its line's length.
_PASSAGE_END = re.compile(r"[。；](?:[ \t\r\u3000]*\n|(?![^\n]{0,80}\n))")
_CLAUSE_END = re.compile(r"[，。；;！？!?]|,(?!\d| [A-Z])|\n|\Z")
_SHORTEST_PIECE = 20
_SPACES_IN_CHINESE = re.compile(r"(?<=[\u4e00-\u9fff])[ \t\u3000]+|[ \t\u3000]+(?=[\u4e00-\u9fff])")
_CONTEXT_END = re.compile(r"[^。；]{0,12}[。；]|.{12,60}?[。；，\n]", re.DOTALL)


def passages(record: Record) -> Iterator[Record]:
    text, mentions = record.text, record.mentions
    starts = [each.start for each in mentions]
    start = 0
    for end in [*(found.end() for found in _PASSAGE_END.finditer(text)), len(text)]:
        inside = mentions[bisect_left(starts, start) : bisect_left(starts, end)]
        if end > start and not (inside and inside[-1].end > end):
            yield part(record, start, end, inside)
            start = end


def pieces(record: Record) -> Iterator[Record]:
    """The whole text as short sentences, lines or runs of clauses. No piece cuts a name."""
    text, mentions = record.text, record.mentions
    starts, start = [each.start for each in mentions], 0
    for found in _CLAUSE_END.finditer(text):
        end = found.end()
        inside = mentions[bisect_left(starts, start) : bisect_left(starts, end)]
        if end - start < (_SHORTEST_PIECE if found[0] in ("，", ",") else 1):
            continue
        if not any(each.end > end for each in inside):
            yield part(record, start, end, inside)
            start = end


def fragments(record: Record, pattern: re.Pattern[str]) -> Iterator[Record]:
    """Each match as a text of its own, unless it cuts a name."""
    starts, ends = [each.start for each in record.mentions], [each.end for each in record.mentions]
    for found in pattern.finditer(record.text):
        start, end = found.span()
        inside = record.mentions[bisect_left(ends, start + 1) : bisect_left(starts, end)]
        if not inside or (start <= inside[0].start and inside[-1].end <= end):
            yield part(record, start, end, inside)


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
        yield part(record, first, last, mentions[bisect_left(starts, first) : bisect_left(starts, last)])


def part(record: Record, start: int, end: int, inside: list[Mention]) -> Record:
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


def crop(record: Record, before: int, after: int) -> Record:
    """Keeps this much context around the names, as the gate does."""
    start, end = max(record.mentions[0].start - before, 0), record.mentions[-1].end + after
    return part(record, start, end, record.mentions)


def glue(record: Record) -> Record:
    """Drops the spaces beside Chinese characters, as some text dumps of tables do: 张三董事男45."""
    text = record.text
    gone = [at for found in _SPACES_IN_CHINESE.finditer(text) for at in range(*found.span())]
    mentions = [
        Mention(start - bisect_left(gone, start), end - bisect_left(gone, end), label)
        for start, end, label in record.mentions
    ]
    return record._replace(text=_SPACES_IN_CHINESE.sub("", text), mentions=mentions)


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
