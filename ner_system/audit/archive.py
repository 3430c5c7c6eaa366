"""The rules and model files of recorded runs, each stored once under its hash."""

from pathlib import Path
from typing import Any

from sqlalchemy import Connection, insert, select

from ner_system.audit import encoding
from ner_system.audit.tables import archive


def keep(connection: Connection, files: dict[str, bytes]) -> None:
    known = set(connection.scalars(select(archive.c.sha256).where(archive.c.sha256.in_(files))))
    for sha256, data in files.items():
        if sha256 not in known:
            connection.execute(insert(archive).values(sha256=sha256, data=encoding.compress(data)))


def fetch(connection: Connection, sha256: str) -> bytes:
    """Raises StoreError unless the file is there as it was."""
    stored = connection.scalar(select(archive.c.data).where(archive.c.sha256 == sha256))
    if stored is None or encoding.digest(data := encoding.decompress(stored)) != sha256:
        raise encoding.damaged()
    return data


def fetch_rules(connection: Connection, provenance: dict[str, Any]) -> dict[str, Any]:
    """`sources` by file name, and `rules`: each one's id, label, about, version and text."""
    return encoding.from_json(fetch(connection, provenance["rules"]))


def restore_model(connection: Connection, provenance: dict[str, Any], folder: Path) -> None:
    for name, sha256 in provenance["model"].items():
        (folder / Path(name).name).write_bytes(fetch(connection, sha256))
