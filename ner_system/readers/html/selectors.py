"""Matches a style sheet's selectors against a page, within a limit on the work."""

import re
from typing import Any, TypeVar
from xml.etree.ElementTree import Element

import cssselect2

from ner_system.errors import InputError
from ner_system.readers import limits

# Selectors that search an element's siblings or content would take quadratic time.
_SEARCHING = re.compile(r"~(?!=)|:has\(|-of-type|\sof\s", re.IGNORECASE)
_DEEPEST = 150  # below it, style sheets are not tried

Payload = TypeVar("Payload")


def match_rules(root: Element, rules: list[tuple[str, Payload]]) -> dict[Element, list[Payload]]:
    """For each element, the payloads of the rules that select it, the weakest first."""
    matcher, tests = _matcher(rules), 0

    def count(more: int) -> None:
        nonlocal tests
        tests += more
        if tests > limits.MAX_STYLE_TESTS:
            raise InputError("too_large.styles", limit=limits.MAX_STYLE_TESTS)

    class Counting(cssselect2.ElementWrapper):
        @property
        def ancestors(self) -> list[Any]:
            """Each space in `a b c` tries them all again."""
            found, wrapper = [], self
            while (wrapper := wrapper.parent) is not None:
                found.append(wrapper)
            count(len(found))
            return found

    matches = {}
    pending = [(Counting.from_html_root(top), 0) for top in root]
    while pending:
        wrapper, depth = pending.pop()
        count(
            len(matcher.other_selectors) + len(matcher.lower_local_name_selectors.get(wrapper.local_name, ()))
        )
        count(sum(len(matcher.class_selectors.get(name, ())) for name in wrapper.classes))
        if found := matcher.match(wrapper):
            matches[wrapper.etree_element] = [payload for *_, payload in found]
        if depth < _DEEPEST:
            pending += [(child, depth + 1) for child in wrapper.iter_children()]
    return matches


def _matcher(rules: list[tuple[str, Payload]]) -> cssselect2.Matcher:
    matcher = cssselect2.Matcher()
    for selectors, payload in rules:
        try:
            for selector in (
                () if _SEARCHING.search(selectors) else cssselect2.compile_selector_list(selectors)
            ):
                if selector.pseudo_element is None:
                    matcher.add_selector(selector, payload)
        except (cssselect2.SelectorError, SyntaxError, NotImplementedError, RecursionError, MemoryError):
            continue  # a browser drops a rule that it can't read, too
    return matcher
