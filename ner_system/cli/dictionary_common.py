"""The arguments and the printing that the `nersys dict` commands share."""

import getpass
from collections.abc import Iterable, Sequence

import click

from ner_system.cli.options import db_option, together
from ner_system.lexicon.entries import DICTIONARIES
from ner_system.outputs import Output
from ner_system.store.dictionaries.records import MODES, Change, Record
from ner_system.writers.jsonl import json_line
from ner_system.writers.table import align, printable

DICTIONARY = click.Choice(DICTIONARIES, case_sensitive=False)
MODE = click.Choice(MODES, case_sensitive=False)
SOURCE = click.Choice(["seed", "user"])


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):  # a container's user may have no name
        return "unknown"


dictionary_argument = click.argument("dictionary", type=DICTIONARY, metavar="DICTIONARY")
change_options = together(
    click.option("--by", "author", metavar="NAME", default=_login_name, help="Default: your login name."),
    click.option("--reason", metavar="TEXT", help="Why, for the history."),
    db_option,
)
format_option = click.option("--format", type=click.Choice(["table", "jsonl"]), default="table")
same_company_option = click.option(
    "--same-company", is_flag=True, help="The company that has the code is this one, under another name."
)
entry_options = together(
    click.option("--mode", type=MODE, help="always forces the label; never vetoes it. Default: ordinary."),
    click.option("--full-name", metavar="NAME", help="The name that the word is short for."),
    click.option("--code", "codes", metavar="CODE", help="The stock code."),
    click.option(
        "--hong-kong-name", metavar="NAME", help="Its full name in Hong Kong's filings, if another."
    ),
    click.option("--taiwan-name", metavar="NAME", help="Its full name in Taiwan's filings, if another."),
)


def say(text: str, *, err: bool = False, indent: int = 0) -> None:
    click.echo(" " * indent + printable(text), err=err)


def print_table(header: str, rows: Iterable[Sequence[object]]) -> None:
    cells = [["" if cell is None else str(cell) for cell in row] for row in rows]
    if cells:
        click.echo("\n".join(align(header.split(), cells)))


def print_jsonl(records: Iterable[object]) -> None:
    with Output(None).open() as stream:
        stream.writelines(map(json_line, records))


def facts(record: Record) -> str:
    """Describes an entry's fields in a few words."""
    parts = [
        f"{record.kind} name" if record.kind != "name" else None,
        record.full_name if record.full_name != record.word else None,
        "|".join(record.codes),
        record.hong_kong_name and f"in Hong Kong: {record.hong_kong_name}",
        record.taiwan_name and f"in Taiwan: {record.taiwan_name}",
        record.mode if record.mode != "ordinary" else None,
        "marked ambiguous" if record.ambiguous else None,
        record.note and f"note: {record.note}",
    ]
    return ", ".join(filter(None, parts))


def describe(change: Change) -> str:
    record = change.record
    detail = facts(record)
    if change.before and change.after:
        sides = ((name, getattr(change.before, name), getattr(change.after, name)) for name in change.fields)
        detail = "; ".join(f"{name} {_shown(old)} → {_shown(new)}" for name, old, new in sides)
    return f"{change.verb} {record.dictionary} {record.word}" + (f": {detail}" if detail else "")


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ("|".join(value) if isinstance(value, tuple) else str(value or "")) or "(none)"
