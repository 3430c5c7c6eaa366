"""Database URLs. Start-up reads them too, so nothing here imports SQLAlchemy."""

import os
import re
from pathlib import Path

from ner_system.errors import StoreError
from ner_system.locations import data_folder

_SQLITE = re.compile(r"sqlite(?:\+pysqlite)?:///(.+)", re.DOTALL)
_POSTGRES = re.compile(r"postgres(?:ql)?(?:\+psycopg2?)?://")
_FILE = re.compile(r"(?!.*://).+\.(?:db|sqlite3?)", re.DOTALL | re.IGNORECASE)


def default_url() -> str:
    return f"sqlite:///{data_folder().absolute() / 'nersys.db'}"


def resolve_url(url: str | None) -> str:
    """The URL given, else NERSYS_DB, else the file in the data folder; in one spelling."""
    url = url or os.environ.get("NERSYS_DB") or default_url()
    if scheme := _POSTGRES.match(url):
        return "postgresql+psycopg://" + url[scheme.end() :]
    path = sqlite_path(url) or (Path(url) if _FILE.fullmatch(url) else None)
    if path is None or path.name == ":memory:":
        # It is not quoted, because a malformed URL may hold a password anywhere.
        raise StoreError("bad_url")
    return f"sqlite:///{path.expanduser().absolute()}"


def sqlite_path(url: str) -> Path | None:
    """All that follows `sqlite:///` is the file's name, `%` and `?` included."""
    match = _SQLITE.fullmatch(url)
    return Path(match[1]) if match else None


def is_frozen(path: Path) -> bool:
    """SQLite cannot make its log in a read-only folder. With no log there, the file holds everything."""
    return (
        os.access(path, os.F_OK) and not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
    )


def without_password(url: str) -> str:
    if sqlite_path(url):
        return url
    url = re.sub(r"(?i)(password=).*", r"\1***", url, flags=re.DOTALL)
    return re.sub(r"(://[^:/]*:).*@", r"\1***@", url, flags=re.DOTALL).replace("+psycopg:", ":", 1)
