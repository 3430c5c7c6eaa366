"""The filters and output options of `nersys audit`."""

from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

import click

from ner_system.audit.filters import HitFilter
from ner_system.audit.hits import count_hits
from ner_system.audit.runs import LARGEST_NUMBER, get_run
from ner_system.cli.options import Decorator, together
from ner_system.entities import LABELS
from ner_system.store.database import Database

NUMBER = click.IntRange(0, LARGEST_NUMBER)
NUMBER.name = "number"
_SCALES = {"万": 4, "亿": 8}


def _amount(context: click.Context, option: click.Parameter, text: str | None) -> Decimal | None:
    if text is None:
        return None
    figure = text.replace(",", "").strip()
    try:
        amount = Decimal(f"{figure[:-1]}E{_SCALES[figure[-1]]}" if figure[-1:] in _SCALES else figure)
    except InvalidOperation:
        amount = Decimal("NaN")
    if not amount.is_finite():
        raise click.BadParameter(f"{text!r} is not an amount. Write it like 2500000, 2,500,000.50 or 250万.")
    return amount


def _day(context: click.Context, option: click.Parameter, moment: datetime | None) -> date | None:
    return moment.date() if moment else None


_DAY: dict[str, Any] = {"type": click.DateTime(["%Y-%m-%d"]), "callback": _day, "metavar": "YYYY-MM-DD"}
_AMOUNT: dict[str, Any] = {"callback": _amount, "metavar": "AMOUNT"}

filter_options = together(
    click.option("--run", type=NUMBER, help="Of this run."),
    click.option("--rule", metavar="ID", help="With this rule in the evidence."),
    click.option(
        "--label", "--labels", "labels", metavar="A,B", multiple=True, help="With one of these labels."
    ),
    click.option("--document", metavar="NAME", help="A source, file name, id, or the start of a SHA-256."),
    click.option("--issuer", metavar="NAME", help="Part of the issuer's name, or its stock code."),
    click.option("--since", help="Filed on or after this day.", **_DAY),
    click.option("--until", help="Filed on or before this day.", **_DAY),
    click.option("--name", metavar="FULL_NAME", help="Mentions of this name, by its short names too."),
    click.option("--min-amount", help="Of MONEY, unless --label says otherwise.", **_AMOUNT),
    click.option("--max-amount", help="Both ends are included.", **_AMOUNT),
    click.option("--warning", metavar="CODE", help="With this warning, on the hit or its whole document."),
    click.option(
        "--outcome", type=click.Choice(["won", "lost"]), help="Entities only, or overruled hits only."
    ),
    click.option("--superseded", is_flag=True, help="Also the earlier versions of changed documents."),
)


def to_filter(database: Database, options: dict[str, Any]) -> HitFilter:
    """A mistyped run or label must not pass for "no hits"."""
    if options["run"] is not None:
        get_run(database, options["run"])
    labels = []
    for label in (part.strip() for each in options["labels"] for part in each.replace("，", ",").split(",")):
        if label.upper() in LABELS:
            labels.append(label.upper())
        # A label of a user's rule or model.
        elif own := [it for it in (label, label.upper()) if count_hits(database, HitFilter(labels=(it,)))]:
            labels.append(own[0])
        elif label:
            raise click.BadParameter(
                f"no hit is a {label!r}. Ours are {', '.join(LABELS)}.", param_hint="--label"
            )
    return replace(HitFilter(**options), labels=tuple(labels))


out_option = click.option(
    "-o",
    "--out",
    "output",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=lambda context, option, path: None if str(path) == "-" else path,
    help="Write here, not to the screen.",
)


def output_options(*formats: str) -> Decorator:
    return together(
        out_option,
        click.option(
            "--format", type=click.Choice(formats), help="Default: by the file's extension, or table."
        ),
    )
