import random

from ner_system.model.vocabulary import FIRST_ID, UNKNOWN, Vocabulary


def test_every_bigram_gets_its_own_id_and_others_none():
    letters = "".join(map(chr, range(0x4E00, 0x4E00 + 90)))
    pairs = [first + second for first in letters for second in letters]
    known = {pair: at for at, pair in enumerate(random.Random(1).sample(pairs, 3000), FIRST_ID)}
    vocabulary = Vocabulary(letters, "".join(known), [])
    ids = vocabulary.bigram_ids(vocabulary.character_ids("".join(pairs)))[::2]
    assert ids.tolist() == [known.get(pair, UNKNOWN) for pair in pairs]
