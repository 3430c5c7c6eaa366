"""Finds the text that a page holds and no reader sees: unpainted, white, clipped or painted over."""

import ctypes
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from ner_system.readers.pdf.objects import (
    Colour,
    Objects,
    Rectangle,
    Text,
    covered_by,
    handle,
    intersection,
    left_out,
)

_SAME_COLOUR = 12  # of 255, in each channel
_FAINTEST = 8  # opacity, of 255
_CONTRAST = 60  # of 255: ink on its background
_GROUND = 0.25  # the share of a line's box that the background takes at least
_INKED = 0.08  # the share of a line's box that its ink takes at least
OUTLINES = 100  # paths: a page of text turned into drawings has more
_MOST_TESTS = 2000  # areas, or suspect texts, that are compared with every text of a page
_SAME_SIZE, _SAME_PLACE = 0.02, 1.0  # points, between two impressions of one text
_NO_TEXT = 2  # bytes: only the terminator
_LONGEST_SIDE = 1000  # pixels
WHITE: Colour = (255, 255, 255, 255)

Bounds = NDArray[np.float64]  # a Rectangle in each row


@dataclass(slots=True)
class Unseen:
    texts: set[int] = field(default_factory=set)  # the addresses of whole objects
    covers: dict[int, list[Rectangle]] = field(default_factory=dict)  # what is painted over part of an object
    on_page: bool = False  # some of `texts` lie on the page, and not only beside it


def is_like(colour: Colour, other: Colour) -> bool:
    return all(abs(colour[at] - other[at]) <= _SAME_COLOUR for at in range(3))


def overlapping(bounds: Bounds, other: Rectangle) -> NDArray[np.bool_]:
    """Which texts share half of their height, and as much of their width, with another."""
    left, bottom, right, top = bounds.T
    least = 0.5 * np.minimum(top - bottom, other[3] - other[1])
    across = np.minimum(right, other[2]) - np.maximum(left, other[0])
    return (np.minimum(top, other[3]) - np.maximum(bottom, other[1]) > least) & (across > least) & (least > 0)


