"""One company's own filings, and their key figures in one workbook."""

from collections.abc import Iterator
from typing import BinaryIO

from ner_system.audit.current import current_documents
from ner_system.audit.documents import get_document
from ner_system.audit.runs import get_run
from ner_system.entities import Extraction
from ner_system.facts.export import timeline_rows
from ner_system.facts.kinds import FoundFacts
from ner_system.facts.sheets import FactSheets
from ner_system.facts.timeline import key_figures
from ner_system.identities.directory import Directory
from ner_system.identities.identity import Identity
from ner_system.messages import Message, translate
from ner_system.store.database import open_existing
from ner_system.writers.sheets import Workbook


def issued_by(identity: Identity) -> list[int]:
    """The records of its own filings, the oldest first."""
    return [each.filing.record for each in reversed(identity.appearances) if each.is_issuer]


def recorded_extractions(db: str | None, run: int | None, name: str | None) -> Iterator[Extraction]:
    """Those of a run, or those that a company issued, in one run or in all."""
    if name is not None:
        with Directory.at(db, run) as directory:
            for record in issued_by(directory.get(name)):
                yield get_document(directory.database, record).extraction
        return
    with open_existing(db) as database, database.read() as connection:
        if run is not None:
            get_run(database, run)  # refuses a run that there isn't
        for document in current_documents(connection, run):
            yield document.extraction


def write_company_workbook(stream: BinaryIO, reports: list[FoundFacts], language: str = "en") -> None:
    """The first sheet has items down and periods across. Each kind of fact follows, with its evidence."""
    book = Workbook(stream)
    columns, rows = timeline_rows(key_figures(reports), language)
    book.add_sheet(list(columns), translate(Message("company_sheet"), language)).extend(rows)
    sheets = FactSheets(book, language)
    for found in reports:
        sheets.add(found)
    book.close()
