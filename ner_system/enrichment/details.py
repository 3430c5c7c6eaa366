"""Gathers the claims on each name's full name, stock code and role, and has the resolver settle them."""

from dataclasses import replace

from ner_system.enrichment.roles import propose_roles
from ner_system.enrichment.stock_codes import propose_stock_codes
from ner_system.enrichment.table_roles import propose_table_roles
from ner_system.entities import NAME_LABELS, Candidate, Claim
from ner_system.evidence import AliasEvidence, DictionaryEvidence
from ner_system.lexicon.snapshot import Lexicon
from ner_system.resolver import Loss, settle
from ner_system.tables.table import Tables
from ner_system.text.folding import Folded

_NAMES = frozenset(NAME_LABELS)


def add_details(folded: Folded, tables: Tables, winners: list[Candidate], lexicon: Lexicon) -> list[Loss]:
    """Adds to the winners, and returns the claims that lost."""
    losses, companies, people = [], [], []
    for name in winners:
        if name.value and name.origin != "rule" and (claims := _full_names(name)):
            losses += settle(name, claims)
        # A label from a user's own model is a name too; only a rule may leave a value unknown.
        if name.value is None and (name.label in _NAMES or name.origin != "rule"):
            name.value = folded.written(name.start, name.end)
        if name.label == "COMPANY":
            companies.append(name)
        elif name.label == "PERSON":
            people.append(name)
    if companies:
        for name, claims in propose_stock_codes(folded, companies, winners, lexicon):
            losses += settle(name, claims)
    if people:
        in_text = propose_roles(folded, people, winners)
        in_cells = propose_table_roles(folded, tables, people)
        for person in people:
            claims = in_text.get(person.start, [])
            if person.start in in_cells:
                # The flat text runs a table's cells together, so only the grid counts for a name in a cell.
                claims = in_cells[person.start] + [claim._replace(doubted=True) for claim in claims]
            if claims:
                losses += settle(person, claims)
    return losses


def _full_names(name: Candidate) -> list[Claim]:
    """The document's own definition comes before a dictionary's."""
    return [
        Claim("full_name", each.value, [replace(item, supports="full_name"), *each.evidence[1:]])
        for each in name.agreed or (name,)
        if each.value and isinstance(item := each.evidence[0], AliasEvidence | DictionaryEvidence)
    ]
