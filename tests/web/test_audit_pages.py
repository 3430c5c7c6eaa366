"""The audit pages as a regulator meets them: in Chinese, on a small laptop, in Shanghai."""

import csv
import io
import re
from datetime import datetime, timedelta
from pathlib import Path

import lxml.html
import pytest
from playwright.sync_api import expect

import ner_system.audit
from ner_system.audit import export, runs
from ner_system.audit.purge import find_copies, purge
from ner_system.audit.recorder import user_name
from ner_system.store.database import open_database
from ner_system.web import accounts
from ner_system.web.language import chinese
from ner_system.web.settings import Settings

NOTICE = (
    "证券代码：688999 证券简称：砚泊科技\n砚泊科技股份有限公司关于对外投资的公告\n"
    "公司支付2亿元，另付2亿日元。净利润为-12.5亿元，预计收入0.8—1.5亿元，手续费300元。\n"
    "住所：浙江省杭州市西湖区文三路90号。董事长林晓澄的电话：13800138000。\n"
    "砚泊科技股份有限公司董事会\n2024年3月5日\n"
)
UPLOADS = (
    ("li", "砚泊公告.txt", NOTICE),
    ("wang", "副本.txt", NOTICE),
    ("li", "无日期.txt", "栖屿物流借款3亿元。"),
    ("li", "改动.txt", "澄禾农业借款500万元。"),
    ("li", "清除.txt", "这份文件要清除，金额9万元。"),
    ("li", "损坏.pdf", "%PDF-1.4"),
)


@pytest.fixture(scope="module")
def recorded(new_database, serving):
    """A server with accounts that has recorded the uploads, and purged one."""
    url = new_database()
    roles = {"li": "analyst", "wang": "client", "zhao": "auditor"}
    with open_database(url) as database:
        secrets = {name: accounts.add_account(database, name, [role]) for name, role in roles.items()}
    with serving(Settings(db=url, workers=1, record=True)) as started:
        started.records, started.password = {}, secrets["zhao"].password
        for account, name, text in UPLOADS:
            with started.client(headers={"Authorization": f"Bearer {secrets[account].token}"}) as client:
                answer = client.post("/api/v1/extract/file", files={"file": (name, text.encode())})
            started.records[name] = answer.headers.get("Nersys-Record")
        purge(started.database, find_copies(started.database, "清除.txt"), "审计员", "法院裁定第十七号")
        yield started


@pytest.fixture
def visit(new_page, recorded):
    def open_page(path, width=1280, height=600):
        size = {"width": width, "height": height}
        page = new_page(path, recorded.url, "zh-CN", viewport=size, timezone_id="Asia/Shanghai")
        page.get_by_label("账号").fill("zhao")
        page.get_by_label("密码").fill(recorded.password)
        page.get_by_role("button", name="登录").click()
        page.wait_for_url(f"{recorded.url}/audit**")
        return page

    return open_page


def search(page, **fields):
    for caption, value in fields.items():
        page.get_by_label(caption, exact=True).fill(value)
    with page.expect_navigation():
        page.get_by_role("button", name="查询").click()
    return page.locator("#hits a.context mark").all_inner_texts()


def download(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button, exact=True).click()
    return started.value.path().read_text("utf-8-sig")


def english_in(text):
    """Words, but for acronyms, hashes, file types, users and the product's name."""
    words = set(map(str.lower, re.findall(r"(?<![a-z0-9])[A-Za-z][a-z]{2,}(?![a-z0-9])", text)))
    return words - {
        "nersys",
        "www",
        "txt",
        "pdf",
        "csv",
        "xlsx",
        "jsonl",
        "parquet",
        "wang",
        "zhao",
        user_name(),
    }


def test_amounts_dates_and_parts_of_names(visit):
    page = visit("/audit/hits")
    assert search(page, 金额下限="一亿") == ["2亿元", "-12.5亿元", "0.8—1.5亿元", "3亿元"]
    expect(page.locator(".left-out")).to_contain_text("1 笔其他币种")
    assert len(search(page, 公告日期自="2024-01-01")) == 3
    expect(page.locator(".left-out")).to_contain_text("1 份公告没有日期")
    assert not english_in(page.locator("main").inner_text())

    search(page, 金额上限="很多")
    expect(page.get_by_role("alert")).to_contain_text("“很多”不是金额")
    expect(page.get_by_label("金额上限")).to_be_focused()
    expect(page.get_by_label("金额下限")).to_have_value("一亿")
    page.goto("/audit/hits")
    assert "砚泊科技股份有限公司" in search(page, 名称="688999.SH", 文档="砚泊公")


