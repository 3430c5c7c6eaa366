"""The dictionaries, and the triggers that keep their history and count revisions.

Every row carries the revision that wrote it. When it is changed or deleted, a trigger copies it to the
table's `_past` twin with the revision that ended it, so any revision can be rebuilt and an insert costs
no second row. nersys opens a revision itself (`dictionary_state.open_revision`); for plain SQL the
triggers open one.
"""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

WRITE_LOCK = 0x6E6572737973  # as in ner_system.store.database
CONTENT = {
    "dictionary_entities": ("full_name", "codes", "market", "as_of"),
    "dictionary_entries": ("dictionary", "word", "kind", "mode", "ambiguous", "note", "entity_id"),
}


def upgrade():
    create_tables()
    if op.get_bind().dialect.name == "sqlite":
        statements = [each for table in CONTENT for each in sqlite_triggers(table, CONTENT[table])]
    else:
        statements = [*POSTGRES_FUNCTIONS, *(each for table in CONTENT for each in postgres_triggers(table))]
    for statement in statements:
        op.get_bind().exec_driver_sql(statement, execution_options={"no_parameters": True})


def one_of(column, *values):
    # SQLite builds a temporary table for a long IN list each time it checks a row.
    condition = " OR ".join(f"{column} = '{value}'" for value in values)
    return sa.CheckConstraint(condition, name=f"{column}_is_{'_or_'.join(values)}"[:63])


def history_columns():
    return (
        sa.Column("source", sa.Text, nullable=False, server_default="user"),
        sa.Column("revision", sa.Integer, nullable=False, server_default="0"),
    )


def entity_columns():
    return [sa.Column(name, sa.Text) for name in CONTENT["dictionary_entities"]]


