"""Two real servers on loopback, shared by all tests: one without accounts, and one with an account a role."""

import re
import shutil
import socket
import threading
import time
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from ner_system.store.database import open_database
from ner_system.web import accounts
from ner_system.web.app import create_app, protected
from ner_system.web.service import Service
from ner_system.web.settings import Settings

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
PATIENCE = 60_000  # ms
expect.set_options(timeout=PATIENCE)


class Client(httpx.Client):
    def __init__(self, url, **options):
        super().__init__(base_url=url, trust_env=False, timeout=120, **options)

    def form_token(self):
        return re.search(r'name="form_token" value="(\w+)"', self.get("/", follow_redirects=True).text)[1]

    def submit(self, path, files=None, **fields):
        """Posts a form as a page would, and follows the answer."""
        fields["form_token"] = self.form_token()
        return self.post(path, data=fields, files=files, follow_redirects=True)

    def upload(self, *files, wait=True):
        """Adds (name, content) pairs to the archive through the API, and gives the upload."""
        parts = [("file", (name, data.encode() if isinstance(data, str) else data)) for name, data in files]
        response = self.post("/api/v1/archive/uploads", files=parts)
        assert response.status_code == 202, response.text
        return self.finished(response.json()["id"]) if wait else response.json()

    def finished(self, id):
        while (upload := self.get(f"/api/v1/archive/uploads/{id}").json())["state"] in ("waiting", "reading"):
            time.sleep(0.1)
        return upload

    def archived(self, **query):
        """By source."""
        found = self.get("/api/v1/archive/documents", params={"limit": 1000, **query}).json()
        return {each["source"]: each for each in found["items"]}

    def open_text(self, text):
        """The address of the opened document."""
        return self.submit("/documents", text=text).url.path


@contextmanager
def running(settings, port=0):
    service = Service(settings)
    app = create_app(service)
    server = uvicorn.Server(uvicorn.Config(protected(app), log_level="warning", ws="none"))
    with socket.create_server(("127.0.0.1", port)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        started = SimpleNamespace(
            url=url,
            port=listener.getsockname()[1],
            app=app,
            service=service,
            database=service.database,
            client=lambda **options: Client(url, **options),
        )
        try:
            yield started
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def new_database(sqlite_template, tmp_path_factory):
    return lambda: f"sqlite:///{shutil.copy(sqlite_template, tmp_path_factory.mktemp('served'))}"


@pytest.fixture(scope="session")
def server(new_database):
    """It records, and has no accounts."""
    with running(Settings(db=new_database(), workers=2, record=True, max_upload=1)) as started:
        yield started


@pytest.fixture(scope="session")
def locked(new_database):
    """It does not record. Each role has an account of its name, whose secrets are in `secrets`."""
    url = new_database()
    with open_database(url) as database:
        secrets = {role: accounts.add_account(database, role, [role]) for role in accounts.ROLES}
    with running(Settings(db=url, workers=2)) as started:
        started.secrets = secrets
        yield started


@pytest.fixture(scope="session")
def signed_in(locked):
    """A client for each role, with both its cookie and its token."""
    clients = {}
    for role, (password, token) in locked.secrets.items():
        clients[role] = locked.client(headers={"Authorization": f"Bearer {token}"})
        assert clients[role].submit("/sign-in", name=role, password=password).url.path != "/sign-in"
    yield clients
    for client in clients.values():
        client.close()


@pytest.fixture
def client(server):
    with server.client() as client:
        yield client


@pytest.fixture(scope="session")
def serving():
    return running


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("there is no Chromium on PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM) as browser:
        yield browser


@pytest.fixture
def new_page(browser, server):
    """Fails the test on a script error, a breach of the content policy, or a request to another host."""
    faults, contexts = [], []

    def open_page(path="/", url=server.url, locale="en-GB", **options):
        contexts.append(browser.new_context(base_url=url, locale=locale, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
