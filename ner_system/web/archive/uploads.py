"""Uploaded files that wait for a batch. Each upload is a folder, so it outlasts a restart."""

import hashlib
import json
import re
import secrets
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from itertools import chain, count
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from ner_system.audit.encoding import digest
from ner_system.audit.purge import Copy
from ner_system.errors import NersysError
from ner_system.locations import data_folder, make_private_folder
from ner_system.store.database import Database
from ner_system.store.history_seals import database_id
from ner_system.store.timestamps import timestamp

_NOTES = "upload.json"  # written last: a folder without it was never received in full
_UNSAFE = re.compile(r'[<>:"|?*\x00-\x1f\ud800-\udfff]|[. ]+$')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", re.IGNORECASE)  # on Windows
_NAME_BYTES, _FOLDER_BYTES, _DEEPEST = 240, 120, 6
_ABANDONED_SECONDS = 3600


@dataclass
class Upload:
    id: str
    owner: str  # the key of the account
    by: str  # its name
    added_at: str
    order: int
    files: list[str] = field(default_factory=list)
    size: int = 0
    runs: list[int] = field(default_factory=list)  # in the audit trail


class UploadFolders:
    def __init__(self, database: Database) -> None:
        with database.read() as connection:
            # A copy of a database has its id, but must not take its uploads.
            name = digest(f"{database_id(connection)} {database.name}".encode(errors="replace"))[:16]
        self._root = data_folder() / "uploads" / name

    def files_of(self, upload: Upload) -> Path:
        return self._root / upload.id / "files"

    def results_of(self, upload: Upload) -> Path:
        return self._root / upload.id / "results"

    def receive(self, owner: str, by: str, files: Iterable[tuple[str, BinaryIO]]) -> Upload:
        """Stores all of the files or none. An upload without files gets no folder."""
        upload = Upload(secrets.token_hex(8), owner, by, timestamp(), time.time_ns())
        try:
            for name, stream in files:
                upload.files.append(self._store(upload, name, stream))
            if upload.files:
                self.save(upload)
        except OSError as error:
            self.delete(upload)
            raise NersysError("storage", path=str(self._root), cause=error.strerror or str(error)) from error
        return upload

    def save(self, upload: Upload) -> None:
        partial = self._root / upload.id / f"{_NOTES}.partial"
        partial.write_text(json.dumps(asdict(upload)), "utf-8")
        partial.replace(partial.with_name(_NOTES))

    def delete(self, upload: Upload) -> None:
        (self._root / upload.id / _NOTES).unlink(missing_ok=True)
        shutil.rmtree(self._root / upload.id, ignore_errors=True)

    def left_over(self) -> Iterator[Upload]:
        """The uploads that a stopped server left. Those that it had not received in full are deleted."""
        for folder in self._root.glob("*/"):
            try:
                yield Upload(**json.loads((folder / _NOTES).read_bytes()))
            except (OSError, ValueError):
                # Another server on this database may be receiving it just now.
                with suppress(OSError):
                    if time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS:
                        shutil.rmtree(folder)

    def purge(self, copies: Sequence[Copy]) -> list[Path]:
        """Deletes the waiting files that are these documents. Returns those that hold one among others."""
        hashes, kept = {copy.sha256 for copy in copies}, []
        for upload in self.left_over():
            sources = [copy.source or "" for copy in copies if copy.run in upload.runs]
            for name in upload.files:
                path = self.files_of(upload) / name
                with suppress(FileNotFoundError):
                    with path.open("rb") as stream:
                        is_purged = hashlib.file_digest(stream, "sha256").hexdigest() in hashes
                    if is_purged:
                        path.unlink()
                    elif any(source == name or source.startswith(f"{name}!") for source in sources):
                        kept.append(path)
        return kept

    def _store(self, upload: Upload, name: str, stream: BinaryIO) -> str:
        """Two files of one name are both kept: the second as `a (2).pdf`."""
        base, wanted = self.files_of(upload), safe_path(name)
        if any((base / folder).is_file() for folder in wanted.parents):
            wanted = PurePosixPath(wanted.name)
        make_private_folder(base / wanted.parent)
        others = (wanted.with_name(f"{wanted.stem} ({number}){wanted.suffix}") for number in count(2))
        path = next(each for each in chain([wanted], others) if not (base / each).exists())
        with (base / path).open("xb") as stored:
            shutil.copyfileobj(stream, stored)
            upload.size += stored.tell()
        return str(path)


def path_parts(name: str) -> list[str]:
    return [part for part in name.replace("\\", "/").split("/") if part.strip(". ")] or ["upload"]


def safe_path(name: str) -> PurePosixPath:
    """A relative path that every system can store, and that stays inside the upload's folder."""
    *folders, last = (_UNSAFE.sub("_", part) for part in path_parts(name)[-_DEEPEST:])
    suffix = PurePosixPath(last).suffix[:10]
    parts = [_cut(folder, _FOLDER_BYTES) for folder in folders]
    parts.append(_cut(last.removesuffix(suffix), _NAME_BYTES - len(suffix.encode())) + suffix)
    return PurePosixPath(*(f"_{part}" if _DEVICE.fullmatch(part) else part for part in parts))


def _cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")
