"""The CSS that applies to each element: its tag's defaults, the style sheets, and its own attribute."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element

import tinycss2

from ner_system.errors import InputError
from ner_system.readers import limits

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
# Selectors that search an element's siblings or content would take quadratic time.
_SEARCHING = re.compile(r"~(?!=)|:has\(|-of-type|\sof\s", re.IGNORECASE)
_DEEPEST = 150  # below it, style sheets are not tried
_LONGEST_SELECTOR = 8  # parts


class Styles:
    def __init__(self, root: Element, sheets: Sequence[str], hiding: bool = True) -> None:
        """Without `hiding`, whatever could hide an element is ignored."""
        self._hiding = hiding
        own = [each.text or "" for each in root.iter("style") if _is_for_screen(each.get("media", ""))]
        rules = [
            rule for sheet in (*sheets, *own) for rule in _rules(tinycss2.parse_stylesheet(sheet, True, True))
        ]
        self._matches = _match(root, rules) if rules else {}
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
            value = tinycss2.serialize(each.value).strip().lower()
            if name == "font" and (size := _FONT_SIZE.search(value)):
                name, value = "font-size", size[1]
            block[each.important][name] = value
    return block


def _is_for_screen(media: str) -> bool:
    return any(_SCREEN.fullmatch(query) for query in media[:200].split(","))


def _rules(nodes: list[Any], depth: int = 0) -> Iterator[tuple[str, Block]]:
    for node in nodes:
        if node.type == "qualified-rule" and any(block := _declarations(node.content)):
            yield tinycss2.serialize(node.prelude), block
        elif node.type == "at-rule" and node.content and depth < 3:
            for_screen = node.lower_at_keyword == "media" and _is_for_screen(tinycss2.serialize(node.prelude))
            if for_screen or node.lower_at_keyword == "layer":
                yield from _rules(tinycss2.parse_rule_list(node.content, True, True), depth + 1)


def _match(root: Element, rules: list[tuple[str, Block]]) -> dict[Element, list[Block]]:
    """For each element, the rules that select it, the weakest first."""
    import cssselect2

    matcher = cssselect2.Matcher()
    for selectors, block in rules:
        if _SEARCHING.search(selectors) or any(
            len(each.split()) > _LONGEST_SELECTOR for each in selectors.split(",")
        ):
            continue
        try:
            for selector in cssselect2.compile_selector_list(selectors):
                if selector.pseudo_element is None:
                    matcher.add_selector(selector, block)
        except (cssselect2.SelectorError, SyntaxError, NotImplementedError):
            continue  # a browser drops such a rule too
    matches, tests = {}, 0
    pending = [(cssselect2.ElementWrapper.from_html_root(top), 0) for top in root]
    while pending:
        wrapper, depth = pending.pop()
        tests += len(matcher.other_selectors) + len(
            matcher.lower_local_name_selectors.get(wrapper.local_name, ())
        )
        tests += sum(len(matcher.class_selectors.get(name, ())) for name in wrapper.classes)
        if tests > limits.MAX_STYLE_TESTS:
            raise InputError("too_large.styles", limit=limits.MAX_STYLE_TESTS)
        if found := matcher.match(wrapper):
            matches[wrapper.etree_element] = [block for *_, block in found]
        if depth < _DEEPEST:
            pending += [(child, depth + 1) for child in wrapper.iter_children()]
    return matches
