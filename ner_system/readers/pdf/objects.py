"""The things that a page paints, in the order of painting and in the page's own coordinates."""

import ctypes
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

THICKEST_RULE = 3.2
_DEEPEST_FORM = 8
_RECTANGLE = 5  # segments
_MOST_CLIP_SEGMENTS = 16

Rectangle = tuple[float, float, float, float]  # left, bottom, right, top
Colour = tuple[int, int, int, int]  # red, green, blue and opacity, each to 255
EVERYWHERE: Rectangle = (-1e9, -1e9, 1e9, 1e9)
_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_OUTLINED = (raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_STROKE_CLIP)


def by_address(function: Any, result: Any, *parameters: Any) -> Any:
    """A pdfium function that takes and gives handles as plain numbers: faster, and hashable."""
    return ctypes.PYFUNCTYPE(result, *parameters)(ctypes.cast(function, ctypes.c_void_p).value or 0)


_HANDLE, _INT = ctypes.c_void_p, ctypes.c_int
_page_object = by_address(raw.FPDFPage_GetObject, _HANDLE, _HANDLE, _INT)
_form_object = by_address(raw.FPDFFormObj_GetObject, _HANDLE, _HANDLE, ctypes.c_ulong)
_type = by_address(raw.FPDFPageObj_GetType, _INT, _HANDLE)
_render_mode = by_address(raw.FPDFTextObj_GetTextRenderMode, _INT, _HANDLE)
_draw_mode = by_address(raw.FPDFPath_GetDrawMode, _INT, _HANDLE, _HANDLE, _HANDLE)
_count_segments = by_address(raw.FPDFPath_CountSegments, _INT, _HANDLE)
_clip_path = by_address(raw.FPDFPageObj_GetClipPath, _HANDLE, _HANDLE)
_count_clip_paths = by_address(raw.FPDFClipPath_CountPaths, _INT, _HANDLE)
_count_clip_segments = by_address(raw.FPDFClipPath_CountPathSegments, _INT, _HANDLE, _INT)
_clip_segment = by_address(raw.FPDFClipPath_GetPathSegment, _HANDLE, _HANDLE, _INT, _INT)
_point = by_address(raw.FPDFPathSegment_GetPoint, _INT, _HANDLE, _HANDLE, _HANDLE)
_bounds, _fill_colour, _stroke_colour = (
    by_address(function, _INT, *[_HANDLE] * 5)
    for function in (raw.FPDFPageObj_GetBounds, raw.FPDFPageObj_GetFillColor, raw.FPDFPageObj_GetStrokeColor)
)


class Form(NamedTuple):
    """The forms that an object lies in."""

    matrix: pdfium.PdfMatrix | None = None
    clip: Rectangle = EVERYWHERE
    opacity: float = 1
    blended: bool = False
    addresses: tuple[int, ...] = ()


class Text(NamedTuple):
    address: int
    order: int
    bounds: Rectangle
    colour: Colour
    clipped: bool  # it lies wholly outside its clipping path
    form: Form


class Area(NamedTuple):
    """A filled shape, or a picture or gradient, which has no `colour`."""

    address: int
    order: int
    bounds: Rectangle
    colour: Colour | None
    form: Form


class Stroke(NamedTuple):
    bounds: Rectangle
    colour: Colour | None


@dataclass(slots=True)
class Objects:
    texts: list[Text] = field(default_factory=list)
    areas: list[Area] = field(default_factory=list)
    strokes: list[Stroke] = field(default_factory=list)
    pictures: list[Rectangle] = field(default_factory=list)
    paths: int = 0


def handle(address: int) -> Any:
    return ctypes.cast(address, raw.FPDF_PAGEOBJECT)


@contextmanager
def left_out(addresses: Collection[int]) -> Iterator[None]:
    """Meanwhile pdfium neither draws nor reads these objects."""
    for address in addresses:
        raw.FPDFPageObj_SetIsActive(handle(address), False)
    try:
        yield
    finally:
        for address in addresses:
            raw.FPDFPageObj_SetIsActive(handle(address), True)


def intersection(first: Rectangle, second: Rectangle) -> Rectangle:
    return (
        max(first[0], second[0]),
        max(first[1], second[1]),
        min(first[2], second[2]),
        min(first[3], second[3]),
    )


def read_objects(page: pdfium.PdfPage) -> Objects:
    reader = _Reader()
    reader.read([_page_object(page.raw, at) for at in range(raw.FPDFPage_CountObjects(page.raw))], Form())
    return reader.objects


def covered_by(area: Area) -> Rectangle | None:
    """The rectangle that an area paints over completely, if it is a plain opaque one."""
    item = handle(area.address)
    if (
        area.colour is None
        or area.colour[3] < 255
        or area.form.blended
        or raw.FPDFPageObj_HasTransparency(item)
    ):
        return None
    if raw.FPDFPath_CountSegments(item) > _RECTANGLE:
        return None
    matrix = _matrix(item, area.form.matrix)
    points = [matrix.on_point(x, y) for _, x, y in _segments(item)]
    if len(set(points)) != 4 or any(
        abs(a[0] - b[0]) > 0.5 and abs(a[1] - b[1]) > 0.5 for a, b in pairwise(points)
    ):
        return None
    clip = _Reader().clip(area.address, area.form, exact=True)
    return clip and intersection(area.bounds, clip)


