"""`nersys serve`: the workbench and the HTTP API."""

from importlib.util import find_spec
from typing import Any

import click

from ner_system.cli.options import pipeline_options
from ner_system.errors import missing_extra
from ner_system.web.settings import Settings


def _number(name: str, metavar: str, kind: click.ParamType, help: str) -> Any:
    default = getattr(Settings, name[2:].replace("-", "_"))
    return click.option(name, metavar=metavar, type=kind, default=default, show_default=True, help=help)


@click.command("serve")
@click.option(
    "--host",
    metavar="HOST",
    default=Settings.host,
    show_default=True,
    help="Any address but this machine's own needs accounts.",
)
@_number("--port", "PORT", click.IntRange(0, 65535), "0 takes a free one.")
@click.option(
    "--allow-host",
    "allowed_hosts",
    metavar="NAME",
    multiple=True,
    help="Another name that browsers reach the server by; repeatable. Needs accounts.",
)
@click.option("--record", is_flag=True, help="Record every extraction in the audit trail.")
@_number("--workers", "N", click.IntRange(2, 64), "Extraction processes. One is kept for short inputs.")
@_number("--max-upload", "MB", click.IntRange(1, 500), "The largest file or text.")
@_number("--time-limit", "SECONDS", click.IntRange(1, 86400), "For one extraction.")
@_number("--max-documents", "N", click.IntRange(1, 1_000_000), "In one account's archive.")
@pipeline_options
def command(**options: Any) -> None:
    """Serve the workbench for browsers, and the HTTP API under /api/v1.

    \b
    Example: nersys serve --port 8000 --record
    """
    if not all(map(find_spec, ("fastapi", "uvicorn", "python_multipart"))):
        raise missing_extra("web", "nersys serve")
    from ner_system.web.server import serve

    serve(Settings(**options), lambda line: click.echo(line, err=True))
