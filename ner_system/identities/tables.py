"""The identities' tables and their rows. A node is one name, as far as a single filing can tell."""

from typing import Literal, NamedTuple, get_type_hints

from sqlalchemy import Column, Integer, MetaData, Table, Text

from ner_system.store.chain import RecordNumber

# legal: a registered name. short: any other name of an organisation. local: 财务公司 or 张某, which
# mean something only in their own filing.
Kind = Literal["legal", "short", "local", "person"]


class Filing(NamedTuple):
    record: int
    version: int  # of the code that read it
    source: str | None
    document_id: str | None
    issuer: str | None
    title: str | None
    filing_date: str | None


class NameRow(NamedTuple):
    """One filing's mentions of a name in one spelling."""

    record: int
    number: int
    node: str
    kind: Kind
    label: str
    name: str  # the full name, where the filing gives one
    name_key: str
    written: str
    written_key: str
    form: str | None  # why the spelling stands for the name: bracket, glossary, header or dictionary
    # Of a person, the issuer. Of a short name, a full name in the filing that holds it.
    context_node: str | None
    context_key: str | None
    code: str | None
    code_form: str | None  # header, after or dictionary
    is_issuer: int
    mentions: int
    first_start: int
    first_end: int
    page: int | None


class Statement(NamedTuple):
    """Words of a filing that tie a name to another, or to a credit code, which is then `other_key`."""

    record: int
    number: int
    kind: str  # renamed, predecessor, credit_code or works_at
    node: str
    name_key: str
    other_node: str | None
    other_key: str
    first_start: int
    first_end: int


class Judgement(NamedTuple):
    """It holds nodes, which are digests, so that a purged document leaves no name behind."""

    number: int
    action: str  # join, part or undo
    node: str
    other_node: str
    undoes: int | None
    made_at: str
    author: str | None
    reason: str | None


metadata = MetaData()


def _table(name: str, row: type) -> Table:
    types = {
        field: Integer if hint in (int, int | None) else Text for field, hint in get_type_hints(row).items()
    }
    columns = [Column(field, RecordNumber if field == "record" else kind) for field, kind in types.items()]
    return Table(name, metadata, *columns)


filings = _table("identity_filings", Filing)
names = _table("identity_names", NameRow)
statements = _table("identity_statements", Statement)
judgements = _table("identity_judgements", Judgement)
