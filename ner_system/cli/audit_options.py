"""The filters and output options of `nersys audit`."""

from datetime import date, datetime
from pathlib import Path
from typing import Any

import click

from ner_system.audit.filter_input import FilterError, read_filter
from ner_system.audit.filters import HitFilter
from ner_system.audit.runs import LARGEST_NUMBER
from ner_system.cli.options import Decorator, force_option, together
from ner_system.store.database import Database

NUMBER = click.IntRange(0, LARGEST_NUMBER)
NUMBER.name = "number"


def _day(context: click.Context, option: click.Parameter, moment: datetime | None) -> date | None:
    return moment.date() if moment else None


_DAY: dict[str, Any] = {"type": click.DateTime(["%Y-%m-%d"]), "callback": _day, "metavar": "YYYY-MM-DD"}

filter_options = together(
    click.option("--run", type=NUMBER, help="Of this run."),
    click.option("--rule", metavar="ID", help="With this rule in the evidence; - for no rule."),
    click.option(
        "--label", "--labels", "labels", metavar="A,B", multiple=True, help="With one of these labels."
    ),
    click.option("--document", metavar="NAME", help="A source, file name, id or SHA-256, or part of one."),
    click.option("--issuer", metavar="NAME", help="Part of the issuer's name, or its stock code."),
    click.option("--since", help="Filed on or after this day.", **_DAY),
    click.option("--until", help="Filed on or before this day.", **_DAY),
    click.option("--name", help="Part of a full name, or a stock code. Short names count."),
    click.option(
        "--min-amount", metavar="AMOUNT", help="At least this size, such as 2500000, 5000万元 or 一亿."
    ),
    click.option("--max-amount", metavar="AMOUNT", help="At most this size. Losses and ranges count."),
    click.option(
        "--currency", metavar="CODE", help="Such as HKD, or any. Default: CNY with a size, else any."
    ),
    click.option("--warning", metavar="CODE", help="With this warning, on the hit or its whole document."),
    click.option(
        "--outcome", type=click.Choice(["won", "lost"]), help="Entities only, or overruled hits only."
    ),
    click.option("--superseded", is_flag=True, help="Also earlier versions and copies of documents."),
)


def to_filter(database: Database, options: dict[str, Any]) -> HitFilter:
    try:
        return read_filter(database, **options)
    except FilterError as error:
        if error.code == "not_found":  # the call is well formed
            raise
        raise click.BadParameter(str(error), param_hint=f"--{error.field.replace('_', '-')}") from error


out_option = together(
    click.option(
        "-o",
        "--out",
        type=click.Path(dir_okay=False, path_type=Path),
        callback=lambda context, option, path: None if str(path) == "-" else path,
        help="Write here, not to the screen.",
    ),
    force_option,
)


def output_options(*formats: str) -> Decorator:
    return together(
        out_option,
        click.option(
            "--format", type=click.Choice(formats), help="Default: by the file's extension, or table."
        ),
    )
