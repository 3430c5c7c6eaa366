"""Parses HTML into a tree, in linear time."""

import re
from collections.abc import Mapping
from xml.etree.ElementTree import Element, TreeBuilder

from lxml import etree

from ner_system.errors import InputError
from ner_system.readers import limits

_VOID = {"embed", "source", "track", "wbr", "keygen", "bgsound", "image"}  # lxml takes them for containers
_SEARCHING_TAG = re.compile(rb"</|<body", re.IGNORECASE)
_CHUNK = 1 << 13
_SHALLOW = 100  # a closing tag costs nothing to speak of down to this depth


def parse(markup: str) -> Element:
    events = _Events()
    parser = etree.HTMLParser(target=events, encoding="utf-8", huge_tree=True, no_network=True)
    data = markup.encode("utf-8", "replace") or b" "
    # The parser searches all open elements at each closing tag, so '<b>' * n + '</i>' * n is quadratic.
    work = 0
    for start in range(0, len(data), _CHUNK):
        chunk = data[start : start + _CHUNK]
        work += max(events.depth - _SHALLOW, 0) * len(_SEARCHING_TAG.findall(chunk))
        if work > limits.MAX_NESTING:
            raise InputError("too_large.nesting", limit=limits.MAX_NESTING)
        parser.feed(chunk)
    return parser.close()


class _Events:
    """Receives the parser's events. lxml's own tree would drop whatever nests too deep."""

    def __init__(self) -> None:
        self.depth = 0
        self._tree = TreeBuilder()
        self._tree.start("document", {})
        self.data = self._tree.data

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.depth += 1
        self._tree.start(tag, dict(attributes))
        if tag in _VOID:
            self._tree.end(tag)

    def end(self, tag: str) -> None:
        self.depth -= 1
        if tag not in _VOID:
            self._tree.end(tag)

    def close(self) -> Element:
        self._tree.end("document")
        return self._tree.close()
