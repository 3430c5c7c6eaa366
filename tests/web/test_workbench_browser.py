"""The archive and the document page as an analyst meets them: in Chinese, on a small laptop."""

import re
from pathlib import Path

import openpyxl
import pytest
import sqlalchemy as sa
from browsing import LAPTOP, PHONE, ZOOMED, download, drop, leave_by, press, select
from playwright.sync_api import expect

from ner_system.store.database import open_database
from ner_system.web import accounts
from ner_system.web.settings import Settings

EXAMPLES = Path(__file__).parents[2] / "examples" / "filings"
NOTICE = (EXAMPLES / "notice.txt").read_text("utf-8")
# More amounts than a page of the list holds, and the one to find is the smallest.
REPORT = (
    "<h1>砚泊科技股份有限公司2024年年度报告</h1><p>主要会计数据</p><p>单位：元</p>"
    "<table><tr><td>项目<td>2024年<td>2023年"
    + "".join(
        f"<tr><td>{name}项余额<td>9,{900 - at},000.00<td>8,{900 - at},000.00"
        for at, name in enumerate("甲乙丙丁" * 9)
    )
    + "<tr><td>营业收入<td>1,234,567.89<td>1,000,000.00</table>"
    "<p>董事长林晓澄主持会议。总经理林晓澄作了报告。净利润减少500万元。每股派发现金红利0.35元。</p>"
)


@pytest.fixture(scope="module")
def office(new_database, serving):
    url = new_database()
    with open_database(url) as database:
        password = accounts.add_account(database, "li", ["analyst", "auditor"]).password
    with serving(Settings(db=url, workers=1, max_upload=1)) as server:
        server.password = password
        yield server


def sign_in(page, office):
    page.get_by_label("账号").fill("li")
    page.get_by_label("密码").fill(office.password)
    leave_by(page, "登录")


@pytest.fixture
def open_page(new_page, office):
    def run(path, viewport=LAPTOP):
        page = new_page(path, office.url, "zh-CN", viewport=viewport, timezone_id="Asia/Shanghai")
        page.on("dialog", lambda dialog: dialog.accept())
        sign_in(page, office)
        return page

    return run


def paste(page, text):
    page.locator("[name=text]").fill(text)
    leave_by(page, "识别")


def open_report(page):
    with page.expect_navigation():
        page.set_input_files(
            "[data-submit]", {"name": "年报.html", "mimeType": "text/html", "buffer": REPORT.encode()}
        )


def sheets(path):
    with path.open("rb") as file:
        return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(file)}


def assert_wholly_chinese(place):
    text = re.sub(
        r"nersys|English|PDF|Word|HTML|Markdown|Excel|MB|CSV|JSON|\.?(?:zip|txt|pdf|xlsx|html)|\bli\b",
        "",
        place.inner_text(),
    )
    assert re.findall(r"[A-Za-z]{2,}|--", text) == []


def test_files_dropped_on_any_page_are_all_kept_found_downloaded_and_removed(open_page, tmp_path):
    page = open_page("/rules")
    files = {f"第{number}份.txt": f"罚款{number}万元。" for number in range(1, 52)}
    with page.expect_navigation():
        drop(
            page,
            {**files, "决议.txt": NOTICE, "坏.pdf": "%PDF-1.7\nbroken\n%%EOF", "大.txt": " " * (2 << 20)},
        )
    expect(page.get_by_text("直到您将其删除").first).to_be_visible()
    expect(page.locator("#work progress")).to_be_visible()
    assert_wholly_chinese(page.locator("body"))
    page.close()

    page = open_page("/archive")
    expect(page.locator("#kinds")).to_contain_text(re.compile(r"文档 52\s+失败 2"))
    expect(page.locator("#work progress")).to_have_count(0)
    expect(page.locator(".archived tbody tr")).to_have_count(50)
    page.get_by_role("link", name="下一页").click()
    expect(page.locator(".archived tbody tr")).to_have_count(2)
    book = sheets(download(page, "下载工作簿"))
    assert (len(book["文档"]), len(book["失败"]), book["实体"][0][0]) == (53, 3, "文件")

    page.get_by_role("link", name="查看原因").click()
    expect(page.get_by_role("row").filter(has_text="坏.pdf")).to_contain_text("损坏")
    expect(page.get_by_role("row").filter(has_text="大.txt")).to_contain_text("1 MB 的上限")
    assert_wholly_chinese(page.locator("body"))

    page.goto("/archive")
    page.get_by_role("searchbox").fill("609876.SH")
    leave_by(page, "查询")
    time = page.locator(".archived time")
    assert (int(time.inner_text()[11:13]) - int(time.get_attribute("datetime")[11:13])) % 24 == 8
    press(page, "删除勾选的")
    expect(page.get_by_role("alert")).to_contain_text("请先勾选")
    page.get_by_label("决议.txt").check()
    leave_by(page, "删除勾选的")
    page.goto("/archive")
    leave_by(page, "删除全部 51 项")
    expect(page.get_by_text("您的档案还是空的")).to_be_visible()

    (tmp_path / "年报" / "子目录").mkdir(parents=True)
    (tmp_path / "年报" / "子目录" / "决议.txt").write_text(NOTICE, "utf-8")
    (tmp_path / "年报" / "Thumbs.db").write_text("clutter")
    page.set_input_files("[webkitdirectory]", tmp_path / "年报")
    expect(page.locator("h1")).to_have_text("第三届董事会第九次会议决议公告")  # a single file opens
    expect(page.locator(".facts").first).to_contain_text("年报/子目录/决议.txt")


