"""`nersys audit`: queries and verifies the audit trail."""

from pathlib import Path
from typing import Any

import click

from ner_system.audit import diff, export, hits, runs
from ner_system.audit import verify as verifying
from ner_system.audit.omissions import explain_no_hits, find_omissions
from ner_system.cli.audit_options import NUMBER, filter_options, out_option, output_options, to_filter
from ner_system.cli.audit_purge import purge, readmit
from ner_system.cli.audit_tables import change_cells, hit_cells, run_cells, write_table
from ner_system.cli.options import choose_format, db_option, mask_option
from ner_system.messages import Message
from ner_system.outputs import Output
from ner_system.store.database import open_existing
from ner_system.writers.jsonl import json_line
from ner_system.writers.table import printable

TABLE_ROWS = 50


@click.group()
def command() -> None:
    """Query and verify the trail of recorded runs.

    \b
    Example: nersys audit hits --label MONEY --min-amount 100000000
    """


@command.command("runs")
@output_options("table", "jsonl")
@db_option
def list_runs(out: Path | None, force: bool, format: str | None, db: str | None) -> None:
    """List the recorded runs, oldest first.

    \b
    Example: nersys audit runs --format jsonl
    """
    format = choose_format(format, out, ("table", "jsonl"))
    output = Output(out, force=force, db=db)
    found = runs.list_runs(open_existing(db))[::-1]
    with output.open() as stream:
        if format == "jsonl":
            stream.writelines(json_line(run.to_dict()) for run in found)
        else:
            header = "RUN STARTED STATUS DOCUMENTS FAILED ENTITIES DICTIONARIES RULES MODEL BY COMMAND"
            write_table(stream, header, map(run_cells, found))
    if not found:
        click.echo(Message("no_hits.no_runs"), err=True)


@command.command("hits")
@filter_options
@click.option("--limit", type=NUMBER, help=f"At most this many. Default: {TABLE_ROWS} in a table, else all.")
@click.option("--offset", type=NUMBER, default=0, help="Skip this many.")
@output_options("table", *export.FORMATS)
@mask_option
@db_option
def list_hits(
    limit: int | None,
    offset: int,
    out: Path | None,
    force: bool,
    format: str | None,
    mask: bool,
    db: str | None,
    **filters: Any,
) -> None:
    """Show or export the hits that won and those that were overruled, in context.

    \b
    Example: nersys audit hits --rule money.figure-unit --outcome lost -o lost.xlsx
    """
    format = choose_format(format, out, ("table", *export.FORMATS))
    output = Output(out, force=force, db=db)
    database = open_existing(db)
    wanted = to_filter(database, filters)
    limit = TABLE_ROWS if limit is None and format == "table" and out is None else limit
    found = hits.find_hits(database, wanted, offset=offset, limit=limit, mask=mask)
    with output.open() as stream:
        if format == "table":
            header = "RUN DOCUMENT LINE LABEL FOUND_BY TEXT VALUE OUTCOME CONTEXT"
            write_table(stream, header, map(hit_cells, found))
        else:
            export.export_hits(stream, found, format)
    total = hits.count_hits(database, wanted)
    if not total:
        click.echo(printable(" ".join(["No hit matches.", *explain_no_hits(database, wanted)])), err=True)
    elif format == "table" or out:
        shown = max(min(total - offset, total if limit is None else limit), 0)
        more = " Use --offset or --limit for others, or -o FILE for all." if shown < total else ""
        click.echo(f"{shown:,} of {total:,} hits.{more}", err=True)
    for note in find_omissions(database, wanted):
        click.echo(note, err=True)


@command.command()
@filter_options
@click.option(
    "--samples", type=click.IntRange(0, 100), default=3, help="Of each rule and outcome. Default: 3."
)
@out_option
@mask_option
@db_option
def report(samples: int, out: Path | None, force: bool, mask: bool, db: str | None, **filters: Any) -> None:
    """Write one HTML page: hits and overrules by rule, each rule as it was, and samples.

    \b
    Example: nersys audit report --run 3 -o report.html
    """
    from ner_system.audit.report import write_report

    output = Output(out, force=force, db=db)
    database = open_existing(db)
    wanted = to_filter(database, filters)
    with output.open() as stream:
        write_report(stream, database, wanted, mask=mask, samples=samples)


@command.command("diff")
@click.argument("first", type=NUMBER)
@click.argument("second", type=NUMBER)
@output_options("table", "jsonl")
@mask_option
@db_option
def compare(
    first: int, second: int, out: Path | None, force: bool, format: str | None, mask: bool, db: str | None
) -> None:
    """Show what changed between two runs, and whether rules, dictionaries or the model did.

    \b
    Example: nersys audit diff 1 2
    """
    format = choose_format(format, out, ("table", "jsonl"))
    output = Output(out, force=force, db=db)
    database = open_existing(db)
    causes = diff.find_causes(database, first, second)
    changes = diff.find_changes(database, first, second, mask=mask)
    with output.open() as stream:
        if format == "jsonl":
            stream.write(json_line({"change": "versions", "causes": [cause._asdict() for cause in causes]}))
            stream.writelines(json_line(change.to_dict()) for change in changes)
            return
        for cause in causes:
            state = f"changed, {cause.before} -> {cause.after}" if cause.changed else "same"
            lines = [f"{cause.part}: {state}", *(f"  {printable(detail)}" for detail in cause.details)]
            stream.writelines(f"{line}\n".encode() for line in lines)
        stream.write(b"\n")
        count = write_table(stream, "CHANGE DOCUMENT LINE BEFORE AFTER CONTEXT", map(change_cells, changes))
        stream.write(f"{count:,} change{'' if count == 1 else 's'}.\n".encode())


@command.command()
@click.option("--head", metavar="HASH", help="A head hash printed earlier. The chain must still hold it.")
@click.option("--replay", is_flag=True, help="Also extract again, with the versions of the time.")
@click.option("--run", type=NUMBER, help="Replay this run only.")
@db_option
def verify(head: str | None, replay: bool, run: int | None, db: str | None) -> None:
    """Check that no record was changed, inserted or removed, and print the head hash.

    Keep the hash elsewhere: only --head catches a cut tail or a rewritten chain.

    \b
    Example: nersys audit verify --replay
    """
    if run is not None and not replay:
        raise click.UsageError("--run goes with --replay. The chain is always checked whole.")
    if head is not None and (len(head.strip()) != 64 or head.strip().lower().strip("0123456789abcdef")):
        raise click.BadParameter("a head hash has 64 hexadecimal digits.", param_hint="--head")
    database = open_existing(db)
    result = verifying.verify(database, head)
    for problem in result.problems:
        click.echo(f"FAILED. {printable(problem.message)}")
    if result.problems:
        raise SystemExit(1)
    click.echo(f"The chain is intact: {result.records:,} records.\nHead: {result.head}")
    if result.unsealed:
        click.echo(result.unsealed_note())
    if replay:
        from ner_system.audit.replay import replay as replay_runs

        failed = False
        for each in replay_runs(database, run):
            failed |= each.status == "different"
            click.echo(("FAILED. " if each.status == "different" else "") + printable(each.message))
        raise SystemExit(int(failed))


command.add_command(purge)
command.add_command(readmit)
