"""The tables of a batch folder's state, and their rows."""

from typing import NamedTuple

# Names are BLOBs, because a file's name need not be valid Unicode.
_FORMAT_1 = """
CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    place BLOB NOT NULL UNIQUE,
    source BLOB NOT NULL,  -- as its lines give it
    root BLOB NOT NULL,    -- the place of the PATH that last led to it
    stamp TEXT             -- its size and times, once every document in it is done
);
CREATE INDEX files_source ON files (source);
CREATE TABLE documents (
    file INTEGER NOT NULL,
    name BLOB NOT NULL,
    occurrence INTEGER NOT NULL,
    input BLOB,    -- the hash of what was read. NULL makes the document due, though it has a line
    line BLOB,     -- the hash of its line in entities.jsonl
    failure BLOB,  -- its line in errors.jsonl
    PRIMARY KEY (file, name, occurrence)
) WITHOUT ROWID"""
_FORMAT_2 = """
ALTER TABLE files ADD COLUMN size INTEGER;
ALTER TABLE files ADD COLUMN hash BLOB;  -- of its content, by which it is known after a move
ALTER TABLE documents ADD COLUMN members BLOB;  -- the hash of each zip member on the way to it
ALTER TABLE documents ADD COLUMN content TEXT;  -- the hash of its record in the audit trail
PRAGMA user_version = 2"""
# One command's findings. SQLite spills these to disk, so memory does not grow with the archive.
SCRATCH = """
CREATE TEMP TABLE listed (
    path BLOB NOT NULL UNIQUE, source BLOB, root BLOB, size INTEGER, stamp TEXT,
    file INTEGER UNIQUE,
    renamed INTEGER  -- its lines give a name that it no longer has
);
CREATE TEMP TABLE unlisted (file INTEGER PRIMARY KEY, size INTEGER, hash BLOB);
CREATE INDEX unlisted_size ON unlisted (size);
CREATE INDEX unlisted_hash ON unlisted (hash);
CREATE TEMP TABLE met (file INTEGER, name BLOB, times INTEGER, PRIMARY KEY (file, name)) WITHOUT ROWID;
CREATE TEMP TABLE unread (file INTEGER, member BLOB, PRIMARY KEY (file, member)) WITHOUT ROWID;
CREATE TEMP TABLE recorded (key TEXT PRIMARY KEY, content TEXT) WITHOUT ROWID;
CREATE TEMP TABLE wanted (line BLOB PRIMARY KEY, times INTEGER) WITHOUT ROWID"""
UPGRADES = (_FORMAT_1, _FORMAT_2)  # each from the format before it
FORMAT = len(UPGRADES)
NO_FILE = 0  # holds the failures of paths that led to no file


class Key(NamedTuple):
    """Names a document for as long as the folder lives."""

    file: int
    name: bytes
    occurrence: int  # from 1: a file may hold one id, or one text, twice

    def for_audit(self) -> bytes:
        return b"%d %b %d" % self


class Stored(NamedTuple):
    """The columns of `documents` after the key."""

    input: bytes | None = None
    line: bytes | None = None
    failure: bytes | None = None
    members: bytes | None = None
    content: str | None = None


class ListedFile(NamedTuple):
    path: str  # the real one
    source: str
    root: str
    size: int
    stamp: str | None  # changes when the file does; None if there is no telling


class KnownFile(NamedTuple):
    id: int
    place: str
    root: str
    hash: bytes | None
    results: int


class DueFile(NamedTuple):
    id: int
    path: str
    source: str
    size: int
