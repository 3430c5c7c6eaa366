"""Finds watermarks: text that is tagged as one, or is faint or large and laid over the page."""

import ctypes
import math
from collections import Counter, defaultdict
from statistics import median

import numpy as np
import pypdfium2.raw as raw

from ner_system.readers.pdf.objects import Colour, Objects, Rectangle, Text, handle, matrix_of
from ner_system.readers.pdf.visibility import WHITE, Visibility, is_like, marks_of, overlapping

_PALE = 0.68  # lightness on white paper; 1 is white
_DARK = 0.25
_TRANSLUCENT = 150  # opacity, of 255
_LARGE = 1.8  # times the size of the page's text
_LARGE_PRINT = 22  # points
_SLANT = math.radians(1)
_MARGIN = 0.15  # of the page's height
_SAMPLES = 15
_MOST_STYLES = 50
_MOST_TESTS = 200


def find_watermarks(objects: Objects, visibility: Visibility, hidden: set[int], tagged: bool) -> set[int]:
    """The addresses of the watermarks' objects. `tagged` says that the file tags some content so."""
    texts = [text for text in objects.texts if text.address not in hidden and text.colour[3]]
    found = {text.address for text in texts if tagged and _is_tagged(text, visibility.box)}
    light = {colour for colour in {text.colour for text in texts} if _lightness(colour) > _DARK}
    # One watermark may be many objects, so all text of one colour and size is judged together.
    styles: dict[tuple[Colour, int], list[Text]] = defaultdict(list)
    for text in texts:
        left, bottom, right, top = text.bounds
        if text.colour in light or min(right - left, top - bottom) > _LARGE_PRINT:
            styles[text.colour, round(_size(text))].append(text)
    for (colour, size), members in list(styles.items())[:_MOST_STYLES]:
        addresses = {text.address for text in members}
        others = [text for text in texts if text.address not in addresses]
        if _is_watermark(members[:_MOST_TESTS], colour, size, others, visibility):
            found |= addresses
    return found


def _is_watermark(
    members: list[Text], colour: Colour, size: int, others: list[Text], visibility: Visibility
) -> bool:
    first = members[0]
    behind = visibility.backgrounds(first.bounds, first.order)[-1]
    translucent = colour[3] <= _TRANSLUCENT
    # Pale text on a dark ground is a heading.
    faint = translucent or (_lightness(colour) > _PALE and behind is not None and is_like(behind, WHITE))
    faint = faint and (translucent or not is_like(colour, WHITE))
    if faint and _is_slanted(first):
        return True
    if not others:
        return False
    large = size > _LARGE * median(map(_size, others[:: len(others) // _SAMPLES + 1]))
    if not (faint or large):
        return False
    bounds = np.array([text.bounds for text in others])
    overlaid = sum(overlapping(bounds, text.bounds).any() for text in members)
    if overlaid >= len(members) / (10 if large else 4):
        return True
    widths = Counter(round(text.bounds[2] - text.bounds[0]) for text in members)
    tiled = len(members) >= 3 and len(widths) == 1 and min(widths) > 3 * size
    return faint and (large or tiled)


def _is_tagged(text: Text, page: Rectangle) -> bool:
    """pdfium doesn't give an artifact's subtype, but the others are Header and Footer, in the margins."""
    margin = _MARGIN * (page[3] - page[1])
    if text.bounds[1] > page[3] - margin or text.bounds[3] < page[1] + margin:
        return False
    marks = (marks_of(address) for address in (*text.form.addresses, text.address))
    return any("Artifact" in names and "Subtype" in names for names in marks)


def _lightness(colour: Colour) -> float:
    red, green, blue, opacity = (each / 255 for each in colour)
    return 1 - opacity * (1 - (0.3 * red + 0.59 * green + 0.11 * blue))


def _size(text: Text) -> float:
    size, matrix = ctypes.c_float(), matrix_of(text)
    raw.FPDFTextObj_GetFontSize(handle(text.address), size)
    scaled = abs(size.value) * math.hypot(matrix.c, matrix.d)
    return scaled if math.isfinite(scaled) else 0


def _is_slanted(text: Text) -> bool:
    matrix = matrix_of(text)
    return _SLANT < math.atan2(matrix.b, matrix.a) % (math.pi / 2) < math.pi / 2 - _SLANT
