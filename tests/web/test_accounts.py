from datetime import timedelta

import pytest

from ner_system.errors import InputError, StoreError
from ner_system.store.database import open_database
from ner_system.web import accounts
from ner_system.web.attempts import MAX_ATTEMPTS


@pytest.fixture(autouse=True)
def cheap_hashes(monkeypatch):
    monkeypatch.setattr(accounts, "_SCRYPT", (16, 8, 1))


@pytest.fixture
def database(database_url):
    with open_database(database_url) as database:
        yield database


def test_secrets_work_and_are_stored_only_as_hashes(database):
    password, token = accounts.add_account(database, "李明", ["auditor", "analyst"])
    session = accounts.sign_in(database, " 李明 ", password)
    assert accounts.by_session(database, session)[:2] == ("李明", ("analyst", "auditor"))
    assert accounts.by_token(database, token).name == "李明"
    assert accounts.by_token(database, session) is accounts.by_session(database, token) is None
    for name, typed in (("李明", token), ("李明", ""), ("nobody\0", password)):
        assert accounts.sign_in(database, name, typed) is None
    with database.read() as connection:
        stored = str(connection.exec_driver_sql("SELECT * FROM accounts, account_sessions").all())
    assert "scrypt$" in stored and not any(secret in stored for secret in (password, token, session))


def test_old_secrets_stop_working(database, monkeypatch):
    password, token = accounts.add_account(database, "li", ["client"])
    session = accounts.sign_in(database, "LI", password)
    accounts.set_password(database, "li", "一句很长很长的新口令")
    renewed = accounts.renew_token(database, "li")
    assert not (accounts.by_session(database, session) or accounts.by_token(database, token))
    assert accounts.sign_in(database, "li", password) is None

    session = accounts.sign_in(database, "li", "一句很长很长的新口令")
    accounts.remove_account(database, "li")
    password, _ = accounts.add_account(database, "li", ["analyst"])
    assert not (accounts.by_session(database, session) or accounts.by_token(database, renewed))

    monkeypatch.setattr(accounts, "SESSION_LENGTH", timedelta(seconds=-1))
    assert accounts.by_session(database, accounts.sign_in(database, "li", password)) is None


def test_bad_accounts_are_refused(database):
    accounts.add_account(database, "li", ["client"])
    with pytest.raises(StoreError, match="already"):
        accounts.add_account(database, "ＬＩ", ["client"])
    for name, roles in (("", ["client"]), ("a b", ["client"]), ("x" * 65, ["client"]), ("wang", ["admin"])):
        with pytest.raises(InputError):
            accounts.add_account(database, name, roles)
    with pytest.raises(InputError, match="10 to 200"):
        accounts.set_password(database, "li", "short")
    with pytest.raises(StoreError, match="no account 'wang'"):
        accounts.renew_token(database, "wang")


def test_the_account_commands(cli, new_database):
    url = new_database()

    def account(*arguments, **options):
        return cli("account", *arguments, "--db", url, **options)

    assert "no accounts" in account("list").stderr
    secrets = dict(line.split(": ") for line in account("add", "li", "--role", "client").stdout.splitlines())
    account("roles", "li", "--role", "auditor", "--role", "analyst")
    assert "analyst,auditor" in account("list").stdout
    with open_database(url) as database:
        assert accounts.sign_in(database, "li", secrets["Password"])
        assert accounts.by_token(database, secrets["Token"])
        account("password", "li", input="correct horse\r\n")
        assert accounts.sign_in(database, "li", "correct horse")
        assert accounts.by_token(database, account("token", "li").stdout.strip())
    assert [account("remove", "li").exit_code for _ in range(2)] == [0, 1]


def test_signing_in_and_out(locked):
    password, _ = accounts.add_account(locked.database, "visitor", ["auditor"])
    with locked.client() as client:
        fields = {"form_token": client.form_token(), "name": "visitor", "password": password}
        response = client.post("/sign-in", data=fields | {"next": "/audit/hits?label=MONEY"})
        assert response.headers["Location"] == "/audit/hits?label=MONEY"
        assert (
            "HttpOnly" in response.headers["Set-Cookie"] and "SameSite=lax" in response.headers["Set-Cookie"]
        )
        assert client.get("/rules").status_code == 403
        accounts.set_roles(locked.database, "visitor", ["analyst"])
        assert client.get("/rules").status_code == 200
        cookies = dict(client.cookies)
        client.submit("/sign-out")
    with locked.client(cookies=cookies) as client:
        assert client.get("/rules").status_code == 303


def test_guessing_is_stopped(locked):
    password, _ = accounts.add_account(locked.database, "guessed", ["client"])
    with locked.client() as client:
        for _ in range(MAX_ATTEMPTS):
            assert client.submit("/sign-in", name="guessed", password="wrong").status_code == 401
        assert client.submit("/sign-in", name="GUESSED", password=password).status_code == 429


def test_removing_the_last_account_does_not_open_a_running_server(locked, monkeypatch):
    monkeypatch.setattr("ner_system.web.service.has_accounts", lambda database: False)
    with locked.client() as client:
        assert client.get("/api/v1/dictionaries").status_code == 401
