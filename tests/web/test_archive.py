"""Archives through the API and the pages' forms."""

import io
import shutil
import zipfile
from pathlib import Path, PurePosixPath

import openpyxl
import pypdfium2 as pdfium
import pytest
import sqlalchemy as sa
from hypothesis import given, settings
from hypothesis import strategies as st

from ner_system.audit import tables
from ner_system.audit.verify import verify
from ner_system.batch import planner
from ner_system.corrections import list_corrections
from ner_system.errors import NersysError
from ner_system.locations import data_folder
from ner_system.readers.pdf import ocr
from ner_system.store.database import open_database
from ner_system.web import accounts
from ner_system.web.api import archive as shapes
from ner_system.web.archive import index, reading
from ner_system.web.archive.uploads import safe_path
from ner_system.web.settings import Settings

TESTS = Path(__file__).parents[1]
NOTICE = (TESTS.parent / "examples" / "filings" / "notice.txt").read_text("utf-8")
API = "/api/v1/archive"
SECRET = "未公开的收购价为4,321万元。"
PAGE_OF_TEXT = b"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj 2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 400 200]/Contents 4 0 R
/Resources<</Font<</F <</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length 40>> stream
BT /F 24 Tf 100 100 Td (2024-03-05) Tj ET
endstream endobj trailer <</Root 1 0 R>>
%%EOF"""
REPORT = (
    "<h1>砚泊科技股份有限公司2024年年度报告</h1><p>主要会计数据</p><p>单位：万元</p>"
    "<table><tr><td>项目<td>2024年<td>2023年<tr><td>营业收入<td>1,234.56<td>1,000.00</table>"
)


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


def sheets(response):
    assert response.status_code == 200, response.text
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(io.BytesIO(response.content))}


def stored_copies(database, sha256):
    query = sa.select(sa.func.count()).select_from(tables.contents)
    query = query.join(tables.records, tables.records.c.number == tables.contents.c.record)
    with database.read() as connection:
        return connection.scalar(query.where(tables.records.c.sha256 == sha256))


def waiting_files():
    return [path for path in (data_folder() / "uploads").rglob("*") if path.is_file()]


@pytest.fixture(scope="module")
def team(new_database, serving):
    """Two analysts and an auditor. 李 has uploaded a folder with a zip, and 王 one of the same files."""
    url = new_database()
    with open_database(url) as database:
        roles = {"li": "analyst", "wang": "analyst", "zhao": "auditor"}
        secrets = {name: accounts.add_account(database, name, [role]) for name, role in roles.items()}
    with serving(Settings(db=url, workers=1, max_upload=1, max_documents=30)) as server:
        for name, (password, token) in secrets.items():
            setattr(server, name, client := server.client(headers={"Authorization": f"Bearer {token}"}))
            client.submit("/sign-in", name=name, password=password)
        server.upload = server.li.upload(
            ("2024/决议.txt", NOTICE),
            ("2024/决议.txt", "同名的另一份：罚款30万元。"),
            ("2024/.DS_Store", "clutter"),
            ("../../秘密.txt", SECRET),
            ("清除.txt", "将被清除的金额是55万元。"),
            ("[旧]包.zip", zipped({"内/甲.txt": "甲方支付100元。", "坏.pdf": b"%PDF-1.7\nbroken\n%%EOF"})),
            ("年报.html", REPORT),
            ("行.jsonl", '{"id": "a", "text": "一年"}\n{"id": "b", "text": "5%"}\n'),
            ("大.txt", b" " * (2 << 20)),
        )
        server.wang.upload(("秘密.txt", SECRET))
        server.first_listed = server.li.archived(), server.li.archived(failed=True)
        yield server


def test_every_file_is_listed_as_a_document_or_with_its_cause(team):
    documents, failures = team.first_listed
    assert shapes.Upload.model_validate(team.upload).state == "finished"
    assert (team.upload["documents"], team.upload["failures"]) == (8, 2)
    assert set(documents) == {
        *(
            "2024/决议.txt",
            "2024/决议 (2).txt",
            "秘密.txt",
            "清除.txt",
            "[旧]包.zip!内/甲.txt",
            "行.jsonl",
            "年报.html",
        )
    }
    notice = shapes.ArchivedDocument.model_validate(documents["2024/决议.txt"])
    assert (notice.issuer, notice.stock_code) == ("杭州澜芯科技股份有限公司", "609876")
    codes = {source: each["error"]["code"] for source, each in failures.items()}
    assert codes == {"[旧]包.zip!坏.pdf": "damaged", "大.txt": "too_large"}
    page = team.li.get("/archive?failed=true", headers={"Accept-Language": "zh"}).text
    assert "损坏" in page and "1 MB 的上限" in page
    assert waiting_files() == []


@pytest.mark.parametrize("text", ["澜芯", "609876.SH", "ＳＨ609876", "董事会 2024/"])
def test_the_list_is_searched_by_parts(team, text):
    assert list(team.li.archived(text=text)) == ["2024/决议.txt"]
    assert team.li.archived(text="%") == {}


def test_the_workbook_holds_every_document_in_her_language(team):
    english = sheets(team.li.get(f"{API}/workbook"))
    header, *rows = english["entities"]
    assert len(rows) == sum(row[-2] for row in english["documents"][1:]) > 30
    assert 28604500 in [row[header.index("amount")] for row in rows]
    assert len(english["failures"]) == 3

    chinese = sheets(team.li.get("/archive/workbook?text=决议.txt", headers={"Accept-Language": "zh"}))
    assert [row[0] for row in chinese["文档"]] == ["文件", "2024/决议.txt"]
    assert not any(name.isascii() for title, rows in chinese.items() for name in (title, *rows[0]))
    assert "金额" in [row[chinese["实体"][0].index("类别")] for row in chinese["实体"]]
    assert "entities" not in sheets(team.li.get(f"{API}/workbook?entities=false"))


def test_facts_and_tables_come_as_json_and_as_sheets(team):
    address = f"{API}/documents/{team.li.archived()['年报.html']['key']}"
    text, facts = team.li.get(address).json()["text"], team.li.get(f"{address}/facts").json()
    first = shapes.Facts.model_validate(facts).facts[0]
    assert (first["item"], first["period"], first["value"]) == ("revenue", "2024", "12345600 CNY")
    assert text[first["evidence"][0]["start"] : first["evidence"][0]["end"]] == "1,234.56"
    for path in (f"{address}/facts?format=xlsx", f"{API}/workbook"):
        header, *rows = sheets(team.li.get(path))["figure"]
        assert [row[header.index("amount")] for row in rows] == [12345600, 10000000]
    [table] = map(shapes.Table.model_validate, team.li.get(f"{address}/tables").json())
    assert (table.unit, table.cells[-2].number) == ("单位：万元", "1234.56")
    assert len(sheets(team.li.get(f"{address}/tables?format=xlsx"))) == 2


def test_an_archive_is_its_owners_alone(team):
    key, upload = team.li.archived()["2024/决议.txt"]["key"], team.upload["id"]
    paths = [f"{API}/documents/{key}", f"{API}/uploads/{upload}", f"/documents/{key}"]
    paths += [
        f"/documents/{key}/{rest}" for rest in ("download", "list", "facts", "tables", "span?start=0&end=2")
    ]
    for path in paths:
        assert (team.li.get(path).status_code, team.wang.get(path).status_code) == (200, 404), path
    assert team.wang.delete(f"{API}/documents/{key}").status_code == 404
    team.wang.submit("/archive/remove", key=key)
    assert team.li.get(paths[0]).status_code == 200
    assert list(team.wang.archived()) == ["秘密.txt"]
    assert len(sheets(team.wang.get(f"{API}/workbook"))["documents"]) == 2
    runs = team.zhao.get("/api/v1/audit/runs").json()["items"]
    assert {run["by"] for run in runs if run["command"] == "batch"} == {"li", "wang"}


def test_removing_takes_every_copy_of_hers_and_no_other(team):
    hers = team.li.archived()["秘密.txt"]
    address = f"/documents/{hers['key']}"
    team.li.submit(f"{address}/corrections", start=0, end=3, label="PERSON")
    team.li.submit(f"{address}/entries", start=4, end=7, word="收购价", dictionary="film", mode="always")
    assert "WORK" in [each["label"] for each in team.li.get(f"{API}{address}").json()["entities"]]
    assert stored_copies(team.database, hers["sha256"]) == 3  # it was extracted again
    assert team.li.delete(f"{API}{address}").status_code == 200
    assert stored_copies(team.database, hers["sha256"]) == 1
    assert list_corrections(team.database).total == 0
    assert team.li.get(address).status_code == 404 and "秘密.txt" not in team.li.archived()
    assert (
        team.wang.get(f"{API}/documents/{team.wang.archived()['秘密.txt']['key']}").json()["text"] == SECRET
    )
    assert verify(team.database).ok


def test_a_purge_takes_the_document_out_and_keeps_it_out(team, cli):
    purged = team.li.archived()["清除.txt"]
    assert team.li.get(f"/documents/{purged['key']}").status_code == 200
    assert cli("audit", "purge", purged["sha256"], "--yes", "--db", team.database.url).exit_code == 0
    assert team.li.get(f"/documents/{purged['key']}").status_code == 404
    assert "清除.txt" not in team.li.archived()

    # The other two: a file sent again is one document, and a mended one leaves the failures.
    team.li.upload(("清除.txt", "将被清除的金额是55万元。"), ("2024/决议.txt", NOTICE), ("大.txt", "小了。"))
    assert stored_copies(team.database, purged["sha256"]) == 0
    failures = team.li.archived(failed=True)
    assert failures["清除.txt"]["error"]["code"] == "purged" and "大.txt" not in failures
    assert team.li.get(f"{API}/documents", params={"text": "决议.txt"}).json()["total"] == 1


def test_all_documents_are_brought_up_to_date(team):
    team.li.post(
        "/api/v1/dictionaries/entries", json={"dictionary": "film", "word": "甲方", "mode": "always"}
    )
    assert "Update all now" in team.li.get("/archive").text
    team.li.submit("/archive/update")
    team.service.updater._threads["li"].join()
    assert "Update all now" not in team.li.get("/archive").text
    assert "甲方" in [row[6] for row in sheets(team.li.get(f"{API}/workbook"))["entities"]]


def test_limits_are_refused_before_anything_is_stored(team):
    def refusal(*files):
        response = team.wang.post(f"{API}/uploads", files=[("file", each) for each in files])
        return response.status_code, response.json()["error"]["message"]

    def many(count):
        return [(f"{number}.txt", b"x") for number in range(count)]

    assert refusal(*many(201)) == (413, "Send up to 200 files in one request, or a zip.")
    assert "up to 30 documents" in refusal(*many(30))[1]
    assert "20 MB" in refusal(("a.zip", b"x" * (21 << 20)))[1]
    assert refusal(("Thumbs.db", b"x"))[0] == 422
    assert waiting_files() == []
    assert team.wang.submit("/archive/remove", all_of=5).status_code == 409
    assert len(team.wang.archived()) == 1


def test_work_goes_on_after_a_restart(database_url, serving, monkeypatch):
    """On both databases. The first server stops once it has recorded some of the files."""
    files = [(f"{number}.txt", f"第{number}份，罚款{number}万元。") for number in range(1, 13)]
    real_progress = reading.UploadReader.on_progress

    def stop_early(reader, tally):
        real_progress(reader, tally)
        if tally.done:
            reader.cancel.set()

    with monkeypatch.context() as patch, serving(Settings(db=database_url, workers=1)) as first:
        patch.setattr(planner, "_TASK_DOCUMENTS", 1)
        patch.setattr(reading.UploadReader, "on_progress", stop_early)
        with first.client() as client:
            upload = client.upload(*files)
            assert upload["state"] == "stopped" and 0 < upload["documents"] < len(files)
            key = next(iter(client.archived().values()))["key"]
            assert client.delete(f"{API}/documents/{key}").status_code == 409
    with serving(Settings(db=database_url, workers=1)) as second, second.client() as client:
        assert client.finished(upload["id"])["documents"] == len(files)
        assert client.get("/api/v1/audit/hits?label=MONEY").json()["total"] == len(files)
        assert list(client.archived(text="12.TXT")) == ["12.txt"]
        address = f"/documents/{key}"
        page = client.submit(
            f"{address}/entries", start=0, end=2, word="罚款", dictionary="film", mode="always"
        )
        assert 'data-label="WORK"' in page.text
        for path in (
            "/archive",
            "/archive/workbook",
            "/dictionaries",
            "/rules",
            "/audit/hits",
            "/corrections",
        ):
            assert client.get(path).status_code == 200, path
        client.submit("/archive/remove", all_of=len(files))
        assert index.count(second.database, index.Selection(None, failed=None)) == 0
        assert client.get("/api/v1/audit/hits?superseded=true").json()["total"] == 0
        assert client.get("/api/v1/audit/verify").json()["ok"] and waiting_files() == []


def test_a_purge_reaches_the_files_of_an_unfinished_upload(team, cli, monkeypatch):
    def read_but_fail(reader, read=reading.UploadReader.read):
        read(reader)
        raise NersysError("internal.server")

    def purge(source):
        return cli("audit", "purge", source, "--yes", "--db", team.database.url)

    monkeypatch.setattr(reading.UploadReader, "read", read_but_fail)
    upload = team.li.upload(("等.txt", "等待中的文件。"), ("等.zip", zipped({"a.txt": "包里的文件。"})))
    assert "Try again" in team.li.get("/archive").text
    assert purge("等.txt").exit_code == 0
    assert [path.name for path in waiting_files() if "等" in path.name] == ["等.zip"]
    refused = purge("等.zip!a.txt")
    assert refused.exit_code == 1 and "等.zip" in refused.output
    team.li.submit("/archive/uploads/stop")
    assert team.li.finished(upload["id"])["documents"] == 0
    assert purge("等.zip!a.txt").exit_code == 0 and waiting_files() == []


def test_a_file_of_many_documents_is_stopped_at_the_limit_and_an_upload_by_hand(team):
    lines = "".join(f'{{"text": "第{number}条"}}\n' for number in range(3000))
    upload = team.wang.upload(("多.jsonl", lines))
    assert upload["state"] == "finished" and upload["documents"] < 3000
    assert "limit of 30" in team.wang.archived(failed=True)["多.jsonl"]["error"]["message"]

    upload = team.li.upload(("停.txt", "停止。"), wait=False)
    assert team.li.delete(f"{API}/uploads/{upload['id']}").json()["state"] == "finished"
    assert waiting_files() == []


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(["..", "/", "\\", ".", "C:", "con", " ", "\0", "年" * 90, ".pdf", "\ud800"])))
def test_any_name_is_stored_inside_the_uploads_folder(parts):
    path = safe_path("".join(parts))
    assert path.parts and not path.is_absolute() and ".." not in path.parts
    assert all(len(part.encode()) <= 250 and ":" not in part for part in path.parts)
    assert safe_path("报告/" + "年" * 200 + ".pdf") == PurePosixPath("报告", "年" * 78 + ".pdf")


@pytest.mark.skipif(not any(map(shutil.which, ("antiword", "soffice"))), reason="needs a converter")
def test_an_old_word_file(team):
    team.li.upload(("旧.doc", (TESTS / "readers" / "notice.doc").read_bytes()))
    assert team.li.archived()["旧.doc"]["entities"] > 0


def test_a_scan_is_read_or_else_she_is_told_whom_to_ask(team):
    # A figure, because a machine without Chinese fonts could not draw the scan.
    typed = pdfium.PdfDocument(PAGE_OF_TEXT)[0].render(scale=2)
    scan = pdfium.PdfDocument.new()
    page, picture = scan.new_page(400, 200), pdfium.PdfImage.new(scan)
    picture.set_bitmap(typed)
    picture.set_matrix(pdfium.PdfMatrix().scale(400, 200))
    page.insert_obj(picture)
    page.gen_content()
    scan.save(stream := io.BytesIO())
    team.li.upload(("扫描.pdf", stream.getvalue()))
    if ocr.is_installed():
        record = team.li.get(f"{API}/documents/{team.li.archived()['扫描.pdf']['key']}").json()
        assert [each["value"] for each in record["entities"]] == ["2024-03-05"]
    else:
        assert team.li.archived(failed=True)["扫描.pdf"]["error"]["code"] == "scanned"
        for language, words in (("zh", "管理员"), ("en", "administrator")):
            shown = team.li.get("/archive?failed=true&text=扫描", headers={"Accept-Language": language}).text
            assert words in shown and "pip" not in shown
