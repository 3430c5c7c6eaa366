"""nersys train"""

from functools import partial
from pathlib import Path

import click

from ner_system.cli.options import (
    CORPUS,
    FOLDER,
    all_pairs,
    db_option,
    expand_patterns,
    force_option,
    map_option,
)
from ner_system.errors import missing_extra
from ner_system.locations import SHIPPED_MODEL
from ner_system.training.networks import ARCHITECTURES


@click.command("train")
@click.argument(
    "corpora", metavar="CORPUS...", nargs=-1, required=True, type=CORPUS, callback=expand_patterns
)
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The model folder to write.",
)
@click.option("--dev", type=CORPUS, help="A corpus for choosing the best epoch and for stopping early.")
@click.option("--arch", type=click.Choice(list(ARCHITECTURES)), help="The architecture. Default: default.")
@click.option("--epochs", type=click.IntRange(min=1), help="The most passes over the corpora.")
@click.option("--fine-tune", is_flag=True, help="Start from the shipped model.")
@click.option("--from", "start_from", type=FOLDER, help="Start from this model folder.")
@map_option
@click.option("--vectors", type=FOLDER, help="A folder of pretrained vectors.")
@click.option(
    "--set", "changes", metavar="NAME=VALUE", multiple=True, callback=all_pairs, help="Change a setting."
)
@click.option("--seed", type=click.IntRange(0, 2**32), default=1, show_default=True)
@click.option("--cpu", is_flag=True, help="Leave the GPU alone, if there is one.")
@force_option
@db_option
def command(
    corpora: tuple[Path, ...],
    out: Path,
    dev: Path | None,
    arch: str | None,
    epochs: int | None,
    fine_tune: bool,
    start_from: Path | None,
    renames: dict[str, str],
    vectors: Path | None,
    changes: dict[str, str],
    seed: int,
    cpu: bool,
    force: bool,
    db: str | None,
) -> None:
    """Train a model on labelled text.

    A CORPUS is JSON Lines, CLUENER, CoNLL or People's Daily's tagged text. If training is
    interrupted, the same command goes on from the last finished epoch.

    \b
    Example: nersys train train.jsonl --dev dev.jsonl --out my-model
    """
    start_from = start_from or (SHIPPED_MODEL if fine_tune else None)
    if start_from and (arch or vectors):
        raise click.UsageError(
            "A model that is fine-tuned keeps its architecture and vectors: leave out --arch and --vectors."
        )
    from ner_system.evaluation.corpora import read_corpus
    from ner_system.store.dictionaries.snapshot import load_lexicon

    try:
        from ner_system.training.job import Job, model_output, train
        from ner_system.training.vectors import Vectors
    except ModuleNotFoundError as error:
        raise missing_extra("train", "Training") from error

    output = model_output(out, [*corpora, dev, start_from, vectors], force, db)
    job = Job(
        [read_corpus(path, renames) for path in corpora],
        out,
        load_lexicon(db),
        dev=read_corpus(dev, renames) if dev else None,
        arch=arch or "default",
        changes=changes | ({"epochs": epochs} if epochs else {}),
        start_from=start_from,
        vectors=Vectors(vectors) if vectors else None,
        seed=seed,
        device="cpu" if cpu else None,
    )
    report = partial(click.echo, err=True)
    train(job, report, output)
    report(f"Wrote {out}. Use it with: nersys extract FILE --model {out}")