class Visibility:
    def __init__(self, page: pdfium.PdfPage, objects: Objects) -> None:
        self._page, self._objects = page, objects
        self.box: Rectangle = page.get_bbox()
        self._areas = [area for area in objects.areas if area.colour is None or area.colour[3] > _FAINTEST]
        self._area_bounds = np.array([area.bounds for area in self._areas[:_MOST_TESTS]]).reshape(-1, 4)
        self.bounds: Bounds = np.array([text.bounds for text in objects.texts]).reshape(-1, 4)

    def backgrounds(
        self, bounds: Rectangle, before: int | None = None, slack: float = 0
    ) -> list[Colour | None]:
        """The colours under the middle of a rectangle, from the paper up. None is a picture's."""
        x, y = (bounds[0] + bounds[2]) / 2, (bounds[1] + bounds[3]) / 2
        left, bottom, right, top = self._area_bounds.T
        under = np.flatnonzero(
            (left - slack < x) & (x < right + slack) & (bottom - slack < y) & (y < top + slack)
        )
        areas = (self._areas[at] for at in under.tolist())
        return [WHITE, *(area.colour for area in areas if before is None or area.order < before)]

    def unseen(self, layered: bool) -> Unseen:
        """`layered` says that the file has layers that are switched off."""
        texts = self._objects.texts
        fills = {WHITE} | {area.colour for area in self._areas[:_MOST_TESTS] if area.colour}
        colours = list({text.colour for text in texts})[:_MOST_TESTS]
        blending = {colour for colour in colours if any(is_like(colour, fill) for fill in fills)}
        unpainted = [text for text in texts if text.colour[3] <= _FAINTEST]
        if 2 * len(unpainted) > len(texts) and self._is_pictured():
            return Unseen()  # OCR's text, over the picture that it was read from
        suspects = unpainted + [text for text in texts if text.colour in blending and self._blends_in(text)]
        suspected = {text.address for text in suspects}
        others = self.bounds[[text.address not in suspected for text in texts]] if suspects else self.bounds
        hidden = {text.address for text in texts if text.clipped}
        for at, text in enumerate(suspects):
            if at > _MOST_TESTS or overlapping(others, text.bounds).any() or not self._shows_ink(text):
                hidden.add(text.address)
        hidden |= self._switched_off() if layered else set()
        hidden -= self._repeated_in_sight(hidden)
        on_page = any(self._is_on_page(text.bounds) for text in texts if text.address in hidden)
        return Unseen(hidden, self._covers(), on_page)

    def _repeated_in_sight(self, hidden: set[int]) -> set[int]:
        """The hidden texts that are printed again where they are seen, as a shadow is, or in a page's bands.

        pdfium drops the later impression as a repeat, so the earlier one must stay.
        """
        if not hidden:
            return set()
        texts = self._objects.texts
        is_shown = np.array([text.address not in hidden for text in texts])
        pairs: list[tuple[int, int]] = []
        for at in np.flatnonzero(~is_shown)[:_MOST_TESTS].tolist():
            shifts = self.bounds - self.bounds[at]
            is_twin = is_shown & (np.abs(shifts[:, 2:] - shifts[:, :2]).max(1) < _SAME_SIZE)
            twins = np.flatnonzero(is_twin & (np.abs(shifts).max(1) < _SAME_PLACE))[:1].tolist()
            pairs += [(texts[at].address, texts[twin].address) for twin in twins]
        if not pairs:
            return set()
        with closing(self._page.get_textpage()) as textpage:
            return {
                address
                for address, twin in pairs
                if raw.FPDFTextObj_GetText(handle(twin), textpage, None, 0) <= _NO_TEXT
            }

    def _is_on_page(self, bounds: Rectangle) -> bool:
        left, bottom, right, top = intersection(bounds, self.box)
        return left <= right and bottom <= top

    def _is_pictured(self) -> bool:
        area = sum((right - left) * (top - bottom) for left, bottom, right, top in self._objects.pictures)
        return area > 0.2 * self._page.get_width() * self._page.get_height() or self._objects.paths > OUTLINES

    def _blends_in(self, text: Text) -> bool:
        behind = self.backgrounds(text.bounds, text.order)[-1]
        if behind is None or not is_like(text.colour, behind):
            return False
        # An area's bounds and colour may deceive: it may be a frame, or a gradient, which counts as white.
        pixels = self._pixels(self._rendering, text.bounds)
        same = np.abs(pixels - text.colour[:3]).max(2, initial=0) <= _SAME_COLOUR
        return bool(same.sum() >= _GROUND * same.size)

    def _shows_ink(self, text: Text) -> bool:
        """Whether something stands in the text's place: its picture, its outline or its pattern."""
        pixels = self._pixels(self._rendering, text.bounds)
        if not pixels.size:
            return False
        ink = np.abs(pixels - np.median(pixels, (0, 1))).max(2) > _CONTRAST
        return bool(ink[~ink.all(1)][:, ~ink.all(0)].sum() > _INKED * ink.size)  # a table's rules don't count

    def _covers(self) -> dict[int, list[Rectangle]]:
        texts = self._objects.texts
        orders = np.array([text.order for text in texts])
        covers: dict[int, list[Rectangle]] = {}
        for area in self._areas[:_MOST_TESTS] if texts else ():
            if area.colour is None or area.order < orders[0]:
                continue
            earlier = self.bounds[: orders.searchsorted(area.order)]
            under = np.flatnonzero(overlapping(earlier, area.bounds)).tolist()
            if under and (cover := covered_by(area)):
                for at in under:
                    covers.setdefault(texts[at].address, []).append(cover)
        return covers

    def _switched_off(self) -> set[int]:
        """pdfium doesn't tell which layers are on, but leaves the others out when it draws the page."""
        layered = [
            text for text in self._objects.texts if text.form.addresses or "OC" in marks_of(text.address)
        ]
        layered = layered[:_MOST_TESTS]
        if not layered:
            return set()
        shown = self._rendering
        with left_out([text.address for text in layered]):
            without = self._render()
        return {
            text.address
            for text in layered
            if np.array_equal(self._pixels(shown, text.bounds), self._pixels(without, text.bounds))
            and self._can_be_drawn(text)
        }

    def _can_be_drawn(self, text: Text) -> bool:
        """A font that is neither embedded nor installed draws nothing, in any layer."""
        bitmap = raw.FPDFTextObj_GetRenderedBitmap(self._page.pdf, None, handle(text.address), 1)
        return bool(bitmap) and bool(pdfium.PdfBitmap.from_raw(bitmap).to_numpy()[..., 3].any())

    @cached_property
    def _rendering(self) -> NDArray[np.uint8]:
        return self._render()

    def _render(self) -> NDArray[np.uint8]:
        scale = _LONGEST_SIDE / max(*self._page.get_size(), 1)
        upright = -self._page.get_rotation() % 360
        bitmap = self._page.render(
            scale, upright, draw_annots=False, may_draw_forms=False, rev_byteorder=True
        )
        return bitmap.to_numpy()[..., :3].copy()

    def _pixels(self, image: NDArray[np.uint8], bounds: Rectangle) -> NDArray[np.int16]:
        left, _, right, top = self.box
        scale = image.shape[1] / max(right - left, 1)
        sides = np.array([top - bounds[3], top - bounds[1], bounds[0] - left, bounds[2] - left]) * scale
        y0, y1, x0, x1 = np.nan_to_num(sides).clip(0, _LONGEST_SIDE).astype(int)
        return image[y0 : y1 + 1, x0 : x1 + 1].astype(np.int16)


def marks_of(address: int) -> list[str]:
    """The tags of the marked content that holds an object, as OC, and Subtype if one has that key."""
    item, names = handle(address), []
    buffer, length = (ctypes.c_ushort * 32)(), ctypes.c_ulong()

    for index in range(raw.FPDFPageObj_CountMarks(item)):
        mark = raw.FPDFPageObj_GetMark(item, index)
        if raw.FPDFPageObjMark_GetName(mark, buffer, ctypes.sizeof(buffer), length):
            names.append(bytes(buffer)[: length.value].decode("utf-16-le", "replace").rstrip("\0"))
        if raw.FPDFPageObjMark_GetParamValueType(mark, b"Subtype"):
            names.append("Subtype")
    return names
