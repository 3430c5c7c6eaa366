import socket

import pytest
from lxml import html
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from ner_system.web.security import SecurityMiddleware
from ner_system.web.settings import Settings

MEGABYTE = 1 << 20


def status(settings, method="GET", **headers):
    """Of a request that never leaves this process."""
    client = TestClient(SecurityMiddleware(PlainTextResponse("ok"), settings))
    headers = {"host": "localhost:8000"} | {name.replace("_", "-"): it for name, it in headers.items()}
    return client.request(method, "/", headers=headers).status_code


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1", "[::1]:8000", "LOCALHOST.:1"])
def test_this_machines_own_names_are_served(host):
    assert status(Settings(), host=host) == 200


@pytest.mark.parametrize(
    "host", ["other.example", "localhost.other.example", "localhost@other.example", "192.0.2.1", "", "a b"]
)
def test_other_names_are_refused(host):
    assert status(Settings(), host=host) == 400


def test_an_exposed_server_takes_addresses_and_the_names_it_was_given():
    settings = Settings(host="0.0.0.0", allowed_hosts=("Ner.example:8443",))
    hosts = ("192.0.2.1:8000", "ner.example", socket.gethostname(), "other.example")
    assert [status(settings, host=host) for host in hosts] == [200, 200, 200, 400]


@pytest.mark.parametrize("origin", ["http://other.example", "http://localhost:8001", "null"])
def test_other_origins_are_refused(origin):
    assert status(Settings(), "POST", origin=origin) == status(Settings(), origin=origin) == 403
    assert status(Settings(), "POST", origin="http://localhost:8000") == 200


def test_another_site_may_link_to_a_page_but_not_load_or_post_to_it():
    linked = {"sec_fetch_site": "cross-site", "sec_fetch_dest": "document"}
    assert (status(Settings(), **linked), status(Settings(), "POST", **linked)) == (200, 403)
    assert status(Settings(), sec_fetch_site="same-site", sec_fetch_dest="image") == 403


def test_the_running_server_checks_host_and_origin(client):
    assert client.get("/rules", headers={"Host": "other.example"}).json()["error"]["code"] == "bad_host"
    entry = {"dictionary": "company", "word": "跨站科技"}
    response = client.post(
        "/api/v1/dictionaries/entries", json=entry, headers={"Origin": "http://other.example"}
    )
    assert response.json()["error"]["code"] == "cross_site"
    assert client.post("/dictionaries/entries", data=entry).status_code == 403
    assert client.get("/api/v1/dictionaries/entries?text=跨站科技").json()["total"] == 0


@pytest.mark.parametrize("path", ["/documents", "/api/v1/health", "/nowhere", "/static/nothing.js"])
def test_every_answer_has_the_strict_policy(client, path):
    headers = client.get(path).headers
    assert headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert (headers["X-Content-Type-Options"], headers["Cache-Control"]) == ("nosniff", "no-store")


@pytest.mark.parametrize("target", ["//other.example", "https://other.example", "/\\other.example", "/\t/x"])
def test_a_link_cannot_send_people_to_another_site(client, target):
    assert client.get("/language/zh", params={"next": target}).headers["Location"] == "/"


def test_a_page_takes_any_parameter_without_failing(client):
    assert client.get("/documents?path=x&self=y").status_code == 200


def test_uploads_over_the_limit_are_refused(client):
    assert "up to 1 MB" in client.get("/documents").text
    for size, expected in ((MEGABYTE, 200), (MEGABYTE + 1, 413), (3 * MEGABYTE, 413)):
        response = client.post("/api/v1/extract/file", files={"file": ("blank.txt", b" " * size)})
        assert response.status_code == expected
    assert response.json()["error"]["message"] == "The upload is larger than the limit of 1 MB."
    assert client.submit("/documents", {"file": ("a.txt", b" " * 2 * MEGABYTE)}).status_code == 413


@pytest.mark.parametrize("kind", ["application/json", "multipart/form-data; boundary=b"])
def test_the_limit_holds_for_a_body_without_a_stated_length(client, kind):
    opening = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n'
    chunks = iter([opening, *[b" " * MEGABYTE] * 2])
    assert (
        client.post("/api/v1/extract/file", content=chunks, headers={"Content-Type": kind}).status_code == 413
    )


def test_users_text_stays_text_on_every_page(client):
    markup = "\"'><u id=injected>{{7*7}}"
    text = f"{markup}公司作价100万元。"
    upload = {"file": (f"{markup}.txt".replace('"', ""), text.encode())}
    address = client.submit("/documents", upload).url.path
    fields = {"dictionary": "company", "word": markup, "mode": "always", "full_name": f"{markup}全称"}
    added = client.submit("/dictionaries/entries", **fields, note=markup, market=markup, reason=markup)
    entry = client.get("/api/v1/dictionaries/entries", params={"text": markup}).json()["items"][0]
    listed = {"file": ("list.csv", f"word,codes\n<u id=injected>名,\n坏,{markup[2:]}\n".encode())}
    pages = [
        added,
        client.get(address),
        client.submit(f"{address}/corrections", start=0, end=len(markup), label="PERSON"),
        client.submit(f"/dictionaries/entries/{entry['id']}", word="x", version=1),
        client.submit("/dictionaries/import", listed, dictionary="company", document=address.split("/")[2]),
        client.submit("/rules/try", text=text),
        client.submit("/dictionaries/entries", dictionary="company", word="名", codes=markup),
        client.get("/dictionaries", params={"text": markup}),
        client.get("/audit/hits", params={"name": f"{markup}全称"}),
        client.get("/audit/chart", params={"issuer": markup, "rule": markup}),
    ]
    record = client.get("/api/v1/audit/hits", params={"name": f"{markup}全称"}).json()["items"][0]["record"]
    paths = ["/documents", "/corrections", "/dictionaries/history", "/dictionaries/import"]
    paths += [f"/dictionaries/entries/{entry['id']}", f"/dictionaries/history/{entry['version']}"]
    for document in (address, f"/audit/documents/{record}"):
        paths += [document, f"{document}/span?start=0&end={len(markup)}"]
    for page in pages + [client.get(path) for path in paths]:
        assert "id=injected&gt;" in page.text.lower(), page.url
        assert not html.fromstring(page.text).xpath("//u | //@style | //script[not(@src)]"), page.url


def test_a_files_name_cannot_break_a_header(client):
    address = client.submit(
        "/documents", {"file": ("C:\\报告\\年报;x=1.txt", "作价100万元".encode())}
    ).url.path
    disposition = client.get(f"{address}/download").headers["Content-Disposition"]
    assert disposition == "attachment; filename*=UTF-8''%E5%B9%B4%E6%8A%A5%3Bx%3D1.xlsx"


@pytest.mark.parametrize(
    "path",
    [
        "/dictionaries?page=0",
        "/dictionaries?done=999999",
        "/dictionaries/entries/99999999999999999999999",
        "/dictionaries/history/-1",
        "/audit/hits?min_amount=NaN",
        "/audit/hits?min_amount=1e999999",
        "/audit/hits?since=yesterday",
        "/audit/documents/99999999999999999999999",
        "/audit/runs/99999999999999999999999",
        "/api/v1/audit/hits?limit=100000",
        "/api/v1/audit/hits?lable=MONEY",
        "/api/v1/dictionaries/nothing/export",
    ],
)
def test_a_bad_address_gets_a_message(client, path):
    assert client.get(path).status_code in (404, 422)
