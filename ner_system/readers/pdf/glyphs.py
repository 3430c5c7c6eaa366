"""A page's text layer, as words with their places."""

import ctypes
import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from ner_system.readers.pdf.characters import SPACES, Characters, among
from ner_system.readers.pdf.objects import THICKEST_RULE, by_address
from ner_system.readers.pdf.overprint import crossed, drawn_again
from ner_system.readers.pdf.raised import LIFTED, SMALLER, read_raised_words
from ner_system.readers.pdf.shapes import Boxes, Rule, Word

_SAMPLES = 15
_PAGE_AND_INDEX = (ctypes.c_void_p, ctypes.c_int)
_get_matrix = by_address(raw.FPDFText_GetMatrix, ctypes.c_int, *_PAGE_AND_INDEX, ctypes.c_void_p)
_is_generated = by_address(raw.FPDFText_IsGenerated, ctypes.c_int, *_PAGE_AND_INDEX)


@dataclass(slots=True)
class Frame:
    """Turns a page's own coordinates so that most of its text runs from left to right, and y points down."""

    box: tuple[float, float, float, float]
    quarter_turns: int  # of the text, clockwise

    @property
    def size(self) -> tuple[float, float]:
        width, height = self.box[2] - self.box[0], self.box[3] - self.box[1]
        return (height, width) if self.quarter_turns % 2 else (width, height)

    def upright(self, left_top_right_bottom: NDArray[np.float64]) -> Boxes:
        x0, y0, x1, y1 = self.box
        xs, ys = left_top_right_bottom[:, 0::2], left_top_right_bottom[:, 1::2]
        turned = [(xs - x0, y1 - ys), (y1 - ys, x1 - xs), (x1 - xs, ys - y0), (ys - y0, xs - x0)]
        across, down = turned[self.quarter_turns]
        return np.hstack([np.sort(across), np.sort(down)])


