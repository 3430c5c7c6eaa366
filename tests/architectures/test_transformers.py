import torch

from ner_system.training.networks.relative_attention import sinusoids


def test_positions_tell_left_from_right():
    left, right = sinusoids(torch.tensor([-3, 3]), 8)
    torch.testing.assert_close(left, torch.cat((-right[:4], right[4:])))
    assert not torch.allclose(left, right)


def test_tener_sees_which_side_a_neighbour_is_on(build, batch_of):
    network = build("tener", heads=2)
    network.bigrams.weight.zero_()
    forward, backward = network(batch_of(network, "南京市", "市京南"))
    assert not torch.allclose(forward[1], backward[1], atol=1e-4)


def test_flat_reads_the_matched_words_and_no_others(build, batch_of):
    network = build("flat", heads=2)
    batch = batch_of(network, "长江大桥")
    before = network(batch)
    network.words.weight[network.vocabulary.word_ids["南京"]] += 1
    assert network(batch).equal(before)
    network.words.weight[network.vocabulary.word_ids["大桥"]] += 1
    assert ((network(batch) - before).abs().amax(2) > 1e-5).all()
