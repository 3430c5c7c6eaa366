"""Puts the dictionaries' history under the hash chain.

A seal is `{"first": 7, "digests": […]}`: a digest for each revision from the seventh on. It stands under
`history` in the record of an edit or of a run, and covers every revision that no earlier seal does. So an
edit made with plain SQL is sealed by the next edit or run.
"""

import hashlib
import json
from collections import defaultdict
from itertools import groupby
from operator import itemgetter
from typing import Any

import orjson
from sqlalchemy import Connection, func, select

from ner_system.store.chain import NO_RUN, extending, records
from ner_system.store.database import querying
from ner_system.store.status import latest_revision

_DIGEST_LENGTH = 32
_ROWS_AT_ONCE = 5000
_CONTENT = {
    "dictionary_entities": "id, full_name, codes, market, as_of",
    "dictionary_entries": "id, dictionary, word, kind, mode, CAST(ambiguous AS INTEGER) AS ambiguous, note,"
    " entity_id, hong_kong_name, taiwan_name",
}


def seal_history(connection: Connection) -> None:
    """Appends a record for the revisions that are not sealed yet. Needs the write lock."""
    if (seal := next_seal(connection))["digests"]:
        with extending(connection) as chain:
            chain.append("revision", NO_RUN, {"history": seal})


def next_seal(connection: Connection) -> dict[str, Any]:
    first = last_sealed(connection) + 1
    digests = revision_digests(connection, first)
    latest = latest_revision(querying(connection))
    return {"first": first, "digests": [digests.get(revision) for revision in range(first, latest + 1)]}


def last_sealed(connection: Connection) -> int:
    columns = records.c
    # `+ 0` keeps SQLite on the index of records without a key.
    latest = select(func.max(columns.number + 0)).where(
        columns.key.is_(None), columns.kind.in_(["run", "revision"])
    )
    detail = connection.scalar(select(columns.detail).where(columns.number == latest.scalar_subquery()))
    try:
        seal = json.loads(detail)["history"]
        return int(seal["first"]) + len(seal["digests"]) - 1
    except (KeyError, TypeError, ValueError):  # none yet, or an altered record, which `verify` names
        return 0


def revision_digests(connection: Connection, first: int = 1) -> dict[int, str]:
    """By revision: a hash of its time, author, action and reason, and of the rows that it wrote and ended.

    The rows that the bundled seeds wrote are left out. They are many, and each run holds their hash.
    """
    later = f"FROM dictionary_revisions WHERE revision >= {first:d}"
    queries = [f"SELECT revision, made_at, author, action, reason, token {later} ORDER BY revision"]
    for table, columns in _CONTENT.items():
        written = f"SELECT revision, {columns} FROM {table}{{}} WHERE revision IN"
        written += f" (SELECT revision {later} AND action <> 'seed')"
        queries.append(f"{written.format('')} UNION ALL {written.format('_past')} ORDER BY 1, 2")
        ended = f"SELECT ended, revision, {columns} FROM {table}_past WHERE ended >= {first:d}"
        queries.append(f"{ended} ORDER BY 1, 3, 2")
    hashes: dict[int, Any] = defaultdict(hashlib.sha256)
    for query in queries:
        with connection.exec_driver_sql(query, execution_options={"yield_per": _ROWS_AT_ONCE}) as rows:
            for revision, group in groupby(rows, itemgetter(0)):
                update = hashes[revision].update
                for row in group:
                    update(orjson.dumps(tuple(row), default=repr))
    return {at: hash.hexdigest()[:_DIGEST_LENGTH] for at, hash in hashes.items() if isinstance(at, int)}


def database_id(connection: Connection) -> str:
    """A random name that a database shares with its backups, and with no other."""
    token = connection.exec_driver_sql("SELECT token FROM dictionary_revisions WHERE revision = 1").scalar()
    return str(token)
