"""Turns the resolver's decisions into entities: offsets into the original, with page and line."""

from typing import Any

import numpy as np

from ner_system.document import Document, Notice
from ner_system.entities import Candidate, Entity, Rejected
from ner_system.resolver import Loss
from ner_system.text.characters import code_points
from ner_system.text.folding import Folded


class ResultBuilder:
    def __init__(self, document: Document, folded: Folded) -> None:
        self._text, self._folded = document.text, folded
        points = code_points(document.text)
        breaks = points == ord("\n")
        if "\r" in document.text:
            breaks[:-1] |= (points[:-1] == ord("\r")) & ~breaks[1:]
        self._breaks = np.flatnonzero(breaks)
        self._block_starts = np.array([block.start for block in document.blocks])
        self._pages = [block.page for block in document.blocks]

    def entities(self, winners: list[Candidate]) -> list[Entity]:
        return [Entity(*fields) for fields in self._fields(winners)]

    def rejected(self, losses: list[Loss]) -> list[Rejected]:
        losses = sorted(losses, key=lambda loss: (loss.candidate.start, loss.candidate.end))
        placed = self._fields([loss.candidate for loss in losses])
        return [
            Rejected(*fields, reason=loss.reason, winner=self._summary(loss.winner))  # type: ignore[misc]
            for fields, loss in zip(placed, losses, strict=True)
        ]

    @staticmethod
    def warnings(winners: list[Candidate], entities: list[Entity]) -> list[Notice]:
        return [
            Notice(*winner.warning, entity.start, entity.end, entity.page)
            for winner, entity in zip(winners, entities, strict=True)
            if winner.warning
        ]

    def _summary(self, winner: Candidate | None) -> dict[str, Any] | None:
        if winner is None:
            return None
        start, end = self._folded.span(winner.start, winner.end)
        return {
            "start": start,
            "end": end,
            "text": self._text[start:end],
            "label": winner.label,
            "origin": winner.origin,
            "evidence": [item.to_dict() for item in winner.evidence],
        }

    def _fields(self, candidates: list[Candidate]) -> list[tuple[Any, ...]]:
        if not candidates:
            return []
        folded, text, pages = self._folded, self._text, self._pages
        starts = folded.offsets[[each.start for each in candidates]]
        ends = folded.offsets[[each.end - 1 for each in candidates]] + 1
        lines = self._breaks.searchsorted(starts) + 1
        blocks = np.maximum(self._block_starts.searchsorted(starts, "right") - 1, 0)
        places = zip(candidates, starts.tolist(), ends.tolist(), lines.tolist(), blocks.tolist(), strict=True)
        return [
            (
                start,
                end,
                text[start:end],
                each.label,
                # A figure's value may be unknown; a name is at least itself.
                each.value if each.value or each.origin == "rule" else folded.written(each.start, each.end),
                each.origin,
                each.confidence,
                pages[block],
                line,
                [item.to_dict() for item in each.evidence],
                each.attributes,
            )
            for each, start, end, line, block in places
        ]
