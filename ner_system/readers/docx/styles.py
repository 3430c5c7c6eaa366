"""The formatting of a run: from the defaults, its paragraph's style, its own style and itself."""

import re

from lxml.etree import _Element as Element

from ner_system.readers.docx.elements import attribute, is_on, local_name

Format = dict[str, str]

_TOGGLES = ("vanish", "strike")  # two styles that both set one cancel out
# Each property that matters, and the attribute that holds its value.
_PROPERTIES = {
    **dict.fromkeys((*_TOGGLES, "dstrike", "vertAlign", "position", "sz", "color", "highlight"), "val"),
    **{"rFonts": "ascii", "shd": "fill"},
}
_NOTE_REFERENCE = re.compile(r"(?:foot|end)note ?reference", re.IGNORECASE)
_HEADING = re.compile(r"heading|title|标题", re.IGNORECASE)
_LONGEST_CHAIN = 20


def own_format(properties: Element | None) -> Format:
    found = {}
    for each in () if properties is None else properties:
        name = local_name(each)
        if name in _PROPERTIES and ((value := attribute(each, _PROPERTIES[name])) or name != "rFonts"):
            found[name] = value
    return found


def fill_of(properties: Element | None) -> str | None:
    """The colour that shades a paragraph, a cell or a table, if one does."""
    shading = None if properties is None else properties.find("{*}shd")
    if shading is None:
        return None
    if attribute(shading, "val") not in ("", "clear", "nil") or attribute(shading, "themeFill"):
        return "pattern"
    return fill if (fill := attribute(shading, "fill")) not in ("", "auto") else None


class Styles:
    def __init__(self, root: Element | None) -> None:
        styles = [] if root is None else root.findall("{*}style")
        self._styles = {attribute(each, "styleId"): each for each in styles}
        self._defaults = own_format(
            None if root is None else root.find("{*}docDefaults/{*}rPrDefault/{*}rPr")
        )
        usual = (
            each for each in styles if attribute(each, "type") == "paragraph" and attribute(each, "default")
        )
        self._usual = next((attribute(each, "styleId") for each in usual), "")
        self._formats: dict[tuple[str | None, str | None], Format] = {}
        self._shading: dict[str | None, bool] = {}

    def format(self, paragraph_style: str | None, properties: Element | None) -> Format:
        """Of a run, or a paragraph's mark, with these properties."""
        named = None if properties is None else properties.find("{*}rStyle")
        key = (paragraph_style, None if named is None else attribute(named, "val"))
        if key not in self._formats:
            outer, inner = self._inherited(key[0] or self._usual), self._inherited(key[1])
            cancelled = {name: "0" for name in _TOGGLES if is_on(outer.get(name)) and is_on(inner.get(name))}
            self._formats[key] = self._defaults | outer | inner | cancelled
        return self._formats[key] | own_format(properties)

    def shades(self, style: str | None) -> bool:
        """Whether a paragraph's or a table's style gives a background anywhere."""
        if style not in self._shading:
            shadings = (each for link in self._chain(style) for each in link.iter("{*}shd"))
            self._shading[style] = any(fill_of(each.getparent()) for each in shadings)
        return self._shading[style]

    def is_heading(self, style: str | None) -> bool:
        return bool(_HEADING.match(style or ""))

    def _inherited(self, style: str | None) -> Format:
        found = {"vertAlign": "superscript"} if _NOTE_REFERENCE.fullmatch(style or "") else {}
        for link in reversed(self._chain(style)):
            found |= own_format(link.find("{*}rPr"))
        return found

    def _chain(self, style: str | None) -> list[Element]:
        """A style and those that it is based on."""
        chain: list[Element] = []
        while style in self._styles and len(chain) < _LONGEST_CHAIN:
            chain.append(self._styles[style or ""])
            parent = chain[-1].find("{*}basedOn")
            style = None if parent is None else attribute(parent, "val")
        return chain
