"""The CSS that applies to each element: its tag's defaults, the style sheets, and its own attribute."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element

import tinycss2

Declarations = dict[str, str]

_HIDING = {
    *("display", "visibility", "content-visibility", "mso-hide", "opacity", "color", "font-size"),
    *("-webkit-text-fill-color", "left", "top", "right", "margin-left", "margin-top", "text-indent"),
    *("clip", "clip-path", "height", "max-height", "width", "max-width", "transform"),
}
_PROPERTIES = _HIDING | {
    *("position", "overflow", "overflow-x", "overflow-y", "background", "text-decoration", "vertical-align"),
    *("font-family", "white-space", "min-height", "padding-bottom"),
}
_SHORTHANDS = {
    "background-color": "background",
    "background-image": "background",
    "text-decoration-line": "text-decoration",
}
_DEFAULTS: dict[str, Declarations] = {
    **{tag: {"text-decoration": "line-through"} for tag in ("s", "strike", "del")},
    "sup": {"vertical-align": "super"},
    "sub": {"vertical-align": "sub"},
    "pre": {"white-space": "pre"},
}
_ATTRIBUTES = {"bgcolor": "background", "color": "color", "face": "font-family"}
_FONT_SIZE = re.compile(r"(?:^|\s)(0|[\d.]+(?:[a-z]+|%))(?=[\s/])")
_SCREEN = re.compile(
    r"\s*(?:(?:only\s+)?(?:screen|all)\b)?(?:\s*(?:and)?\s*\(\s*min-width[^()]*\))?\s*", re.I
)


class Styles:
    def __init__(self, root: Element, sheets: Sequence[str], hiding: bool = True) -> None:
        """Without `hiding`, whatever could hide an element is ignored."""
        self._hiding = hiding
        own = [each.text or "" for each in root.iter("style") if _is_for_screen(each.get("media", ""))]
        rules = [
            rule for sheet in (*sheets, *own) for rule in _rules(tinycss2.parse_stylesheet(sheet, True, True))
        ]
        self._matches: dict[Element, list[Block]] = {}
        if rules:
            from ner_system.readers.html.selectors import match_rules

            self._matches = match_rules(root, rules)
        linked = any("stylesheet" in each.get("rel", "").lower() for each in root.iter("link"))
        # A sheet that isn't here may give any element a background.
        self.complete = not (linked or any("@import" in sheet for sheet in own))

    def of(self, element: Element) -> Declarations:
        style = _DEFAULTS.get(element.tag, {})
        attributes, matches = element.attrib, self._matches.get(element, [])
        if attributes:
            style = style | {
                name: attributes[key].lower() for key, name in _ATTRIBUTES.items() if key in attributes
            }
            if "background" in attributes:
                style["background"] = "url()"
            if "hidden" in attributes:
                style["display"] = "none"
            if "style" in attributes:
                matches = [*matches, _inline(attributes["style"])]
        for layer in (0, 1) if matches else ():  # the normal declarations, then the important ones
            for match in matches:
                style = style | match[layer]
        return style if self._hiding else {name: style[name] for name in style.keys() - _HIDING}


Block = tuple[Declarations, Declarations]  # normal and important


@lru_cache(4096)
def _inline(attribute: str) -> Block:
    return _declarations(attribute)


def _declarations(content: Any) -> Block:
    block: Block = ({}, {})
    for each in tinycss2.parse_blocks_contents(content, True, True):
        if each.type != "declaration":
            continue
        name = _SHORTHANDS.get(each.lower_name, each.lower_name)
        if name in _PROPERTIES or name == "font":
            value = _written(each.value).strip().lower()
            if name == "font" and (size := _FONT_SIZE.search(value)):
                name, value = "font-size", size[1]
            block[each.important][name] = value
    return block


def _written(tokens: list[Any]) -> str:
    try:
        return tinycss2.serialize(tokens)
    except RecursionError:  # brackets that never close
        return "invalid"


def _is_for_screen(media: str) -> bool:
    return any(_SCREEN.fullmatch(query) for query in media[:200].split(","))


def _rules(nodes: list[Any], depth: int = 0) -> Iterator[tuple[str, Block]]:
    for node in nodes:
        if node.type == "qualified-rule" and any(block := _declarations(node.content)):
            yield _written(node.prelude), block
        elif node.type == "at-rule" and node.content and depth < 3:
            for_screen = node.lower_at_keyword == "media" and _is_for_screen(_written(node.prelude))
            if for_screen or node.lower_at_keyword == "layer":
                yield from _rules(tinycss2.parse_rule_list(node.content, True, True), depth + 1)
