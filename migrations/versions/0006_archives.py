"""The list of each account's archived documents. Their text is in the audit trail."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def texts(*names, nullable=True):
    return [sa.Column(name, sa.Text, nullable=nullable) for name in names]


def upgrade():
    number = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "archive_documents",
        sa.Column("key", sa.Text, primary_key=True),
        *texts("owner", "upload", "added_at", "source", "search", nullable=False),
        # A purge deletes the contents, and with them the title and the issuer here.
        sa.Column("record", number, sa.ForeignKey("audit_contents.record", ondelete="CASCADE")),
        *texts("earlier_records", "document_id", "sha256", "text_key", "versions"),
        *texts("title", "issuer", "stock_code", "filing_date"),
        sa.Column("entities", sa.Integer),
        sa.Column("warnings", sa.Integer),
        *texts("failure"),
    )
    op.create_index("archive_documents_owner", "archive_documents", ["owner", "added_at"])
    op.create_index("archive_documents_record", "archive_documents", ["record"])
    op.create_index("archive_documents_upload", "archive_documents", ["upload"])
