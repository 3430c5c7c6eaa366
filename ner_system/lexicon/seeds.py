"""The bundled seed tables: `dictionaries/NAME.tsv`, with the columns below and a header row."""

import hashlib
from pathlib import Path

from ner_system.lexicon.entries import DICTIONARIES, Entry
from ner_system.locations import bundled

# ambiguous is 0 or 1, and codes are joined by |. A row may leave out its last, empty cells.
COLUMNS = ("word", "ambiguous", "full_name", "codes", "hong_kong_name", "taiwan_name")


def seed_path(dictionary: str) -> Path:
    return bundled("dictionaries") / f"{dictionary}.tsv"


def seed_version() -> str:
    digest = hashlib.sha256()
    for dictionary in DICTIONARIES:
        digest.update(seed_path(dictionary).read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:12]


def read_seeds() -> list[Entry]:
    entries = []
    for dictionary in DICTIONARIES:
        for line in seed_path(dictionary).read_text("utf-8").splitlines()[1:]:
            word, ambiguous, full_name, codes, hong_kong, taiwan = f"{line}\t\t\t\t".split("\t")[:6]
            listed = tuple(codes.split("|")) if codes else ()
            facts = (full_name or None, listed, None, hong_kong or None, taiwan or None)
            entries.append(Entry(dictionary, word, ambiguous == "1", "ordinary", *facts))
    return entries