def test_exports_take_the_form_as_it_stands_and_are_chinese(visit, recorded):
    page = visit("/audit/hits")
    assert "13800138000" in download(page, "csv")
    page.get_by_label("隐藏身份证号和电话").check()
    exported, report = download(page, "csv"), download(page, "HTML 报告")
    assert "13800138000" not in exported + report
    assert not english_in(exported)
    assert {"金额", "电话"} <= {row["类别"] for row in csv.DictReader(io.StringIO(exported))}

    body = lxml.html.fromstring(report).body
    for source in body.xpath("//pre | //code"):  # the rules' own text and file names
        source.drop_tree()
    assert not english_in(body.text_content())
    started = datetime.fromisoformat(runs.get_run(recorded.database, 1).started) + timedelta(hours=8)
    assert f"{started:%Y-%m-%d %H:%M} UTC+08:00" in report


def test_each_count_of_the_chart_is_that_of_its_list(visit):
    page = visit("/audit/chart")
    assert not english_in(page.locator("main").inner_text())
    links = page.locator(".chart td.number a").evaluate_all("all => all.map(it => [it.href, it.textContent])")
    assert len(links) > 5
    for address, count in links:
        assert f"共 {count} 条" in page.request.get(address, headers={"Accept-Language": "zh"}).text()


def test_a_run_shows_its_senders_its_purge_and_its_revision(visit, recorded):
    page = visit("/audit/runs/1")
    receipts = [
        row.split()[0] + row.split()[-1] for row in page.locator("#receipts tbody tr").all_inner_texts()
    ]
    assert receipts == [name + account for account, name, _ in reversed(UPLOADS)]
    expect(page.locator("#purges + .card")).to_contain_text(
        re.compile("清除.txt.*审计员.*法院裁定第十七号", re.S)
    )
    started = datetime.fromisoformat(runs.get_run(recorded.database, 1).started) + timedelta(hours=8)
    expect(page.locator("time").first).to_have_text(f"{started:%Y-%m-%d %H:%M}")
    assert not english_in(page.locator("main").inner_text())
    page.get_by_role("link", name="词典版本 1").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("词典版本 1")
    page.goto(f"/audit/documents/{recorded.records['清除.txt']}")
    expect(page.locator("main")).to_contain_text("法院裁定第十七号")


@pytest.mark.parametrize(("width", "height"), [(1024, 600), (390, 700)])
def test_hits_are_in_sight_on_a_small_screen(visit, width, height):
    page = visit("/audit/hits", width, height)
    expect(page.locator("#hits a.context").nth(3 if width > 400 else 1)).to_be_in_viewport()
    assert page.locator("#hits").bounding_box()["width"] <= width
    for path in ("/audit/hits", "/audit/chart", "/audit", "/audit/runs/1", "/audit/verify"):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path


def test_verification_lists_every_altered_document_and_each_says_so(visit, recorded):
    numbers = [recorded.records[name] for name in ("无日期.txt", "改动.txt")]
    alter = f"UPDATE audit_hits SET hits = hits {{}} 1 WHERE record IN ({', '.join(numbers)})"
    with recorded.database.write() as connection:
        connection.exec_driver_sql("DROP TRIGGER audit_hits_no_update")
        connection.exec_driver_sql(alter.format("+"))
    try:
        page = visit("/audit/verify")
        page.get_by_role("button", name="开始校验").click()
        expect(page.locator(".problems li")).to_contain_text(["无日期.txt", "改动.txt"])
        assert not english_in(page.locator("main").inner_text())
        page.get_by_role("link", name="打开文档").last.click()
        expect(page.get_by_role("alert")).to_contain_text("这条记录被改动过")
        expect(page.get_by_role("alert")).to_be_in_viewport()
        page.goto(f"/audit/documents/{recorded.records['副本.txt']}")
        expect(page.get_by_role("alert")).to_have_count(0)
        expect(page.locator("main")).to_contain_text(re.compile(r"提交人\s+wang.*li", re.S))
    finally:
        with recorded.database.write() as connection:
            connection.exec_driver_sql(alter.format("-"))


def test_the_report_and_the_columns_have_their_chinese():
    source = (Path(ner_system.audit.__file__).parent / "templates" / "report.html").read_text("utf-8")
    assert set(re.findall(r'\b_\("(.*?)"[,)]', source)) == set(chinese()["report"])
    assert len({chinese()["columns"][name] for name in export.COLUMNS}) == len(export.COLUMNS)