class _Reader:
    def __init__(self) -> None:
        self.objects = Objects()
        self._order = 0
        self._floats, self._bytes = (ctypes.c_float * 4)(), (ctypes.c_uint * 4)()
        self._to_floats, self._to_bytes = (
            [ctypes.addressof(each) + 4 * at for at in range(4)] for each in (self._floats, self._bytes)
        )
        self._clips: dict[tuple[int, int], Rectangle | None] = {}

    def read(self, addresses: list[int], form: Form) -> None:
        for address in addresses:
            self._order += 1
            kind = _type(address)
            if kind == raw.FPDF_PAGEOBJ_FORM:
                self._read_form(address, form)
                continue
            _bounds(address, *self._to_floats)
            left, bottom, right, top = self._floats[:]
            bounds = (
                form.matrix.on_rect(left, bottom, right, top) if form.matrix else (left, bottom, right, top)
            )
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                if left < right:  # not a space
                    self._read_text(address, bounds, form)
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                self._read_path(address, bounds, form)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE and _is_thin(bounds):
                self.objects.strokes.append(Stroke(bounds, None))
            else:
                self.objects.areas.append(Area(address, self._order, bounds, None, form))
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                self.objects.pictures.append(bounds)

    def _read_form(self, address: int, outer: Form) -> None:
        if len(outer.addresses) < _DEEPEST_FORM:
            item = handle(address)
            form = Form(
                _matrix(item, outer.matrix),
                self.clip(address, outer) or outer.clip,
                min(outer.opacity, self._colour(_fill_colour, address, outer)[3] / 255),
                outer.blended or bool(raw.FPDFPageObj_HasTransparency(item)),
                (*outer.addresses, address),
            )
            self.read([_form_object(address, at) for at in range(raw.FPDFFormObj_CountObjects(item))], form)

    def _read_text(self, address: int, bounds: Rectangle, form: Form) -> None:
        mode = _render_mode(address)
        colour = self._colour(_stroke_colour if mode in _OUTLINED else _fill_colour, address, form)
        if mode in _UNPAINTED:
            colour = (0, 0, 0, 0)
        elif mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE:  # the darker of the two is seen
            colour = min(
                colour, self._colour(_stroke_colour, address, form), key=lambda each: (-each[3], each)
            )
        left, bottom, right, top = self.clip(address, form) or form.clip
        clipped = bounds[0] > right or bounds[2] < left or bounds[1] > top or bounds[3] < bottom
        self.objects.texts.append(Text(address, self._order, bounds, colour, clipped, form))

    def _read_path(self, address: int, bounds: Rectangle, form: Form) -> None:
        self.objects.paths += 1
        _draw_mode(address, *self._to_bytes[:2])
        filled, stroked = self._bytes[:2]
        colour = self._colour(_stroke_colour if stroked else _fill_colour, address, form)
        if _is_thin(bounds):
            self.objects.strokes.append(Stroke(bounds, colour))
            return
        if filled:
            fill = self._colour(_fill_colour, address, form)
            self.objects.areas.append(Area(address, self._order, bounds, fill, form))
        if stroked or _count_segments(address) > _RECTANGLE:
            self.objects.strokes += [
                Stroke(piece, colour) for piece in _pieces(handle(address), form, bool(stroked))
            ]

    def _colour(self, getter: Any, address: int, form: Form) -> Colour:
        if not getter(address, *self._to_bytes):
            return 0, 0, 0, round(255 * form.opacity)
        red, green, blue, opacity = self._bytes[:]
        return red, green, blue, opacity if form.opacity == 1 else min(opacity, round(255 * form.opacity))

    def clip(self, address: int, form: Form, exact: bool = False) -> Rectangle | None:
        """The bounds of an object's clipping paths. With `exact`, None unless these are rectangles."""
        clip, path = form.clip, _clip_path(address)
        for index in range(_count_clip_paths(path)):
            count = _count_clip_segments(path, index)
            if exact and count > _RECTANGLE:
                return None
            key = (_clip_segment(path, index, 0), count)  # objects under one clipping path share its points
            if key not in self._clips:
                self._clips[key] = self._clip_bounds(path, index, count, form)
            own = self._clips[key] or EVERYWHERE
            clip = own if clip is EVERYWHERE else intersection(clip, own)
        return clip

    def _clip_bounds(self, path: int, index: int, count: int, form: Form) -> Rectangle | None:
        if not 0 < count <= _MOST_CLIP_SEGMENTS:
            return None
        points = []
        for at in range(count):
            _point(_clip_segment(path, index, at), *self._to_floats[:2])
            points.append((self._floats[0], self._floats[1]))
        bounds = _bounds_of(points)
        return form.matrix.on_rect(*bounds) if form.matrix else bounds


def _is_thin(bounds: Rectangle) -> bool:
    return min(bounds[2] - bounds[0], bounds[3] - bounds[1]) <= THICKEST_RULE


def _bounds_of(points: Any) -> Rectangle:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _matrix(item: Any, outer: pdfium.PdfMatrix | None) -> pdfium.PdfMatrix:
    own = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(item, own)
    matrix = pdfium.PdfMatrix.from_raw(own)
    return matrix.multiply(outer) if outer else matrix


def matrix_of(text: Text) -> pdfium.PdfMatrix:
    return _matrix(handle(text.address), text.form.matrix)


def _segments(path: Any) -> Iterator[tuple[int, float, float]]:
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        yield raw.FPDFPathSegment_GetType(segment), x.value, y.value


def _pieces(path: Any, form: Form, stroked: bool) -> Iterator[Rectangle]:
    """The bounds of a stroked path's straight pieces, or of a filled path's separate shapes."""
    matrix = _matrix(path, form.matrix)
    shapes: list[list[tuple[float, float]]] = [[]]
    for kind, x, y in _segments(path):
        if kind == raw.FPDF_SEGMENT_BEZIERTO and not stroked:  # a logo, or the outline of a character
            return
        if kind != raw.FPDF_SEGMENT_LINETO:
            shapes.append([])
        shapes[-1].append(matrix.on_point(x, y))
    for shape in filter(None, shapes):
        yield from map(_bounds_of, pairwise(shape) if stroked else [shape])
