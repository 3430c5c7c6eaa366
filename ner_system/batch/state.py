"""A batch folder's state: an SQLite file of its own, which is also the folder's lock."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from ner_system.batch.state_schema import (
    FORMAT,
    SCRATCH,
    UPGRADES,
    DueFile,
    Key,
    KnownFile,
    ListedFile,
    Stored,
)
from ner_system.errors import NersysError

_PAGE = 500

_DUE = "FROM listed JOIN files ON id = file WHERE (files.stamp IS NULL OR files.stamp IS NOT listed.stamp)"
_UNMET = """FROM documents WHERE file = ?1 AND occurrence >
    coalesce((SELECT times FROM met WHERE met.file = ?1 AND met.name = documents.name), 0)"""
_UNREAD = """(line NOT NULL AND EXISTS (SELECT * FROM unread
    WHERE unread.file = ?1 AND (length(member) = 0 OR instr(members, member))))"""
_KNOWN = "SELECT id, place, root, hash, (SELECT count(line) FROM documents WHERE file = id) FROM files"
_IS_UNLISTED = "NOT EXISTS (SELECT * FROM listed WHERE file = id)"


def fingerprint(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]


class BatchState:
    """Changes count from `commit` on, those that bring an older format up to date too."""

    def __init__(self, path: Path) -> None:
        self._connection = sqlite3.connect(path, timeout=0)
        self._run = self._connection.execute
        try:
            # The system drops this lock with the process. It needs no shared memory, which shares lack.
            self._run("PRAGMA locking_mode = EXCLUSIVE")
            self._run("PRAGMA journal_mode = WAL")
            self._run("PRAGMA synchronous = NORMAL")
            self.format_found: int = self._one("PRAGMA user_version")
            if self.format_found > FORMAT:
                raise NersysError("newer_folder", path=str(path.parent), found=self.format_found, own=FORMAT)
            self._connection.executescript(SCRATCH)
            self._run("BEGIN")
            for script in UPGRADES[self.format_found :]:
                for statement in script.split(";"):
                    self._run(statement)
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

    def is_blank(self) -> bool:
        """Whether nothing was ever committed."""
        return not self._one("PRAGMA user_version")

    def forget_files(self) -> None:
        """Commits, and leaves no trace of their names in the file or its log."""
        self._run("DELETE FROM documents")
        self._run("DELETE FROM files")
        self._run("UPDATE listed SET file = NULL, renamed = NULL")
        self.set_note("place", None)
        self.commit()
        if self.format_found:
            self._run("VACUUM")
            self._run("PRAGMA wal_checkpoint(TRUNCATE)")

    # Files: those that this command listed, and those that the folder knows.

    def add_listed(self, file: ListedFile) -> None:
        """Listed twice, a file counts once."""
        values = (*map(os.fsencode, file[:3]), *file[3:])
        self._run("INSERT OR IGNORE INTO listed VALUES (?, ?, ?, ?, ?, NULL, NULL)", values)

    def is_listed(self, path: str) -> bool:
        return bool(self._one("SELECT 1 FROM listed WHERE path = ?", os.fsencode(path)))

    def match_by_place(self, place_of: Callable[[str], str]) -> None:
        self._connection.create_function("place_of", 1, lambda path: os.fsencode(place_of(os.fsdecode(path))))
        self._run("UPDATE listed SET file = (SELECT id FROM files WHERE place = place_of(path))")
        self._run(
            """UPDATE files SET root = place_of(listed.root) FROM listed
            WHERE file = id AND files.root != place_of(listed.root)"""
        )

    def unmatched(self) -> Iterator[tuple[int, ListedFile]]:
        query = "SELECT rowid, path, source, root, size, stamp FROM listed WHERE +file IS NULL AND rowid > ?"
        for row, *names, size, stamp in self._paged(query):
            path, source, root = map(os.fsdecode, names)
            yield row, ListedFile(path, source, root, size, stamp)

    def add_file(self, place: str, source: str, root: str) -> int:
        names = tuple(map(os.fsencode, (place, source, root)))
        return self._run("INSERT INTO files (place, source, root) VALUES (?, ?, ?)", names).lastrowid or 0

    def match(self, row: int, file: int) -> None:
        self._run("UPDATE listed SET file = ? WHERE rowid = ?", (file, row))

    def move(self, row: int, file: int, place: str, root: str) -> None:
        self.match(row, file)
        self.relocate(file, place, root)
        self._run("DELETE FROM unlisted WHERE file = ?", (file,))
        self.take_new_name(file)

    def take_new_name(self, file: int) -> None:
        """A file that has moved is known by its source in this command, if it is listed."""
        rename = """UPDATE files SET source = place_of(listed.source) FROM listed
            WHERE id = ?1 AND file = ?1 AND files.source != place_of(listed.source)"""
        if self._run(rename, (file,)).rowcount:
            self._run("UPDATE listed SET renamed = 1 WHERE file = ?", (file,))

    def relocate(self, file: int, place: str, root: str) -> None:
        names = os.fsencode(place), os.fsencode(root)
        self._run("UPDATE OR IGNORE files SET place = ?, root = ? WHERE id = ?", (*names, file))

    def redo_renamed(self) -> None:
        renamed = "(SELECT file FROM listed WHERE renamed)"
        self._run(f"UPDATE files SET stamp = NULL WHERE id IN {renamed}")
        self._run(f"UPDATE documents SET input = NULL WHERE file IN {renamed}")

    def file_at(self, place: str) -> int | None:
        return self._one("SELECT id FROM files WHERE place = ?", os.fsencode(place))

    def index_unlisted(self) -> int:
        """Prepares the search for moved files, and returns how many are to be looked for."""
        self._run("DELETE FROM unlisted")
        return self._run(
            f"INSERT INTO unlisted SELECT id, size, hash FROM files WHERE {_IS_UNLISTED}"
        ).rowcount

    def is_unlisted_size(self, size: int) -> bool:
        return bool(self._one("SELECT 1 FROM unlisted WHERE size = ?", size))

    def lookalikes(self, hash: bytes | None, source: str) -> Iterator[KnownFile]:
        """Unlisted files with this content or, where their content is unknown, with this source."""
        query = f"""{_KNOWN} WHERE id IN (SELECT file FROM unlisted WHERE hash = ? LIMIT {_PAGE})
            UNION {_KNOWN} WHERE source = ? AND hash IS NULL AND {_IS_UNLISTED}"""
        return _known(self._run(query, (hash, os.fsencode(source))).fetchall())

    def unlisted(self) -> Iterator[KnownFile]:
        return _known(self._paged(f"{_KNOWN} WHERE {_IS_UNLISTED} AND id > ?"))

    def unlisted_below(self, folder: str) -> list[KnownFile]:
        bounds = [os.fsencode(folder + after) for after in (os.sep, chr(ord(os.sep) + 1))]
        return list(_known(self._run(f"{_KNOWN} WHERE place > ? AND place < ? AND {_IS_UNLISTED}", bounds)))

    def files_by_root(self) -> Iterator[KnownFile]:
        return _known(self._run(f"{_KNOWN} ORDER BY root").fetchall())

    def set_content(self, file: int, size: int, hash: bytes | None) -> None:
        self._run("UPDATE files SET size = ?, hash = ? WHERE id = ?", (size, hash, file))

    def had_content(self, file: int) -> bool:
        """Whether it has results, from a time when it was not empty."""
        query = (
            "SELECT 1 FROM files JOIN documents ON file = id WHERE id = ? AND size IS NOT 0 AND line NOT NULL"
        )
        return bool(self._one(query, file))

    def adopt_document_hashes(self, name: bytes) -> None:
        """A file that is one document, of this name, gets that document's hash."""
        self._run(
            """UPDATE files SET size = CAST(stamp AS INTEGER), hash = input FROM documents
            WHERE file = id AND name = ? AND stamp NOT NULL""",
            (name,),
        )

    def listed_bytes(self) -> int:
        return self._one("SELECT coalesce(sum(size), 0) FROM listed")

    def due_bytes(self) -> int:
        """The size of the listed files that are new, changed or unfinished."""
        return self._one(f"SELECT coalesce(sum(listed.size), 0) {_DUE}")

    def due_files(self) -> Iterator[DueFile]:
        query = f"SELECT listed.rowid, id, path, listed.source, listed.size {_DUE} AND listed.rowid > ?"
        for _, file, path, source, size in self._paged(query):
            yield DueFile(file, os.fsdecode(path), os.fsdecode(source), size)

    def mark_due(self, file: int) -> None:
        self._run("UPDATE files SET stamp = NULL WHERE id = ? AND stamp NOT NULL", (file,))

    def remove_file(self, file: int) -> None:
        self._run("DELETE FROM files WHERE id = ?", (file,))

    # Documents.

    def meet(self, file: int, name: bytes) -> tuple[Key, Stored]:
        """The key of the file's next document with this name, and how it ended last time."""
        count = "INSERT INTO met VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET times = times + 1"
        self._run(count, (file, name))
        query = """SELECT times, input, line, failure FROM met LEFT JOIN documents AS old
            ON (old.file, old.name, occurrence) = (?1, ?2, times) WHERE met.file = ?1 AND met.name = ?2"""
        times, *stored = self._run(query, (file, name)).fetchone()
        return Key(file, name, times), Stored(*stored)

    def put(self, key: Key, stored: Stored) -> None:
        self._run("REPLACE INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*key, *stored))

    def mark_unread(self, file: int, member: bytes) -> None:
        """Keeps the unmet results from inside this member, or from the whole file for b""."""
        self._run("INSERT OR IGNORE INTO unread VALUES (?, ?)", (file, member))

    def unmet(self, file: int) -> Iterator[tuple[Key, bool, bool]]:
        """The documents that were not met in the file: whether each has a line, and whether it stays."""
        query = f"SELECT name, occurrence, line NOT NULL, {_UNREAD} {_UNMET}"
        for name, occurrence, has_line, stays in self._run(query, (file,)):
            yield Key(file, name, occurrence), bool(has_line), bool(stays)

    def forget_meetings(self, file: int) -> None:
        self._run("DELETE FROM met WHERE file = ?", (file,))

    def end_file(self, file: int) -> None:
        """Ends a file that has been read through. One with a failure stays due."""
        self._run(f"DELETE {_UNMET} AND NOT {_UNREAD}", (file,))
        self.forget_meetings(file)
        self._run(
            """UPDATE files SET stamp = (SELECT stamp FROM listed WHERE file = ?1 AND NOT EXISTS
            (SELECT * FROM documents WHERE file = ?1 AND line IS NULL)) WHERE id = ?1""",
            (file,),
        )

    def compare_with_trail(
        self, recorded: Iterable[tuple[str, str | None]], stored_key: Callable[[bytes], str]
    ) -> tuple[int, list[str]]:
        """Makes due the documents that the trail lacks or holds otherwise, unless it has purged them.

        Returns their number, and the keys that only the trail has.
        """
        self._connection.create_function("audit_key", 3, lambda *key: stored_key(Key(*key).for_audit()))
        self._connection.executemany("REPLACE INTO recorded VALUES (?, ?)", recorded)
        lacking = self._run(
            """UPDATE documents SET input = NULL WHERE line NOT NULL AND NOT EXISTS (
            SELECT * FROM recorded WHERE key = audit_key(file, name, occurrence)
            AND coalesce(recorded.content = documents.content, 1))"""
        ).rowcount
        due = "SELECT file FROM documents WHERE input IS NULL"
        self._run(f"UPDATE files SET stamp = NULL WHERE stamp NOT NULL AND id IN ({due})")
        ours = "SELECT audit_key(file, name, occurrence) FROM documents"
        return lacking, [key for (key,) in self._run(f"SELECT key FROM recorded WHERE key NOT IN ({ours})")]

    def count_to_redo(self) -> int:
        return self._one("SELECT count(line) FROM documents WHERE input IS NULL")

    def listed_results(self) -> int:
        return self._one("SELECT count(line) FROM documents WHERE file IN (SELECT file FROM listed)")

    def failures(self) -> Iterator[bytes]:
        return (row[0] for row in self._run("SELECT failure FROM documents WHERE failure NOT NULL"))

    def results_hash(self) -> str:
        digest = hashlib.sha256()
        for (line,) in self._run("SELECT line FROM documents WHERE line NOT NULL"):
            digest.update(line)
        return digest.hexdigest()

    # Comparing entities.jsonl with the hashes of its lines.

    def start_comparing(self) -> None:
        self._run("DELETE FROM wanted")
        self._run("INSERT INTO wanted SELECT line, count(*) FROM documents WHERE line NOT NULL GROUP BY line")

    def claim_line(self, line: bytes) -> bool:
        """Whether a line with this hash is still wanted."""
        query = "UPDATE wanted SET times = times - 1 WHERE line = ? AND times > 0"
        return bool(self._run(query, (line,)).rowcount)

    def end_comparing(self) -> int:
        """Makes the documents whose lines were not claimed due again, and counts them."""
        absent = "line IN (SELECT line FROM wanted WHERE times > 0)"
        self._run(f"UPDATE files SET stamp = NULL WHERE id IN (SELECT file FROM documents WHERE {absent})")
        return self._run(f"UPDATE documents SET line = NULL WHERE {absent}").rowcount

    def _one(self, query: str, *values: Any) -> Any:
        return (self._run(query, values).fetchone() or [None])[0]

    def _paged(self, query: str) -> Iterator[Any]:
        """Rows in the order of their first column, with no cursor left open while the caller writes."""
        after = 0
        while rows := self._run(f"{query} ORDER BY 1 LIMIT {_PAGE}", (after,)).fetchall():
            yield from rows
            after = rows[-1][0]


def _known(rows: Iterable[Any]) -> Iterator[KnownFile]:
    for file, place, root, hash, results in rows:
        yield KnownFile(file, os.fsdecode(place), os.fsdecode(root), hash, results)
