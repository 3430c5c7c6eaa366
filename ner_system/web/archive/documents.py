"""The documents that a request may see: the account's archive, and what it has open in memory."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from fastapi import UploadFile

from ner_system.audit.current import current_records
from ner_system.audit.documents import get_document
from ner_system.entities import Extraction
from ner_system.errors import NersysError
from ner_system.web.accounts import account_key
from ner_system.web.archive import index, removing
from ner_system.web.archive.queue import Incoming
from ner_system.web.archive.uploads import Upload
from ner_system.web.request_context import RequestContext


def owner_of(context: RequestContext) -> str | None:
    """None on a server without accounts, where everybody sees every archive."""
    return account_key(context.name) if context.user.signed_in else None


def is_archived(key: str) -> bool:
    """Whether a document's key is that of an archive. The keys of those in memory are longer."""
    return len(key) == index.KEY_LENGTH


def add_files(context: RequestContext, files: Sequence[UploadFile], held_back: Sequence[str] = ()) -> Upload:
    incoming = [Incoming(file.filename, file.size or 0, file.file) for file in files if file.filename]
    incoming += [Incoming(name, 0, None) for name in held_back]
    return context.service.uploads.add(account_key(context.name), context.name, incoming)


def remove(context: RequestContext, chosen: Sequence[index.Archived]) -> None:
    """Refuses a document of an unfinished upload: its file is still on disk, and would be read again."""
    unfinished = {upload.id for upload in context.service.uploads.unfinished(owner_of(context))}
    if any(each.record and each.upload in unfinished for each in chosen):
        raise NersysError("conflict.unfinished_upload")
    removing.remove(context.database, chosen, context.name, context.language.say("Removed from the archive"))
    for each in chosen:
        for record in each.records:
            context.service.archived.discard(str(record))


def archived_extraction(context: RequestContext, key: str, *, update: bool = False) -> Extraction:
    """With `update`, it is extracted again first if the dictionaries, the rules or the model have changed."""
    service, owner = context.service, owner_of(context)
    archived = index.get(context.database, owner, key)
    if update and archived.versions != index.versions_text(service.versions()):
        try:
            service.updater.update(archived)
        except NersysError as error:
            if error.code not in ("too_large", "time_limit"):  # such a one shows as it was read
                raise
        archived = index.get(context.database, owner, key)
    try:
        return service.archived.get("", str(archived.record))
    except NersysError:
        extraction = get_document(context.database, archived.record or 0).extraction
        service.archived.put("", extraction, len(extraction.text), str(archived.record))
        return extraction


def extraction_of(context: RequestContext, key: str) -> Extraction:
    """Of an archived document, or of one that is open in memory."""
    if is_archived(key):
        return archived_extraction(context, key)
    return context.service.documents.get(context.name, key)


def visible_records(context: RequestContext) -> sa.Select[Any]:
    """A query for the records that the user may read, each document once, in one column, `number`."""
    if "audit" in context.user.rights:
        return current_records()
    columns = index.columns
    latest = sa.select(sa.func.max(columns.record).label("number"))
    return latest.where(*index.Selection(owner_of(context)).tests()).group_by(
        columns.sha256, columns.document_id
    )


def document_link(context: RequestContext, record: int) -> str:
    """The address at which the user reads one of the `visible_records`."""
    columns = index.columns
    query = sa.select(columns.key).where(
        *index.Selection(owner_of(context)).tests(), columns.record == record
    )
    with context.database.read() as connection:
        key = connection.scalar(query) if "extract" in context.user.rights else None
    return f"/documents/{key}" if key else f"/audit/documents/{record}"
