"""Lists the files that the PATHs name."""

import os
import stat
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import PurePath

from ner_system.batch import globbing
from ner_system.batch.folder import STATE, Folder, is_result_name
from ner_system.batch.places import STANDARD_INPUT, is_clutter
from ner_system.batch.state_schema import ListedFile
from ner_system.messages import Message
from ner_system.readers import Failure

# Sources stay strings, spelled as the user gave them, where pathlib would tidy them.
# ruff: noqa: PTH112, PTH113, PTH114, PTH116, PTH118, PTH208


class Listing:
    """The files go into the folder's state, so that memory does not grow with their number."""

    def __init__(self, folder: Folder, paths: Iterable[str], base: os.PathLike[str] | None) -> None:
        self._out, self._own_files = os.path.realpath(folder.path), folder.own_files()
        self._base = os.fspath(base) if base else ""
        self._last_folder = "", os.path.realpath(self._base)
        self.failures: dict[Failure, None] = {}  # in order, and each once
        self.empty: list[str] = []  # the PATHs that led to no file
        self.roots: dict[str, bool] = {}  # by each PATH's real path: whether it was listed in full
        self.passed_over: set[str] = set()
        for path in dict.fromkeys(paths):
            if path == STANDARD_INPUT and not base:
                folder.state.add_listed(ListedFile(path, path, path, 0, None))
            else:
                self._list(folder, path)

    def _list(self, folder: Folder, path: str) -> None:
        root, any_file, failures = self._real(path), False, []
        for found in self._files(path, root):
            if isinstance(found, Failure):
                failures.append(found)
            else:
                any_file = True
                folder.state.add_listed(found)
        if not any_file:
            self.empty.append(path)
            cause = "missing.empty_folder" if os.path.isdir(root) else "missing.pattern"
            failures = failures or [_failure(path, cause)]
        self.failures |= dict.fromkeys(failures)
        self.roots[root] = not failures

    def _files(self, path: str, root: str) -> Iterator[ListedFile | Failure]:
        if not os.path.lexists(os.path.join(self._base, path)):
            asked_for = [part for part in PurePath(path).parts if is_clutter(part)]
            for match in globbing.matches(path, self._base or None, hidden=True):
                parts = PurePath(match).parts
                for depth, part in enumerate(parts, 1):
                    if is_clutter(part) and not any(part == it or fnmatch(part, it) for it in asked_for):
                        self.passed_over.add(self._real(os.path.join(*parts[:depth])))
                        break
                else:
                    yield from self._walk(match, root, ())
        elif self._is_result(root):
            yield _failure(path, "unsupported.own_output")
        else:
            yield from self._walk(path, root, ())

    def _walk(self, path: str, root: str, above: tuple[str, ...]) -> Iterator[ListedFile | Failure]:
        try:
            real, facts = self._real(path), os.stat(os.path.join(self._base, path))
            if self._is_result(real):
                if os.path.split(real)[0] != self._out:
                    self.passed_over.add(real)
            elif stat.S_ISREG(facts.st_mode):
                stamp = f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"
                yield ListedFile(real, path, root, facts.st_size, stamp)
            elif not stat.S_ISDIR(facts.st_mode):
                yield _failure(path, "unreadable.device")
            elif real not in above:  # a link may lead back up
                for name in sorted(os.listdir(real)):
                    if is_clutter(name):
                        self.passed_over.add(os.path.join(real, name))
                    else:
                        yield from self._walk(os.path.join(path, name), root, (*above, real))
        except FileNotFoundError:
            yield _failure(path, "missing.file")
        except OSError as error:
            yield _failure(path, "unreadable.file", cause=error.strerror or str(error))

    def _real(self, path: str) -> str:
        """`realpath`, which is slow, with the last folder's answer remembered."""
        folder, name = os.path.split(path)
        if self._last_folder[0] != folder:
            self._last_folder = folder, os.path.realpath(os.path.join(self._base, folder))
        real = os.path.join(self._last_folder[1], name)
        is_plain = name not in ("", ".", "..") and os.name == "posix" and not os.path.islink(real)
        return real if is_plain else os.path.realpath(real)

    def _is_result(self, real: str) -> bool:
        folder, name = os.path.split(real)
        if not is_result_name(name):
            return False
        if folder == self._out:
            return name in self._own_files or name.startswith(STATE)
        return os.path.isfile(os.path.join(folder, STATE))


def _failure(path: str, key: str, **parameters: str) -> Failure:
    message = Message(key, **parameters)
    return Failure(path, message.code, message)
