"""Finds the characters that are printed over: drawn again to look bold, or struck out."""

from collections.abc import Iterator

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from ner_system.readers.pdf.shapes import Boxes, Rule

_SHIFT = 0.12  # of a character's height: how far a second impression lies from the first
_FILLED = 0.8  # the share of a stroke that runs through characters; a chart's grid line has less


def drawn_again(codes: NDArray[np.uint32], boxes: Boxes) -> NDArray[np.bool_]:
    """Which characters repeat an earlier one on the same spot, whenever and however often they are drawn."""
    left, right, top, bottom = boxes.T
    width, shift = right - left, _SHIFT * (bottom - top)
    by_line = np.lexsort((top, codes))
    same_line = (np.diff(codes[by_line]) == 0) & (np.diff(top[by_line]) < shift[by_line][1:])
    lines = np.empty(len(codes), np.int64)
    lines[by_line] = np.cumsum(np.append(True, ~same_line))
    order = np.lexsort((left, lines))
    step = np.diff(left[order])
    reach = np.maximum(0.3 * width, np.minimum(shift, 0.6 * width))[order][1:]
    # The letters of a ligature, as ff, share a box.
    ligature = (step == 0) & (np.diff(order) == 1) & np.isin(codes[order][1:], (ord("f"), ord("t"), ord("l")))
    same_spot = (np.diff(lines[order]) == 0) & (step < reach) & ~ligature
    again = np.ones(len(codes), bool)
    again[np.minimum.reduceat(order, np.flatnonzero(np.append(True, ~same_spot)))] = False
    return again


def crossed(boxes: Boxes, level_rules: list[Rule]) -> Iterator[tuple[Rule, NDArray[np.int64]]]:
    """The rules that run through the middle of characters and end where they end, with these characters."""
    left, right, top, bottom = boxes.T
    middles = (top + bottom) / 2
    order = np.argsort(middles)
    reach = 0.25 * float(np.median(bottom - top))
    places = np.array([rule.at for rule in level_rules])
    firsts, lasts = (middles[order].searchsorted(places + side * reach).tolist() for side in (-1, 1))
    for rule, first, last in zip(level_rules, firsts, lasts, strict=True):
        if first < last:
            near = order[first:last]
            centres = (left[near] + right[near]) / 2
            under = near[(rule.start < centres) & (centres < rule.end)]
            if (right[under] - left[under]).sum() > _FILLED * (rule.end - rule.start):
                yield rule, under


def strike_outs(page: pdfium.PdfPage) -> Iterator[tuple[float, float, float, float]]:
    """The left, bottom, right and top of each stretch that a reviewer's annotation strikes out."""
    points = raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        if raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_STRIKEOUT:
            for at in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
                raw.FPDFAnnot_GetAttachmentPoints(annotation, at, points)
                xs, ys = (
                    (points.x1, points.x2, points.x3, points.x4),
                    (points.y1, points.y2, points.y3, points.y4),
                )
                yield min(xs), min(ys), max(xs), max(ys)
        raw.FPDFPage_CloseAnnot(annotation)
