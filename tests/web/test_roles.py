"""Each role against every route. A new route fails here until it is given its roles."""

import re

import pytest
from fastapi.routing import iter_route_contexts

from ner_system.store.dictionaries.api import history

PUBLIC = """
GET /  GET /sign-in  POST /sign-in  POST /sign-out  GET /language/{code}  GET /static/{name}
GET /form-token  GET /api/v1/health  GET /api/v1/openapi.json
"""
EXTRACTING = """
GET /documents  POST /documents  GET /documents/{key}  GET /documents/{key}/span
GET /documents/{key}/download  POST /documents/{key}/close
GET /documents/{key}/tables  GET /documents/{key}/facts
GET /api/v1/archive/documents/{key}/facts  GET /api/v1/archive/documents/{key}/tables
GET /documents/{key}/list  POST /api/v1/extract  POST /api/v1/extract/file
GET /archive  GET /archive/workbook  POST /archive/remove  POST /archive/update
POST /archive/uploads  POST /archive/uploads/stop  POST /archive/uploads/retry
POST /api/v1/archive/uploads  GET /api/v1/archive/uploads
GET /api/v1/archive/uploads/{id}  DELETE /api/v1/archive/uploads/{id}
GET /api/v1/archive/documents  GET /api/v1/archive/workbook
GET /api/v1/archive/documents/{key}  DELETE /api/v1/archive/documents/{key}
"""
EDITING = """
POST /documents/{key}/entries  POST /documents/{key}/corrections  POST /documents/{key}/corrections/remove
GET /corrections  GET /corrections/export  POST /corrections/remove
GET /dictionaries  GET /dictionaries/export  GET /dictionaries/new  POST /dictionaries/entries
GET /dictionaries/entries/{number}  POST /dictionaries/entries/{number}
POST /dictionaries/entries/{number}/remove
POST /dictionaries/history/{number}/revert
GET /dictionaries/import  POST /dictionaries/import
GET /dictionaries/import/{key}  POST /dictionaries/import/{key}  POST /dictionaries/import/{key}/preview
GET /rules  POST /rules/try
GET /api/v1/dictionaries  GET /api/v1/dictionaries/entries  POST /api/v1/dictionaries/entries
GET /api/v1/dictionaries/entries/{id}  PATCH /api/v1/dictionaries/entries/{id}
DELETE /api/v1/dictionaries/entries/{id}
POST /api/v1/dictionaries/revisions/{revision}/revert
GET /api/v1/dictionaries/{dictionary}/export  POST /api/v1/dictionaries/{dictionary}/import
"""
JUDGING = """
POST /names/judgements  POST /names/judgements/{number}/undo
POST /api/v1/names/judgements  POST /api/v1/names/judgements/{number}/undo
"""
NAMES = """
GET /names  GET /names/review  GET /names/history
GET /names/{name}  GET /names/{name}/facts  GET /names/{name}/workbook
GET /api/v1/names  GET /api/v1/names/pairs  GET /api/v1/names/judgements
GET /api/v1/names/{name}  GET /api/v1/names/{name}/filings  GET /api/v1/names/{name}/facts
"""
HISTORY = """
GET /dictionaries/history  GET /dictionaries/history/{number}
GET /api/v1/dictionaries/revisions  GET /api/v1/dictionaries/revisions/{revision}
"""
AUDITING = """
GET /audit  GET /audit/runs/{number}  GET /audit/hits  GET /audit/chart  GET /audit/export  GET /audit/report
GET /audit/documents/{record}  GET /audit/documents/{record}/span  GET /audit/verify  POST /audit/verify
GET /audit/documents/{record}/list
GET /api/v1/audit/runs  GET /api/v1/audit/runs/{run}  GET /api/v1/audit/hits  GET /api/v1/audit/hits/export
GET /api/v1/audit/rules  GET /api/v1/audit/documents/{record}  GET /api/v1/audit/verify
"""


def routes(listed):
    return re.findall(r"([A-Z]+) (\S+)", listed)


GUARDED = routes(EXTRACTING + EDITING + JUDGING + NAMES + HISTORY + AUDITING)
ALLOWED = {
    "analyst": routes(EXTRACTING + EDITING + JUDGING + NAMES + HISTORY),
    "auditor": routes(NAMES + HISTORY + AUDITING),
    "client": routes(EXTRACTING + NAMES),
}


