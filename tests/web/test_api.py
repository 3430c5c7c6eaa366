import csv
import io
import json
from pathlib import Path

import pytest

from ner_system.store.dictionaries import api as store
from ner_system.web.api import shapes
from ner_system.web.settings import Settings

ROOT = Path(__file__).parents[2]
NOTICE = ROOT / "examples" / "filings" / "notice.txt"
ENTRIES = "/api/v1/dictionaries/entries"


def found(client, text, **options):
    result = client.post("/api/v1/extract", json={"text": text}, params=options).json()
    return [(entity["text"], entity["label"]) for entity in result["entities"]]


def checked(shape, response):
    """The answer, if it is as OpenAPI describes it."""
    assert response.status_code == 200, response.text
    shape.model_validate(response.json())
    return response.json()


def test_a_file_gives_what_the_command_line_gives(client, server, cli):
    upload = {"file": ("notice.txt", NOTICE.read_bytes())}
    served = checked(shapes.Extraction, client.post("/api/v1/extract/file?rejected=true", files=upload))
    printed = cli("extract", NOTICE, "--format", "jsonl", "--rejected", "--db", server.database.url).stdout
    assert served == json.loads(printed) | {"source": "notice.txt"}
    assert served["filing"]["stock_code"] == "609876"


def test_the_options_of_an_extraction(client):
    body = {"text": "电话：010-55550100，2024年3月5日作价100万元。", "id": 7, "source": "memo"}
    options = {"labels": "money,PHONE", "text": False, "mask": True}
    result = checked(shapes.Extraction, client.post("/api/v1/extract", json=body, params=options))
    assert (result["id"], result["source"], "text" in result) == (7, "memo", False)
    assert [entity["label"] for entity in result["entities"]] == ["PHONE", "MONEY"]
    assert "55550100" not in json.dumps(result)
    assert found(client, "") == []
    upload = {"file": ("a.txt", "作價100萬元".encode("big5"))}
    assert client.post("/api/v1/extract/file?encoding=big5", files=upload).json()["text"] == "作價100萬元"


@pytest.mark.parametrize(
    ("options", "code", "says"),
    [
        ({"json": {}}, "invalid_request", "text: Field required"),
        ({"json": {"text": 5}}, "invalid_request", "valid string"),
        ({"json": {"text": "", "lables": []}}, "invalid_request", "lables"),
        ({"content": b"{", "headers": {"Content-Type": "application/json"}}, "invalid_request", "JSON"),
        ({"content": b'{"text": ""}'}, "invalid_request", "Content-Type: application/json"),
        ({"json": {"text": ""}, "params": {"labels": "MONY"}}, "invalid_request", "Choose from PERSON"),
    ],
)
def test_a_bad_request_is_explained(client, options, code, says):
    response = client.post("/api/v1/extract", **options)
    error = shapes.Error.model_validate(response.json()).error
    assert (response.status_code, error.code) == (422, code)
    assert says in error.message


@pytest.mark.parametrize(
    ("name", "data", "code"),
    [
        ("cut.pdf", b"%PDF-1.7\n1 0 obj\n<< /Type /Catalog" + b"\xff" * 99 + b"\n%%EOF", "damaged"),
        ("two.jsonl", b'{"text": "a"}\n{"text": "b"}\n', "several_documents"),
    ],
)
def test_a_bad_file_is_named_and_recorded_and_the_server_goes_on(client, name, data, code):
    error = client.post("/api/v1/extract/file", files={"file": (name, data)}).json()["error"]
    assert error["code"] == code and error["message"].startswith(f"{name}: ")
    run = client.get("/api/v1/audit/runs").json()["items"][0]["run"]
    assert name in client.get(f"/audit/runs/{run}").text
    assert found(client, "作价100万元") == [("100万元", "MONEY")]


def test_odd_characters_come_back_unchanged(client):
    body = json.dumps({"text": "\0𠮷\r\n作价100万元\ud800"})
    response = client.post("/api/v1/extract", content=body, headers={"Content-Type": "application/json"})
    assert response.json()["text"] == json.loads(body)["text"]
    assert client.get(f"/audit/documents/{response.headers['Nersys-Record']}").status_code == 200


def test_edits_made_elsewhere_count_at_once_and_start_a_new_run(client, server):
    text = "会议讨论了蓝色方案的进展。"
    assert ("蓝色方案", "WORK") not in found(client, text)
    added = store.add_entry(
        server.database, "film", store.EntryInput("蓝色方案", mode="always"), author="elsewhere"
    )
    assert ("蓝色方案", "WORK") in found(client, text)
    newest, before = checked(shapes.Page[shapes.Run], client.get("/api/v1/audit/runs?limit=2"))["items"]
    assert (newest["versions"]["dictionaries"], newest["status"]) == (str(added.revision), "open")
    assert (before["status"], before["command"]) == ("finished", "serve")


def test_a_vetoed_name_shows_who_vetoed_it(client, server):
    store.add_entry(server.database, "person", store.EntryInput("张伟明", mode="never"), author="wang")
    panel = client.get(f"{client.open_text('董事长张伟明先生主持会议。')}/span?start=3&end=6").text
    assert "vetoes the word" in panel and "person · never · wang" in panel


def test_nothing_is_recorded_unless_asked(client, signed_in):
    response = signed_in["client"].post("/api/v1/extract", json={"text": "作价100万元"})
    assert response.status_code == 200 and "Nersys-Record" not in response.headers
    assert signed_in["auditor"].get("/api/v1/audit/runs").json() == {"items": [], "total": 0}
    assert "Only the archive is recorded" in signed_in["client"].get("/documents").text
    assert "Extractions are recorded" in client.get("/documents").text
    assert not checked(shapes.Health, signed_in["client"].get("/api/v1/health"))["record"]


