"""The names in each recorded filing, what it says of them, and analysts' judgements.

The first three tables fill themselves from the trail when identities are first asked for.
"""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def columns(kind, *names):
    return [sa.Column(name, kind) for name in names]


def record():
    # A purge deletes the contents, and with them the document's names here.
    number = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    purged = sa.ForeignKey("audit_contents.record", ondelete="CASCADE")
    return sa.Column("record", number, purged, primary_key=True, autoincrement=False)


def upgrade():
    op.create_table(
        "identity_filings",
        record(),
        sa.Column("version", sa.Integer),
        *columns(sa.Text, "source", "document_id", "issuer", "title", "filing_date"),
    )
    op.create_table(
        "identity_names",
        record(),
        sa.Column("number", sa.Integer, primary_key=True),
        *columns(sa.Text, "node", "kind", "label", "name", "name_key", "written", "written_key", "form"),
        *columns(sa.Text, "context_node", "context_key", "code", "code_form"),
        *columns(sa.Integer, "is_issuer", "mentions", "first_start", "first_end", "page"),
    )
    op.create_table(
        "identity_statements",
        record(),
        sa.Column("number", sa.Integer, primary_key=True),
        *columns(sa.Text, "kind", "node", "name_key", "other_node", "other_key"),
        *columns(sa.Integer, "first_start", "first_end"),
    )
    op.create_table(
        "identity_judgements",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        *columns(sa.Text, "action", "node", "other_node"),
        sa.Column("undoes", sa.Integer),
        *columns(sa.Text, "made_at", "author", "reason"),
    )
    for column in ("node", "name_key", "written_key"):
        op.create_index(f"identity_names_{column}", "identity_names", [column])
    op.execute("CREATE INDEX identity_names_code ON identity_names (code) WHERE code IS NOT NULL")
    for column in ("name_key", "other_key"):
        op.create_index(f"identity_statements_{column}", "identity_statements", [column])
