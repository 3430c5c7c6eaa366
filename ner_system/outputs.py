"""The guard that every command writes through, so that an output never destroys something else.

An input or the database is never replaced. A file that nersys wrote, and that is unchanged since, is.
Anything else needs `force`. To tell them apart, each finished output leaves a receipt in the data folder:
an empty file named by the output's SHA-256, and one named by its path's. At a path that has no receipt,
a result is told by its content.
"""

import errno
import hashlib
import os
import secrets
import shutil
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ner_system.errors import NersysError, StoreError
from ner_system.locations import data_folder, make_private_folder
from ner_system.store.urls import default_url, resolve_url, sqlite_path

PathLike = str | os.PathLike[str]
PARTIAL_FILES = ".nersys-*.partial"
BATCH_STATE = "nersys-batch.db"
_OPEN_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


class OutputError(NersysError):
    """An output would destroy something, or cannot be written."""


class Output:
    """A file to write, or standard output for None and `-`. Make it before the work: that checks it.

    `inputs` are the files and folders that the command reads, `--model` and `--rules` included.
    """

    def __init__(
        self,
        path: PathLike | None,
        *,
        force: bool = False,
        inputs: Iterable[PathLike | None] = (),
        db: PathLike | None = None,
    ) -> None:
        self.path = None if path is None or os.fspath(path) == "-" else Path(path)
        self._force = force
        if self.path and not _is_stream(self.path):
            refuse_input(self.path, inputs, db)
            self._check(self.path)

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """The file is replaced when the block ends without an error, and not before."""
        if self.path is None:
            sys.stdout.flush()
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif _is_stream(self.path):
            with self.path.open("ab") as stream:
                yield stream
        else:
            with partial_file(self.path) as partial:
                with partial.open("wb") as stream:
                    yield stream
                _keep_receipt(_receipts() / file_hash(partial))
                self._finish(partial, self.path)
                _keep_receipt(_path_receipt(self.path))

    def _check(self, path: Path) -> None:
        if not self._force and has_content(path) and not _is_ours(path):
            raise OutputError("output_exists.file", path=str(path))
        refuse_unwritable(path)

    def _finish(self, partial: Path, path: Path) -> None:
        """The file may have been opened or edited during the work. Then both it and the work are kept."""
        try:
            self._check(path)
            partial.replace(path.resolve())
        except (OutputError, PermissionError):
            kept = partial.replace(partial.with_name(f"{path.stem}-{secrets.token_hex(3)}{path.suffix}"))
            raise OutputError("output_in_use.kept", path=str(path), kept=str(kept)) from None


class OutputFolder:
    """A folder to write, such as a model. Make it before the work: that checks it.

    `files` names every file that the command may write there. One that a new result lacks is removed.
    `unfinished` names what an interrupted run leaves, which needs no `force`. Other files are never touched.
    """

    def __init__(
        self,
        path: PathLike,
        files: Collection[str],
        *,
        force: bool = False,
        inputs: Iterable[PathLike | None] = (),
        db: PathLike | None = None,
        unfinished: Collection[str] = (),
    ) -> None:
        self.path, self._files, inputs = Path(path), files, list(inputs)
        for each in (self.path, *(self.path / name for name in files)):
            refuse_input(each, inputs, db)
        held = [each.name for each in self.path.iterdir()] if self.path.exists() else []
        if not force and any(name not in unfinished and not name.startswith(".") for name in held):
            raise OutputError("output_exists.folder", path=str(path))
        for name in files if held else ():
            refuse_unwritable(self.path / name)

    @contextmanager
    def open(self) -> Iterator[Path]:
        """An empty folder to fill. Its files move into place when the block ends without an error."""
        staging = self.path / _partial_name()
        staging.mkdir(parents=True)
        try:
            yield staging
            written = {each.name for each in staging.iterdir()}
            for name in written:
                (staging / name).replace(self.path / name)
            for name in set(self._files) - written:
                (self.path / name).unlink(missing_ok=True)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def refuse_input(path: Path, inputs: Iterable[PathLike | None], db: PathLike | None) -> None:
    """Raises if `path`, under any name, is the database, an input, or a file in an input folder."""
    real = Path(os.path.realpath(path))
    if any(real == each or _is_same(real, each) for each in _database_files(db)):
        raise OutputError("output_is_input.database", path=str(path))
    for each in filter(None, inputs) if real.exists() else ():
        if _is_same(real, each) or (
            real.is_file() and _is_same(real.parent, each) and not _has_receipt(real)
        ):
            raise OutputError("output_is_input", path=str(path))


