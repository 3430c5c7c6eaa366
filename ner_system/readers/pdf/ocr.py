"""Reads a page that has no text layer, with RapidOCR and the models in its wheel."""

import importlib.util
import os
from functools import cache
from statistics import median
from typing import Any

import pypdfium2 as pdfium

from ner_system.errors import InputError
from ner_system.readers.pdf.shapes import Word

_LONGEST_SIDE = 2000  # pixels: about 170 dpi for A4


def is_installed() -> bool:
    return importlib.util.find_spec("rapidocr") is not None


@cache
def _engine() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        from rapidocr import RapidOCR
    except ImportError as error:
        raise InputError("scanned.ocr_broken", cause=str(error)) from None
    # One thread, so that the text does not depend on the machine and a batch's workers do not compete.
    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    return RapidOCR(params={"Global.log_level": "critical", **threads})


def recognise(page: pdfium.PdfPage) -> list[Word]:
    scale = _LONGEST_SIDE / max(*page.get_size(), 1)
    bitmap = page.render(scale=scale)
    # The classifier of upside-down lines turns some good lines over.
    result = _engine()(bitmap.to_numpy().copy(), use_cls=False)
    found = (
        list(zip(result.boxes.tolist(), result.txts, strict=True)) if getattr(result, "txts", None) else []
    )
    # A sheet is never fed in quite straight.
    slopes = [(b[1] - a[1]) / (b[0] - a[0]) for (a, b, _, _), _ in found if b[0] - a[0] > _LONGEST_SIDE / 5]
    slope = median(slopes) if slopes else 0
    words = []
    for corners, text in found:
        xs = [(x + slope * y) / scale for x, y in corners]
        ys = [(y - slope * x) / scale for x, y in corners]
        top, bottom = (ys[0] + ys[1]) / 2, (ys[2] + ys[3]) / 2
        if text.strip():
            words.append(Word(text.strip(), min(xs), max(xs), top, max(bottom, top + 1), spaced=True))
    return words
