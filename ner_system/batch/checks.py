"""The checks before the work, so that a batch destroys nothing but its own earlier results."""

import os
from collections.abc import Callable

from ner_system.batch.exports import EXPORTS
from ner_system.batch.folder import Folder
from ner_system.batch.job import Job
from ner_system.batch.listing import Listing
from ner_system.batch.matching import Absentee
from ner_system.errors import NersysError
from ner_system.outputs import OutputError, has_content, refuse_input, refuse_unwritable
from ner_system.writers.tabular import check_format


def formats_to_clear(job: Job, folder: Folder) -> list[str]:
    """A masked start empties every export, known or not: any may hold what it is to hide."""
    return list(EXPORTS) if job.options.mask else folder.exports.wanted(job.format)


def check_outputs(job: Job, folder: Folder, is_fresh: bool, will_change: Callable[[], bool]) -> None:
    """`will_change` says whether the results will. It reads inputs, so it is asked only if need be."""
    exports, own = folder.exports, folder.own_files()
    formats = formats_to_clear(job, folder) if is_fresh else exports.wanted(job.format)
    for path in (folder.entities, folder.errors, *map(exports.path, formats)):
        if folder.state.is_listed(os.path.realpath(path)):
            raise OutputError("output_is_input", path=str(path))
        inputs = [] if path.name in own else [each for each in job.paths if not os.path.isdir(each)]  # noqa: PTH112
        refuse_input(path, inputs, job.pipeline.db)
    for path in (folder.entities, folder.errors):
        if path.name not in own and has_content(path) and not job.force:
            raise OutputError("foreign_folder", path=str(path))
        refuse_unwritable(path)
    if is_fresh and job.options.mask and not job.force and own:
        for path, is_edited in (
            (folder.edited, folder.edited.exists),
            (folder.entities, folder.has_edited_lines),
        ):
            if is_edited():
                raise OutputError("output_exists.export", path=str(path))
    for format in exports.wanted(job.format):
        check_format(format)
    for format in formats:
        try:
            exports.check(format, job.force)
        except OutputError:
            if is_fresh or format in exports.outdated(job.format) or will_change():
                raise


def check_restart(job: Job, listing: Listing, absentees: list[Absentee]) -> None:
    """Results are discarded only when their inputs are there to be done again."""
    if listing.empty:
        raise NersysError("missing.restart", path=listing.empty[0], out=str(job.out))
    if unseen := sum(each.file.results for each in absentees if not each.is_gone):
        raise NersysError("missing.restart_unseen", count=unseen, out=str(job.out))
