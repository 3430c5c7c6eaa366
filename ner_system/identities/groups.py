"""Sets of nodes that are one identity, with the link that made each join."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple


class Link(NamedTuple):
    """Why two nodes are one identity, or why they may be. `why` is a variant in the message catalogue."""

    why: str
    node: str
    other: str
    record: int | None = None  # the filing that says so, and where
    start: int | None = None
    end: int | None = None
    detail: str | None = None  # a code, a company's node, or a judgement's number


class Groups:
    """A union-find that never joins two nodes that an analyst has parted."""

    def __init__(self, parted: Iterable[tuple[str, str]]) -> None:
        self.links: list[Link] = []
        self._root: dict[str, str] = {}
        self._members: dict[str, list[str]] = {}
        self._parted: dict[str, set[str]] = defaultdict(set)
        for one, other in parted:
            self._parted[one].add(other)
            self._parted[other].add(one)

    def root(self, node: str) -> str:
        return self._root.get(node, node)

    def members(self, node: str) -> list[str]:
        return self._members.get(self.root(node)) or [node]

    def are_parted(self, one: str, other: str) -> bool:
        if not self._parted:
            return False
        fewer, more = sorted((one, other), key=lambda node: len(self.members(node)))
        root = self.root(more)
        return any(self.root(it) == root for node in self.members(fewer) for it in self._parted.get(node, ()))

    def join(self, link: Link) -> None:
        if self.root(link.node) == self.root(link.other) or self.are_parted(link.node, link.other):
            return
        fewer, more = sorted((link.node, link.other), key=lambda node: len(self.members(node)))
        root, moved = self.root(more), self.members(fewer)
        self._members.pop(self.root(fewer), None)
        self._members.setdefault(root, [root]).extend(moved)
        self._root.update(dict.fromkeys(moved, root))
        self.links.append(link)
