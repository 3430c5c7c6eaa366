import pytest

from ner_system.errors import InputError, StoreError
from ner_system.store.dictionaries import api as store

FULL = "砚泊科技股份有限公司"


def test_an_entity_keeps_all_its_names(database, add, entries):
    added = add(
        "company", "砚泊科技", full_name=FULL, codes="688999.SH", former_names=("砚泊电子",), note="新股"
    )
    assert (added.revision, added.record.market, added.record.note) == (2, "SSE", "新股")
    assert [(each.word, each.kind) for each in store.other_names(database, added.record)] == [
        (FULL, "full"),
        ("砚泊电子", "former"),
    ]
    add("company", "砚泊科技", codes="688998")
    former = entries("company")["砚泊电子"]
    assert (former.full_name, former.codes, former.author) == (FULL, ("688998",), "li")


def test_adding_again_changes_only_the_fields_given(database, add):
    add("company", "砚泊科技", codes="688999", note="新股")
    assert add("company", "硯泊 科技").revision is None
    record = add("company", "砚泊科技", mode="always", note="").record
    assert (record.codes, record.mode, record.note) == (("688999",), "always", None)
    assert len(store.lookup(database, "砚泊科技")) == 1


def test_add_says_how_the_word_will_behave(add):
    assert "wherever it stands" in add("person", "欧阳澜").behaviour
    assert "also in common" in add("person", "高峰").behaviour
    assert "always tagged PERSON" in add("person", "高峰", mode="always").behaviour
    assert "never tagged PERSON" in add("person", "董秘", mode="never").behaviour


def test_bad_values_change_nothing(database, add):
    for dictionary, word, fields, cause in [
        ("company", " ", {}, "empty"),
        ("company", "甲" * 201, {}, "limit is 200"),
        ("company", "甲\0乙", {}, "control character"),
        ("company", "甲\ud800", {}, "control character"),
        ("company", "甲乙", {"codes": "六〇〇"}, "not a stock code"),
        ("company", "甲乙", {"mode": "sometimes"}, "ordinary, always, never"),
        ("company", "甲乙", {"author": " "}, "author"),
        ("common", "甲乙", {"mode": "never"}, "no label"),
        ("firms", "甲乙", {}, "Choose from"),
    ]:
        with pytest.raises(InputError, match=cause):
            add(dictionary, word, **fields)
    assert store.history(database).total == 1


def test_removing_a_missing_word_says_where_it_is(database):
    with pytest.raises(StoreError, match="It is in person"):
        store.remove_entry(database, "company", "鲁迅", author="li")


def test_an_edit_of_a_stale_record_is_refused(database, add):
    seen = add("company", "砚泊科技", full_name=FULL).record
    add("company", FULL, author="wang", codes="688999")
    with pytest.raises(store.ConflictError, match="wang changed"):
        store.edit_entry(database, seen.id, store.EntryInput("砚泊"), version=seen.version, author="li")
    with pytest.raises(store.ConflictError):
        store.remove_entry(database, "company", seen.word, version=seen.version, author="li")
    fresh = store.get_entry(database, seen.id)
    edited = store.edit_entry(database, seen.id, store.EntryInput("砚泊"), version=fresh.version, author="li")
    assert (edited.record.word, edited.record.codes) == ("砚泊", ("688999",))


def test_search_and_counts(database, add):
    add("company", "Chenghe Capital", note="100%持股")
    add("company", "澄禾", mode="never")

    def words(text, **filters):
        return [record.word for record in store.search(database, text, **filters).items]

    assert words("澄禾") == ["澄禾", "澄禾农业"]
    assert words("CHENGHE") == words("%") == ["Chenghe Capital"]
    assert words("002992") == words("澄禾", source="seed") == ["澄禾农业"]
    assert words("监督管理") == ["证监会"]
    assert words("_") == words("\0") == []
    assert words("", dictionary="company", offset=1, limit=1) == ["Chenghe Capital"]
    assert store.stats(database)[4] == store.Stats("company", 4, 2, 2, 0, 0, 1, 2)


def test_a_markets_name_is_stored_and_kept_in_the_history(database, add, entries, plain_sql):
    add("institution", "證監會", hong_kong_name="證券及期貨事務監察委員會")
    entry = entries("institution")["证监会"]
    assert entry.full_name_in("mainland") == "中国证券监督管理委员会"
    assert entry.full_name_in("hong_kong") == "證券及期貨事務監察委員會"
    plain_sql("UPDATE dictionary_entries SET hong_kong_name = '香港證監會' WHERE word = '证监会'")
    assert store.get_revision(database, 3).changes.items[0].fields == ["hong_kong_name"]
    assert entries("institution", 2)["证监会"] == entry
    store.revert(database, 2, through=3, author="li")
    assert not entries("institution")["证监会"].differs_by_market


def test_another_companys_present_name_is_refused_as_a_former_name(database, add, entries):
    with pytest.raises(InputError, match="澄禾农业 is the present name"):
        add("company", "栖屿物流", former_names=("澄禾农业",))
    assert "栖屿物流" not in entries("company")
    add("company", "栖屿物流", codes="002992", former_names=("澄禾农业",))
    assert store.lookup(database, "澄禾农业")[0].kind == "former"
