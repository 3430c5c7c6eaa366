"""`nersys dict`: single entries, and the history. Commands on files are in `dictionary_files`."""

from typing import Any

import click

from ner_system.cli import dictionary_files
from ner_system.cli.dictionary_common import (
    DICTIONARY,
    MODE,
    SOURCE,
    change_options,
    describe,
    dictionary_argument,
    entry_options,
    facts,
    format_option,
    print_jsonl,
    print_table,
    same_company_option,
    say,
)
from ner_system.cli.options import db_option
from ner_system.store.database import open_database, open_existing
from ner_system.store.dictionaries import api as store

COUNT = click.IntRange(0, 2**31 - 1)
COUNT.name = "number"


@click.group(commands=dictionary_files.COMMANDS)
def command() -> None:
    """Read and edit the dictionaries: common, person, place, film, company and institution.

    \b
    Example: nersys dict add company 砚泊科技 --code 688999 --reason "New listing"
    """


@command.command()
@dictionary_argument
@click.argument("word")
@entry_options
@click.option("--short-name", "short_names", metavar="NAME", multiple=True, help="Another name; repeatable.")
@click.option("--former-name", "former_names", metavar="NAME", multiple=True, help="Repeatable.")
@click.option("--note", metavar="TEXT", help="Kept with the entry.")
@click.option("--ambiguous", is_flag=True, help="Tag it only where the model agrees.")
@same_company_option
@change_options
def add(
    dictionary: str, author: str, reason: str | None, db: str | None, same_company: bool, **fields: Any
) -> None:
    """Add a word, or change the given fields of its entry. An empty value clears a field.

    \b
    Example: nersys dict add company 砚泊科技 --full-name 砚泊科技股份有限公司 --code 688999
    Example: nersys dict add person 董秘 --mode never --reason "A role, not a name"
    """
    database = open_database(db)
    given = store.EntryInput(**fields)
    done = store.add_entry(
        database, dictionary, given, author=author, reason=reason, same_company=same_company
    )
    if done.revision is None:
        say(f"{done.record.word} is in {dictionary} already; nothing changed.")
    else:
        _print_revision(store.get_revision(database, done.revision))
    say(done.behaviour)


@command.command()
@dictionary_argument
@click.argument("word")
@change_options
def detach(dictionary: str, word: str, db: str | None, **options: Any) -> None:
    """Take a name away from the wrong company. It keeps its mode and note, and loses the full name and code.

    \b
    Example: nersys dict detach company 砚泊科技 --reason "Its code was mistyped"
    """
    database = open_database(db)
    record = store.require_entry(database, dictionary, word)
    given = store.EntryInput(record.word)
    done = store.edit_entry(database, record.id, given, version=record.version, detach=True, **options)
    if done.revision is None:
        say(f"{record.word} belongs to no company; nothing changed.")
    else:
        _print_revision(store.get_revision(database, done.revision))


@command.command()
@dictionary_argument
@click.argument("word")
@click.option("--all-names", is_flag=True, help="Remove its full, short and former names too.")
@change_options
def remove(dictionary: str, word: str, db: str | None, **options: Any) -> None:
    """Remove a word. The model may still find it; to stop that, add it with --mode never.

    \b
    Example: nersys dict remove company 砚泊科技 --reason "Added by mistake"
    """
    database = open_database(db)
    revision = store.remove_entry(database, dictionary, word, **options)
    _print_revision(store.get_revision(database, revision))
    if left := store.names_left(database, revision):
        say("Its other names are still in force:")
        for record in left:
            say(f"{record.word}: {facts(record)}", indent=2)
        say(f"To remove them too: nersys dict remove {left[0].dictionary} {left[0].word!r} --all-names")


@command.command()
@click.argument("word")
@format_option
@db_option
def lookup(word: str, format: str, db: str | None) -> None:
    """Show a word's entries, and how extraction treats them.

    \b
    Example: nersys dict lookup 农产品
    """
    database = open_database(db)
    records = store.lookup(database, word)
    if not records:
        say(f"{word} is in no dictionary (Case B).", err=format == "jsonl")
    elif format == "jsonl":
        print_jsonl(record._asdict() for record in records)
    else:
        for record in records:
            details = ", ".join(filter(None, [record.source, facts(record)]))
            say(f"{record.dictionary}: {record.word} ({details})")
            if names := store.other_names(database, record):
                say("Other names: " + ", ".join(f"{each.word} ({each.kind})" for each in names), indent=2)
            say(store.behaviour(record, records), indent=2)


@command.command("list")
@click.argument("terms", nargs=-1, metavar="[DICTIONARY] [TEXT]")
@click.option("--mode", type=MODE)
@click.option("--source", type=SOURCE, help="Only the bundled entries, or only users'.")
@click.option("--limit", type=COUNT, help="At most this many. Default: 50 in a table, else all.")
@click.option("--offset", type=COUNT, default=0, help="Skip this many.")
@format_option
@db_option
def list_entries(
    terms: tuple[str, ...], limit: int | None, format: str, db: str | None, **filters: Any
) -> None:
    """Search the words, full names, codes and notes. The newest entries come first.

    \b
    Example: nersys dict list company 银行
    """
    dictionary, text = _dictionary_and_text(terms)
    limit = 50 if limit is None and format == "table" else limit
    database = open_existing(db) if filters["source"] == "user" else open_database(db)
    page = store.search(database, text, dictionary=dictionary, limit=limit, **filters)
    if format == "jsonl":
        print_jsonl(record._asdict() for record in page.items)
        return
    rows = ((each.dictionary, each.word, each.source, facts(each)) for each in page.items)
    print_table("DICTIONARY WORD SOURCE DETAILS", rows)
    say(f"{len(page.items):,} of {page.total:,} entries.", err=True)


