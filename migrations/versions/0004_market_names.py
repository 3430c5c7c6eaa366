"""The full names that a word has in Hong Kong's and Taiwan's filings, where they are not the mainland's."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

TABLE = "dictionary_entries"
ADDED = ("hong_kong_name", "taiwan_name")


def upgrade():
    for table in (TABLE, f"{TABLE}_past"):
        for column in ADDED:
            op.add_column(table, sa.Column(column, sa.Text))
    # The triggers name every column that the history keeps, so they are made again.
    first = op.get_context().script.get_revision("0001").module
    columns = (*first.CONTENT[TABLE], *ADDED)
    if op.get_bind().dialect.name == "sqlite":
        triggers = first.sqlite_triggers(TABLE, columns)
        statements = [*(f"DROP TRIGGER IF EXISTS {each.split()[2]}" for each in triggers), *triggers]
    else:
        statements = [first.postgres_record_function(TABLE, columns)]
    for statement in statements:
        op.get_bind().exec_driver_sql(statement, execution_options={"no_parameters": True})