def test_the_lists_search_and_page_and_explain(open_page):
    page = open_page("/documents")
    open_report(page)
    items, panel, search = (
        page.locator("#listing .items button"),
        page.locator("#panel"),
        page.get_by_role("searchbox"),
    )
    page.get_by_role("tab", name="金额").click()
    expect(page.locator("#listing .pager")).to_contain_text("1 / 2")
    expect(items.filter(has_text="营业收入")).to_have_count(0)
    press(page, "下一页")
    expect(items.filter(has_text="下降 5,000,000 人民币")).to_have_count(1)
    expect(items.filter(has_text="0.35 人民币/股")).to_have_count(1)
    search.fill("营业收入 2024")
    expect(items).to_have_text([re.compile(r"1,234,567.89 人民币\s+营业收入 · 2024年")])
    items.click()
    expect(page.locator("#text .current")).to_be_in_viewport()
    expect(panel).to_contain_text(re.compile("见表格的说明 单位：元.*单元格中的数字", re.DOTALL))
    assert_wholly_chinese(panel)

    page.get_by_role("tab", name="人物").click()
    expect(items.filter(has_text="林晓澄")).to_contain_text("董事长 · 总经理")
    items.filter(has_text="林晓澄").click()
    expect(panel.locator("dl")).to_contain_text(re.compile(r"职务\s*董事长\s+见前文 董事长"))
    assert_wholly_chinese(panel)
    header = next(iter(sheets(download(page, "下载 xlsx")).values()))[0]
    assert "类别" in header and not any(name.isascii() for name in header)

    page.get_by_role("tab", name="要点").click()
    items.filter(has_text="营业收入 · 2023").click()
    expect(page.locator("#text .current")).to_have_text("1,000,000.00")
    assert_wholly_chinese(page.locator("#listings"))
    header, *rows = next(iter(sheets(download(page, "下载 Excel")).values()))
    assert [row[header.index("金额")] for row in rows] == [1234567.89, 1000000]

    page.get_by_role("tab", name="表格").click()
    expect(items).to_have_text([re.compile("38 行 3 列")])
    items.click()
    expect(page.locator("#text td").first).to_be_in_viewport()
    index, table = sheets(download(page, "下载 Excel")).values()
    assert table[-1] == ("营业收入", 1234567.89, 1000000) and not index[0][0].isascii()


@pytest.mark.parametrize("size", [LAPTOP, {"width": 683, "height": 600}, ZOOMED, PHONE])
def test_the_list_and_the_buttons_stay_in_sight(open_page, size):
    page = open_page("/documents", size)
    paste(page, NOTICE)
    page.locator("#listing .items button", has_text="苏州砚泊精密制造有限公司").click()
    for caption in ("加入词典", "否决该词", "更正本句"):
        expect(page.get_by_text(caption)).to_be_in_viewport(ratio=0.9)
    expect(page.locator("#text .current")).to_be_in_viewport()
    assert page.locator("#listing .items").bounding_box()["height"] > 80
    page.get_by_text("否决该词").click()
    expect(page.get_by_role("button", name="否决", exact=True)).to_be_in_viewport(ratio=0.9)
    if size is PHONE:
        for path in (page.url, "/archive", "/documents", "/corrections", "/rules", "/dictionaries", "/audit"):
            page.goto(path)
            assert page.evaluate("document.documentElement.scrollWidth") == size["width"], path


