"""Fills in each name's value, a company's stock code and a person's role."""

from ner_system.document import Document
from ner_system.enrichment.roles import add_roles
from ner_system.enrichment.stock_codes import add_stock_codes
from ner_system.enrichment.table_roles import add_table_roles
from ner_system.entities import NAME_LABELS, Candidate
from ner_system.evidence import AliasEvidence
from ner_system.lexicon.snapshot import Lexicon
from ner_system.text.folding import Folded

_NAMES = frozenset(NAME_LABELS)
# Written so, it is usually Hong Kong's regulator. The dictionary's entry is the mainland's.
_HONG_KONG_NAMESAKE = "證監會"


def add_details(document: Document, folded: Folded, winners: list[Candidate], lexicon: Lexicon) -> None:
    """Changes the winners in place."""
    companies, people = [], []
    for name in winners:
        if name.label == "INSTITUTION" and _is_undefined_namesake(folded, name):
            name.value = None
        # A label from a user's own model is a name too; only a rule may leave a value unknown.
        if name.value is None and (name.label in _NAMES or name.origin != "rule"):
            name.value = folded.written(name.start, name.end)
        if name.label == "COMPANY":
            companies.append(name)
        elif name.label == "PERSON":
            people.append(name)
    if companies:
        add_stock_codes(folded, companies, winners, lexicon)
    if people:
        add_roles(folded, people, winners)
        add_table_roles(document, folded, people)


def _is_undefined_namesake(folded: Folded, name: Candidate) -> bool:
    return folded.written(name.start, name.end) == _HONG_KONG_NAMESAKE and not any(
        isinstance(each, AliasEvidence) and each.form != "repeat" for each in name.evidence
    )
