"""Nothing overwrites an edit that its author has not seen."""

import io
import json

import pytest

from ner_system.locations import data_folder
from ner_system.store.dictionaries import api as store

FULL = "砚泊科技股份有限公司"


@pytest.fixture
def export(database):
    def run(stamped=True, **options):
        """Unless `stamped`, in the nine columns of release 0.1.0."""
        store.export_dictionary(database, "company", stream := io.BytesIO(), **options)
        lines = stream.getvalue().decode("utf-8-sig").splitlines()
        return "\n".join(lines if stamped else (",".join(line.split(",")[:9]) for line in lines))

    return run


@pytest.mark.parametrize("stamped", [True, False])
def test_a_stale_export_conflicts_row_by_row(database, add, load, export, entries, stamped):
    add("company", "砚泊科技", codes="688999", full_name=FULL)
    add("company", "澜芯微", note="旧")
    add("company", "栖屿物流")
    stale = export(stamped).replace("旧", "新")
    add("company", "澄禾农业", author="wang", mode="never")
    add("company", "砚泊科技", author="wang", codes="688998")
    store.remove_entry(database, "company", "栖屿物流", author="wang")
    theirs = entries("company")

    with pytest.raises(store.BadRowsError, match="wang changed it in revision 5") as raised:
        load(stale)
    assert raised.value.code == "conflict"
    assert {each.name for each in raised.value.problems} == {"澄禾农业", "砚泊科技", FULL, "栖屿物流"}
    load(stale, skip_invalid=True)
    assert (entries("company"), store.lookup(database, "澜芯微")[0].note) == (theirs, "新")
    load(stale, overwrite=True)
    assert all(map(str.startswith, stale.splitlines(), export(stamped=False).splitlines()))


def test_an_edited_export_cannot_take_anothers_code(add, load, export):
    add("company", "砚泊科技", codes="688999")
    with pytest.raises(store.BadRowsError, match="002992 is the code of 澄禾农业"):
        load(export().replace("688999", "002992"))


def test_a_list_replaces_only_its_own_notes_and_modes(add, load):
    add("company", "董秘", author="wang", mode="never", note="职务")
    for text in ("名称,备注\n董秘,重点", "名称,模式\n董秘,普通"):
        with pytest.raises(store.BadRowsError, match="that wang gave it"):
            load(text)
    load("名称,备注\n砚泊科技,重点")
    assert load("名称,备注\n砚泊科技,一般").changed == 1


def test_a_preview_goes_stale_only_when_its_own_names_change(add, load):
    text = "证券代码,证券简称\n688999,砚泊科技"
    base = load(text, dry_run=True).base_revision
    add("company", "澜芯微")
    assert load(text, dry_run=True, base_revision=base).added == 1
    add("company", "砚泊科技", author="wang", full_name=FULL)
    with pytest.raises(store.ConflictError, match="Changed since the preview: 砚泊科技"):
        load(text, base_revision=base)


def test_the_counts_are_those_of_the_changes_shown(load):
    text = "证券代码,公司名称\n002992,澄禾农业股份有限公司\n600993,ST砚山\n688999,砚泊科技"
    result = load(text, dry_run=True, limit=None)
    assert (result.added, result.changed, result.unchanged) == (2, 1, 1)
    assert sorted(change.verb for change in result.sample) == ["added", "added", "changed"]
    assert load(text, dry_run=True, offset=2).sample == result.sample[2:]


def test_keeping_later_changes_keeps_an_entry_whose_code_was_corrected(database, add, load, entries):
    imported = load(f"证券代码,简称,全称\n688999,砚泊科技,{FULL}\n688993,澜芯微,").revision
    add("company", "砚泊科技", author="wang", codes="688998")
    with pytest.raises(store.ConflictError, match="砚泊科技"):
        store.revert(database, imported, author="li")
    assert store.revert(database, imported, author="li", keep_later=True).kept == ["砚泊科技", FULL]
    found = entries("company")
    assert (found["砚泊科技"].codes, found[FULL].codes, "澜芯微" in found) == (
        ("688998",),
        ("688998",),
        False,
    )


def test_a_bundled_company_with_an_edited_full_name_is_the_users(database, export, plain_sql):
    [seed] = store.lookup(database, "澄禾农业")
    given = store.EntryInput(seed.word, "澄禾农业股份有限公司")
    store.edit_entry(database, seed.id, given, version=seed.version, author="li")
    plain_sql("UPDATE dictionary_entities SET full_name = '砚山股份有限公司' WHERE codes = '600993'")
    words = [line.partition(",")[0] for line in export(source="user").splitlines()[1:]]
    assert words == ["ST砚山", "澄禾农业", "澄禾农业股份有限公司"]


def test_searches_match_parts_and_codes_with_a_suffix(database, add):
    add("company", "砚泊科技", author="li.ming", codes="688999")
    add("company", "澜芯微", author="li")

    def revisions(**filters):
        return [each.revision for each in store.history(database, **filters).items]

    assert revisions(word="硯泊") == revisions(word="688999.SH") == revisions(author="MING") == [2]
    assert revisions(author="li") == [3]
    assert [each.word for each in store.search(database, "sh688999").items] == ["砚泊科技"]


@pytest.fixture
def nersys(cli, small_seeds):
    return lambda *arguments: cli("dict", *arguments)


def test_export_spares_a_list_and_a_backup(nersys, tmp_path):
    clients, backup, mistyped = tmp_path / "clients.csv", tmp_path / "backup.csv", tmp_path / "taem.db"
    clients.write_text("砚泊科技\n", "utf-8")
    assert nersys("import", "company", clients).exit_code == 0
    assert "--force" in nersys("export", "company", clients).stderr
    assert clients.read_text("utf-8") == "砚泊科技\n"

    nersys("export", "company", backup, "--source", "user")
    for arguments in (
        ("export", "company", backup, "--source", "user"),
        ("export", "company", backup),
        ("list", "--source", "user"),
        ("history",),
        ("suggest",),
        ("revert", 2),
    ):
        assert (nersys(*arguments, "--db", mistyped).exit_code, mistyped.exists()) == (1, False), arguments
    assert "砚泊科技" in backup.read_text("utf-8")


def test_suggest_and_preview_hide_numbers_and_the_cache_is_private(cli, nersys, tmp_path):
    path = tmp_path / "notice.txt"
    path.write_text("联系人林晓澄，电话13812345678。林晓澄身份证号330102199003074518。", "utf-8")
    cli("extract", path, "--record")
    for format in ("table", "jsonl"):
        suggested = nersys("suggest", "--min-confidence", 0, "--format", format).stdout
        previewed = nersys(
            "preview",
            "film",
            path,
            "--add",
            "林晓澄",
            "--add",
            "13812345678",
            "--mode",
            "always",
            "--format",
            format,
        ).stdout
        for shown in (suggested, previewed):
            assert "林晓澄" in shown and "12345678" not in shown and "19900307" not in shown
    assert len([json.loads(line) for line in previewed.splitlines()]) == 3
    cache = data_folder() / "cache"
    assert {each.stat().st_mode & 0o077 for each in (cache, *cache.glob("lexicon-*"))} == {0}
