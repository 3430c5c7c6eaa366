"""An archive as one xlsx file."""

from collections.abc import Iterator
from typing import BinaryIO

from fastapi import Response
from pydantic import Field

from ner_system.audit.documents import get_document
from ner_system.audit.wording import Wording
from ner_system.entities import Extraction
from ner_system.errors import NersysError, StoreError
from ner_system.facts.finding import find_facts
from ner_system.facts.sheets import FactSheets
from ner_system.web.archive import index
from ner_system.web.archive.documents import owner_of
from ner_system.web.correcting import corrected
from ner_system.web.downloads import worded_rows
from ner_system.web.queries import Filters
from ner_system.web.request_context import RequestContext, download
from ner_system.writers.rows import COLUMNS
from ner_system.writers.sheets import Workbook

MAX_ENTITIES = 1_000_000  # a sheet's rows
_DOCUMENT_COLUMNS = ("source", "id", "title", "issuer", "stock_code", "date", "entities", "warnings")


class WorkbookQuery(Filters):
    text: str = Field("", description="Only the documents and failures that this search finds.")
    entities: bool = Field(True, description="Whether to add the sheet of entities.")

    def file(self, context: RequestContext, wording: Wording, *, with_corrections: bool) -> Response:
        rows = index.find(context.database, index.Selection(owner_of(context), self.text, failed=None)).items
        if self.entities and (count := sum(row.entities or 0 for row in rows)) > MAX_ENTITIES:
            raise NersysError("too_large.workbook", count=count, limit=MAX_ENTITIES)

        def extractions() -> Iterator[Extraction]:
            for record in filter(None, (row.record for row in rows)):
                try:
                    extraction = get_document(context.database, record).extraction
                except StoreError as error:
                    if error.code == "purged":  # since the list was read
                        continue
                    raise
                yield corrected(context.database, extraction) if with_corrections else extraction

        failures = [row for row in rows if row.failure]
        name = f"{wording.column('archive')}.xlsx"
        return download(name, lambda stream: self._write(stream, extractions(), failures, wording))

    def _write(
        self,
        stream: BinaryIO,
        extractions: Iterator[Extraction],
        failures: list[index.Archived],
        wording: Wording,
    ) -> None:
        book, header = Workbook(stream), wording.column
        documents = book.add_sheet(_DOCUMENT_COLUMNS, header("documents"), header)
        facts = FactSheets(book, wording.code)
        entities = book.add_sheet(list(COLUMNS), header("entities"), header) if self.entities else None
        for each in extractions:
            warnings = " ".join(dict.fromkeys(wording.warning(it.code) for it in each.warnings))
            filing = map(each.filing.get, _DOCUMENT_COLUMNS[2:-2])
            documents.extend([[each.source, each.id, *filing, len(each.entities), warnings]])
            facts.add(find_facts(each))
            if entities:
                entities.extend(worded_rows(each, wording))
        failed = book.add_sheet(("source", "message"), header("failures"), header)
        failed.extend([row.source, row.cause[wording.code]] for row in failures)
        book.close()
