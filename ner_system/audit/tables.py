"""The audit trail's tables. Only `records` is chained; a record holds the hash of its rows in the others."""

from sqlalchemy import Column, Integer, LargeBinary, SmallInteger, Table, Text

from ner_system.store.chain import RecordNumber, metadata, records

__all__ = ["archive", "contents", "documents", "hits", "metadata", "records"]

documents = Table(
    "audit_documents",
    metadata,
    Column("record", RecordNumber, primary_key=True),
    Column("issuer", Text),
    Column("stock_code", Text),
    Column("filing_date", Text),
    Column("warnings", Text),
)

contents = Table(
    "audit_contents",
    metadata,
    Column("record", RecordNumber, primary_key=True),
    Column("document", LargeBinary),  # text and layout
    Column("result", LargeBinary),  # filing, warnings, entities and losers
)

hits = Table(
    "audit_hits",
    metadata,
    Column("record", RecordNumber, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("label", Text),
    Column("rule", Text),
    Column("agreeing", SmallInteger),  # 1: these hits are in another row too, under their first rule
    Column("lost", SmallInteger),
    Column("name", Text),
    Column("amount", Text),
    Column("warnings", Text),
    Column("hits", Integer),
    Column("positions", Text),
    Column("amount_max", Text),  # of a range
    Column("currency", Text),  # empty for an amount without one; null in release 0.1.0's rows
    Column("added", SmallInteger),  # 1: see `added_rows`
)

archive = Table(
    "audit_archive",
    metadata,
    Column("sha256", Text, primary_key=True),  # of the bytes before compression
    Column("data", LargeBinary),
)
