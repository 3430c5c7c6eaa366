"""The dictionaries' conflicts, through the API."""

from ner_system.web.api import shapes

API = "/api/v1/dictionaries"


def test_anothers_code_needs_the_callers_word_and_can_be_detached(client):
    body = {"dictionary": "company", "word": "岫汀接口", "codes": ["600519"]}
    refused = client.post(f"{API}/entries", json=body)
    assert (refused.status_code, refused.json()["error"]["code"]) == (409, "conflict")
    entry = client.post(f"{API}/entries", json=body | {"same_company": True}).json()["entry"]
    edit = {"version": entry["version"], "detach": True, "full_name": "岫汀接口有限公司"}
    entry = client.patch(f"{API}/entries/{entry['id']}", json=edit).json()["entry"]
    assert entry["codes"] == []
    removed = client.delete(f"{API}/entries/{entry['id']}", params={"version": entry["version"]}).json()
    assert [each["word"] for each in removed["names_left"]] == ["岫汀接口有限公司"]


def test_an_import_maps_columns_and_is_refused_after_its_dry_run_has_gone_stale(client):
    def send(**options):
        files = {"file": ("a.csv", "甲,乙\n岫汀导入,600519".encode())}
        return client.post(
            f"{API}/company/import", params={"map": ["甲=word", "#2=codes"], **options}, files=files
        )

    tried = shapes.Imported.model_validate(send(dry_run=True).json())
    assert [(each.name, each.conflict) for each in tried.withheld] == [("岫汀导入", "company")]
    client.post(f"{API}/entries", json={"dictionary": "company", "word": "岫汀导入"})
    assert send(base_revision=tried.base_revision).status_code == 409
