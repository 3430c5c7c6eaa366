"""A table's grid, headers, units and caption, worked out once for figures, roles and facts."""

from ner_system.document import Document
from ner_system.tables.table import Tables
from ner_system.text.folding import Folded


def read_tables(document: Document, folded: Folded) -> Tables:
    """Lays out every table of a document."""
    if not any(block.kind == "cell" for block in document.blocks):
        return Tables()
    from ner_system.tables.sequence import lay_out_all  # prose starts faster without its patterns

    return Tables(lay_out_all(document, folded))
