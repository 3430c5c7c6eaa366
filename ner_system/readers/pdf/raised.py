"""Takes footnote marks out of a page's words, and joins exponents to theirs."""

from bisect import bisect_left

from ner_system.readers.marks import read_raised
from ner_system.readers.pdf.shapes import Word

SMALLER = 0.85  # a raised character's height, at most, as a share of its neighbour's
LIFTED = 0.2  # and how far its foot is above its neighbour's, at least
_LONGEST_MARK = 8
_GAP, _OVERHANG = 0.4, 0.6  # of the neighbour's height
_MOST_NEIGHBOURS = 300


def read_raised_words(words: list[Word]) -> list[Word]:
    by_foot = sorted(words, key=lambda word: word.bottom)
    feet = [word.bottom for word in by_foot]
    gone: set[int] = set()
    for mark in words:
        if len(mark.text) > _LONGEST_MARK or mark.order in gone:
            continue
        first = bisect_left(feet, mark.bottom + LIFTED * mark.size)
        last = min(bisect_left(feet, mark.bottom + 1.2 * mark.size), first + _MOST_NEIGHBOURS)
        if first == last:
            continue
        line = [word for word in by_foot[first:last] if word.order not in gone and _is_raised(mark, word)]
        before = next((word for word in line if _touch(word, mark, word.size)), None)
        after = next((word for word in line if _touch(mark, word, word.size)), None)
        if after is before:
            after = None
        if before is None:
            # Drawn later, it may stand in a narrow gap inside a word.
            around = any(word.left < mark.left and mark.right < word.right for word in line)
            if around and not read_raised("a", mark.text, "a"):
                gone.add(mark.order)
            if after:  # the note itself, which its number opens
                after.spaced = after.spaced or mark.text[-1].isdigit()
            continue
        reading = read_raised(before.text, mark.text, after.text if after else " ")
        before.text += reading
        gone.add(mark.order)
        if reading.strip():
            before.right = mark.right
        if after and not (after.spaced and mark.order < after.order):
            before.text, before.right = before.text + after.text, after.right
            gone.add(after.order)
    return [word for word in words if word.order not in gone]


def _touch(first: Word, second: Word, size: float) -> bool:
    return first.left < second.left and -_OVERHANG * size < second.left - first.right < _GAP * size


def _is_raised(mark: Word, word: Word) -> bool:
    lift = (word.bottom - mark.bottom) / word.size
    is_star = not mark.text.strip("*＊†‡")  # its ink reaches above its font's box, so it seems larger
    return mark.size < (1 if is_star else SMALLER) * word.size and LIFTED < lift < 0.75
