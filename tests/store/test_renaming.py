"""Neither a command nor a list renames a company without evidence."""

import io
from pathlib import Path

import openpyxl
import pytest

from ner_system.errors import InputError
from ner_system.store.dictionaries import api as store

LISTS = Path(__file__).with_name("lists")
STOCKS = {
    "平安银行": "000001", "万科A": "000002", "中兴通讯": "000063", "模塑科技": "000700", "五粮液": "000858",
    "招商银行": "600036", "贵州茅台": "600519", "中国银行": "601988", "建设银行": "601939",
}  # fmt: skip
QIYU, LANTING, MUCEN = "栖屿物流股份有限公司", "岚汀数字科技股份有限公司", "沐岑新材料股份有限公司"
QILU, LANXU, CHENGYU = "栖鹭环保集团有限公司", "澜序科技股份有限公司", "澄屿生物医药股份有限公司"
MOUTAI, PING_AN = "贵州茅台酒股份有限公司", "平安银行股份有限公司"


@pytest.fixture
def database(small_seeds, tmp_path):
    """The checks are made in Python, so SQLite alone."""
    rows = (f"{word}\t0\t\t{code}" for word, code in STOCKS.items())
    (small_seeds / "company.tsv").write_text("\n".join(["header", *rows]), "utf-8")
    with store.open_database(f"sqlite:///{tmp_path / 'stocks.db'}") as database:
        yield database


@pytest.fixture
def changed(database):
    """The companies' entries that are not as seeded: word to full name and code."""

    def read():
        found = store.search(database, dictionary="company", source="user", limit=None).items
        assert all(each.kind != "former" for each in found)
        return {each.word: (each.full_name, "|".join(each.codes)) for each in found}

    return read


def company(short, full_name, code=""):
    return dict.fromkeys({short, full_name}, (full_name, code))


CLIENTS = (
    company("岚汀数科", LANTING, "688901")
    | company("沐岑材料", MUCEN, "003991")
    | company("平安银行", PING_AN, "000001")
    | company("栖鹭环保", QILU)
    | company("澄屿生物", CHENGYU, "301998")
)


@pytest.mark.parametrize(
    ("file", "expected", "bad"),
    [
        ("one.csv", dict.fromkeys([LANTING, MUCEN, QILU], (None, "")), []),
        ("khone.xlsx", dict.fromkeys([LANXU, MUCEN], (None, "")), []),
        ("kh.xlsx", {LANXU: (LANXU, "688702")}, []),
        ("kehu.csv", CLIENTS, ["600001", "砾川能源"]),
        ("kehu.xlsx", CLIENTS, ["600001", "砾川能源"]),
        ("contact.xlsx", {LANTING: (LANTING, "688901")} | company("贵州茅台", MOUTAI, "600519"), []),
        ("two.xlsx", {"澜序科技": (None, "688702")}, []),
        ("internal.xlsx", company("岚汀数科", LANTING) | company("沐岑材料", MUCEN), []),
        ("typo.xlsx", company("岚汀数科", LANTING), []),
        ("nick.xlsx", {"招行": (None, "600036"), "万科": (None, "000002")}, []),
        ("hk.csv", company("腾讯控股", "腾讯控股有限公司", "00700"), []),
    ],
)
def test_a_list_as_an_analyst_keeps_it(load, changed, file, expected, bad):
    result = load((LISTS / file).read_bytes(), name=file, skip_invalid=bool(bad))
    assert (changed(), [problem.name for problem in result.problems]) == (expected, bad)
    assert load((LISTS / file).read_bytes(), name=file, skip_invalid=True).revision is None


