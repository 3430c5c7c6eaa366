from hypothesis import given, settings
from hypothesis import strategies as st

from ner_system.lexicon.entries import Entry
from ner_system.lexicon.matching import find_names
from ner_system.lexicon.snapshot import Lexicon
from ner_system.text.folding import fold_text

LETTERS = "甲乙丙丁𠮷A"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sets(st.text(LETTERS, min_size=1, max_size=5), max_size=8), st.text(LETTERS + "，", max_size=80))
def test_filtering_by_pairs_finds_exactly_the_occurrences(names, tail):
    lexicon = Lexicon([Entry("company", name, False, "ordinary", None, ()) for name in names], "test")
    folded = fold_text("。" * 200 + tail + "，".join(sorted(names)))
    text = folded.text
    expected = [
        [at, at + len(name)] for name in names for at in range(len(text)) if text.startswith(name, at)
    ]
    assert sorted(find_names(folded, lexicon)[:, :2].tolist()) == sorted(expected)
