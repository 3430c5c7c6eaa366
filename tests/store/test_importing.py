import io

import openpyxl
import pytest

from ner_system.store.dictionaries import api as store

BAD = "名称,代码\n砚泊科技,688999\n澜芯微,六\n"
FORMULAS = ["=1+1", "+砚泊", "-砚泊", "@砚泊", "'=砚泊"]


def test_an_import_is_all_or_nothing(database, load, entries):
    with pytest.raises(store.BadRowsError, match=r"list\.csv, row 3: .* Nothing was imported"):
        load(BAD)
    tried = load(BAD, dry_run=True)
    assert (tried.revision, tried.added, len(tried.problems)) == (None, 1, 1)
    assert [change.record.word for change in tried.sample] == ["砚泊科技"]
    assert store.history(database).total == 1
    assert load(BAD, skip_invalid=True).revision == 2
    assert entries("company").keys() == {"澄禾农业", "ST砚山", "砚泊科技"}


def test_a_list_in_the_shenzhen_exchanges_layout(load, entries):
    text = (
        "板块,公司全称,英文名称,A股代码,A股简称,B股代码,B股 简 称\n"
        "主板,澄禾农业股份有限公司,Chenghe,002992,澄 禾Ａ,200992,澄 禾Ｂ\n"
    )
    assert load(text).revision == 2
    assert load(text).revision is None
    found = {word: entry.codes for word, entry in entries("company").items() if entry.full_name}
    assert found == {
        "澄禾Ａ": ("002992",),
        "澄禾Ｂ": ("200992",),
        "澄禾农业": ("002992",),
        "澄禾农业股份有限公司": ("002992",),
    }


def test_a_list_in_the_shanghai_exchanges_layout_retires_old_names(database, load):
    load("A股代码\tB股代码\t证券简称\t扩位证券简称\n600993\t-\t砚山股份\t砚山实业股份\n", as_of="2025-12-01")
    [record] = store.lookup(database, "砚山股份")
    assert (record.codes, record.market, record.as_of) == (("600993",), "SSE", "2025-12-01")
    others = {each.word: each.kind for each in store.other_names(database, record)}
    assert others == {"ST砚山": "former", "砚山实业股份": "short"}


def test_a_reused_name_belongs_to_its_present_owner(load, entries):
    text = "代码,简称,曾用名\n600993,砚山股份,澄禾农业|大同股份\n600994,澄禾农业,大同股份\n002992,澄禾生物,\n"
    with pytest.raises(store.BadRowsError, match="the code of 澄禾农业 is 002992"):
        load(text)
    load(text, same_company=True)
    found = entries("company")
    assert found["澄禾农业"].codes == ("600994",)
    assert found["澄禾生物"].codes == ("002992",)
    assert found["大同股份"].codes == ("600993", "600994")


def test_everyday_names_are_hints_only_in_a_long_list(database, load, entries):
    short = "证券代码,证券简称\n002059,云南旅游\n"
    assert load(short, dry_run=True).ambiguous == 0
    assert (
        load(short + "".join(f"{300000 + number},砚泊{number}号\n" for number in range(100))).ambiguous == 1
    )
    assert entries("company")["云南旅游"].ambiguous


@pytest.fixture
def awkward(add):
    add(
        "company",
        "砚泊科技",
        full_name="砚泊科技股份有限公司",
        codes="000991",
        note='逗号, "引号"\n换行\t制表',
    )
    add("company", "Chenghe Co., Ltd.", codes="00700", ambiguous=True)
    add("company", "董秘", mode="never", note="NA")
    for word in ("NA", "合计", "名称", "360", *FORMULAS):
        add("company", word, note=word)


def exported(database, format):
    stream = io.BytesIO()
    store.export_dictionary(database, "company", stream, format)
    return stream.getvalue()


def test_export_then_import_changes_nothing(database, load, awkward):
    for format in store.EXPORT_FORMATS:
        result = load(exported(database, format), name=f"company.{format}")
        assert (result.revision, result.problems) == (None, []), format


def test_an_export_restores_the_dictionary(database, load, plain_sql, awkward):
    files = {format: exported(database, format) for format in ("csv", "tsv", "xlsx", "xls")}
    for format, data in files.items():
        plain_sql("DELETE FROM dictionary_entries WHERE dictionary = 'company'")
        load(data, name=f"company.{format}")
        assert exported(database, "csv") == files["csv"], format


def test_no_cell_becomes_a_formula(database, awkward):
    sheet = openpyxl.load_workbook(io.BytesIO(exported(database, "xlsx"))).active
    assert {cell.data_type for row in sheet for cell in row if cell.value} == {"s"}
    for format in ("csv", "tsv", "txt"):
        lines = exported(database, format).decode("utf-8-sig").splitlines()
        assert any(line.startswith("'=1+1") for line in lines)
        assert not any(line.startswith(("=", "+", "-", "@")) for line in lines)
