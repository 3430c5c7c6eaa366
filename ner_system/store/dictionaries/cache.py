"""Keeps a revision's lexicon in a file, already indexed, so that start-up builds few objects.

The file is a checksum and six sections, with NUL between them: the entries' hash, the folded words, their
bits, the folded names, each name's entries as a line of JSON, and the common entries as compressed JSON.
"""

import os
import secrets
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import orjson

from ner_system.lexicon.entries import Entry
from ner_system.lexicon.snapshot import Lexicon, build_automaton
from ner_system.locations import data_folder, make_private_file, make_private_folder
from ner_system.store.dictionaries.revisions import no_collection, read_revision
from ner_system.store.status import Query
from ner_system.text.folding import FOLDING_VERSION
from ner_system.version import VERSION

_FILES_KEPT = 4


def cached_lexicon(query: Query, revision: int) -> Lexicon:
    """A revision's token is random, so a restored or replaced database never gets another's file."""
    token = str(query(f"SELECT token FROM dictionary_revisions WHERE revision = {revision:d}")[0][0])
    name = f"lexicon-v{VERSION}-{FOLDING_VERSION}-{revision}-{token.encode().hex()[:64]}"
    path = data_folder() / "cache" / name
    with no_collection():
        with suppress(OSError):
            with path.open("rb") as file:
                checksum, data = file.read(4), file.read()
            if data and checksum == _checksum(data):
                return _StoredLexicon(data, str(revision))
        lexicon = Lexicon(read_revision(query, revision), str(revision))
        with suppress(OSError):  # without a cache, start-up is only slower
            _save(path, lexicon)
    return lexicon


class _StoredLexicon(Lexicon):
    """Parses an entry when it is first asked for."""

    def __init__(self, data: bytes, version: str) -> None:
        sha256, words, bits, names, rows, self._common = data.split(b"\0", 5)
        self.version, self.sha256 = version, sha256.decode()
        self.bits = dict(zip(_lines(words), bits, strict=True))
        self.names = _Names(dict(zip(_lines(names), rows.splitlines(), strict=True)))
        self.automaton = build_automaton(self.names)

    @cached_property
    def entries(self) -> tuple[Entry, ...]:  # type: ignore[override]
        with no_collection():
            names = (entry for entries in self.names.values() for entry in entries)
            return (*_parse(zlib.decompress(self._common)), *names)


class _Names(Mapping[str, list[Entry]]):
    def __init__(self, rows: dict[str, bytes]) -> None:
        self._rows = rows
        self._parsed: dict[str, list[Entry]] = {}

    def __getitem__(self, key: str) -> list[Entry]:
        if key not in self._parsed:
            self._parsed[key] = _parse(self._rows[key])
        return self._parsed[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)


def _save(path: Path, lexicon: Lexicon) -> None:
    sections = (
        lexicon.sha256.encode(),
        "\n".join(lexicon.bits).encode(),
        bytes(lexicon.bits.values()),
        "\n".join(lexicon.names).encode(),
        b"\n".join(map(_dump, lexicon.names.values())),
        zlib.compress(_dump(entry for entry in lexicon.entries if entry.dictionary == "common"), 1),
    )
    data = b"\0".join(sections)
    # Users' entries may be a list of clients, so the file is for its owner alone.
    make_private_folder(path.parent)
    partial = path.with_name(f"{path.name}.{secrets.token_hex(4)}.part")
    try:
        make_private_file(partial)
        partial.write_bytes(_checksum(data) + data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    for old in sorted(path.parent.glob("lexicon-*"), key=os.path.getmtime)[:-_FILES_KEPT]:
        old.unlink()


def _dump(entries: Iterable[Entry]) -> bytes:
    return orjson.dumps(list(map(tuple, entries)))


def _parse(data: bytes) -> list[Entry]:
    return list(map(Entry.from_row, orjson.loads(data)))


def _lines(data: bytes) -> list[str]:
    return data.decode().split("\n") if data else []


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)