def call(client, method, path, form_token):
    path = re.sub(r"\{\w+\}", "999999999", path)
    is_form = method == "POST" and not path.startswith("/api/")
    return client.request(method, path, data={"form_token": form_token} if is_form else None)


def test_every_route_of_the_app_is_listed_here(locked):
    found = [
        (method, route.path) for route in iter_route_contexts(locked.app.routes) for method in route.methods
    ]
    assert sorted(found) == sorted(routes(PUBLIC) + GUARDED)


@pytest.mark.parametrize("role", ALLOWED)
def test_a_role_is_refused_all_that_it_may_not_do_and_nothing_else(signed_in, role):
    client, token = signed_in[role], signed_in[role].form_token()
    statuses = {route: call(client, *route, token).status_code for route in GUARDED}
    assert [route for route, status in statuses.items() if status != 403] == ALLOWED[role]
    assert set(statuses.values()) <= {200, 303, 403, 404, 422}


def test_without_an_account_every_guarded_route_asks_for_one(locked):
    with locked.client(headers={"Authorization": "Bearer nersys_wrong"}) as client:
        token = client.form_token()
        for method, path in GUARDED:
            response = call(client, method, path, token)
            if method == "GET" and not path.startswith("/api/"):
                assert response.headers["Location"].startswith("/sign-in?next="), path
            else:
                assert response.status_code == 401, path
        assert client.get("/api/v1/health").json()["status"] == "ok"


def test_every_form_needs_its_token(signed_in):
    others = signed_in["client"].form_token()
    for method, path in routes(PUBLIC) + GUARDED:
        if method == "POST" and not path.startswith("/api/"):
            client = signed_in["auditor" if path.startswith("/audit") else "analyst"]
            for token in ("", others, "令牌"):
                response = call(client, method, path, token)
                assert (response.status_code, "out of date" in response.text) == (403, True), path


def test_the_api_takes_no_cookie_and_pages_take_no_token(locked, signed_in):
    analyst = signed_in["analyst"]
    with locked.client(cookies=analyst.cookies) as client:
        assert client.get("/dictionaries").status_code == 200
        assert client.get("/api/v1/dictionaries").status_code == 401
    with locked.client(headers=analyst.headers) as client:
        assert client.get("/api/v1/dictionaries").status_code == 200
        assert client.get("/dictionaries").status_code == 303


def test_the_history_names_the_account(locked, signed_in):
    analyst = signed_in["analyst"]
    analyst.post("/api/v1/dictionaries/entries", json={"dictionary": "company", "word": "岚汐接口"})
    analyst.submit("/dictionaries/entries", dictionary="company", word="岚汐页面", author="someone else")
    for word in ("岚汐接口", "岚汐页面"):
        assert [each.author for each in history(locked.database, word=word).items] == ["analyst"]


def test_an_open_document_is_its_owners_alone(signed_in):
    address = signed_in["client"].open_text("未公开的收购价为100万元。")
    for path in (address, f"{address}/download", f"{address}/span?start=0&end=2"):
        assert signed_in["analyst"].get(path).status_code == 404
    signed_in["analyst"].submit(f"{address}/close")
    assert "未公开" not in signed_in["analyst"].get("/documents").text
    assert signed_in["client"].get(address).status_code == 200


def test_pages_offer_only_what_the_role_may_do(signed_in):
    def menu(role):
        page = signed_in[role].get("/", follow_redirects=True).text
        return re.findall(r'href="(/[\w/]+)"', page.partition("<nav>")[2].partition("</nav>")[0])

    assert menu("analyst") == ["/archive", "/names", "/documents", "/dictionaries", "/corrections", "/rules"]
    assert (menu("auditor"), menu("client")) == (
        ["/names", "/audit", "/dictionaries/history"],
        ["/archive", "/names", "/documents"],
    )
    address = signed_in["client"].open_text("作价100万元。")
    panel = signed_in["client"].get(f"{address}/span?start=2&end=7", headers={"Nersys-Inline": "1"}).text
    assert "1,000,000 CNY" in panel and "<form" not in panel