@command.command()
@format_option
@db_option
def stats(format: str, db: str | None) -> None:
    """Count each dictionary's entries.

    \b
    Example: nersys dict stats
    """
    counts = store.stats(open_database(db))
    if format == "jsonl":
        print_jsonl(each._asdict() for each in counts)
    else:
        print_table(" ".join(store.Stats._fields).upper(), counts)


@command.command()
@click.argument("terms", nargs=-1, metavar="[DICTIONARY] [WORD]")
@click.option("--by", "author", metavar="NAME", help="Only this author's revisions.")
@click.option("--revision", type=COUNT, help="One revision, with all its changes.")
@click.option("--limit", type=COUNT, default=20, show_default=True, help="At most this many revisions.")
@click.option("--offset", type=COUNT, default=0, help="Skip this many.")
@format_option
@db_option
def history(
    terms: tuple[str, ...], revision: int | None, format: str, db: str | None, **filters: Any
) -> None:
    """Show who changed what, when and why, newest first. WORD may be part of a name, or a code.

    \b
    Example: nersys dict history company 砚泊科技
    """
    dictionary, word = _dictionary_and_text(terms)
    database = open_existing(db)
    if revision is None:
        page = store.history(database, word=word, dictionary=dictionary, **filters)
    elif terms or filters["author"]:
        raise click.UsageError("--revision shows one whole revision, and takes no other filter.")
    else:
        page = store.Page([store.get_revision(database, revision, limit=None)], 1)
    if format == "jsonl":
        print_jsonl(map(_as_dict, page.items))
        return
    for each in page.items:
        _print_revision(each)
    if len(page.items) < page.total or not page.total:
        say(f"{len(page.items):,} of {page.total:,} revisions.", err=True)


@command.command()
@click.argument("revision", type=COUNT)
@click.option("--through", type=COUNT, metavar="REVISION", help="Undo all from REVISION up to this one.")
@click.option("--keep-later", is_flag=True, help="Leave alone the entries that were changed again since.")
@change_options
def revert(revision: int, db: str | None, **options: Any) -> None:
    """Undo a revision: one change, or a whole import. `dict history` gives the numbers.

    \b
    Example: nersys dict revert 12 --reason "Imported the wrong file"
    """
    database = open_existing(db)
    done = store.revert(database, revision, **options)
    if done.revision is None:
        say("There is nothing left to undo.")
    else:
        _print_revision(store.get_revision(database, done.revision, limit=5))
    for name in done.kept:
        say(f"Kept, as it was changed again later: {name}", err=True)


@command.command()
@click.argument("dictionary", type=DICTIONARY, required=False, metavar="[DICTIONARY]")
@click.option("--run", type=COUNT, help="From this recorded run only.")
@click.option("--min-confidence", type=click.FloatRange(0, 1), default=0.9, show_default=True)
@click.option("--limit", type=COUNT, default=50, show_default=True)
@format_option
@db_option
def suggest(format: str, db: str | None, **filters: Any) -> None:
    """List the confident names in recorded runs that no dictionary has, most frequent first.

    \b
    Example: nersys dict suggest company --limit 20
    """
    from dataclasses import asdict

    from ner_system.audit import suggestions

    found = suggestions.suggest(open_existing(db), **filters)
    if format == "jsonl":
        print_jsonl(map(asdict, found))
    else:
        rows = (
            (it.dictionary, it.word, it.mentions, it.documents, f"{it.confidence:.2f}", it.context)
            for it in found
        )
        print_table("DICTIONARY WORD MENTIONS DOCUMENTS CONFIDENCE CONTEXT", rows)
    if not found:
        say("Nothing to suggest. Runs are recorded by nersys extract --record and nersys batch.", err=True)


def _dictionary_and_text(terms: tuple[str, ...]) -> tuple[str | None, str]:
    named = bool(terms) and terms[0].lower() in DICTIONARY.choices
    if len(terms) > 1 + named:
        choices = ", ".join(DICTIONARY.choices)
        raise click.UsageError(f"Give a dictionary ({choices}), a text, or both. Quote a text with spaces.")
    return terms[0].lower() if named else None, "".join(terms[named:])


def _print_revision(revision: store.Revision) -> None:
    number, made_at, author, action, reason, changes = revision
    say(f"Revision {number}, {made_at}, {action} by {author}" + (f": {reason}" if reason else ""))
    for change in changes.items:
        say(describe(change), indent=2)
    if more := changes.total - len(changes.items):
        say(f"… and {more:,} more: nersys dict history --revision {number}", indent=2)


def _as_dict(revision: store.Revision) -> dict[str, Any]:
    changes = [
        {side: record and record._asdict() for side, record in change._asdict().items()}
        for change in revision.changes.items
    ]
    return revision._asdict() | {"changes": changes, "total_changes": revision.changes.total}
