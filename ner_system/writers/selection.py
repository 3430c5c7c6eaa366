"""Applies `--labels` and `--mask` to an extraction before it is written."""

from dataclasses import replace

from ner_system import masking
from ner_system.entities import Extraction


def select(extraction: Extraction, labels: set[str] | None, mask: bool) -> Extraction:
    # Masking comes first: it needs the entities that the labels may leave out.
    if mask:
        extraction = masking.mask(extraction)
    if labels is None:
        return extraction
    return replace(
        extraction,
        entities=[entity for entity in extraction.entities if entity.label in labels],
        rejected=[loser for loser in extraction.rejected if loser.label in labels],
    )
