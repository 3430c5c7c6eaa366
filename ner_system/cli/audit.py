"""`nersys audit`: questions to the trail, and checks on it."""

from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import Any

import click

from ner_system.audit import diff, export, hits, runs
from ner_system.audit import purge as purging
from ner_system.audit import verify as verifying
from ner_system.audit.filters import HitFilter
from ner_system.cli.audit_options import NUMBER, filter_options, out_option, output_options, to_filter
from ner_system.cli.audit_tables import change_cells, document_name, hit_cells, run_cells, write_table
from ner_system.cli.options import choose_format, db_option, mask_option
from ner_system.errors import NersysError
from ner_system.store.database import Database, open_existing
from ner_system.writers import open_output
from ner_system.writers.jsonl import json_line
from ner_system.writers.table import printable

TABLE_ROWS = 50
NO_RUNS = "No run is recorded yet. Use nersys extract --record, or nersys batch."


@click.group()
def command() -> None:
    """Query and verify the trail of recorded runs.

    \b
    Example: nersys audit hits --label MONEY --min-amount 100000000
    """


@command.command("runs")
@output_options("table", "jsonl")
@db_option
def list_runs(output: Path | None, format: str | None, db: str | None) -> None:
    """List the recorded runs, oldest first.

    \b
    Example: nersys audit runs --format jsonl
    """
    found = runs.list_runs(open_existing(db))[::-1]
    with open_output(output) as stream:
        if choose_format(format, output, ("table", "jsonl")) == "jsonl":
            stream.writelines(json_line(run.to_dict()) for run in found)
        else:
            header = "RUN STARTED STATUS DOCUMENTS FAILED ENTITIES DICTIONARIES RULES MODEL BY COMMAND"
            write_table(stream, header, map(run_cells, found))
    if not found:
        click.echo(NO_RUNS, err=True)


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
    output: Path | None,
    format: str | None,
    mask: bool,
    db: str | None,
    **filters: Any,
) -> None:
    """Show or export the hits that won and those that were overruled, in context.

    \b
    Example: nersys audit hits --rule money.figure-unit --outcome lost -o lost.xlsx
    """
    format = choose_format(format, output, ("table", *export.FORMATS))
    database = open_existing(db)
    wanted = to_filter(database, filters)
    limit = TABLE_ROWS if limit is None and format == "table" and output is None else limit
    found = hits.find_hits(database, wanted, offset=offset, limit=limit, mask=mask)
    with open_output(output) as stream:
        if format == "table":
            header = "RUN DOCUMENT LINE LABEL FOUND_BY TEXT VALUE OUTCOME CONTEXT"
            write_table(stream, header, map(hit_cells, found))
        elif format == "xlsx" and stream.isatty():
            raise click.UsageError("A terminal cannot show xlsx. Name a file with -o.")
        else:
            export.export_hits(stream, found, format)
    total = hits.count_hits(database, wanted)
    if not total:
        _explain_nothing(database, wanted)
    elif format == "table" or output:
        shown = max(min(total - offset, total if limit is None else limit), 0)
        more = " Use --offset or --limit for others, or -o FILE for all." if shown < total else ""
        click.echo(f"{shown:,} of {total:,} hits.{more}", err=True)


@command.command()
@filter_options
@click.option(
    "--samples", type=click.IntRange(0, 100), default=3, help="Of each rule and outcome. Default: 3."
)
@out_option
@mask_option
@db_option
def report(samples: int, output: Path | None, mask: bool, db: str | None, **filters: Any) -> None:
    """Write one HTML page: hits and overrules by rule, each rule as it was, and samples.

    \b
    Example: nersys audit report --run 3 -o report.html
    """
    from ner_system.audit.report import write_report

    database = open_existing(db)
    wanted = to_filter(database, filters)
    with open_output(output) as stream:
        write_report(stream, database, wanted, mask=mask, samples=samples)


@command.command("diff")
@click.argument("first", type=NUMBER)
@click.argument("second", type=NUMBER)
@output_options("table", "jsonl")
@mask_option
@db_option
def compare(
    first: int, second: int, output: Path | None, format: str | None, mask: bool, db: str | None
) -> None:
    """Show what changed between two runs, and whether rules, dictionaries or the model did.

    \b
    Example: nersys audit diff 1 2
    """
    database = open_existing(db)
    causes = diff.find_causes(database, first, second)
    changes = diff.find_changes(database, first, second, mask=mask)
    with open_output(output) as stream:
        if choose_format(format, output, ("table", "jsonl")) == "jsonl":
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
    if result.problem:
        click.echo(f"FAILED. {printable(result.problem.message)}")
        raise SystemExit(1)
    click.echo(f"The chain is intact: {result.records:,} records.\nHead: {result.head}")
    if replay:
        from ner_system.audit.replay import replay as replay_runs

        failed = False
        for each in replay_runs(database, run):
            failed |= each.status == "different"
            click.echo(("FAILED. " if each.status == "different" else "") + printable(each.message))
        raise SystemExit(int(failed))


@command.command()
@click.argument("document")
@click.option("--all", "several", is_flag=True, help="Go ahead even if DOCUMENT names several documents.")
@click.option("--by", metavar="NAME", help="Who purges. Default: your login name.")
@click.option("--reason", metavar="TEXT", help="Why.")
@db_option
def purge(document: str, several: bool, by: str | None, reason: str | None, db: str | None) -> None:
    """Remove a document's text and hits from every run, for good, and record that.

    DOCUMENT is a source, a file name, an id, or the start of a SHA-256.

    \b
    Example: nersys audit purge notice.pdf --reason "Court order 2025-17"
    """
    database = open_existing(db)
    copies = purging.find_copies(database, document)
    contents = {copy.sha256: copy for copy in copies}
    if len(contents) > 1 and not several:
        listed = "".join(
            f"\n  {sha256[:12]}  {document_name(copy.source, copy.id)}"
            for sha256, copy in islice(contents.items(), 10)
        )
        raise NersysError(
            f"{document!r} names {len(contents):,} different documents. Nothing was purged. "
            f"Give one's SHA-256, or pass --all.{listed}"
        )
    purging.purge(database, copies, by, reason)
    for copy in copies:
        click.echo(f"Purged record {copy.record}: {document_name(copy.source, copy.id)} of run {copy.run}.")


def _explain_nothing(database: Database, wanted: HitFilter) -> None:
    """A mistyped rule or a purged document must not pass for a clean result."""
    lines = ["No hit matches."]
    recorded = runs.list_runs(database)
    if not recorded:
        lines.append(NO_RUNS)
    elif wanted.rule:
        rule_sets = {run.pins["rules"]: run.run for run in recorded}
        known = {id for run in rule_sets.values() for id in runs.rules_of(database, run)}
        if wanted.rule not in known:
            lines.append(f"No recorded run had a rule {wanted.rule!r}.")
            lines += [f"Did you mean {id}?" for id in get_close_matches(wanted.rule, known, 1)]
    if wanted.document:
        lines += [
            f"Record {each.record} was purged at {each.at} by {each.by}: {each.reason or 'no reason given'}."
            for each in purging.find_purges(database, run=wanted.run, document=wanted.document)
        ]
    click.echo(printable(" ".join(lines)), err=True)