def test_rows_with_anothers_code_are_named(add, load, changed):
    add("company", "盛科通信", codes="688702")  # as in the bundled seeds
    [conflict] = load((LISTS / "kh.xlsx").read_bytes()).withheld
    assert (conflict.name, changed()) == (LANXU, {"盛科通信": (None, "688702"), LANXU: (LANXU, "")})
    [conflict] = load((LISTS / "typo.xlsx").read_bytes()).withheld
    assert conflict[:3] == ("sheet '客户', row 3", "600519 is the code of 贵州茅台.", "岚汀数科")
    notes = "\n".join(load((LISTS / "internal.xlsx").read_bytes()).notes)
    assert "row 3: 岚汀数科 gets no code; 000001 belongs to 平安银行" in notes
    assert "row 4: 沐岑材料 gets no code; 000002 belongs to 万科A" in notes


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"供应商名录\n制表日期：2026-01-05\n供应商名称\n{QIYU}\n合计", {QIYU: (None, "")}),
        (f"重点客户清单（2026年）\n{QIYU}\n{QILU}", dict.fromkeys([QIYU, QILU], (None, ""))),
        (f"市场部\n内部资料\n请勿外传\n客户名称\n{QIYU}", {QIYU: (None, "")}),
        (f"往來單位\n{QIYU}", {QIYU: (None, "")}),
        (f"联系人姓名;Client Name;Ticker\n欧阳澜;{QIYU};688998", {QIYU: (QIYU, "688998")}),
        (f"姓名,单位,母公司名称\n欧阳澜,{QIYU},{QILU}", {QIYU: (None, "")}),
        (f"客户编号,发行人简称,发行人全称\n63,栖屿物流,{QIYU}", company("栖屿物流", QIYU)),
        ("代码,简称\n63,栖屿物流\n1001,栖鹭环保", dict.fromkeys(["栖屿物流", "栖鹭环保"], (None, ""))),
        ("代码,简称\n000001,栖屿物流\n000002,栖鹭环保", dict.fromkeys(["栖屿物流", "栖鹭环保"], (None, ""))),
        ("code,name\nC-001,栖屿物流\n100234,栖鹭环保", dict.fromkeys(["栖屿物流", "栖鹭环保"], (None, ""))),
        ("代码,简称\n1,平安银行\n63,中兴通讯\n3991,栖屿物流", {"栖屿物流": (None, "003991")}),
        (
            "代码,简称\n688998,栖鹭环保\n3991,栖屿物流",
            {"栖鹭环保": (None, "688998"), "栖屿物流": (None, "003991")},
        ),
        *(
            (f"股票代码,简称\n{each},栖屿物流", {"栖屿物流": (None, "")})
            for each in ("0", "NONE", "非上市", "n.a.")
        ),
        ("股份編號,股份名稱\n2,栖屿物流", {"栖屿物流": (None, "00002")}),
        ("港股客户名单\n股票代码,名称\n700,栖屿物流", {"栖屿物流": (None, "00700")}),
        ("股票代码,名称,上市地\n700,栖屿物流,联交所", {"栖屿物流": (None, "00700")}),
        ("股份代号,股份简称\n3968,招商银行", {}),
        ("证券代码,证券简称\n600519,茅台", {"茅台": (None, "600519")}),
    ],
)
def test_other_headers_and_layouts(load, changed, text, expected):
    assert load(text).problems == []
    assert changed() == expected


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("600519,栖屿物流,", "600519 is the code of 贵州茅台"),
        ("600519,,贵州茅台酒销售有限公司", "600519 is the code of 贵州茅台"),
        ("601988,,中国建设银行股份有限公司", "601988 is the code of 中国银行"),
        ("000002,万科物业,万科物业发展股份有限公司", "000002 is the code of 万科A"),
        ("688998,栖屿物流,\n688998,栖鹭环保,", "688998 is the code of 栖屿物流"),
    ],
)
def test_a_new_firm_imports_without_anothers_code(load, changed, rows, cause):
    [conflict] = load(f"证券代码,证券简称,公司全称\n{rows}").withheld
    assert conflict.message == f"{cause}."
    assert changed()[conflict.name][1] == "" and not changed().keys() & STOCKS


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("600036,平安银行,", "600036 is the code of 招商银行"),
        ("600999,招商银行,", "the code of 招商银行 is 600036"),
        (f"001999,栖屿物流,{PING_AN}", "the code of 平安银行 is 000001"),
        (f"000001,平安银行,{QIYU}", f"the full name of 平安银行 is {PING_AN}"),
        (f",平安银行,{QIYU}", f"the full name of 平安银行 is {PING_AN}"),
        ("9988,栖屿物流,", "write 09988"),
    ],
)
def test_a_row_cannot_take_or_replace_what_is_anothers(add, load, rows, cause):
    add("company", "平安银行", full_name=PING_AN)
    with pytest.raises(store.BadRowsError, match=cause):
        load(f"证券代码,证券简称,公司全称\n{rows}")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (f"证券代码,证券简称,公司全称,曾用名\n000858,栖屿物流,{QIYU},五粮液", {}),
        (f"证券代码,证券简称,公司全称\n000858,栖屿物流,{QIYU}", {"same_company": True}),
    ],
)
def test_evidence_or_the_analysts_word_renames(add, load, entries, text, options):
    add("company", "五粮液", full_name="宜宾五粮液股份有限公司")
    load(text, **options)
    assert entries("company")["五粮液"].full_name == QIYU
    assert load("证券代码,证券简称,公司全称\n000858,五粮液,宜宾五粮液股份有限公司").problems == []
    assert entries("company")["五粮液"].full_name == QIYU


def test_the_same_full_name_is_evidence(add, load, entries):
    add("company", "模塑科技", full_name=QIYU)
    load(f"证券代码,证券简称,公司全称\n000700,栖屿物流,{QIYU}")
    assert entries("company")["栖屿物流"].codes == ("000700",)


def test_only_a_list_of_most_of_a_board_is_believed(database, load):
    def listed(count, last):
        rows = "".join(f"{300000 + number},砚泊{number}号\n" for number in range(1, count))
        return f"code,short_name\n{rows}300000,{last}"

    load(listed(400, "澜芯微"))
    assert [each.message for each in load(listed(150, "栖屿物流")).withheld] == [
        "300000 is the code of 澜芯微."
    ]
    load(listed(400, "栖屿物流"))
    [renamed] = store.lookup(database, "栖屿物流")
    assert [each.word for each in store.other_names(database, renamed)] == ["澜芯微"]


