"""The files that a command was given. One that fails gets a line, and the others go on."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import click

from ner_system.cli import report
from ner_system.cli.options import mask_option, together
from ner_system.document import Document
from ner_system.entities import Extraction
from ner_system.errors import InputError, NersysError
from ner_system.messages import Message
from ner_system.writers.table import printable

Result = TypeVar("Result")


def _known_encoding(context: click.Context, parameter: click.Parameter, name: str | None) -> str | None:
    try:
        "a".encode(name or "utf-8")
    except (LookupError, UnicodeError):
        raise click.BadParameter(f"'{name}' is no encoding. Try utf-8, gb18030, big5 or utf-16.") from None
    return name


encoding_option = click.option(
    "--encoding", metavar="NAME", callback=_known_encoding, help="Of text files. Default: detected."
)
content_options = together(
    click.option("--labels", metavar="A,B", help="Only these labels."),
    click.option("--rejected", is_flag=True, help="Add the candidates that lost, and why."),
    click.option("--no-text", is_flag=True, help="Leave the document's text out."),
    mask_option,
)


def chosen_labels(text: str | None, known: Sequence[str]) -> set[str] | None:
    """Parses `--labels`, in any letter case. A user's model or rules may add labels."""
    if text is None:
        return None
    chosen = set()
    for name in text.replace("，", ",").replace(",", " ").split() or [text]:
        if not (same := {label for label in known if label.casefold() == name.casefold()}):
            raise click.BadParameter(
                f"there is no label '{name}'. Choose from {', '.join(known)}.", param_hint="--labels"
            )
        chosen |= same
    return chosen


class Inputs:
    """A file that is named twice, by any path or link, is read once. With `mask`, messages are masked."""

    def __init__(self, files: Sequence[str], encoding: str | None, mask: bool = False) -> None:
        self._files, self._encoding, self._mask = files, encoding, mask
        self.failed, self.skipped = False, 0
        self.on_failure: Callable[[str, str, str], object] | None = None

    def __iter__(self) -> Iterator[Document]:
        from ner_system.readers import read_path

        first_names: dict[str, str] = {}
        for file in self._files:
            real = file if file == "-" else os.path.normcase(os.path.realpath(file))
            if real in first_names:
                self.skipped += 1
                if file != first_names[real]:
                    self._say(f"Skipped {file}: it is the same file as {first_names[real]}.")
                continue
            first_names[real] = file
            try:
                for document in read_path(file, encoding=self._encoding):
                    if isinstance(document, Document):
                        yield document
                    else:
                        self.fail(*document)
            except InputError as error:
                self.fail(file, error.code, error.message)

    def map(self, work: Callable[[Document], Result]) -> Iterator[Result]:
        for document in self:
            try:
                result = work(document)
            except NersysError as error:
                message = error.message
                if document.id is not None:
                    message = Message("with_id", id=str(document.id), cause=message)
                self.fail(document.source or "", error.code, message)
            else:
                yield result

    def fail(self, source: str, code: str, message: str) -> None:
        self.failed = True
        self._say(f"Error: {source}: {message}")
        if self.on_failure:
            self.on_failure(source, code, message)

    @staticmethod
    def warn(extraction: Extraction) -> Extraction:
        name = " ".join(str(part) for part in (extraction.source, extraction.id) if part is not None)
        for warning in extraction.warnings:
            report(printable(f"Warning: {name}: {warning.message}"))
        return extraction

    def finish(self) -> None:
        if self.failed:
            raise click.exceptions.Exit(1)

    def _say(self, line: str) -> None:
        from ner_system.masking import mask_text

        report(printable(mask_text(line) if self._mask else line))
