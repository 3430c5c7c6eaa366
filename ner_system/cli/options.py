"""Options that several commands share."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_OTHER_EXTENSIONS = {"htm": "html", "ndjson": "jsonl"}


def together(*options: Decorator) -> Decorator:
    def apply(function: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            function = option(function)
        return function

    return apply


db_option = click.option(
    "--db", metavar="URL", envvar="NERSYS_DB", help="The database. Default: SQLite in the data folder."
)
model_option = click.option("--model", type=FOLDER, help="A model folder, in place of the shipped model.")
rules_option = click.option(
    "--rules", type=FOLDER, help="A folder of rule files that add to or override ours."
)
force_option = click.option(
    "--force", is_flag=True, help="Replace an output that nersys didn't write, or that was edited since."
)
mask_option = click.option("--mask", is_flag=True, help="Hide identity and phone numbers.")

# These arrive as the keywords of `load` and `PipelineSpec`.
pipeline_options = together(
    db_option,
    model_option,
    rules_option,
    click.option(
        "--no-shortcut",
        "shortcut",
        is_flag=True,
        flag_value=False,
        default=True,
        help="Run the model on every sentence.",
    ),
    click.option(
        "--min-confidence",
        type=click.FloatRange(0, 1),
        default=0.0,
        help="Reject the model's entities below this probability.",
    ),
)


def choose_format(format: str | None, out: Path | None, formats: Sequence[str], plain: str = "table") -> str:
    """Chooses by `--format`, else by the output's extension. `plain` is for the screen and for text files.

    Refuses a format that could not be written, so call it before the work.
    """
    extension = out.suffix[1:].lower() if out else ""
    extension = _OTHER_EXTENSIONS.get(extension, extension)
    if format or extension in formats:
        from ner_system.writers.tabular import check_format

        check_format(format or extension, to_terminal=str(out or "-") == "-" and sys.stdout.isatty())
        return format or extension
    if extension not in ("", "txt"):
        raise click.UsageError(f"No format goes by .{extension}. Pass --format {' | '.join(formats)}.")
    return plain


def expand_patterns(context: click.Context, parameter: click.Parameter, names: Sequence[Any]) -> Any:
    """The callback of an argument that takes several files. On Windows, no shell expands `*.pdf`."""
    from ner_system.batch.globbing import expand

    return tuple(type(name)(match) for name in names for match in expand([str(name)]))


def pairs(text: str) -> dict[str, str]:
    """`A=B,C=D` as a dict."""
    parts = [[side.strip() for side in pair.split("=", 1)] for pair in text.replace("，", ",").split(",")]
    if not all(len(sides) == 2 and all(sides) for sides in parts):
        raise click.BadParameter(f"expected NAME=VALUE, not '{text}'")
    return dict(parts)


def all_pairs(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    return {name: value for text in texts for name, value in pairs(text).items()}


CORPUS = click.Path(path_type=Path)
map_option = click.option(
    "--map",
    "renames",
    metavar="OLD=NEW,…",
    multiple=True,
    callback=all_pairs,
    help="Rename labels. OLD=O drops one.",
)