def test_adding_with_anothers_code_is_a_conflict(database, add, changed):
    for dictionary, word, fields in [
        ("company", "栖屿物流", {"full_name": QIYU, "codes": "000858"}),
        ("company", "栖屿物流", {"codes": "858"}),
        ("company", "贵州茅台", {"codes": "000858"}),
        ("company", "栖屿物流", {"codes": "001999", "short_names": ("五粮液",)}),
        ("person", "欧阳澜", {"full_name": QIYU, "codes": "000858"}),
    ]:
        with pytest.raises(store.ConflictError, match=r"(?=.*000858).*五粮液"):
            add(dictionary, word, **fields)
    record = add("company", "栖屿物流", codes="NONE").record
    with pytest.raises(store.ConflictError, match="000858 is the code of 五粮液"):
        given = store.EntryInput("栖屿物流", QIYU, "000858")
        store.edit_entry(database, record.id, given, version=record.version, author="li")
    assert changed() == {"栖屿物流": (None, "")}


def test_correcting_a_name_that_is_tied_to_the_wrong_company(database, add, entries):
    tied = store.add_entry(
        database, "company", store.EntryInput("栖屿物流", codes="000858"), author="li", same_company=True
    ).record
    for fields in ({"codes": "001999"}, {"full_name": QIYU}):
        with pytest.raises(store.ConflictError, match="with 五粮液, which would change too"):
            add("company", "栖屿物流", **fields)
    given = store.EntryInput("栖屿物流", QIYU, "001999")
    store.edit_entry(database, tied.id, given, version=tied.version, author="li", detach=True)
    found = entries("company")
    assert (found["五粮液"].full_name, found["五粮液"].codes) == (None, ("000858",))
    assert (found[QIYU].codes, found["栖屿物流"].codes) == (("001999",), ("001999",))


def test_the_commands(cli, database, changed):
    def nersys(*arguments):
        return cli("dict", *arguments, "--db", database.url)

    refused = nersys("add", "company", "栖屿物流", "--code", "000858")
    assert (refused.exit_code, "--same-company" in refused.stderr) == (1, True)
    nersys("add", "company", "栖屿物流", "--code", "000858", "--same-company")
    assert "codes 000858 → (none)" in nersys("detach", "company", "栖屿物流").stdout
    assert changed() == {"栖屿物流": (None, "")}

    nersys("add", "company", "栖屿物流", "--code", "001999", "--full-name", QIYU, "--former-name", "栖屿货运")
    assert f"still in force:\n  {QIYU}: full name, 001999" in nersys("remove", "company", "栖屿物流").stdout
    nersys("remove", "company", QIYU, "--all-names")
    assert changed() == {}

    assert "600519 is the code of 贵州茅台" in nersys("import", "company", LISTS / "typo.xlsx").stderr
    assert "600519" not in nersys("import", "company", LISTS / "typo.xlsx", "--map", "股票代码=ignore").stderr
    assert changed() == company("岚汀数科", LANTING)


def test_a_new_code_brings_its_market(database, add, load):
    record = add("company", "栖屿物流", codes="688998").record
    resent = store.EntryInput("栖屿物流", codes="001999", market="SSE")
    assert store.edit_entry(database, record.id, resent, version=2, author="li").record.market == "SZSE"
    stream = io.BytesIO()
    store.export_dictionary(database, "company", stream, source="user")
    load(stream.getvalue().replace(b"001999", b"920999"))
    assert store.lookup(database, "栖屿物流")[0].market == "BSE"
    assert add("company", "栖屿物流", codes="").record.market is None


def test_each_dictionary_takes_its_own_column(load, entries):
    load((LISTS / "contact.xlsx").read_bytes(), "person")
    assert {word: entry.codes for word, entry in entries("person").items()} == dict.fromkeys(
        ["鲁迅", "张三丰", "李四光"], ()
    )
    book, stream = openpyxl.load_workbook(LISTS / "two.xlsx"), io.BytesIO()
    book["联系人"].sheet_state = "visible"
    book.save(stream)
    assert load(stream.getvalue()).added == 1


def test_companies_do_not_import_as_persons(database, load):
    load("".join(f"砚泊{number}号\n" for number in range(30)))
    files = [(LISTS / "nick.xlsx").read_bytes(), f"公司名称\n{QIYU}".encode()]
    for format in store.EXPORT_FORMATS:
        store.export_dictionary(database, "company", stream := io.BytesIO(), format)
        files.append(stream.getvalue())
    # As release 0.1.0 exported them.
    files.append(
        "word,kind,full_name,codes,market,as_of,mode,ambiguous,note\n栖屿,short,,001999,,,ordinary,0,"
    )
    for file in files:
        with pytest.raises(InputError, match=r"company dictionary, not (of|in) person"):
            load(file, "person")