class TextLayer:
    def __init__(self, page: pdfium.PdfPage, characters: Characters) -> None:
        self._handle = characters.textpage.raw
        self._address = ctypes.cast(self._handle, ctypes.c_void_p).value
        self._matrix = raw.FS_MATRIX()
        self._all_codes, self._indices, self._corners = (
            characters.codes,
            characters.indices,
            characters.corners,
        )
        self.struck = 0  # how many characters `words` left out as struck out
        sample = self._indices[:: len(self._indices) // _SAMPLES + 1].tolist()
        turns = Counter(turn for turn in map(self._turns, sample) if turn is not None)
        self.frame = Frame(
            page.get_bbox(), turns.most_common(1)[0][0] if turns else page.get_rotation() // 90
        )
        self._all_slanted = not turns
        self.other_turns: set[int] = set()  # the directions of text that `words` passed over

    def __len__(self) -> int:
        return len(self._indices)

    def words(self, frame: Frame, level_rules: list[Rule], upright_rules: list[Rule]) -> list[Word]:
        """The words that run from left to right in the frame. A rule that strikes text out is removed."""
        if not len(self._indices):
            return []
        boxes = frame.upright(self._corners)
        boxes[:, 3] = np.maximum(boxes[:, 3], boxes[:, 2] + 0.5)
        kept = ~drawn_again(self._all_codes[self._indices], boxes)
        for rule, under in list(crossed(boxes, level_rules)):
            if self._strikes(rule, self._indices[under].tolist(), frame):
                self.struck += int(kept[under].sum())
                kept[under] = False
                level_rules.remove(rule)
        if not kept.any():
            return []
        indices, boxes = self._indices[kept], boxes[kept]
        codes = self._all_codes[indices]
        spaced = self._spaced(indices, codes, boxes)
        starts = np.flatnonzero(spaced | _apart(boxes, upright_rules))
        text = codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
        counts = np.diff(starts, append=len(codes))
        sides = (np.minimum.reduceat(boxes[:, 0], starts), np.maximum.reduceat(boxes[:, 1], starts))
        levels = (np.add.reduceat(boxes[:, side], starts) / counts for side in (2, 3))
        facts = (starts, counts, indices[starts], spaced[starts], *sides, *levels)
        words: list[Word] = []
        for start, count, index, space, left, right, top, bottom in zip(
            *(fact.tolist() for fact in facts), strict=True
        ):
            turns = frame.quarter_turns if self._all_slanted else self._turns(index)
            if turns == frame.quarter_turns:
                # pdfium gives a rare character such as 𠮷 as two surrogates.
                written = (
                    text[start : start + count].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
                )
                words.append(Word(written, left, right, top, bottom, len(words), space))
            elif turns is not None:  # slanted text is a watermark or a seal
                self.other_turns.add(turns)
        return read_raised_words(words)

    def _strikes(self, rule: Rule, indices: list[int], frame: Frame) -> bool:
        """Whether the rule crosses the ink, and not only a box that an odd font makes too tall."""
        sides = [ctypes.c_double() for _ in range(4)]
        corners = []
        for index in indices[:_SAMPLES]:
            raw.FPDFText_GetCharBox(self._handle, index, *sides)
            corners.append([sides[at].value for at in (0, 3, 1, 2)])
        ink = frame.upright(np.array(corners))
        top, bottom = ink[:, 2].min(), ink[:, 3].max()
        level = self._turns(indices[0]) == frame.quarter_turns
        return (
            level
            and bottom - top > THICKEST_RULE
            and abs(rule.at - (top + bottom) / 2) < 0.25 * (bottom - top)
        )

    def _turns(self, index: int) -> int | None:
        """The direction of a character's baseline, in quarter turns clockwise; None if it is slanted."""
        matrix = self._matrix
        _get_matrix(self._address, index, ctypes.addressof(matrix))
        if not matrix.b and matrix.a > 0:
            return 0
        turns = math.atan2(-matrix.b, matrix.a) / (math.pi / 2)
        return round(turns) % 4 if math.isfinite(turns) and abs(turns - round(turns)) < 0.1 else None

    def _spaced(
        self, indices: NDArray[np.int64], codes: NDArray[np.uint32], boxes: Boxes
    ) -> NDArray[np.bool_]:
        """pdfium invents a space in every gap of letter-spaced text; only a wider gap is a real one."""
        size = boxes[:, 3] - boxes[:, 2]
        gaps = np.append(0, boxes[1:, 0] - boxes[:-1, 1])
        usual = np.maximum(np.minimum(np.roll(gaps, 1), np.roll(gaps, -1)), 0)
        latin = codes < 0x2000
        spaced = latin & np.roll(latin, 1) & (gaps - usual > 0.12 * size)
        at = np.flatnonzero(np.diff(indices) > 1) + 1
        at = at[among(self._all_codes[indices[at] - 1], SPACES)]
        # Italics overhang their space, so between Latin letters pdfium knows better.
        least = 0.02 * size[at]
        wider = latin[at] & latin[at - 1] & (gaps[at] - usual[at] > least) & (least > usual[at])
        is_real = [not _is_generated(self._address, blank) for blank in (indices[at] - 1).tolist()]
        spaced[at] |= wider | np.array(is_real, bool)
        return spaced


def _apart(boxes: Boxes, upright_rules: list[Rule]) -> NDArray[np.bool_]:
    """Which characters do not follow straight on from the one before."""
    left, right, top, bottom = boxes.T
    size = np.maximum(bottom - top, np.roll(bottom - top, 1))
    centre, middle = (left + right) / 2, (top + bottom) / 2
    gaps = left - np.roll(right, 1)
    apart = (gaps > 0.4 * size) | (centre < np.roll(left, 1) - 0.1 * size)
    apart |= np.abs(middle - np.roll(middle, 1)) > 0.3 * size
    smaller = np.minimum(bottom - top, np.roll(bottom - top, 1)) < SMALLER * size
    apart |= smaller & (np.abs(bottom - np.roll(bottom, 1)) > LIFTED * size)
    apart[0] = True
    before = np.roll(centre, 1)
    for rule in upright_rules:
        apart |= (before < rule.at) & (rule.at <= centre) & (rule.start < middle) & (middle < rule.end)
    return apart
