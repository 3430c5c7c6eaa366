"""Evidence that quotes the document."""

from ner_system.evidence import Supports, TextEvidence
from ner_system.text.folding import Folded


def quote(folded: Folded, supports: Supports, form: str, span: tuple[int, int]) -> TextEvidence:
    """`span` is in the folded text."""
    return TextEvidence(supports, form, *folded.span(*span), folded.written(*span))
