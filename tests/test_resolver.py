import copy
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner_system.entities import Candidate, Rank
from ner_system.resolver import REASONS, resolve

TEXT = "字" * 20
KINDS = {
    "never": ("dictionary", Rank.VETO),
    "always": ("dictionary", Rank.ALWAYS),
    "rule": ("rule", Rank.RULE),
    "model": ("model", Rank.LEARNED),
    "alias": ("alias", Rank.LEARNED),
    "entry": ("dictionary", Rank.ENTRY),
    "hint": ("dictionary", Rank.HINT),
}


def propose(kind, start, end, label="COMPANY", confidence=0.9, value=None):
    origin, rank = KINDS[kind]
    evidence = [{"origin": origin, "kind": kind}]
    label = "DATE" if kind == "rule" else label
    return Candidate(
        start, end, label, origin, rank, evidence, value, {}, confidence if kind == "model" else None
    )


@st.composite
def candidates(draw):
    start = draw(st.integers(0, 14))
    return propose(
        draw(st.sampled_from(list(KINDS))),
        start,
        start + draw(st.integers(1, 6)),
        draw(st.sampled_from(["COMPANY", "PERSON"])),
        draw(st.sampled_from([0.4, 0.7, 1.0])),
    )


@given(st.lists(candidates(), max_size=12))
def test_winners_never_overlap_and_no_evidence_is_lost(proposed):
    before = copy.deepcopy(proposed)
    winners, losses = resolve(proposed, TEXT, 0.5)
    assert proposed == before
    assert all(first.end <= second.start for first, second in pairwise(winners))
    assert all(each.rank not in (Rank.VETO, Rank.HINT) for each in winners)
    kept = [id(item) for each in winners + [loss.candidate for loss in losses] for item in each.evidence]
    assert sorted(kept) == sorted(id(each.evidence[0]) for each in proposed if each.rank is not Rank.VETO)


@given(st.lists(candidates(), max_size=12))
def test_every_loser_has_a_reason_and_a_winner_that_overlaps_it(proposed):
    winners, losses = resolve(proposed, TEXT, 0.5)
    for loser, reason, winner in losses:
        assert reason in REASONS
        assert winner or reason in ("ambiguous", "low_confidence")
        if winner:
            assert winner.start < loser.end and loser.start < winner.end
            assert reason == "vetoed" or any(winner is each for each in winners)


@pytest.mark.parametrize(
    ("loser", "winner", "reason"),
    [
        (("model", 0, 9), ("always", 2, 4), "outranked"),
        (("rule", 0, 9), ("always", 2, 4), "outranked"),
        (("model", 0, 9), ("rule", 7, 10), "outranked"),
        (("rule", 0, 3), ("model", 0, 9), "inside_name"),
        (("rule", 0, 3), ("rule", 0, 5), "shorter"),
        (("entry", 0, 2), ("model", 0, 9), "shorter"),
        (("model", 0, 2), ("entry", 0, 4), "shorter"),
        (("model", 0, 4, "PERSON"), ("entry", 0, 4), "relabelled"),
        (("hint", 0, 4), ("model", 0, 2), "ambiguous"),
        (("model", 0, 4, "PERSON", 0.6), ("model", 2, 6), "less_confident"),
    ],
)
def test_order_of_precedence(loser, winner, reason):
    loser, winner = propose(*loser), propose(*winner)
    for proposed in ([loser, winner], [winner, loser]):
        assert resolve(proposed, TEXT) == ([winner], [(loser, reason, winner)])


def test_a_veto_beats_every_origin_but_only_under_its_label():
    veto, person = propose("never", 0, 2), propose("model", 0, 2, "PERSON")
    winners, losses = resolve(
        [veto, person, *(propose(kind, 0, 2) for kind in ("always", "model", "alias"))], TEXT
    )
    assert winners == [person]
    assert [(loss.reason, loss.winner) for loss in losses] == [("vetoed", veto)] * 3


def test_an_ambiguous_entry_lends_its_full_name_to_the_model():
    (winner,), losses = resolve([propose("hint", 0, 2, value="全称"), propose("model", 0, 2)], TEXT)
    assert (winner.origin, winner.value, winner.confidence, losses) == ("model", "全称", 0.9, [])
    assert [item["origin"] for item in winner.evidence] == ["model", "dictionary"]


def test_a_place_in_a_title_is_rejected_unless_an_always_entry_has_it():
    text = "《杭州市条例》在杭州"
    inside, outside, always = (
        propose(*each, "LOCATION") for each in (("model", 1, 4), ("model", 8, 10), ("always", 1, 3))
    )
    assert resolve([inside, outside], text) == ([outside], [(inside, "in_title", None)])
    assert resolve([always], text).winners == [always]


@pytest.mark.parametrize("text", ["·······", "——", "林澄······"])
def test_no_name_is_made_of_punctuation(text):
    name = propose("model", 0, len(text), "PERSON")
    assert resolve([name], text) == ([], [(name, "no_letters", None)])


def test_a_row_number_does_not_take_the_start_of_a_name_for_its_unit():
    number, name = propose("rule", 0, 2), propose("model", 1, 4)
    number.label = "QUANTITY"
    assert resolve([number, name], "5天津港") == ([name], [(number, "row_number", name)])
