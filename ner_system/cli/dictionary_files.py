"""The `nersys dict` commands that read or write files: import, export and preview."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ner_system.cli.dictionary_common import (
    SOURCE,
    change_options,
    describe,
    dictionary_argument,
    entry_options,
    format_option,
    print_jsonl,
    print_table,
    same_company_option,
    say,
)
from ner_system.cli.inputs import Inputs, encoding_option
from ner_system.cli.options import (
    choose_format,
    db_option,
    expand_patterns,
    force_option,
    model_option,
    rules_option,
)
from ner_system.entities import Entity
from ner_system.errors import InputError
from ner_system.messages import Message
from ner_system.outputs import Output, has_content
from ner_system.store.database import open_database, open_existing
from ner_system.store.dictionaries import api as store
from ner_system.store.dictionaries.importing.apply import advice_on, describe_problem
from ner_system.store.dictionaries.importing.sheets import MAX_BYTES

if TYPE_CHECKING:
    from ner_system.preview import Difference


def _column_fields(
    context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, str]:
    parts = [pair.rpartition("=") for pair in pairs]
    if not all(header and field in store.MAPPABLE for header, _, field in parts):
        raise click.BadParameter(f"expected HEADER=FIELD, with one of {', '.join(store.MAPPABLE)}")
    return {header: field for header, _, field in parts}


@click.command("import")
@dictionary_argument
@click.argument("file")
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--skip-invalid", is_flag=True, help="Import the good rows even if some are bad.")
@click.option("--column", metavar="HEADER", help="The column of words, if its header is not recognised.")
@click.option(
    "--map",
    "columns",
    metavar="HEADER=FIELD",
    multiple=True,
    callback=_column_fields,
    help="Read a column as that field, or `ignore` it; repeatable. #3 is the third column.",
)
@click.option("--header-row", type=click.IntRange(0), metavar="ROW", help="The header's row; 0 for none.")
@same_company_option
@click.option("--overwrite", is_flag=True, help="Import the rows that undo others' later edits too.")
@click.option("--base-revision", type=int, metavar="N", help="Refuse if the dry run on N is out of date.")
@click.option("--as-of", metavar="YYYY-MM-DD", help="The date of the list.")
@encoding_option
@change_options
def import_file(dictionary: str, file: str, db: str | None, **options: Any) -> None:
    """Import CSV, TSV, a word list, Excel or Parquet, all or nothing. The exchanges' lists work as published.

    \b
    Example: nersys dict import company A股列表.xlsx --dry-run
    """
    data = _read(file)
    try:
        result = store.import_bytes(open_database(db), dictionary, data, Path(file).name, **options)
    except store.BadRowsError as error:
        if len(error.problems) == 1:
            raise
        _name_bad_rows(error.name, error.problems)
        raise _nothing_imported("bad_rows.summary", error.problems) from None
    for note in result.notes:
        say(note, err=True)
    _name_bad_rows(Path(file).name, result.problems + result.withheld)
    if result.withheld:
        say(Message("import_note.withheld", count=len(result.withheld)), err=True)
    for change in result.sample:
        say(describe(change))
    if result.sample and (more := result.added + result.changed - len(result.sample)) > 0:
        say(f"… and {more:,} more")
    if options["dry_run"] and result.problems and not options["skip_invalid"]:
        raise _nothing_imported("bad_rows.dry_run", result.problems)
    skipped = f" ({len(result.problems):,} skipped)" if result.problems else ""
    counts = f"{result.added:,} entries added, {result.changed:,} changed, {result.unchanged:,} unchanged"
    saved = f"Saved as revision {result.revision}." if result.revision else "Nothing changed."
    if options["dry_run"]:
        saved = f"Dry run: nothing was saved. It was compared with revision {result.base_revision}."
    say(f"{result.rows:,} rows{skipped}: {counts}. {saved}")
    if result.ambiguous and result.added:
        say(f"{result.ambiguous:,} of them are marked ambiguous, and are tagged only where the model agrees.")


@click.command()
@dictionary_argument
@click.argument("file")
@click.option("--format", type=click.Choice(store.EXPORT_FORMATS), help="Default: by the file's extension.")
@click.option("--source", type=SOURCE, help="Only the bundled entries, or only users'.")
@force_option
@db_option
def export(
    dictionary: str, file: str, format: str | None, source: str | None, force: bool, db: str | None
) -> None:
    """Write a dictionary to a file that `dict import` reads back unchanged. FILE - is standard output.

    \b
    Example: nersys dict export company companies.xlsx
    """
    format = choose_format(format, Path(file), store.EXPORT_FORMATS, plain="csv")
    output = Output(file, force=force, db=db)
    # A mistyped database would be made with the seeds alone, and those would replace the backup.
    is_backup = source == "user" or (output.path and has_content(output.path))
    database = open_existing(db) if is_backup else open_database(db)
    with output.open() as stream:
        count = store.export_dictionary(database, dictionary, stream, format, source=source)
    say(f"Exported {count:,} entries.", err=True)


@click.command("preview")
@dictionary_argument
@click.argument("files", nargs=-1, required=True, metavar="FILE...", callback=expand_patterns)
@click.option("--add", "added", metavar="WORD", multiple=True, help="As `dict add` would; repeatable.")
@entry_options
@click.option(
    "--remove", "removed", metavar="WORD", multiple=True, help="As `dict remove` would; repeatable."
)
@click.option("--import", "imported", metavar="LIST", help="As `dict import` would.")
@format_option
@encoding_option
@model_option
@rules_option
@db_option
def preview_change(
    dictionary: str,
    files: tuple[str, ...],
    added: tuple[str, ...],
    removed: tuple[str, ...],
    imported: str | None,
    format: str,
    encoding: str | None,
    model: Path | None,
    rules: Path | None,
    db: str | None,
    **fields: Any,
) -> None:
    """Show which entities in these documents a change would add, drop or relabel. Nothing is saved.

    \b
    Example: nersys dict preview person notice.pdf --add 高峰 --mode always
    """
    from ner_system.loading import load
    from ner_system.preview import preview

    if not (added or removed or imported):
        raise click.UsageError("Say what to try: --add WORD, --remove WORD or --import LIST.")
    if not added and any(fields.values()):
        raise click.UsageError("--mode, --code and the full names describe the words of --add.")
    plans = [store.plan_remove(dictionary, word) for word in removed]
    listed = imported and store.ImportPlan(
        store.parse_import(dictionary, _read(imported), Path(imported).name)
    )
    if listed:
        plans.append(listed)
    plans += [store.plan_add(dictionary, store.EntryInput(word, **fields)) for word in added]

    inputs = Inputs(files, encoding, mask=True)
    differences = preview(load(db, model, rules), open_database(db), plans, inputs)
    found = [_as_dict(difference) for difference in differences]
    if imported and listed:
        _name_bad_rows(Path(imported).name, listed.problems)
    if format == "jsonl":
        print_jsonl(found)
    else:
        print_table("CHANGE SOURCE LINE TEXT BEFORE AFTER CONTEXT", map(_cells, found))
    counts = Counter(each["change"] for each in found)
    say(
        ", ".join(f"{count:,} {name}" for name, count in counts.items()) or "No entity would change.",
        err=True,
    )
    inputs.finish()


def _read(file: str) -> bytes:
    with click.open_file(file, "rb") as stream:
        return bytes(stream.read(MAX_BYTES + 1))


def _name_bad_rows(name: str, problems: list[store.Problem]) -> None:
    for problem in problems:
        say(describe_problem(name, problem), err=True)


def _nothing_imported(key: str, problems: list[store.Problem]) -> InputError:
    return InputError(key, count=len(problems), advice=advice_on(problems))


def _as_dict(difference: "Difference") -> dict[str, Any]:
    from ner_system.writers.rows import context

    change, document, before, after = difference
    entity: Entity = difference.entity
    return {
        "change": change,
        "source": document.source,
        "id": document.id,
        "before": before and before.to_dict(),
        "after": after and after.to_dict(),
        "context": context(document.text, entity.start, entity.end),
    }


def _cells(found: dict[str, Any]) -> list[object]:
    from ner_system.cli.audit_tables import short_name

    def reading(side: dict[str, Any] | None) -> str:
        if side is None:
            return "-"
        value = side["value"] if side["value"] != "".join(side["text"].split()) else None
        return " ".join(filter(None, [side["label"], value, side["attributes"].get("stock_code")]))

    entity = found["after"] or found["before"]
    line = f"{entity['page']}:{entity['line']}" if entity["page"] else entity["line"]
    source = short_name(found["source"], found["id"])
    sides = (reading(found["before"]), reading(found["after"]))
    return [found["change"], source, line, entity["text"], *sides, found["context"]]


COMMANDS = [import_file, export, preview_change]
