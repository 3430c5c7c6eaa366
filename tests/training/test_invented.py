"""The recipe's invented sentences and name lists are well formed."""

import runpy
from pathlib import Path

from ner_system.entities import NAME_LABELS

# The recipe is not part of the package.
invented = runpy.run_path(str(Path(__file__).parents[2] / "recipe" / "invented.py"))


def test_every_slot_is_filled_and_every_span_is_a_name():
    records = invented["invented_records"](3, seed=0)
    assert len(records) > 1000
    for text, mentions, *_ in records:
        assert "{" not in text and "}" not in text
        for start, end, label in mentions:
            assert label in NAME_LABELS
            assert text[start:end] == text[start:end].strip() != ""


def test_a_title_glued_to_a_name_stays_outside_it():
    records = invented["invented_records"](1, seed=0)
    text, mentions, *_ = next(each for each in records if each.text.startswith("核數師"))
    assert [(text[:start], text[end:][:3], label) for start, end, label in mentions] == [
        ("核數師", "將任滿", "COMPANY")
    ]


def test_the_seed_decides_the_draws():
    draw = invented["invented_records"]
    assert draw(1, seed=1) == draw(1, seed=1) != draw(1, seed=2)
