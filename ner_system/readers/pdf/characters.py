"""The characters that a reader sees on a page: their codes and boxes, in the order of drawing."""

import ctypes
from collections import deque
from contextlib import closing
from dataclasses import dataclass
from itertools import repeat

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from ner_system.readers.pdf.objects import Rectangle, by_address, left_out
from ner_system.readers.pdf.overprint import drawn_again, strike_outs
from ner_system.readers.pdf.visibility import Unseen
from ner_system.readers.symbols import read_private_symbols, symbol_font

SPACES = (0x09, 0x20, 0xA0, 0x3000)
_BLANKS = (0x0A, 0x0D, *SPACES)
_LINE_END_HYPHENS = (0x02, 0xFFFE)
_UNKNOWN = 0xFFFD
_SMALLEST_PRINT = 1.5  # points

_PAGE_AND_INDEX = (ctypes.c_void_p, ctypes.c_int)
_unicode = by_address(raw.FPDFText_GetUnicode, ctypes.c_uint, *_PAGE_AND_INDEX)
_is_unmapped = by_address(raw.FPDFText_HasUnicodeMapError, ctypes.c_int, *_PAGE_AND_INDEX)
_text_object = by_address(raw.FPDFText_GetTextObject, ctypes.c_void_p, *_PAGE_AND_INDEX)
_loose_box = by_address(raw.FPDFText_GetLooseCharBox, ctypes.c_int, *_PAGE_AND_INDEX, ctypes.c_void_p)


@dataclass(slots=True)
class Characters:
    textpage: pdfium.PdfTextPage  # it is closed with its page
    codes: NDArray[np.uint32]  # of all the text page's characters
    indices: NDArray[np.int64]  # of those that are seen, blanks aside
    corners: NDArray[np.float64]  # their left, top, right and bottom
    hidden: int = 0  # how many were left out, watermarks aside

    @property
    def unreadable(self) -> int:
        return int((self.codes[self.indices] == _UNKNOWN).sum())

    def centres(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        return self.corners[:, 0::2].mean(1), self.corners[:, 1::2].mean(1)

    def within(self, area: Rectangle) -> NDArray[np.bool_]:
        xs, ys = self.centres()
        return (area[0] <= xs) & (xs <= area[2]) & (area[1] <= ys) & (ys <= area[3])

    def places(self) -> list[tuple[int, float, float]]:
        xs, ys = (side.round().tolist() for side in self.centres())
        return list(zip(self.codes[self.indices].tolist(), xs, ys, strict=True))


def read_characters(page: pdfium.PdfPage, unseen: Unseen, watermarks: set[int]) -> Characters:
    # pdfium drops a character that repeats another on the spot, even if only the second is seen.
    # So what isn't seen is taken off the page before its text is read.
    with left_out(watermarks):
        with left_out(unseen.texts):
            found = _all_characters(page)
            covered = _covered(page, found, unseen)
        if unseen.on_page:
            everything = _all_characters(page)
            with closing(everything.textpage):
                found.hidden = max(_count(everything, page) - _count(found, page), 0)
    sizes = np.abs(found.corners[:, 2:] - found.corners[:, :2]).max(1, initial=0)
    hidden = covered | (
        (sizes > 0) & (sizes < _SMALLEST_PRINT) & (sizes.max(initial=0) > 3 * _SMALLEST_PRINT)
    )
    for area in strike_outs(page):
        hidden |= found.within(area)
    on_page = found.within(page.get_bbox())  # typesetters leave their notes off the page
    found.hidden += int((hidden & on_page).sum())
    found.indices, found.corners = found.indices[on_page & ~hidden], found.corners[on_page & ~hidden]
    _read_symbols(found)
    return found


def _all_characters(page: pdfium.PdfPage) -> Characters:
    textpage = page.get_textpage()
    address, count = _address(textpage), max(textpage.count_chars(), 0)
    codes = np.fromiter(map(_unicode, repeat(address), range(count)), np.uint32, count)
    unmapped = np.fromiter(map(_is_unmapped, repeat(address), range(count)), np.int8, count) == 1
    # Word ends a heading with a blank glyph that has no character.
    blank = unmapped & (codes <= 0x20)
    if blank.any():
        blank &= among(np.append(codes[1:], 0x20), _BLANKS) & ~np.roll(unmapped, 1)
    codes[among(codes, _LINE_END_HYPHENS)] = ord("-")
    # The number of a glyph is no character, though it may look like one.
    codes[(codes > 0x10FFFF) | (codes == 0) | (unmapped & (codes >> 8 != 0xF0))] = _UNKNOWN
    codes[blank] = 0x20
    indices = np.flatnonzero(~among(codes, _BLANKS))
    corners = np.zeros((len(indices), 4), np.float32)
    rows = range(corners.ctypes.data, corners.ctypes.data + corners.nbytes, 4 * corners.itemsize)
    deque(map(_loose_box, repeat(address), indices.tolist(), rows), 0)
    return Characters(textpage, codes, indices, np.nan_to_num(corners.astype(np.float64), posinf=0, neginf=0))


def among(codes: NDArray[np.uint32], wanted: tuple[int, ...]) -> NDArray[np.bool_]:
    """As `np.isin`, which takes longer to choose its method than this takes on a page."""
    return np.logical_or.reduce([codes == code for code in wanted])


def _count(found: Characters, page: pdfium.PdfPage) -> int:
    """How many characters lie on the page, those that are drawn several times counted once."""
    if not len(found.indices):
        return 0
    again = drawn_again(found.codes[found.indices], found.corners[:, [0, 2, 3, 1]])
    return int((found.within(page.get_bbox()) & ~again).sum())


def _address(textpage: pdfium.PdfTextPage) -> int | None:
    return ctypes.cast(textpage.raw, ctypes.c_void_p).value


def _covered(page: pdfium.PdfPage, found: Characters, unseen: Unseen) -> NDArray[np.bool_]:
    """Which characters are painted over, and not written again on the paint."""
    covered = np.zeros(len(found.indices), bool)
    if unseen.covers:
        with left_out(unseen.covers.keys() - unseen.texts):
            others = _all_characters(page)
        others.textpage.close()
        again = set(others.places())
        owners = map(_text_object, repeat(_address(found.textpage)), found.indices.tolist())
        for at, (owner, place, x, y) in enumerate(zip(owners, found.places(), *found.centres(), strict=True)):
            covers = () if place in again else unseen.covers.get(owner, ())
            covered[at] = any(left < x < right and bottom < y < top for left, bottom, right, top in covers)
    return covered


def _read_symbols(found: Characters) -> None:
    """Symbol fonts often give private-use codes: U+F02D is a minus."""
    codes, name = found.codes, ctypes.create_string_buffer(128)
    for index in found.indices[codes[found.indices] >> 8 == 0xF0].tolist():
        raw.FPDFText_GetFontInfo(found.textpage, index, name, len(name), None)
        codes[index] = ord(read_private_symbols(chr(codes[index]), symbol_font(name.value.decode("latin-1"))))
