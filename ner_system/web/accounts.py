"""The workbench's accounts and their sign-ins. Every secret is stored as a hash."""

import hashlib
import hmac
import re
import secrets
import unicodedata
from collections.abc import Iterable
from datetime import timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa

from ner_system.errors import InputError, StoreError
from ner_system.store.database import Database
from ner_system.store.dictionaries.validation import storable
from ner_system.store.timestamps import timestamp

ROLES = ("analyst", "auditor", "client")
SESSION_LENGTH = timedelta(hours=12)
MIN_PASSWORD, MAX_PASSWORD = 10, 200
_NAME = re.compile(r"\w[\w.@·-]{0,63}")
_SCRYPT = (2**14, 8, 5)  # n, r and p: 16 MB a hash
_PLAIN_CHARACTERS = "abcdefghjkmnpqrstuvwxyz23456789"

_accounts = sa.table(
    "accounts", *map(sa.column, ("key", "name", "roles", "password_hash", "token_hash", "created_at"))
)
_sessions = sa.table("account_sessions", *map(sa.column, ("secret_hash", "account", "expires_at")))


class Account(NamedTuple):
    name: str
    roles: tuple[str, ...]
    created_at: str


class Secrets(NamedTuple):
    password: str  # for the browser
    token: str  # for the API


def add_account(database: Database, name: str, roles: Iterable[str]) -> Secrets:
    if not _NAME.fullmatch(name):
        raise InputError("bad_account", name=name[:80])
    groups = ("".join(secrets.choice(_PLAIN_CHARACTERS) for _ in range(4)) for _ in range(4))
    made = Secrets("-".join(groups), _new_token())
    row = {"key": account_key(name), "name": name, "roles": _joined(roles), "created_at": timestamp()}
    row |= {"password_hash": _hash_password(made.password), "token_hash": _hash_secret(made.token)}
    with database.write() as connection:
        if connection.scalar(sa.select(_accounts.c.name).where(_is_named(name))):
            raise StoreError("conflict.account", name=name)
        connection.execute(_accounts.insert().values(row))
    return made


def list_accounts(database: Database) -> list[Account]:
    with database.read() as connection:
        return sorted(map(_account, connection.execute(sa.select(_accounts))))


def has_accounts(database: Database) -> bool:
    with database.read() as connection:
        return connection.scalar(sa.select(_accounts.c.key).limit(1)) is not None


def remove_account(database: Database, name: str) -> None:
    _change(database, name, _accounts.delete(), sign_out=True)


def set_roles(database: Database, name: str, roles: Iterable[str]) -> None:
    _change(database, name, _accounts.update().values(roles=_joined(roles)))


def set_password(database: Database, name: str, password: str) -> None:
    """Also ends the account's sign-ins."""
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise InputError("bad_password", least=MIN_PASSWORD, most=MAX_PASSWORD)
    _change(database, name, _accounts.update().values(password_hash=_hash_password(password)), sign_out=True)


def renew_token(database: Database, name: str) -> str:
    token = _new_token()
    _change(database, name, _accounts.update().values(token_hash=_hash_secret(token)))
    return token


def sign_in(database: Database, name: str, password: str) -> str | None:
    """A new session's secret, or None. A wrong name takes as long as a wrong password."""
    stored_hash = sa.select(_accounts.c.password_hash).where(_is_named(name))
    with database.read() as connection:
        stored = connection.scalar(stored_hash)
    if not hmac.compare_digest(_hash_password(password, like=stored), stored or ""):
        return None
    secret = secrets.token_urlsafe(32)
    row = (_hash_secret(secret), account_key(name), timestamp(SESSION_LENGTH))
    with database.write() as connection:
        if connection.scalar(stored_hash) != stored:  # changed while we were hashing
            return None
        connection.execute(_sessions.delete().where(_sessions.c.expires_at <= timestamp()))
        connection.execute(_sessions.insert().values(row))
    return secret


def sign_out(database: Database, secret: str) -> None:
    with database.write() as connection:
        connection.execute(_sessions.delete().where(_sessions.c.secret_hash == _hash_secret(secret)))


def by_session(database: Database, secret: str) -> Account | None:
    live = _sessions.c.secret_hash == _hash_secret(secret), _sessions.c.expires_at > timestamp()
    return _find(database, _accounts.c.key.in_(sa.select(_sessions.c.account).where(*live)))


def by_token(database: Database, token: str) -> Account | None:
    return _find(database, _accounts.c.token_hash == _hash_secret(token))


def account_key(name: str) -> str:
    return unicodedata.normalize("NFKC", storable(name)).strip().casefold()


def _find(database: Database, condition: sa.ColumnElement[bool]) -> Account | None:
    with database.read() as connection:
        row = connection.execute(sa.select(_accounts).where(condition)).first()
    return _account(row) if row else None


def _change(database: Database, name: str, statement: sa.Update | sa.Delete, sign_out: bool = False) -> None:
    with database.write() as connection:
        if not connection.execute(statement.where(_is_named(name))).rowcount:
            raise StoreError("not_found.account", name=name)
        if sign_out:
            connection.execute(_sessions.delete().where(_sessions.c.account == account_key(name)))


def _account(row: Any) -> Account:
    return Account(row.name, tuple(row.roles.split(",")), row.created_at)


def _is_named(name: str) -> sa.ColumnElement[bool]:
    return _accounts.c.key == account_key(name)


def _joined(roles: Iterable[str]) -> str:
    chosen = set(roles)
    if not chosen or not chosen <= set(ROLES):
        raise InputError("bad_role", roles=", ".join(ROLES))
    return ",".join(sorted(chosen))


def _new_token() -> str:
    return f"nersys_{secrets.token_urlsafe(32)}"


def _hash_secret(secret: str) -> str:
    """For our own random secrets, which are too long to guess."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _hash_password(password: str, like: str | None = None) -> str:
    """`scrypt$n$r$p$salt$hash`, with the cost and the salt of `like` if it is given."""
    *cost, salt = like.split("$")[1:5] if like else (*map(str, _SCRYPT), secrets.token_hex(16))
    n, r, p = map(int, cost)
    typed = unicodedata.normalize("NFKC", password).encode(errors="replace")
    hashed = hashlib.scrypt(typed, salt=bytes.fromhex(salt), n=n, r=r, p=p, dklen=32)
    return "$".join(["scrypt", *cost, salt, hashed.hex()])
