"""Tells which listed files a folder knows, which have moved, and which of the others are gone.

A file is known by its real path or, once nothing is there, by its content. Its name alone says nothing.
"""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from pathlib import Path, PurePath
from typing import NamedTuple

from ner_system.batch.places import STANDARD_INPUT, Places, parents
from ner_system.batch.state import BatchState
from ner_system.batch.state_schema import KnownFile, ListedFile


class Absentee(NamedTuple):
    """A file that the PATHs should have led to, and didn't."""

    file: KnownFile
    is_gone: bool  # else it cannot be seen just now
    explained: bool  # by a failure of the listing


def content_hash(path: str | Path) -> bytes | None:
    try:
        with Path(path).open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").digest()[:16]
    except OSError:
        return None


def match_files(state: BatchState, places: Places, out: Path) -> None:
    """Gives every listed file its id."""
    followed = list(_follow_output(state, places, places.of(os.path.realpath(out))))
    state.match_by_place(places.of)
    for file in followed:
        state.take_new_name(file)
    if state.index_unlisted():
        _match_moved_files(state, places)
    for row, listed in state.unmatched():
        state.match(row, state.add_file(*_stored(places, listed)))


def absentees(state: BatchState, places: Places, roots: dict[str, bool], prune: bool) -> Iterator[Absentee]:
    """A file is gone only if its PATH was listed in full, and its own folder still holds other files."""
    in_full = {places.of(root): whole for root, whole in roots.items()}
    for file in state.unlisted():
        if file.place == STANDARD_INPUT:
            continue
        above = parents(file.place)
        looked = [in_full[each] for each in (file.root, *above) if each in in_full]
        if places.find(file.place):
            if in_full.get(file.root):  # the link or the pattern no longer leads to it
                yield Absentee(file, True, False)
        elif prune or not file.results or (any(looked) and places.has_files(above[0])):
            yield Absentee(file, True, False)
        elif looked:
            yield Absentee(file, False, not all(looked))


def _follow_output(state: BatchState, places: Places, now: str) -> Iterator[int]:
    """When the output folder was moved or copied together with a PATH, that PATH's files follow it.

    Yields their ids.
    """
    before = state.note("place") or now
    state.set_note("place", now)
    if before == now:
        return
    beside = partial(_rebased, old=before, new=now)
    was_copied = places.find(before)
    for root, group in groupby(state.files_by_root(), key=lambda file: file.root):
        files = list(group)
        found = [(file, path) for file in files if (path := places.find(beside(file.place)))]
        if root == STANDARD_INPUT or not found:
            continue
        if (
            was_copied
            or not any(places.find(file.place) for file in files)
            or any(content_hash(path) == file.hash for file, path in found)
        ):
            for file in files:
                state.relocate(file.id, beside(file.place), beside(root))
                yield file.id


def _match_moved_files(state: BatchState, places: Places) -> None:
    renamed: Counter[tuple[str, str]] = Counter()  # by the old and new folder: the files that moved so
    for row, listed in state.unmatched():
        place, source, root = _stored(places, listed)
        digest = content_hash(listed.path) if state.is_unlisted_size(listed.size) else None
        candidates = [each for each in state.lookalikes(digest, source) if not places.find(each.place)]
        if candidates and place != STANDARD_INPUT:
            # Among equal files, the one with most of the same path.
            file = min(candidates, key=lambda each: len(PurePath(_differing(each.place, place)[1]).parts))
            state.move(row, file.id, place, root)
            renamed[_differing(file.place, place)] += 1
    for (old, new), moved in renamed.most_common():
        # A vanished folder was renamed if at least half of it turned up in another. The rest changed.
        if not places.find(old) and 0 < len(rest := state.unlisted_below(old)) <= moved:
            for file in rest:
                below = file.root == old or old in parents(file.root)
                root = _rebased(file.root, old, new) if below else file.root
                state.relocate(file.id, _rebased(file.place, old, new), root)
    for row, listed in state.unmatched():
        place, _, root = _stored(places, listed)
        if (known := state.file_at(place)) is not None:
            state.move(row, known, place, root)


def _stored(places: Places, listed: ListedFile) -> tuple[str, str, str]:
    return places.of(listed.path), places.of(listed.source), places.of(listed.root)


def _differing(old: str, new: str) -> tuple[str, str]:
    """Two paths without their common end: /in/2019/a.txt and /archive/2019/a.txt give /in and /archive."""
    first, second = PurePath(old), PurePath(new)
    while first.name and first.name == second.name:
        first, second = first.parent, second.parent
    return str(first), str(second)


def _rebased(place: str, old: str, new: str) -> str:
    """The place that lies to `new` as `place` lies to `old`."""
    try:
        return os.path.normpath(Path(new, os.path.relpath(place, old)))
    except ValueError:  # on another drive
        return place
