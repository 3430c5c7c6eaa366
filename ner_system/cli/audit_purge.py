"""`nersys audit purge` and `readmit`."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

import click

from ner_system.audit import purge as purging
from ner_system.cli.audit_tables import document_name
from ner_system.cli.options import db_option, together
from ner_system.errors import StoreError
from ner_system.messages import Message
from ner_system.store.database import Database, open_existing
from ner_system.web.archive.uploads import UploadFolders

_LISTED = 10

_purge_options = together(
    click.argument("document"),
    click.option("--by", metavar="NAME", help="Who decides. Default: your login name."),
    click.option("--reason", metavar="TEXT", help="Why."),
    db_option,
)


@click.command()
@click.option("--all", "several", is_flag=True, help="Go ahead even if DOCUMENT names several documents.")
@click.option("--yes", is_flag=True, help="Don't ask on a terminal.")
@_purge_options
def purge(
    document: str, several: bool, yes: bool, by: str | None, reason: str | None, db: str | None
) -> None:
    """Remove a document's text and hits from every run, for good, and record that.

    DOCUMENT is a file, a whole source as it was recorded, an id, or the start of a SHA-256.

    \b
    Example: nersys audit purge notice.pdf --reason "Court order 2025-17"
    """
    database = open_existing(db)
    copies = _find(database, document)
    # What is purged already is cleared from the files again, in case a reader was open the first time.
    stored = [copy for copy in copies if copy.stored]
    if (count := len({copy.sha256 for copy in stored})) > 1 and not several:
        raise StoreError("error.several_documents", name=document, count=count, listed=_listed(stored))
    for copy in stored:
        click.echo(
            f"To purge: record {copy.record}, {_described(copy)}, SHA-256 {copy.sha256[:12]}", err=True
        )
    if stored and not yes and sys.stdin.isatty():
        click.confirm("Remove the text and hits for good?", abort=True, err=True)
    if not purging.purge(database, stored or copies, by, reason, rewrite=True):
        raise StoreError("purge_unfinished", name=database.name)
    if kept := UploadFolders(database).purge(copies):
        raise StoreError("purge_unfinished.upload", path=str(kept[0]))
    for copy in stored or copies:
        click.echo(f"Purged record {copy.record}{'' if stored else ' earlier'}: {_described(copy)}.")
    if database.engine.dialect.name == "postgresql":
        click.echo(Message("purged.postgres"), err=True)


@click.command()
@_purge_options
def readmit(document: str, by: str | None, reason: str | None, db: str | None) -> None:
    """Let later runs record a purged document again, and record that.

    \b
    Example: nersys audit readmit notice.pdf --reason "The order was lifted"
    """
    database = open_existing(db)
    readmitted = purging.readmit(database, _find(database, document), by, reason)
    if not readmitted:
        raise StoreError("not_found.barred", name=document)
    for copy in readmitted:
        click.echo(
            f"Readmitted {document_name(copy.source, copy.id)}: the next run that reads it records it."
        )


def _find(database: Database, document: str) -> list[purging.Copy]:
    """A file that is at hand is known by its content: the same name may be another folder's file."""
    if os.path.isfile(document):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
        copies = purging.find_copies_of_file(database, Path(document))
    else:
        copies = purging.find_copies(database, document)
    if not copies:
        namesakes = purging.find_namesakes(database, document)
        key = "not_found.namesakes" if namesakes else "not_found.stored_document"
        raise StoreError(key, name=document, listed=_listed(namesakes))
    return copies


def _described(copy: purging.Copy) -> str:
    return f"{document_name(copy.source, copy.id) or 'a text'} of run {copy.run}"


def _listed(copies: Iterable[purging.Copy]) -> str:
    distinct = list({copy.sha256: copy for copy in copies}.values())[:_LISTED]
    return "".join(f"\n  {copy.sha256[:12]}  {_described(copy)}" for copy in distinct)
