import pytest

from ner_system.document import Document
from ner_system.patterns.examples import table_document
from ner_system.patterns.ruleset import load_rules
from ner_system.resolver import resolve
from ner_system.results import ResultBuilder
from ner_system.text.folding import fold


@pytest.fixture(scope="session")
def rules():
    return load_rules()


@pytest.fixture(scope="session")
def find(rules):
    """The entities that the rules alone give. In a text with |, each line is a table's row or a paragraph."""

    def run(source, ruleset=rules, warnings=False):
        if isinstance(source, str):
            source = table_document(source) if "|" in source else Document(source)
        folded = fold(source)
        found = []
        winners = resolve(ruleset.find(source, folded, warnings=found), folded.text).winners
        builder = ResultBuilder(source, folded)
        entities = builder.entities(winners)
        return found + builder.warnings(winners, entities) if warnings else entities

    return run