def entry_columns():
    return (
        sa.Column("dictionary", sa.Text, nullable=False),
        sa.Column("word", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False, server_default="name"),
        sa.Column("mode", sa.Text, nullable=False, server_default="ordinary"),
        sa.Column("ambiguous", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.Column("note", sa.Text),
        sa.Column("entity_id", sa.Integer),
    )


def create_tables():
    op.create_table(
        "dictionary_state",
        sa.Column("seed_version", sa.Text),
        sa.Column("seed_release", sa.Text),
        sa.Column("folding_version", sa.Integer),
        sa.Column("open_revision", sa.Integer),
        sa.Column("open_transaction", sa.BigInteger),
    )
    op.execute("INSERT INTO dictionary_state DEFAULT VALUES")
    op.create_table(
        "dictionary_revisions",
        sa.Column("revision", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("made_at", sa.Text, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("reason", sa.Text),
        sa.Column("token", sa.Text, nullable=False),
    )
    op.create_table(
        "dictionary_entities",
        sa.Column("id", sa.Integer, primary_key=True),
        *entity_columns(),
        *history_columns(),
        sqlite_autoincrement=True,
    )
    sqlite = op.get_bind().dialect.name == "sqlite"
    op.create_table(
        "dictionary_entries",
        sa.Column("id", sa.Integer, primary_key=True),
        *entry_columns(),
        *history_columns(),
        sa.Column("match_key", sa.Text(collation=None if sqlite else "C")),
        sa.ForeignKeyConstraint(
            ["entity_id"], ["dictionary_entities.id"], name="entity_exists", ondelete="SET NULL"
        ),
        one_of("dictionary", "common", "person", "place", "film", "company", "institution"),
        one_of("kind", "name", "short", "full", "former"),
        one_of("mode", "ordinary", "always", "never"),
        sa.CheckConstraint("length(word) BETWEEN 1 AND 200", name="word_has_1_to_200_characters"),
        sa.CheckConstraint("ambiguous IN (FALSE, TRUE)", name="ambiguous_is_true_or_false"),
        *([sa.CheckConstraint("typeof(word) = 'text'", name="word_is_text")] if sqlite else []),
        sqlite_autoincrement=True,
    )
    op.create_index("dictionary_entries_key", "dictionary_entries", ["match_key"])
    for table, columns in (
        ("dictionary_entities", entity_columns()),
        ("dictionary_entries", entry_columns()),
    ):
        op.create_index(f"{table}_revision", table, ["revision"])
        op.create_table(
            f"{table}_past",
            sa.Column("id", sa.Integer, nullable=False),
            *columns,
            *history_columns(),
            sa.Column("ended", sa.Integer, nullable=False),
            sa.PrimaryKeyConstraint("id", "revision", name=f"{table}_past_key"),
        )
        op.create_index(f"{table}_past_revision", f"{table}_past", ["revision"])
        op.create_index(f"{table}_past_ended", f"{table}_past", ["ended"])
    for table in ("dictionary_entries", "dictionary_entries_past"):
        op.execute(f"CREATE INDEX {table}_entity ON {table} (entity_id) WHERE entity_id IS NOT NULL")


def content(columns, row):
    return ", ".join(f"{row}.{column}" for column in columns)


def keep_old_row(table, columns, current):
    """A row written twice in one revision was never visible in between, so it is kept once."""
    return f"""
        INSERT INTO {table}_past (id, {", ".join(columns)}, source, revision, ended)
        SELECT OLD.id, {content(columns, "OLD")}, OLD.source, OLD.revision, {current}
        WHERE OLD.revision <> {current};"""


def sqlite_triggers(table, columns):
    opened = "(SELECT open_revision FROM dictionary_state)"
    latest = "(SELECT max(revision) FROM dictionary_revisions)"
    count = f"""
        INSERT INTO dictionary_revisions (revision, made_at, author, action, token)
        SELECT coalesce({latest}, 0) + 1, strftime('%Y-%m-%dT%H:%M:%SZ', 'now'), 'unattributed', 'sql',
            lower(hex(randomblob(16)))
        WHERE {opened} IS NULL;"""
    unkey = ", match_key = NULL" if table == "dictionary_entries" else ""
    stamp = f"UPDATE {table} SET revision = {latest}, source = 'user'{unkey} WHERE id = NEW.id;"
    keep = keep_old_row(table, columns, latest)
    changed = f"({content(columns, 'NEW')}) IS NOT ({content(columns, 'OLD')})"
    return (
        # REPLACE would delete the old row without firing a trigger.
        f"""CREATE TRIGGER {table}_no_replace BEFORE INSERT ON {table}
            WHEN {opened} IS NULL AND EXISTS (SELECT 1 FROM {table} WHERE id = NEW.id)
            BEGIN SELECT RAISE(ABORT, 'This id is taken. Use UPDATE.'); END""",
        f"""CREATE TRIGGER {table}_fixed BEFORE UPDATE OF id, revision ON {table}
            WHEN NEW.id <> OLD.id OR NEW.revision NOT IN (OLD.revision, {latest})
            BEGIN SELECT RAISE(ABORT, 'The columns id and revision cannot be changed.'); END""",
        f"""CREATE TRIGGER {table}_sql_insert AFTER INSERT ON {table}
            WHEN {opened} IS NULL BEGIN {count} {stamp} END""",
        f"""CREATE TRIGGER {table}_sql_update AFTER UPDATE ON {table}
            WHEN {opened} IS NULL AND {changed} BEGIN {count} {keep} {stamp} END""",
        f"""CREATE TRIGGER {table}_update AFTER UPDATE ON {table}
            WHEN {opened} IS NOT NULL AND NEW.revision <> OLD.revision BEGIN {keep} END""",
        f"CREATE TRIGGER {table}_delete AFTER DELETE ON {table} BEGIN {count} {keep} END",
    )


# They run with their owner's rights, so that an analyst's role needs no access to the history.
PLPGSQL = "LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT"
POSTGRES_FUNCTIONS = (
    # One writer at a time, so that revisions are committed in the order of their numbers.
    f"""CREATE FUNCTION dictionary_lock() RETURNS trigger {PLPGSQL} AS $$
        BEGIN
            IF TG_OP = 'TRUNCATE' THEN RAISE EXCEPTION 'TRUNCATE would leave no history. Use DELETE.'; END IF;
            PERFORM pg_advisory_xact_lock({WRITE_LOCK});
            RETURN NULL;
        END $$""",
    f"""CREATE FUNCTION dictionary_sql_revision() RETURNS integer {PLPGSQL} AS $$
        DECLARE latest integer := (SELECT coalesce(max(revision), 0) FROM dictionary_revisions);
        BEGIN
            IF EXISTS (SELECT 1 FROM dictionary_state WHERE open_transaction = txid_current()) THEN
                RETURN latest;
            END IF;
            INSERT INTO dictionary_revisions (revision, made_at, author, action, token) VALUES (
                latest + 1, to_char(clock_timestamp() AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"'),
                session_user, 'sql', md5(random()::text || clock_timestamp()::text));
            UPDATE dictionary_state SET open_transaction = txid_current();
            RETURN latest + 1;
        END $$""",
)


def postgres_record_function(table, columns):
    unkey = "NEW.match_key := NULL;" if table == "dictionary_entries" else ""
    return f"""CREATE OR REPLACE FUNCTION {table}_record() RETURNS trigger {PLPGSQL} AS $$
        DECLARE latest integer := (SELECT open_revision FROM dictionary_state);
        BEGIN
            IF TG_OP = 'UPDATE' THEN
                IF NEW.id <> OLD.id OR (latest IS NULL AND NEW.revision <> OLD.revision) THEN
                    RAISE EXCEPTION 'The columns id and revision cannot be changed.';
                END IF;
                IF NEW.revision = OLD.revision
                    AND ({content(columns, "NEW")}) IS NOT DISTINCT FROM ({content(columns, "OLD")}) THEN
                    RETURN NEW;
                END IF;
            END IF;
            IF latest IS NULL THEN
                latest := dictionary_sql_revision();
                IF TG_OP <> 'DELETE' THEN NEW.revision := latest; NEW.source := 'user'; {unkey} END IF;
            END IF;
            IF TG_OP <> 'INSERT' THEN {keep_old_row(table, columns, "latest")} END IF;
            IF TG_OP = 'DELETE' THEN RETURN OLD; END IF;
            RETURN NEW;
        END $$"""


def postgres_triggers(table):
    return (
        postgres_record_function(table, CONTENT[table]),
        f"""CREATE TRIGGER {table}_lock BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON {table}
            FOR EACH STATEMENT EXECUTE FUNCTION dictionary_lock()""",
        f"""CREATE TRIGGER {table}_change BEFORE UPDATE OR DELETE ON {table}
            FOR EACH ROW EXECUTE FUNCTION {table}_record()""",
        # AFTER would be too late to stamp the row. nersys stamps its own, and says so in this setting.
        f"""CREATE TRIGGER {table}_insert BEFORE INSERT ON {table} FOR EACH ROW
            WHEN (current_setting('nersys.revision', true) IS DISTINCT FROM NEW.revision::text)
            EXECUTE FUNCTION {table}_record()""",
    )