def test_an_entry_from_adding_to_reverting(client):
    new = {
        "dictionary": "company",
        "word": "汀澜光电",
        "codes": ["609777"],
        "full_name": "汀澜光电股份有限公司",
    }
    entry = checked(shapes.Edited, client.post(ENTRIES, json=new | {"reason": "listed"}))["entry"]
    address = f"{ENTRIES}/{entry['id']}"
    assert checked(shapes.Entry, client.get(address)) == entry
    assert checked(shapes.Page[shapes.Entry], client.get(ENTRIES, params={"text": "609777"}))["total"] == 2

    edited = checked(shapes.Edited, client.patch(address, json={"version": entry["version"], "note": "mine"}))
    assert (edited["entry"]["note"], edited["entry"]["codes"]) == ("mine", ["609777"])
    stale = client.patch(address, json={"version": entry["version"], "note": "theirs"})
    assert (stale.status_code, stale.json()["error"]["code"]) == (409, "conflict")
    assert client.delete(address, params={"version": entry["version"]}).status_code == 409

    removed = checked(shapes.Removed, client.delete(address, params={"version": edited["revision"]}))
    assert client.get(address).status_code == 404
    revisions = "/api/v1/dictionaries/revisions"
    assert checked(shapes.Revision, client.get(f"{revisions}/{removed['revision']}"))["total_changes"] == 1
    checked(shapes.Reverted, client.post(f"{revisions}/{removed['revision']}/revert"))
    assert client.get(address).json()["note"] == "mine"
    history = checked(shapes.Page[shapes.Revision], client.get(revisions, params={"word": "汀澜光电"}))
    assert [each["action"] for each in history["items"]] == ["revert", "remove", "edit", "add"]


def test_import_and_export(client):
    upload = {"file": ("list.csv", "名称,备注\r\n=汀州学院,新\r\n,空\r\n".encode("gbk"))}
    address = "/api/v1/dictionaries/institution"
    assert client.post(f"{address}/import", files=upload).json()["error"]["code"] == "bad_rows"
    tried = checked(shapes.Imported, client.post(f"{address}/import?dry_run=true", files=upload))
    assert (tried["revision"], tried["added"], tried["problems"][0]["place"]) == (None, 1, "row 3")
    assert client.post(f"{address}/import?skip_invalid=true", files=upload).json()["revision"]
    exported = client.get(f"{address}/export?source=user").content.decode("utf-8-sig")
    assert [row["word"] for row in csv.DictReader(io.StringIO(exported))] == ["'=汀州学院"]
    counts = [shapes.Stats.model_validate(each) for each in client.get("/api/v1/dictionaries").json()]
    assert (counts[-1].dictionary, counts[-1].user) == ("institution", 1)


def test_audit_queries_agree_with_the_command_line(client, server, cli):
    body = {"text": "2024年3月5日，以300万元和2亿元两次收购。", "source": "deals.txt"}
    record = int(client.post("/api/v1/extract", json=body).headers["Nersys-Record"])
    filters = {"document": "deals.txt", "min_amount": "1,000万"}
    page = checked(shapes.Page[shapes.Hit], client.get("/api/v1/audit/hits", params=filters))
    assert [(hit["text"], hit["record"]) for hit in page["items"]] == [("2亿元", record)]
    arguments = ("--document", "deals.txt", "--min-amount", "1,000万", "--db", server.database.url)
    assert page["items"] == [json.loads(cli("audit", "hits", "--format", "jsonl", *arguments).stdout)]

    exported = client.get("/api/v1/audit/hits/export", params=filters | {"format": "jsonl"})
    assert [exported.json()] == page["items"]
    (count,) = client.get("/api/v1/audit/rules", params=filters).json()
    assert shapes.RuleCount.model_validate(count).won == 1
    assert checked(shapes.Extraction, client.get(f"/api/v1/audit/documents/{record}"))["text"] == body["text"]
    assert checked(shapes.Run, client.get(f"/api/v1/audit/runs/{page['items'][0]['run']}"))["documents"] >= 1
    assert client.get("/api/v1/audit/hits?run=999999").status_code == 404

    assert checked(shapes.Verification, client.get("/api/v1/audit/verify"))["ok"]
    unknown = checked(shapes.Verification, client.get("/api/v1/audit/verify", params={"head": "a" * 64}))
    assert (unknown["ok"], unknown["problem"]["code"]) == (False, "head")
    cli("audit", "purge", "deals.txt", "--db", server.database.url)
    assert client.get(f"/api/v1/audit/documents/{record}").status_code == 410


def test_every_route_is_in_openapi_and_in_the_manual(client):
    paths = client.get("/api/v1/openapi.json").json()["paths"]
    manual = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert len(paths) > 15
    for path, operations in paths.items():
        for method, operation in operations.items():
            assert operation["description"], path
            assert f"`{method.upper()} {path.removeprefix('/api/v1')}`" in manual


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_server_on_postgresql(database_url, serving):
    with serving(Settings(db=database_url, workers=2, record=True)) as server, server.client() as client:
        client.post(ENTRIES, json={"dictionary": "film", "word": "蓝色方案", "mode": "always"})
        assert found(client, "讨论了蓝色方案。") == [("蓝色方案", "WORK")]
        assert "<mark" in client.get("/audit/hits?label=WORK").text