def refuse_unwritable(path: Path) -> None:
    """Raises now what replacing `path` would raise after the work."""
    real = Path(os.path.realpath(path))
    # Excel and WPS leave the first beside an open workbook, and LibreOffice the second.
    for lock in (real.with_name(f"~${real.name}"), real.with_name(f".~lock.{real.name}#")):
        if os.path.lexists(lock) and real.exists():
            raise OutputError("output_in_use.lock_file", path=str(path), lock=str(lock))
    try:
        with suppress(FileNotFoundError):
            real.open("r+b").close()  # Windows refuses this while Excel has the file, a CSV file too
    except PermissionError:
        raise OutputError("output_in_use", path=str(path)) from None
    with partial_file(path):
        pass


@contextmanager
def partial_file(path: Path, mode: int = 0o666) -> Iterator[Path]:
    """A hidden empty file beside what `path` leads to, to take its place. Errors name `path`."""
    real = Path(os.path.realpath(path))
    partial = real.with_name(_partial_name())
    try:
        if real.is_symlink():
            raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), str(path))
        partial.touch(mode, exist_ok=False)
        if real.exists():
            shutil.copymode(real, partial)
        yield partial
    except OSError as error:
        if error.filename == str(partial):
            error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            partial.unlink()


def has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def file_hash(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _is_ours(path: Path) -> bool:
    from ner_system.own_results import is_own_result

    if _has_receipt(path):
        return True
    was_edited = _path_receipt(path).exists()  # we wrote here, and this is not what we wrote
    is_of_a_batch = path.stem == "entities" and path.with_name(BATCH_STATE).exists()
    return not was_edited and not is_of_a_batch and is_own_result(path)


def _has_receipt(path: Path) -> bool:
    return (_receipts() / file_hash(path)).exists()


def _path_receipt(path: Path) -> Path:
    real = os.path.normcase(os.path.realpath(path))
    return _receipts() / f"at-{hashlib.sha256(os.fsencode(real)).hexdigest()}"


def _receipts() -> Path:
    return data_folder() / "outputs"


def _keep_receipt(receipt: Path) -> None:
    with suppress(OSError):  # without it, the next run may ask for --force
        make_private_folder(receipt.parent)
        receipt.touch(0o600)


def _partial_name() -> str:
    return PARTIAL_FILES.replace("*", secrets.token_hex(6))


def _is_stream(path: Path) -> bool:
    """A device, a pipe or an open descriptor: there is nothing to replace."""
    special = path.exists() and not path.is_file() and not path.is_dir()
    return special or path.as_posix().startswith(_OPEN_DESCRIPTORS)


def _is_same(path: Path, other: PathLike) -> bool:
    try:
        facts = os.fstat(sys.stdin.fileno()) if other == "-" else Path(other).stat()
        return os.path.samestat(path.stat(), facts)
    except (OSError, ValueError, AttributeError):
        return False


def _database_files(db: PathLike | None) -> Iterator[Path]:
    """Of the database that is named, and of those that other commands use."""
    for url in (os.fspath(db) if db else None, None, default_url()):
        with suppress(StoreError):  # opening the database reports a bad URL
            if file := sqlite_path(resolve_url(url)):
                real = os.path.realpath(file)
                yield from (Path(real + suffix) for suffix in ("", "-wal", "-shm", "-journal"))
