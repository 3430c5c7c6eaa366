import pytest

from ner_system.document import Document
from ner_system.patterns.examples import table_document
from ner_system.patterns.ruleset import load_rules
from ner_system.readers.text_tables import with_text_tables
from ner_system.resolver import resolve
from ner_system.results import ResultBuilder
from ner_system.tables import read_tables
from ner_system.text.folding import fold


@pytest.fixture(scope="session")
def read():
    """The rules' entities by their text, and the warnings' codes. A text with | is a table's rows."""
    rules = load_rules()

    def run(source):
        if isinstance(source, str):
            source = table_document(source) if "|" in source else with_text_tables(Document(source))
        folded = fold(source)
        tables = read_tables(source, folded)
        winners = resolve(rules.find(source, folded, tables), folded.text).winners
        builder = ResultBuilder(source, folded)
        entities = builder.entities(winners)
        warnings = tables.warnings + builder.warnings(winners, entities)
        return {entity.text: entity for entity in entities}, [warning.code for warning in warnings]

    return run
