"""The dictionaries' pages in a browser, in Chinese, on a small laptop."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from ner_system.store.dictionaries import api as store

LISTS = Path(__file__).parents[1] / "store" / "lists"
LAPTOP, PHONE = {"width": 1280, "height": 600}, {"width": 390, "height": 760}
# Words that a Chinese page may show: the product, the other language, formats, and file names.
NOT_ENGLISH = re.compile(r"nersys|English|UTC|Excel|CSV|TSV|MB|SZSE|SSE|\w*\.?(?:csv|tsv|txt|xlsx?|parquet)")


@pytest.fixture
def open_page(new_page):
    return lambda path, **options: new_page(path, locale="zh-CN", viewport=LAPTOP, **options)


@pytest.fixture
def add(server):
    def run(word, **fields):
        return store.add_entry(
            server.database, "company", store.EntryInput(word, **fields), author="王"
        ).record

    return run


@pytest.fixture
def stored(server):
    return lambda word: {each.dictionary: each for each in store.lookup(server.database, word)}.get("company")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def leave_by(page, name):
    with page.expect_navigation():
        press(page, name)


def fill(page, **fields):
    for name, value in fields.items():
        page.locator(f"input[name={name}]").fill(value)


def upload(page, content, name="名单.csv"):
    data = content.encode() if isinstance(content, str) else content
    page.locator("[name=file]").set_input_files({"name": name, "mimeType": "text/csv", "buffer": data})
    leave_by(page, "预览")


def assert_wholly_chinese(page):
    text = NOT_ENGLISH.sub("", page.locator("main").inner_text())
    assert re.findall(r"[A-Za-z]{2,}|--", text) == []


def test_back_does_not_overwrite_and_a_conflict_needs_no_retyping(open_page, add, stored):
    entry = add("溪岚生物", codes="609551", note="原备注")
    mine = open_page(f"/dictionaries/entries/{entry.id}")
    fill(mine, note="我的备注")
    mine.get_by_role("link", name="修改历史").click()
    add("溪岚生物", note="她的备注", mode="always")
    mine.go_back()
    expect(mine.locator("[name=note]")).to_have_value("我的备注")
    press(mine, "保存")
    expect(mine.get_by_role("alert")).to_contain_text(re.compile("王 修改了.*她的备注", re.DOTALL))
    assert stored("溪岚生物").note == "她的备注"
    assert_wholly_chinese(mine)
    leave_by(mine, "在此基础上保存我的修改")
    assert (stored("溪岚生物").note, stored("溪岚生物").mode) == ("我的备注", "always")


def test_an_error_stands_beside_its_field_and_anothers_code_is_refused(open_page, stored):
    page = open_page("/dictionaries/new")
    fill(page, word="栖屿物流", full_name="栖屿物流股份有限公司", codes="六")
    beside = page.locator("label:has([name=codes]) + .answer")
    press(page, "保存")
    expect(beside).to_contain_text("“六”不是证券代码")
    fill(page, codes="000858")
    press(page, "保存")
    expect(beside).to_contain_text("000858 是五粮液的证券代码")
    expect(beside).to_be_in_viewport()
    expect(page.locator("[name=full_name]")).to_have_value("栖屿物流股份有限公司")
    assert_wholly_chinese(page)
    assert (stored("栖屿物流"), stored("五粮液").full_name) == (None, None)

    fill(page, full_name="")
    page.get_by_label("确为同一家公司").check()
    leave_by(page, "保存")
    page.goto(f"/dictionaries/entries/{stored('栖屿物流').id}")
    fill(page, codes="609552")
    press(page, "保存")
    expect(beside).to_contain_text("与“五粮液”共用全称和代码")
    page.get_by_label("解除关联").check()
    leave_by(page, "保存")
    assert [stored(each).codes for each in ("栖屿物流", "五粮液")] == [("609552",), ("000858",)]


def test_adding_a_vetoed_word_keeps_the_veto_until_she_says_so(open_page, add, stored, client):
    add("澄汐科技", mode="never", note="不是公司")
    address = client.open_text("本公司与澄汐科技签约。")
    panel = client.submit(f"{address}/entries", start=4, end=8, dictionary="company", word="澄汐科技")
    assert panel.status_code == 409
    page = open_page("/dictionaries/new")
    fill(page, word="澄汐科技", note="新客户")
    press(page, "保存")
    expect(page.get_by_role("alert")).to_contain_text(re.compile("否决.*不是公司", re.DOTALL))
    assert (stored("澄汐科技").mode, stored("澄汐科技").note) == ("never", "不是公司")
    leave_by(page, "用我填写的覆盖")
    assert (stored("澄汐科技").mode, stored("澄汐科技").note) == ("ordinary", "新客户")


def test_removing_says_what_stays_and_undo_keeps_her_place(open_page, add, stored):
    add("砾汀能源", full_name="砾汀能源股份有限公司", codes="609553")
    page = open_page("/dictionaries?text=609553.SH")
    page.get_by_role("link", name="砾汀能源", exact=True).click()
    leave_by(page, "删除")
    expect(page.locator("form.notice")).to_contain_text("其他名称仍然有效： 砾汀能源股份有限公司 609553")
    leave_by(page, "一并删除")
    assert stored("砾汀能源股份有限公司") is None
    leave_by(page, "撤销")
    expect(page.get_by_role("searchbox")).to_have_value("609553.SH")
    expect(page.get_by_role("status")).to_contain_text(
        re.compile("已撤销版本.*砾汀能源股份有限公司", re.DOTALL)
    )
    assert_wholly_chinese(page)

    page.goto("/dictionaries/history?word=砾汀")
    expect(page.locator("tbody tr")).to_have_count(4)


def test_the_preview_names_bad_rows_and_its_counts_add_up(open_page):
    page = open_page("/dictionaries/import")
    upload(page, (LISTS / "kehu.xlsx").read_bytes(), "kehu.xlsx")
    expect(page.locator("#counts")).to_contain_text("7 行 = 5 行可导入 + 2 行有误")
    expect(page.locator("#counts")).to_contain_text("10 个词条 = 9 个新增 + 1 个修改 + 0 个不变")
    expect(page.locator("#changes li")).to_have_count(10)
    expect(page.locator("#problems")).to_contain_text(
        re.compile("第 9 行.*砾川能源.*不是证券代码", re.DOTALL)
    )
    expect(page.get_by_role("button", name="导入", exact=True)).to_be_in_viewport()
    assert_wholly_chinese(page)


def test_she_maps_columns_pages_through_the_changes_and_cannot_apply_a_stale_preview(open_page, add, stored):
    page = open_page("/dictionaries/import")
    upload(
        page, "甲栏,乙栏,备注\n" + "".join(f"汀屿{number}号,{609600 + number},内部\n" for number in range(60))
    )
    expect(page.get_by_role("alert")).to_contain_text("请在下方选择一列")
    assert_wholly_chinese(page)
    page.get_by_label("甲栏").select_option("word")
    page.get_by_label("乙栏").select_option("codes")
    leave_by(page, "更新预览")
    page.get_by_label(re.compile("^备注")).select_option("ignore")
    expect(page.get_by_role("button", name="导入", exact=True)).to_be_disabled()
    leave_by(page, "更新预览")
    page.get_by_role("link", name="下一页").click()
    expect(page.locator("#changes li")).to_have_count(10)
    expect(page.locator("#changes li").last).to_contain_text("汀屿59号")

    add("汀屿7号", mode="never")
    press(page, "导入")
    expect(page.get_by_role("alert")).to_contain_text("预览之后，以下词条又有改动：汀屿7号")
    assert stored("汀屿8号") is None
    leave_by(page, "重新预览")
    leave_by(page, "导入")
    assert (stored("汀屿8号").codes, stored("汀屿8号").note, stored("汀屿7号").mode) == (
        ("609608",),
        None,
        "never",
    )


def test_an_auditor_reads_the_history_and_cannot_change_it(open_page, locked):
    given = store.EntryInput("岚汐审计")
    revision = store.add_entry(locked.database, "company", given, author="王").revision
    page = open_page(f"/dictionaries/history/{revision}", url=locked.url)
    fill(page, name="auditor", password=locked.secrets["auditor"][0])
    leave_by(page, "登录")
    expect(page.locator(".changes")).to_contain_text("岚汐审计")
    assert page.locator("main form, main a[href^='/dictionaries?']").count() == 0


def test_no_page_is_wider_than_a_phone(new_page, add):
    entry = add("澜屿重工", full_name="澜屿重工集团股份有限公司", codes="609554", note="很长的备注" * 20)
    page = new_page("/dictionaries/import", locale="zh-CN", viewport=PHONE)
    upload(page, (LISTS / "typo.xlsx").read_bytes(), "typo.xlsx")
    paths = ("", "/new", f"/entries/{entry.id}", "/import", "/history", f"/history/{entry.version}")
    for address in (page.url, *(f"/dictionaries{path}" for path in paths)):
        page.goto(address)
        widths = page.evaluate("[...document.querySelectorAll('main, .flush')].map(each => each.scrollWidth)")
        assert max(widths) <= PHONE["width"], address


def test_she_confirms_a_renaming_then_undoes_all_but_a_later_edit(open_page, add, stored):
    add("旧汀化工", codes="609556")
    page = open_page("/dictionaries/import")
    upload(page, "股票代码,股票简称\n609556,澄岫新材\n609557,澄岫光电")
    expect(page.locator("#problems")).to_contain_text(re.compile("澄岫新材.*609556 是旧汀化工的", re.DOTALL))
    assert_wholly_chinese(page)
    page.get_by_label("已经更名").check()
    leave_by(page, "更新预览")
    leave_by(page, "导入")
    assert stored("澄岫新材").codes == ("609556",)
    add("澄岫光电", codes="609558")
    press(page, "撤销")
    leave_by(page, "只撤销其余词条")
    expect(page.get_by_role("status")).to_contain_text("有 1 个词条此后又被修改过，已保留")
    assert (stored("澄岫新材"), stored("澄岫光电").codes) == (None, ("609558",))
