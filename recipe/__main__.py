"""Builds the shipped model: python -m recipe DATA RELEASE WORK

RELEASE is the model folder of release 0.1.0.
Each step leaves its result in WORK, and is skipped when that is there. docs/model-card.md describes them.
"""

from collections.abc import Callable
from pathlib import Path

import click

from ner_system.lexicon.seeds import read_seeds, seed_version
from ner_system.lexicon.snapshot import Lexicon
from recipe.marks import mark_seeds
from recipe.material import Material
from recipe.rounds import train_first, train_later
from recipe.shipping import export, ship
from recipe.sources import FILINGS, WIDER
from recipe.teacher import read_doubts, train_teacher
from recipe.vectors import pretrain_vectors
from recipe.voting import vote
from recipe.warm_start import warm_start


def step(result: Path, work: Callable[..., None], *arguments: object) -> Path:
    done = result.with_name(f"{result.name}.done")
    if not done.exists():
        click.echo(f"Making {result}", err=True)
        work(*arguments, result)
        done.touch()
    return result


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("release", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--marks", is_flag=True, help="Then rewrite the `ambiguous` column of dictionaries/.")
def main(data: Path, release: Path, work: Path, marks: bool) -> None:
    work.mkdir(parents=True, exist_ok=True)
    lexicon = Lexicon(read_seeds(), seed_version())
    vectors = step(work / "vectors", pretrain_vectors, data)
    material = Material(data, lexicon)
    filing_votes = step(work / "filing_votes.json.xz", vote, data, FILINGS, release, lexicon)
    start = step(work / "start", warm_start, release, vectors)
    first = step(work / "round1", train_first, material, start, filing_votes)
    voter = step(work / "round1-exported", export, first)
    wider_votes = step(work / "wider_votes.json.xz", vote, data, WIDER, voter, lexicon)
    teacher = step(work / "teacher", train_teacher, material, filing_votes)
    readings = step(work / "readings.json.xz", read_doubts, material, teacher, filing_votes, wider_votes)
    tagged = filing_votes, wider_votes, readings
    second = step(work / "round2", train_later, material, 2, first, *tagged)
    student = step(work / "student", train_later, material, 3, second, *tagged)
    model = step(work / "shipped", ship, material, student)
    if marks:
        mark_seeds(data, model)
    click.echo(f"The model is in {model}.", err=True)


main()