def test_entries_change_a_corrected_sentence_and_an_amount_says_why_not(open_page):
    page = open_page("/documents")
    paste(page, "大家称赞了小松鼠和蓝莓派，奖金为300元。")
    panel = page.locator("#panel")
    select(page, "小松鼠")
    panel.get_by_text("更正本句").click()
    panel.locator("[name=label]").select_option("PERSON")
    leave_by(page, "保存更正")
    expect(panel).to_contain_text("li 更正过本句")
    panel.get_by_text("否决该词").click()
    leave_by(page, "否决")
    expect(page.locator("#text mark", has_text="小松鼠")).to_have_count(0)

    select(page, "蓝莓派")
    expect(panel.locator("h2")).to_have_text("蓝莓派")
    panel.locator(".action").first.evaluate("details => details.open = true")
    panel.locator("[name=dictionary]").first.select_option("film")
    leave_by(page, "添加")
    expect(page.locator("#text mark[data-label=WORK]")).to_have_text("蓝莓派")

    page.locator("#text mark", has_text="300元").click()
    expect(panel.locator("h2")).to_have_text("300元")
    panel.get_by_text("更正本句", exact=True).click()
    press(page, "保存更正")
    expect(page.get_by_role("alert")).to_contain_text("更正只能改动名称")
    leave_by(page, "删除这条更正")
    expect(panel.locator("h2")).to_have_text("300元")
    expect(panel).not_to_contain_text("更正过本句")


def test_an_entry_wins_over_the_models_guess(open_page):
    """Any model finds this company. Here the words are to be a film title, so its guess is wrong."""
    page = open_page("/documents")
    paste(page, "公司与苏州青屿环保设备有限公司签订了合同。")
    panel = page.locator("#panel")
    page.locator("#text mark[data-label=COMPANY]", has_text="青屿").click()
    expect(panel.locator(".evidence .pill").first).to_have_text("模型")
    panel.get_by_text("加入词典").click()
    panel.locator("[name=dictionary]").first.select_option("film")
    panel.locator("select[name=mode]").select_option("always")
    leave_by(page, "添加")
    expect(page.locator("#text mark[data-label=WORK]")).to_have_text("苏州青屿环保设备有限公司")
    expect(panel.locator(".loser", has_text="模型").first).to_contain_text("公司")


def test_pasted_text_survives_a_language_switch_a_restart_and_a_new_sign_in(open_page, office):
    def restart():
        """All that a restart does to a page: its documents are forgotten."""
        for key in office.service.documents.of("li"):
            office.service.documents.discard(key)

    def expire_sign_ins():
        with office.database.write() as connection:
            connection.execute(sa.text("UPDATE account_sessions SET expires_at = '2000'"))

    page, text = open_page("/documents"), "还没提交的文本，金额为77万元。"
    page.locator("[name=text]").fill(text)
    for language in ("English", "中文"):
        with page.expect_navigation():
            page.get_by_role("link", name=language).click()
        expect(page.locator("[name=text]")).to_have_value(text)

    expire_sign_ins()
    leave_by(page, "识别")
    sign_in(page, office)
    expect(page.locator("[name=text]")).to_have_value(text)
    page.locator("[name=form_token]").evaluate_all(
        "all => all.forEach(it => it.value = 'from before a restart')"
    )
    leave_by(page, "识别")
    expect(page.locator("#listing")).to_contain_text("本文档中没有")

    restart()
    page.locator("#text mark", has_text="77万元").click()
    expect(page.locator("#panel")).to_contain_text("770,000 人民币")

    page.get_by_text("加入词典").click()
    page.locator("[name=full_name]").fill("写了一半")
    expire_sign_ins()
    leave_by(page, "添加")
    sign_in(page, office)
    expect(page.locator("[name=full_name]")).to_have_value("写了一半")
    leave_by(page, "退出")
    assert page.evaluate("sessionStorage.length") == 0
