from hypothesis import given, settings
from hypothesis import strategies as st

from ner_system.model.stretches import join_overlapping, outside, surround

OFFSETS = st.sets(st.integers(1, 199), max_size=14).map(sorted)


def pairs(offsets):
    return list(zip(offsets[::2], offsets[1::2], strict=False))


def covered(spans):
    return {at for start, end in spans for at in range(start, end)}


@settings(max_examples=150, derandomize=True, deadline=None)
@given(OFFSETS, OFFSETS, OFFSETS, st.integers(0, 12))
def test_stretches_hold_what_is_marked_and_stay_within_sentences_and_words(marks, ends, cuts, context):
    sentences, edges = pairs(ends), sorted({0, 200, *ends, *cuts})
    stretches = surround(pairs(marks), context, sentences, edges)
    flat = [edge for stretch in stretches for edge in stretch]
    assert flat == sorted(flat) and set(flat) <= set(edges)
    assert covered(pairs(marks)) & covered(sentences) <= covered(stretches)
    assert all(any(first <= start < end <= last for first, last in sentences) for start, end in stretches)


def test_a_stretch_has_context_but_no_more():
    assert surround([(40, 43), (46, 48)], 5, [(0, 100)], list(range(0, 101, 2))) == [(34, 54)]


def test_neighbouring_sentences_are_not_joined():
    assert join_overlapping([(10, 20), (0, 10), (12, 30), (14, 16)]) == [(0, 10), (10, 30)]
    assert outside([(0, 2), (10, 12), (30, 31)], [(10, 30)]) == [(0, 2), (30, 31)]
