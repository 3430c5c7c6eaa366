"""nersys evaluate"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ner_system.cli.options import CORPUS, map_option, pipeline_options
from ner_system.errors import InputError
from ner_system.messages import Message
from ner_system.writers.table import align

if TYPE_CHECKING:
    from ner_system.evaluation.corpora.records import Mention, Record
    from ner_system.evaluation.scoring import Mistake

_CONTEXT = 12


@click.command("evaluate")
@click.argument("path", metavar="CORPUS", type=CORPUS)
@click.option("--model-only", is_flag=True, help="Score the model alone: no rules, entries or short names.")
@map_option
@click.option("--labels", metavar="A,B", help="Score only these. Default: those that the corpus has.")
@click.option("--errors", "lists_errors", is_flag=True, help="List each error before the scores.")
@click.option("--format", type=click.Choice(["table", "jsonl"], case_sensitive=False), default="table")
@pipeline_options
def command(
    path: Path,
    model_only: bool,
    renames: dict[str, str],
    labels: str | None,
    lists_errors: bool,
    format: str,
    **options: Any,
) -> None:
    """Score exact spans against a labelled corpus.

    --map renames labels in both the corpus and the results, so it can merge them too.

    \b
    Example: nersys evaluate test.jsonl --map PER=PERSON,ORG=COMPANY,INSTITUTION=COMPANY --errors
    """
    from ner_system.evaluation import runner
    from ner_system.evaluation.corpora import read_corpus
    from ner_system.evaluation.scoring import ERROR_KINDS, Scores
    from ner_system.loading import load
    from ner_system.model.seen import load_seen

    corpus = read_corpus(path, renames)
    pipeline = load(**options)
    if model_only:
        find = runner.model_only(pipeline.tagger, pipeline.lexicon, pipeline.min_confidence)
    else:
        find = runner.whole_pipeline(pipeline)
    givable = [renames.get(each, each) for each in (pipeline.tagger if model_only else pipeline).labels]
    scored = _scored_labels(path, corpus.labels, givable, labels, model_only)
    scores = Scores(load_seen(pipeline.tagger.folder))
    errors = [_error_row(*each) for each in runner.evaluate(find, corpus, scores, scored, renames)]
    errors = sorted(errors, key=lambda row: ERROR_KINDS.index(row["error"])) if lists_errors else []
    if format == "jsonl":
        for row in errors + scores.rows():
            click.echo(json.dumps(row, ensure_ascii=False))
        return
    if errors:
        cells = [
            [row["error"], str(row["line"]), _shown(row["gold"]), _shown(row["found"]), row["context"]]
            for row in errors
        ]
        click.echo("\n".join(align(["ERROR", "LINE", "GOLD", "FOUND", "CONTEXT"], cells)) + "\n")
    cells = [
        [row["label"]]
        + [f"{row[name]:.2f}" for name in ("precision", "recall", "f1")]
        + [str(count) for count in (row["gold"], row["found"], *row["errors"].values())]
        for row in scores.rows()
    ]
    header = ["SCOPE", "PRECISION", "RECALL", "F1", "GOLD", "FOUND", *map(str.upper, ERROR_KINDS)]
    click.echo(click.unstyle("\n".join(align(header, cells))))


def _scored_labels(
    path: Path, present: list[str], givable: list[str], asked: str | None, model_only: bool
) -> set[str]:
    if asked:
        chosen = set(asked.replace(",", " ").split())
        if unknown := sorted(chosen - {*present, *givable}):
            raise click.BadParameter(
                f"there is no label '{unknown[0]}'. The corpus has {', '.join(present)}.",
                param_hint="--labels",
            )
        return chosen
    foreign = [label for label in present if label not in givable]
    if foreign == present:
        theirs, ours = (
            ", ".join(present) or Message("bad_corpus.no_labels"),
            ", ".join(dict.fromkeys(givable)),
        )
        raise InputError("bad_corpus.other_labels", path=str(path), theirs=theirs, ours=ours)
    if foreign:
        fate = "The model cannot give these, so they are not scored" if model_only else "Never found"
        click.echo(f"{fate}: {', '.join(foreign)}. See --map and --labels.", err=True)
    return set(present) - set(foreign if model_only else ())


def _error_row(record: "Record", mistake: "Mistake") -> dict[str, Any]:
    def described(mention: "Mention | None") -> dict[str, Any] | None:
        return mention and mention._asdict() | {"text": record.text[mention.start : mention.end]}

    subject = mistake.gold or mistake.found
    assert subject
    return {
        "error": mistake.kind,
        "line": record.line,
        "gold": described(mistake.gold),
        "found": described(mistake.found),
        "context": record.text[max(subject.start - _CONTEXT, 0) : subject.end + _CONTEXT],
    }


def _shown(mention: dict[str, Any] | None) -> str:
    return f"{mention['text']} {mention['label']}" if mention else ""
