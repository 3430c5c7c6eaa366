"""What a batch folder remembers: an SQLite file of its own, which is also the folder's lock."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ner_system.errors import NersysError

FORMAT = 1
NO_FILE = 0  # holds the failures of paths that led to no file
_PAGE = 500

# Names are BLOBs, because a file's name need not be valid Unicode.
_TABLES = f"""
BEGIN;
CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    place BLOB NOT NULL UNIQUE,
    source BLOB NOT NULL,
    root BLOB NOT NULL,  -- the PATH that last led to it
    stamp TEXT           -- its size and times, once every document in it is done
);
CREATE INDEX files_source ON files (source);
CREATE TABLE documents (
    file INTEGER NOT NULL,
    name BLOB NOT NULL,
    occurrence INTEGER NOT NULL,
    input BLOB,    -- the hash of what was read
    line BLOB,     -- the hash of its line in entities.jsonl
    failure BLOB,  -- its line in errors.jsonl
    PRIMARY KEY (file, name, occurrence)
) WITHOUT ROWID;
PRAGMA user_version = {FORMAT};
COMMIT;
"""
# What one command has seen. SQLite spills these to disk, so memory does not grow with the archive.
_SCRATCH = """
CREATE TEMP TABLE listed (file INTEGER NOT NULL UNIQUE, source BLOB, size INTEGER, stamp TEXT);
CREATE TEMP TABLE met (file INTEGER, name BLOB, times INTEGER, PRIMARY KEY (file, name)) WITHOUT ROWID;
CREATE TEMP TABLE wanted (line BLOB PRIMARY KEY, times INTEGER) WITHOUT ROWID;
"""
_DUE = "FROM listed JOIN files ON id = file WHERE (files.stamp IS NULL OR files.stamp IS NOT listed.stamp)"
_UNMET = """FROM documents WHERE file = ?1 AND occurrence >
    coalesce((SELECT times FROM met WHERE met.file = ?1 AND met.name = documents.name), 0)"""


class Key(NamedTuple):
    """Names a document for as long as the folder lives."""

    file: int
    name: bytes
    occurrence: int  # from 1: a file may hold one id, or one text, twice


class DueFile(NamedTuple):
    id: int
    source: str
    size: int


class BatchState:
    """Changes count from `commit` on."""

    def __init__(self, path: Path) -> None:
        self._connection = sqlite3.connect(path, timeout=0)
        self._run = self._connection.execute
        try:
            # The system drops this lock with the process. It needs no shared memory, which shares lack.
            self._run("PRAGMA locking_mode = EXCLUSIVE")
            self._run("PRAGMA journal_mode = WAL")
            self._run("PRAGMA synchronous = NORMAL")
            if not (found := self._one("PRAGMA user_version")):
                self._connection.executescript(_TABLES)
            elif found != FORMAT:
                raise NersysError(
                    f"{path.parent} is a batch folder of format {found}, and this release reads {FORMAT}. "
                    "Upgrade nersys, or choose another --out.",
                    "newer_folder",
                )
            self._connection.executescript(_SCRATCH)
        except BaseException:
            self.close()
            raise

    def commit(self) -> None:
        self._connection.commit()

    def rollback(self) -> None:
        self._connection.rollback()

    def close(self) -> None:
        self._connection.close()

    def note(self, name: str) -> Any:
        return json.loads(self._one("SELECT value FROM notes WHERE name = ?", name) or "null")

    def set_note(self, name: str, value: Any) -> None:
        self._run("REPLACE INTO notes VALUES (?, ?)", (name, json.dumps(value)))

    def forget_documents(self) -> None:
        self._run("DELETE FROM documents")
        self._run("UPDATE files SET stamp = NULL")

    def list_file(
        self, root: str, source: str, place: str, size: int, stamp: str | None, exists: Callable[[str], bool]
    ) -> None:
        """A file is known by its place or, if it has moved, by its source. Listed twice, it counts once."""
        names = tuple(map(os.fsencode, (place, source, root)))
        row = self._run("SELECT id, place, source, root FROM files WHERE place = ?", names[:1]).fetchone()
        if row is None:
            namesakes = self._run("SELECT id, place FROM files WHERE source = ?", names[1:2]).fetchall()
            row = next((each for each in namesakes if not exists(os.fsdecode(each[1]))), None)
        file = row[0] if row else self._run("INSERT INTO files VALUES (NULL, ?, ?, ?, NULL)", names).lastrowid
        first = self._run("INSERT OR IGNORE INTO listed VALUES (?, ?, ?, ?)", (file, names[1], size, stamp))
        if row and first.rowcount and row[1:] != names:
            self._run("UPDATE files SET place = ?, source = ?, root = ? WHERE id = ?", (*names, file))

    def due_size(self) -> tuple[int, int]:
        """How many listed files are new, changed or unfinished, and their bytes."""
        return self._run(f"SELECT count(*), coalesce(sum(size), 0) {_DUE}").fetchone()

    def due_files(self) -> Iterator[DueFile]:
        query = f"SELECT listed.rowid, id, listed.source, size {_DUE} AND listed.rowid > ? ORDER BY 1"
        for _, file, source, size in self._paged(query):
            yield DueFile(file, os.fsdecode(source), size)

    def unlisted_files(self) -> Iterator[tuple[int, str, str, bool]]:
        """Each one's id, place and root, and whether it has any result."""
        query = """SELECT id, place, root, EXISTS (SELECT * FROM documents WHERE file = id AND line NOT NULL)
            FROM files WHERE id NOT IN (SELECT file FROM listed) AND id > ? ORDER BY 1"""
        for file, place, root, has_results in self._paged(query):
            yield file, os.fsdecode(place), os.fsdecode(root), bool(has_results)

    def meet(self, file: int, name: bytes) -> tuple[Key, bytes | None]:
        """The key of the file's next document with this name and, if it has a line, its input's hash."""
        self._run(
            "INSERT INTO met VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET times = times + 1", (file, name)
        )
        query = """SELECT times, (SELECT input FROM documents WHERE file = ?1 AND name = ?2
            AND occurrence = times AND line NOT NULL) FROM met WHERE file = ?1 AND name = ?2"""
        times, done = self._run(query, (file, name)).fetchone()
        return Key(file, name, times), done

    def put(self, key: Key, input: bytes | None, line: bytes | None, failure: bytes | None) -> None:
        self._run("REPLACE INTO documents VALUES (?, ?, ?, ?, ?, ?)", (*key, input, line, failure))

    def unmet(self, file: int) -> Iterator[tuple[Key, bool]]:
        """The documents that the file no longer holds, and whether each has a line."""
        for name, occurrence, has_line in self._run(
            f"SELECT name, occurrence, line NOT NULL {_UNMET}", (file,)
        ):
            yield Key(file, name, occurrence), bool(has_line)

    def settle(self, file: int) -> None:
        """Ends a file that has been read through. One with a failure stays due."""
        self._run(f"DELETE {_UNMET}", (file,))
        self._run("DELETE FROM met WHERE file = ?", (file,))
        self._run(
            """UPDATE files SET stamp = (SELECT stamp FROM listed WHERE file = ?1 AND NOT EXISTS
            (SELECT * FROM documents WHERE file = ?1 AND line IS NULL)) WHERE id = ?1""",
            (file,),
        )

    def unsettle(self, file: int) -> None:
        self._run("UPDATE files SET stamp = NULL WHERE id = ? AND stamp NOT NULL", (file,))

    def remove_file(self, file: int) -> None:
        self._run("DELETE FROM files WHERE id = ?", (file,))

    def listed_results(self) -> int:
        return self._one("SELECT count(line) FROM documents WHERE file IN (SELECT file FROM listed)")

    def failures(self) -> Iterator[bytes]:
        return (row[0] for row in self._run("SELECT failure FROM documents WHERE failure NOT NULL"))

    def start_roll_call(self) -> None:
        self._run("DELETE FROM wanted")
        self._run("INSERT INTO wanted SELECT line, count(*) FROM documents WHERE line NOT NULL GROUP BY line")

    def answer(self, line: bytes) -> bool:
        """Whether a line with this hash is still wanted."""
        query = "UPDATE wanted SET times = times - 1 WHERE line = ? AND times > 0"
        return bool(self._run(query, (line,)).rowcount)

    def end_roll_call(self) -> int:
        """Makes the documents whose lines did not answer due again, and counts them."""
        absent = "line IN (SELECT line FROM wanted WHERE times > 0)"
        self._run(f"UPDATE files SET stamp = NULL WHERE id IN (SELECT file FROM documents WHERE {absent})")
        return self._run(f"UPDATE documents SET line = NULL WHERE {absent}").rowcount

    def _one(self, query: str, *values: Any) -> Any:
        return (self._run(query, values).fetchone() or [None])[0]

    def _paged(self, query: str) -> Iterator[Any]:
        """Rows in the order of their first column, with no cursor left open while the caller writes."""
        after = 0
        while rows := self._run(f"{query} LIMIT {_PAGE}", (after,)).fetchall():
            yield from rows
            after = rows[-1][0]
