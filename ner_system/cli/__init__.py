"""The `nersys` command. Each command's module is imported only when it is called, to start fast."""

import gc
import importlib
import io
import os
import sys
from typing import TextIO

import click

from ner_system.errors import NersysError
from ner_system.version import VERSION

_COLLECT_AFTER = 100_000  # new objects: imports and documents make many, and hardly a cycle
# A module's `command`, unless another of its names follows a colon.
COMMANDS = {
    "extract": "extract",
    "explain": "explain",
    "names": "identities:names",
    "find": "identities:find",
    "identities": "identities",
    "facts": "facts",
    "tables": "tables",
    "batch": "batch",
    "dict": "dictionaries",
    "rules": "rules",
    "audit": "audit",
    "train": "train",
    "evaluate": "evaluate",
    "serve": "serve",
    "account": "accounts",
    "db": "database",
}


def discard(stream: TextIO) -> None:
    """For a pipe whose reader has had enough. Python would complain again, at the latest as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def report(line: str) -> None:
    """Writes to standard error. If nobody reads that any more, as after `2>&1 | head`, the work goes on."""
    try:
        click.echo(line, err=True)
    except BrokenPipeError:
        discard(sys.stderr)


class _WrongCall(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _, name = COMMANDS[cmd_name].partition(":")
        return getattr(importlib.import_module(f"ner_system.cli.{module}"), name or "command")

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except NersysError as error:
            kind = _WrongCall if error.code == "output_is_input" else click.ClickException
            raise kind(str(error)) from error
        except BrokenPipeError:
            discard(sys.stdout)
            ctx.exit(0)
        except OSError as error:
            cause = error.strerror or str(error)
            raise click.ClickException(f"{error.filename}: {cause}" if error.filename else cause) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="nersys")
def nersys() -> None:
    """Find the entities in Chinese listed-company filings.

    \b
    Example: nersys extract notice.pdf
    """


def main() -> None:
    gc.set_threshold(_COLLECT_AFTER)
    # A Windows pipe defaults to a code page that cannot hold every filing.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # On Windows, click would turn pa$$word into pa$word, and 年报[1].txt into 年报1.txt.
    nersys(prog_name="nersys", windows_expand_args=False)
