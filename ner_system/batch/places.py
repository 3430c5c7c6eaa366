"""A file's place: its real path, as a folder's state stores it."""

import base64
import hashlib
import os
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePath

STANDARD_INPUT = "-"
_CLUTTER = ("__macosx", "thumbs.db", "desktop.ini", "$recycle.bin", "system volume information")
_MORE_DIGITS_THAN_A_YEAR = re.compile(r"(?:\d\D*){5}")
_HASHED = "*"  # starts a hashed name
_FOLDERS_REMEMBERED = 64


def is_clutter(name: str) -> bool:
    """Hidden files, Office's lock files, and the files that file managers leave behind."""
    return (name.startswith((".", "~$")) and name not in (".", "..")) or name.lower() in _CLUTTER


def parents(place: str) -> list[str]:
    return [str(each) for each in PurePath(place).parents]


class Places:
    """A masked folder stores a hash in place of each name that could hold a number: `13812345678.txt`."""

    def __init__(self, masked: bool) -> None:
        self._masked = masked
        self._names_by_hash = lru_cache(_FOLDERS_REMEMBERED)(_names_by_hash)
        self.has_files = lru_cache(_FOLDERS_REMEMBERED)(self._has_files)

    def of(self, path: str) -> str:
        path = os.path.normcase(path)
        return os.sep.join(map(_hashed, path.split(os.sep))) if self._masked else path  # noqa: PTH118, PTH206

    def find(self, place: str) -> Path | None:
        """None if nothing can be seen there."""
        found = Path()
        for name in PurePath(place).parts if self._masked else [place]:
            found /= self._names_by_hash(found).get(name, name) if name.startswith(_HASHED) else name
        return found if os.path.exists(found) else None  # noqa: PTH110 (Path.exists raises in a closed folder)

    def _has_files(self, place: str) -> bool:
        """False for a folder that is gone or empty, as a mount point is while its share is down."""
        if folder := self.find(place):
            with suppress(OSError):
                return any(not is_clutter(each.name) for each in folder.iterdir())
        return False


def _hashed(name: str) -> str:
    if not _MORE_DIGITS_THAN_A_YEAR.search(name):
        return name
    return _HASHED + base64.b32encode(hashlib.sha256(os.fsencode(name)).digest()[:10]).decode().lower()


def _names_by_hash(folder: Path) -> dict[str, str]:
    try:
        return {_hashed(os.path.normcase(each.name)): each.name for each in folder.iterdir()}
    except OSError:
        return {}
