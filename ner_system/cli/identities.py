"""nersys names, nersys find and nersys identities"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ner_system.cli import report
from ner_system.cli.options import choose_format, db_option, force_option, mask_option, together
from ner_system.errors import NersysError
from ner_system.messages import Message
from ner_system.writers.table import align, printable
from ner_system.writers.tabular import ROW_FORMATS

if TYPE_CHECKING:
    from ner_system.identities.directory import Directory

FORMATS = ("table", *ROW_FORMATS)
_FILES_ONLY = ("links", "record", "start", "end", "code")  # columns that a table on the screen leaves out
_SHOWN_NAMES = 4

_listing_options = together(
    click.option("--run", type=click.IntRange(1, 2**31 - 1), help="Only the documents of this recorded run."),
    click.option(
        "-o", "--out", type=click.Path(dir_okay=False, path_type=Path), help="Write here, not to the screen."
    ),
    click.option(
        "--format",
        type=click.Choice(FORMATS, case_sensitive=False),
        help="Default: what OUT's extension says, or table.",
    ),
    force_option,
    mask_option,
    db_option,
)
_judging_options = together(
    click.option("--by", metavar="NAME", help="Who decides. Default: your login name."),
    click.option("--reason", metavar="TEXT", help="Why."),
    db_option,
)
Write = Callable[[Mapping[str, type], Iterable[list[Any]], str], None]


@contextmanager
def _listing(
    run: int | None, out: Path | None, format: str | None, force: bool, mask: bool, db: str | None
) -> Iterator[tuple["Directory", Write]]:
    """Gives the directory, and a function that writes columns and rows, or reports its third argument."""
    from ner_system.identities.directory import Directory
    from ner_system.identities.export import masked
    from ner_system.masking import mask_text
    from ner_system.outputs import Output
    from ner_system.writers.tabular import write_rows

    out = None if str(out) == "-" else out
    chosen = choose_format(format, out, FORMATS)
    output = Output(out, force=force, db=db)

    def write(columns: Mapping[str, type], rows: Iterable[list[Any]], if_empty: str) -> None:
        listed = list(masked(columns, rows) if mask else rows)
        if not listed:
            report(printable(mask_text(if_empty) if mask else if_empty))
        with output.open() as stream:
            if chosen != "table":
                write_rows(stream, chosen, columns, listed)
            elif listed:
                stream.write(_table(list(columns), listed).encode())

    with Directory.at(db, run) as directory:
        try:
            yield directory, write
        except NersysError as error:
            raise NersysError.of(mask_text(error.message), error.code) if mask else error from None


def _table(columns: list[str], rows: Sequence[list[Any]]) -> str:
    shown = [
        at for at, name in enumerate(columns) if name not in _FILES_ONLY and any(row[at] for row in rows)
    ]
    shown.sort(
        key=lambda at: columns[at] in ("also", "written_as", "why", "title", "reason")
    )  # the long ones last
    lines = align([columns[at].upper() for at in shown], [[_cell(row[at]) for at in shown] for row in rows])
    return "".join(click.unstyle(line) + "\n" for line in lines)


def _cell(value: object) -> str:
    if isinstance(value, list):
        return "、".join(value[:_SHOWN_NAMES]) + "…" * (len(value) > _SHOWN_NAMES)
    return "yes" if value is True else str(value or "")


@click.command("names")
@click.argument("text", required=False)
@click.option(
    "--label",
    type=click.Choice(["COMPANY", "INSTITUTION", "PERSON"], case_sensitive=False),
    help="Only this kind of name.",
)
@_listing_options
def names(text: str | None, label: str | None, **options: Any) -> None:
    """List who occurs in the recorded filings, each under all its names.

    TEXT is part of a name, or a code.

    \b
    Example: nersys names 砚泊 --label COMPANY
    """
    from ner_system.identities.export import NAME_COLUMNS, name_rows

    with _listing(**options) as (directory, write):
        is_table = options["format"] in (None, "table") and not options["out"]
        write(
            NAME_COLUMNS,
            name_rows(directory.search(text, label), links=not is_table),
            Message("no_identities"),
        )


@click.command("find")
@click.argument("name", metavar="NAME_OR_CODE")
@_listing_options
def find(name: str, **options: Any) -> None:
    """List the recorded filings that mention a company or a person, under any of its names.

    NAME_OR_CODE is a full, short or former name, a stock or credit code, or a key from `nersys names`.

    \b
    Example: nersys find 600999 -o filings.xlsx
    """
    from ner_system.identities.export import FILING_COLUMNS, filing_rows

    with _listing(**options) as (directory, write):
        identity = directory.find(name)
        alike = directory.search(name)[:_SHOWN_NAMES] if name.strip() and not identity else []
        listed = "、".join(dict.fromkeys(each.name for each in alike))
        missing = Message("no_identities.alike" if alike else "not_found.identity", name=name, names=listed)
        write(FILING_COLUMNS, filing_rows(identity), missing)


@click.group("identities")
def command() -> None:
    """See why names are linked, and join or part them.

    A NAME is any name or code that `nersys find` takes.
    """


@command.command()
@click.argument("name")
@_listing_options
def why(name: str, **options: Any) -> None:
    """Say why each of an identity's names belongs to it.

    \b
    Example: nersys identities why 砚泊科技
    """
    from ner_system.identities.export import LINK_COLUMNS, link_rows

    with _listing(**options) as (directory, write):
        identity = directory.get(name)
        write(LINK_COLUMNS, link_rows(identity), Message("no_identities.links", name=identity.name))


@command.command()
@click.argument("name", required=False)
@_listing_options
def review(name: str | None, **options: Any) -> None:
    """List the pairs that may be one identity. Join or part a pair to settle it.

    \b
    Example: nersys identities review
    """
    from ner_system.identities.export import PAIR_COLUMNS, pair_rows

    with _listing(**options) as (directory, write):
        pairs = directory.pairs(directory.get(name) if name else None)
        write(PAIR_COLUMNS, pair_rows(pairs), Message("no_identities.pairs"))


@command.command()
@_listing_options
def history(**options: Any) -> None:
    """List who joined or parted what, and why.

    \b
    Example: nersys identities history
    """
    from ner_system.identities.export import HISTORY_COLUMNS, history_rows

    with _listing(**options) as (directory, write):
        write(HISTORY_COLUMNS, history_rows(directory.history()), Message("no_identities.history"))


def _judge(action: str, *subjects: Any, by: str | None, reason: str | None, db: str | None) -> int:
    from ner_system.audit.recorder import user_name
    from ner_system.identities.directory import Directory

    with Directory.at(db) as directory:
        return int(getattr(directory, action)(*subjects, by or user_name(), reason).number)


@command.command()
@click.argument("name")
@click.argument("other")
@_judging_options
def join(name: str, other: str, **options: Any) -> None:
    """Say that two identities are one.

    \b
    Example: nersys identities join 杭州砚泊科技有限公司 688991 --reason "2016年整体改制"
    """
    number = _judge("join", name, other, **options)
    click.echo(f"Joined. To undo it: nersys identities undo {number}")


@command.command()
@click.argument("name")
@click.argument("other")
@_judging_options
def part(name: str, other: str, **options: Any) -> None:
    """Say that two names are not one identity.

    \b
    Example: nersys identities part 砚泊电子 砚泊科技 --reason "两家公司"
    """
    number = _judge("part", name, other, **options)
    click.echo(f"Parted. To undo it: nersys identities undo {number}")


@command.command()
@click.argument("number", type=int)
@_judging_options
def undo(number: int, **options: Any) -> None:
    """Take back a join or a parting, by its number in the history.

    \b
    Example: nersys identities undo 2
    """
    _judge("undo", number, **options)
    click.echo(f"Judgement {number} is undone.")
