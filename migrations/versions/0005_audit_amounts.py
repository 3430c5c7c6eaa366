"""The currency of recorded amounts, and the upper end of ranges.

No stored value changes, so every hash stays valid. The amounts of earlier documents get further rows,
marked `added`, and the dictionaries' history is sealed into the chain.
"""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade():
    from ner_system.audit.added_rows import add_amount_rows
    from ner_system.store.history_seals import seal_history

    op.add_column("audit_hits", sa.Column("amount_max", KEY))
    op.add_column("audit_hits", sa.Column("currency", KEY))
    op.add_column("audit_hits", sa.Column("added", sa.SmallInteger))
    ranges = sa.text("amount_max IS NOT NULL")
    op.create_index(
        "audit_hits_amount_max", "audit_hits", ["amount_max"], sqlite_where=ranges, postgresql_where=ranges
    )
    add_amount_rows(op.get_bind())
    seal_history(op.get_bind())
