"""The results as Markdown."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from benchmarks.architectures.cells import PAPER_SYSTEMS, SYSTEMS, load_result

MISSING = "–"


def tables(results: Path) -> str:
    return "\n\n".join((_comparison(results), _paper(results), _choices(results)))


def _comparison(results: Path) -> str:
    rows = []
    for name, system in SYSTEMS.items():
        resume, weibo, disclosure, speed = (
            load_result(results, f"{name}.{part}") for part in ("resume", "weibo", "disclosure", "speed")
        )
        published = [f"{figure:.2f}" for figure in system.published] + ["", ""]
        scores = [
            _show(resume, "f1"),
            published[0],
            _show(weibo, "f1"),
            published[1],
            _show(disclosure, "f1"),
        ]
        costs = [_show(resume, "training_seconds", "d"), _show(speed, "characters_a_second", ",d")]
        rows.append([f"`{name}`", *scores, *costs, _show(resume, "megabytes", ".1f")])
    header = ["Resume", "Published", "Weibo", "Published", "Disclosure", "Training, s", "Characters/s", "MB"]
    return _table(["System", *header], rows)


def _paper(results: Path) -> str:
    rows = []
    for name in PAPER_SYSTEMS:
        result = load_result(results, f"{name}.pd1998")
        scores = [_show(result, field) for field in ("precision", "recall", "f1", "dev_f1")]
        rows.append(
            [f"`{name}`", *scores, _show(result, "epochs", "d"), _show(result, "training_seconds", "d")]
        )
    return _table(["System", "Precision", "Recall", "F1", "Dev F1", "Epochs", "Training, s"], rows)


def _choices(results: Path) -> str:
    """The scores that choices are made by, with the epochs that each cell had time for."""
    rows = []
    for name in SYSTEMS:
        found = (load_result(results, f"{name}.{corpus}") for corpus in ("resume", "weibo", "disclosure"))
        rows.append(
            [
                f"`{name}`",
                *(f"{each['dev_f1']:.2f} ({each['epochs']})" if each else MISSING for each in found),
            ]
        )
    return _table(["System", "Resume dev", "Weibo dev", "Disclosure, held aside"], rows)


def _show(result: dict[str, Any], field: str, style: str = ".2f") -> str:
    return format(result[field], style) if result else MISSING


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
