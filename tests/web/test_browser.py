"""The main paths, end to end, in the Chromium on PATH."""

import json
import re
import shutil
from pathlib import Path

import openpyxl
from browsing import download, drop, leave_by, press, select
from playwright.sync_api import expect

from ner_system.evaluation.corpora import read_corpus
from ner_system.store.dictionaries import api as store

EXAMPLES = Path(__file__).parents[2] / "examples" / "filings"


def paste(page, text):
    page.goto("/documents")
    page.locator("[name=text]").fill(text)
    leave_by(page, "Extract")


def open_file(page, name, text):
    """Without storing it."""
    with page.expect_navigation():
        page.set_input_files(
            "[data-submit]", {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
        )


def test_read_a_filing(new_page):
    page = new_page("/documents")
    open_file(page, "notice.txt", (EXAMPLES / "notice.txt").read_text("utf-8"))
    expect(page.locator("h1")).to_have_text("第三届董事会第九次会议决议公告")
    panel, amount = page.locator("#panel"), page.locator("#text mark", has_text="2,860.45万元")
    amount.click()
    expect(panel).to_contain_text(re.compile("28,604,500 CNY.*money.figure-unit", re.DOTALL))

    page.locator("#listing button", has_text="苏州砚泊精密制造有限公司").click()
    expect(panel).to_contain_text(re.compile("Candidates that lost.*苏州.*LOCATION", re.DOTALL))
    page.get_by_role("tab", name="People").click()
    expect(page.locator("#listing button", has_text="欧阳建国")).to_contain_text("董事长")

    expect(amount).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")
    page.locator(".chip[data-label=PERCENT]").click()
    expect(amount).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    press(page, "Next entity")
    expect(page.locator("#text .current")).to_have_text("51%")
    with download(page, "Download xlsx").open("rb") as file:
        header, *rows = openpyxl.load_workbook(file).worksheets[0].values
    assert [row[header.index("text")] for row in rows] == ["51%", "18.5%"]


def test_add_a_selection_then_veto_it_then_undo(new_page):
    page = new_page("/documents")
    # Offsets must survive CRLF and characters beyond 16 bits.
    open_file(page, "a.txt", "𠮷𠮷。\r\n\r\n大家讨论了年终聚餐的安排。\r\n")
    select(page, "年终聚餐")
    panel, mark = page.locator("#panel"), page.locator("#text mark[data-label=WORK]")
    expect(panel.get_by_label("Word")).to_have_value("年终聚餐")
    panel.locator("[name=dictionary]").first.select_option("film")
    panel.locator("select[name=mode]").select_option("always")
    leave_by(page, "Add")
    expect(mark).to_have_text("年终聚餐")
    expect(page.get_by_role("status")).to_contain_text("always tagged WORK")

    panel.get_by_text("Veto it").click()
    leave_by(page, "Veto")
    expect(panel).to_contain_text("Not an entity")
    expect(mark).to_have_count(0)
    leave_by(page, "Undo")
    expect(mark).to_have_text("年终聚餐")


def test_correct_a_sentence_and_export_it_for_training(new_page, tmp_path):
    page = new_page()
    paste(page, "大家称赞了小松鼠的表现。")
    select(page, "小松鼠")
    page.get_by_text("Correct this sentence").click()
    page.locator("[name=label]").select_option("PERSON")
    leave_by(page, "Save correction")
    expect(page.locator("#text mark[data-label=PERSON]")).to_have_text("小松鼠")
    page.goto("/corrections")
    corpus = read_corpus(Path(shutil.copy(download(page, "Export as a corpus"), tmp_path / "fixes.jsonl")))
    assert [each.mentions for each in corpus.records if "小松鼠" in each.text] == [[(5, 8, "PERSON")]]
    page.on("dialog", lambda dialog: dialog.accept())
    press(page.get_by_role("row").filter(has_text="小松鼠"), "Remove")
    expect(page.get_by_text("小松鼠")).to_have_count(0)


def test_a_bad_upload_is_explained_in_place(new_page):
    page = new_page("/documents", locale="zh-CN")
    for data, says in ((b"%PDF-1.7\nbroken\n%%EOF", "已损坏"), (b" " * (2 << 20), "1 MB 的上限")):
        page.set_input_files(
            "[data-submit]", {"name": "a.pdf", "mimeType": "application/pdf", "buffer": data}
        )
        expect(page.get_by_role("alert")).to_contain_text(says)


def test_two_people_editing_one_entry(new_page, server):
    first = new_page("/dictionaries/new")
    first.get_by_label("Word").fill("岚屿生物")
    first.get_by_label("Stock code").fill("六")
    press(first, "Save")
    expect(first.get_by_role("alert")).to_contain_text("is not a stock code")
    first.get_by_label("Stock code").fill("609555")
    leave_by(first, "Save")
    first.get_by_role("searchbox").fill("609555")
    leave_by(first, "Search")
    first.get_by_role("link", name="岚屿生物").click()
    first.get_by_label("Note").fill("first")

    second = new_page(first.url, locale="zh-CN")
    second.get_by_label("备注").fill("second")
    leave_by(first, "Save")
    press(second, "保存")
    expect(second.get_by_role("alert")).to_contain_text(re.compile("您的修改尚未保存.*first", re.DOTALL))
    expect(second.get_by_label("备注")).to_have_value("second")
    assert [each.note for each in store.lookup(server.database, "岚屿生物")] == ["first"]

    second.reload()
    leave_by(second, "删除")
    assert store.lookup(server.database, "岚屿生物") == []


def test_import_with_a_preview_then_export_and_revert(new_page, server):
    page = new_page()
    paste(page, "大家参观了紫色农庄。")
    page.goto("/dictionaries/import?dictionary=place")
    drop(page, {"places.csv": "word,mode\n紫色农庄,always\n坏行,sometimes\n"})
    page.locator("[name=document]").select_option(index=1)
    leave_by(page, "Preview")
    expect(page.locator("#effects")).to_contain_text("LOCATION 紫色农庄")
    expect(page.get_by_text("row 3")).to_be_visible()
    assert store.lookup(server.database, "紫色农庄") == []
    page.get_by_label("Skip the bad rows").check()
    leave_by(page, "Import")

    page.get_by_role("link", name="Import and export").click()
    page.locator("[name=format]").select_option("txt")
    with page.expect_download() as started:
        press(page, "Download")
    assert "紫色农庄" in started.value.path().read_text("utf-8").split()

    page.get_by_role("link", name="History").click()
    page.get_by_role("row").filter(has_text="places.csv").get_by_role("link", name="Revert…").click()
    page.wait_for_load_state()
    leave_by(page, "Revert this revision")
    assert store.lookup(server.database, "紫色农庄") == []


def test_try_a_rule(new_page, client):
    client.post("/api/v1/extract", json={"text": "下降0.35个百分点"})
    page = new_page("/rules#percent.points")
    rule = page.locator("[id='percent.points']")
    expect(rule.locator("summary > span").nth(1)).to_have_text("1")
    expect(rule.get_by_text("Finds").first).to_be_visible()
    rule.get_by_role("textbox").fill("利率上调1.5个百分点，至5%。")
    press(rule, "Try")
    expect(rule.locator(".answer mark")).to_have_text(["1.5个百分点"])
    expect(rule.locator(".answer")).to_contain_text("1.5 pp")


def test_follow_a_hit_to_its_document_and_verify(new_page, client):
    text = "无关的段落。\n" * 900 + "罚款987万元，电话：010-55550100。"
    client.post("/api/v1/extract", json={"text": text, "source": "penalty.txt"})
    page = new_page("/audit")
    page.get_by_role("link", name="Hits").first.click()
    page.get_by_label("Document", exact=True).fill("penalty.txt")
    page.get_by_label("Least amount").fill("900万")
    page.get_by_label("Hide identity").check()
    leave_by(page, "Search")
    assert json.loads(download(page, "jsonl").read_bytes())["value"] == "9870000 CNY"
    assert "money.figure-unit" in download(page, "HTML report").read_text("utf-8")

    page.get_by_role("link", name="Chart by rule").click()
    page.locator(".chart").get_by_role("link", name="money.figure-unit").click()
    page.locator("#hits a.context").click()
    expect(page.locator("#text .current")).to_have_text("987万元")
    expect(page.locator("#text .current")).to_be_in_viewport()
    expect(page.locator("#panel")).to_contain_text("The rule as it was")
    assert "55550100" not in page.content()

    page.goto("/audit/verify")
    press(page, "Verify")
    expect(page.get_by_role("status")).to_contain_text("The chain is intact")
    page.get_by_role("textbox").fill("b" * 64)
    press(page, "Verify")
    expect(page.get_by_role("alert")).to_contain_text("The check failed")


def test_sign_in_in_chinese(new_page, locked):
    page = new_page("/rules", locked.url)
    page.get_by_role("link", name="中文").click()
    page.get_by_label("账号").fill("analyst")
    page.get_by_label("密码").fill("wrong")
    press(page, "登录")
    expect(page.get_by_role("alert")).to_have_text("账号或密码错误。")
    page.get_by_label("密码").fill(locked.secrets["analyst"].password)
    leave_by(page, "登录")
    expect(page.locator("h1")).to_have_text("规则")
    leave_by(page, "退出")
    expect(page.locator("h1")).to_have_text("登录")
