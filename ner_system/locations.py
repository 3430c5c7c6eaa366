"""Finds the bundled data and the user's data folder, and makes files and folders for their owner alone."""

import os
from contextlib import suppress
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
SHIPPED_MODEL = _PACKAGE / "model" / "shipped"


def bundled(name: str) -> Path:
    """`dictionaries`, `rules` or `migrations`: inside an installed package, beside it in a checkout."""
    inside = _PACKAGE / name
    return inside if inside.is_dir() else _PACKAGE.parent / name


def data_folder() -> Path:
    return Path(os.environ.get("NERSYS_HOME") or platformdirs.user_data_dir("nersys", appauthor=False))


def make_private_folder(path: Path) -> None:
    """Makes the folder, and any missing above it. One that exists keeps its permissions: it may be shared."""
    for folder in (*reversed(path.parents), path):
        if not folder.is_dir():
            folder.mkdir(0o700, exist_ok=True)


def make_private_file(path: Path) -> None:
    """Makes an empty file, unless there is one."""
    # Never open one that exists: closing it would drop this process's SQLite locks on it.
    with suppress(FileExistsError):
        os.close(os.open(os.path.realpath(path), os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
