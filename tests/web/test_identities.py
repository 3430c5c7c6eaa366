"""The pages and the API for companies and people."""

import io

import openpyxl
import pytest
from browsing import LAPTOP, PHONE, download, leave_by
from playwright.sync_api import expect

from ner_system.web.api import identities, shapes

NEW, OLD, PLAIN = "苏州枕溪精密股份有限公司", "苏州枕溪电器股份有限公司", "苏州枕溪精密有限公司"


def report(year, name, revenue, body=""):
    def table(*rows):
        return "<table>" + "".join("<tr><td>" + row.replace("|", "<td>") for row in rows) + "</table>"

    page = (
        f"<p>证券代码：688992 证券简称：枕溪股份<h1>{name}</h1><p>{year}年年度报告<p>本报告内容真实。{body}"
    )
    page += "<p>合并利润表<p>单位：万元" + table(f"项目|{year}年度", f"营业收入|{revenue}")
    page += "<p>前10名股东持股情况" + table("股东名称|持股比例|持股数量", f"林晓澄|40.00%|{year * 1000:,}")
    page += "<p>董事、监事和高级管理人员情况"
    page += table("姓名|职务|任职状态", "林晓澄|董事长|现任", "周砚秋|监事|现任")
    return f"枕溪{year}.html", page


FILES = (
    report(2022, OLD, "1,200.50"),
    report(2023, NEW, "34,000.00", f"{NEW}（原名{OLD}）。"),
    ("枕溪&lt;合同.txt", f"公司与{PLAIN}签订了合同。"),
)


@pytest.fixture(scope="module")
def filled(server):
    with server.client() as client:
        client.upload(*FILES)
        yield client
        for each in client.archived(text="枕溪").values():
            client.delete(f"/api/v1/archive/documents/{each['key']}")


def test_the_api(filled):
    def get(path, shape):
        answer = filled.get(f"/api/v1/names{path}").json()
        shape.model_validate(answer)
        return answer

    assert get("?text=枕溪", shapes.Page[identities.Identity])["total"] == 2
    assert get("/688992.SH", identities.Identity)["name"] == NEW
    assert get(f"/{OLD}/filings?limit=1", shapes.Page[identities.Appearance])["total"] == 2
    facts = get("/枕溪股份/facts", identities.Facts)["facts"]
    assert {it["value"] for it in facts if it["kind"] == "figure"} == {"12005000 CNY", "340000000 CNY"}
    book = openpyxl.load_workbook(io.BytesIO(filled.get(f"/api/v1/names/{NEW}/facts?format=xlsx").content))
    assert next(book.active.values)[3:] == ("2022", "2023")
    assert PLAIN in str(get("/pairs", shapes.Page[identities.Pair]))

    judging = {"action": "join", "name": PLAIN, "other": NEW, "reason": "改制"}
    number = filled.post("/api/v1/names/judgements", json=judging).json()["number"]
    assert get(f"/{PLAIN}", identities.Identity)["filings"] == 3
    assert get("/judgements", shapes.Page[identities.Judgement])["items"][0]["reason"] == "改制"
    assert [filled.post(f"/api/v1/names/judgements/{number}/undo").status_code for _ in range(2)] == [
        201,
        409,
    ]
    assert filled.get("/api/v1/names/无此公司").status_code == 404


def test_an_account_learns_nothing_from_anothers_documents(signed_in):
    analyst, other, auditor = (signed_in[role] for role in ("analyst", "client", "auditor"))
    analyst.upload(("枕溪更名.txt", f"{NEW}（原名{OLD}）与{PLAIN}签约。"))
    other.upload(("枕溪合同.txt", f"公司与{OLD}签订了合同。"))
    analyst.post(
        "/api/v1/names/judgements", json={"action": "part", "name": NEW, "other": PLAIN, "reason": "密"}
    )
    seen = other.get(f"/api/v1/names/{OLD}").json()
    assert (seen["name"], seen["filings"], seen["links"]) == (OLD, 1, [])
    assert other.get("/api/v1/names/judgements").json()["total"] == 0
    assert (
        NEW
        not in other.get(f"/names/{OLD}").text + other.get("/names").text + other.get("/names/review").text
    )
    assert auditor.get(f"/api/v1/names/{OLD}").json()["filings"] == 2
    page = auditor.get(f"/names/{OLD}").text
    assert "/audit/documents/" in page and "/names/judgements" not in page
    for client in (analyst, other):
        for each in client.archived(text="枕溪").values():
            client.delete(f"/api/v1/archive/documents/{each['key']}")
    assert auditor.get("/api/v1/names?text=枕溪").json()["total"] == 0


def test_a_companys_page_in_chinese(filled, new_page):
    page = new_page("/names", locale="zh-CN", viewport=LAPTOP)
    page.get_by_role("searchbox").fill("688992")
    leave_by(page, "查询")
    expect(page.locator("h1")).to_contain_text(NEW)
    expect(page.locator(".bars rect")).to_have_count(2)
    expect(page.locator(".bars")).to_be_in_viewport(ratio=1)
    expect(page.locator("#facts")).to_contain_text("2,023,000")
    expect(page.locator("main")).to_contain_text(f"{OLD} 已更名为 {NEW}")
    assert (
        openpyxl.load_workbook(io.BytesIO(download(page, "下载工作簿").read_bytes())).active["A2"].value
        == "营业收入"
    )
    company = page.url

    page.get_by_role("link", name="12,005,000", exact=True).click()
    expect(page.locator("#panel h2")).to_have_text("1,200.50")
    page.goto(company)
    page.locator("#page + ul a").first.click()
    page.get_by_role("link", name="查看提到该名称的全部文件").click()
    page.locator("#facts").get_by_role("link", name="周砚秋").click()
    expect(page.locator("#facts")).to_contain_text("监事")

    page.goto(company)
    page.locator("#review + ul").get_by_label("理由").fill("工商登记")
    leave_by(page, "是同一个")
    expect(page.locator("#page + ul")).to_contain_text("枕溪&lt;合同.txt")
    with page.expect_navigation():
        page.get_by_role("status").get_by_role("button", name="撤销").click()
    expect(page.locator("#page + ul li")).to_have_count(2)
    with page.expect_navigation():
        page.locator("#names + ul li", has_text="已更名为").get_by_role("button", name="拆分").click()
    expect(page.get_by_role("status")).to_contain_text("拆分")
    expect(page.locator("#page + ul li")).to_have_count(1)
    page.get_by_label("与另一名称或代码合并").fill("无此公司")
    page.get_by_role("button", name="合并").click()
    expect(page.get_by_role("alert")).to_have_text("已记录的文件中没有“无此公司”。")
    page.goto("/names/history")
    with page.expect_navigation():
        page.get_by_role("button", name="撤销").click()

    page.set_viewport_size(PHONE)
    for path in ("/names", "/names/review", "/names/history", company):
        page.goto(path, wait_until="networkidle")
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], path
