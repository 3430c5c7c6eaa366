"""The trail's tables. Only `records` is chained; a record holds the hash of its rows in the others."""

from sqlalchemy import BigInteger, Column, Integer, LargeBinary, MetaData, SmallInteger, Table, Text

metadata = MetaData()
_Number = BigInteger().with_variant(Integer, "sqlite")

records = Table(
    "audit_records",
    metadata,
    Column("number", _Number, primary_key=True),  # from 1, without gaps
    Column("kind", Text),  # run, document, failure, withdrawal, end or purge
    Column("run", Integer),
    Column("at", Text),
    Column("key", Text),  # names an input within its run
    Column("supersedes", BigInteger),  # the record that this one replaces or purges
    Column("source", Text),
    Column("document_id", Text),
    Column("sha256", Text),
    Column("entities", Integer),
    Column("rejected", Integer),
    Column("content", Text),
    Column("detail", Text),  # JSON
    Column("previous", Text),
    Column("hash", Text),  # of all the columns above
)

documents = Table(
    "audit_documents",
    metadata,
    Column("record", _Number, primary_key=True),
    Column("issuer", Text),
    Column("stock_code", Text),
    Column("filing_date", Text),
    Column("warnings", Text),
)

contents = Table(
    "audit_contents",
    metadata,
    Column("record", _Number, primary_key=True),
    Column("document", LargeBinary),  # text and layout
    Column("result", LargeBinary),  # filing, warnings, entities and losers
)

hits = Table(
    "audit_hits",
    metadata,
    Column("record", _Number, primary_key=True),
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
)

archive = Table(
    "audit_archive",
    metadata,
    Column("sha256", Text, primary_key=True),  # of the bytes before compression
    Column("data", LargeBinary),
)
