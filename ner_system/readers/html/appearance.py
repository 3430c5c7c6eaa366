"""Whether and how an element's text is seen, from its CSS and what it inherits."""

import re
from typing import NamedTuple

from tinycss2.color3 import parse_color

from ner_system.readers.html.styles import Declarations
from ner_system.readers.marks import LOWERED, RAISED
from ner_system.readers.symbols import symbol_font

Colour = tuple[float, float, float, float]
WHITE: Colour = (1, 1, 1, 1)

_LENGTH = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+))([a-z]*|%)")
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "em": 16, "rem": 16, "cm": 38, "mm": 3.8, "in": 96, "vw": 12, "vh": 8}
_OFF_SCREEN = 900  # pixels
_SMALLEST_PRINT = 1.5  # pixels
_FAINTEST = 0.05  # opacity
_WATERMARK = 0.35  # opacity
_SAME_COLOUR = 0.04
_NO_AREA = re.compile(r"rect\((?:[\s,]*[01](?:px)?){4}\s*\)|inset\(\s*(?:[5-9]\d|100)%\s*\)|circle\(\s*0")
_NO_SCALE = re.compile(r"scale[xy]?\(\s*0\s*[,)]")
_COLOUR = re.compile(r"[a-z]+\([^()]*\)|#?\w+")


class Look(NamedTuple):
    """The properties that text inherits."""

    gone: bool = False  # hidden in a way that no descendant can undo; it still holds its place
    struck: bool = False
    invisible: bool = False
    tiny: bool = False
    colour: Colour | None = None
    background: Colour | None = None  # None where it is not known
    shift: str = ""  # RAISED or LOWERED
    preformatted: bool = False
    symbols: str | None = None

    @property
    def is_seen(self) -> bool:
        if self.gone or self.struck or self.invisible or self.tiny:
            return False
        if self.colour is None:
            return True
        behind = self.background
        camouflaged = behind and all(
            abs(a - b) < _SAME_COLOUR for a, b in zip(self.colour, behind, strict=True)
        )
        return self.colour[3] > _FAINTEST and not camouflaged

    def under(self, style: Declarations, inline: bool) -> "Look":
        """The look of a child with this style."""
        if not style:
            return self
        size, visibility = style.get("font-size", "inherit"), style.get("visibility", "inherit")
        relative = size.endswith(("%", "em", "inherit", "er")) and not size.endswith("rem")
        colour = _colour(style.get("-webkit-text-fill-color") or style.get("color", "")) or self.colour
        family = style.get("font-family")
        # Text that is moved may lie over anything.
        behind = None if style.get("position") in ("absolute", "fixed") else self.background
        return Look(
            gone=self.gone or _is_gone(style, inline) or _is_watermark(style, colour),
            struck=self.struck or "line-through" in style.get("text-decoration", ""),
            invisible=self.invisible if visibility == "inherit" else visibility in ("hidden", "collapse"),
            tiny=(self.tiny and relative) or _pixels(size, 16) < _SMALLEST_PRINT,
            colour=colour,
            background=_background(style.get("background", ""), behind),
            shift=self.shift or (_shift(style) if inline else ""),
            preformatted=style.get("white-space", "pre" * self.preformatted).startswith("pre"),
            symbols=symbol_font(family) if family else self.symbols,
        )


def _pixels(length: str | None, default: float) -> float:
    found = _LENGTH.fullmatch(length or "")
    if not found:
        return default
    return float(found[1]) * (0.16 if found[2] == "%" else _PIXELS.get(found[2], 16))


def _colour(value: str) -> Colour | None:
    for word in _COLOUR.findall(value[:200]):
        colour = parse_color(word) or parse_color("#" + word)
        if colour and colour != "currentColor":
            return colour
    return None


def _background(value: str, behind: Colour | None) -> Colour | None:
    if value in ("", "none", "transparent", "inherit"):
        return behind
    return None if re.search(r"url|gradient|var\(", value) else _colour(value)


def _opacity(style: Declarations) -> float:
    found = _LENGTH.fullmatch(style.get("opacity", ""))
    return float(found[1]) / (100 if found[2] else 1) if found else 1


def _is_gone(style: Declarations, inline: bool) -> bool:
    get = style.get
    moved = ("left", "top", "right") if get("position", "static") != "static" else ()
    clipped = any(get(name) in ("hidden", "clip") for name in ("overflow", "overflow-x", "overflow-y"))
    boxed = not inline or "inline-" in get("display", "") or get("position") in ("absolute", "fixed")
    sides = ("height", "max-height", "width", "max-width") if clipped and boxed else ()
    stretched = "min-height" in style or "padding-bottom" in style
    return (
        _opacity(style) <= _FAINTEST
        or get("content-visibility") == "hidden"
        or any(
            _pixels(get(name), 0) < -_OFF_SCREEN
            for name in (*moved, "margin-left", "margin-top", "text-indent")
        )
        or (not stretched and any(_pixels(get(name), 2) <= 1 for name in sides))
        or bool(_NO_AREA.match(get("clip") or get("clip-path") or ""))
        or bool(_NO_SCALE.search(get("transform", "")))
    )


def _is_watermark(style: Declarations, colour: Colour | None) -> bool:
    """Faint text that is laid over the page."""
    if style.get("position") not in ("absolute", "fixed"):
        return False
    faint = _opacity(style) * (colour[3] if colour else 1) <= _WATERMARK
    pale = colour is not None and min(colour[:3]) > 1 - _WATERMARK
    return faint or (pale and "rotate" in style.get("transform", ""))


def _shift(style: Declarations) -> str:
    align = style.get("vertical-align", "")
    if align in ("super", "sub"):
        return RAISED if align == "super" else LOWERED
    lifted = style.get("position") == "relative" and _pixels(style.get("top"), 0) < -2
    small = _pixels(style.get("font-size"), 16) <= 12
    return RAISED * (small and (lifted or align in ("top", "text-top") or _pixels(align, 0) > 2))
