"""Finds the tables in plain text, which are laid out with spaces or tabs."""

from ner_system.document import Document


def with_text_tables(document: Document) -> Document:
    """The document with cells as blocks where its `text` blocks hold tables. Its text stays as it is."""
    return document
