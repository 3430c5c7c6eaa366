"""How values are stored, so that SQLite and PostgreSQL hold and compare them alike."""

import hashlib
import json
import re
import unicodedata
from functools import lru_cache
from typing import Any

import orjson
import zstandard

from ner_system.errors import StoreError

_KEY_LENGTH = 200  # PostgreSQL cannot index much more than 2,700 bytes
_DECIMAL = re.compile(r"(-?)0*([0-9]*)(?:\.([0-9]*?)0*)?")
_COMPLEMENT = str.maketrans("0123456789", "9876543210")


def to_json(value: Any) -> bytes:
    try:
        return orjson.dumps(value)
    except TypeError:  # a lone surrogate, a huge integer or a NumPy float
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=float)
        return text.encode("utf-8", "surrogatepass")


def from_json(data: bytes) -> Any:
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        return json.loads(data.decode("utf-8", "surrogatepass"))


def compress(data: bytes) -> bytes:
    return zstandard.compress(data, 1)


def decompress(data: bytes) -> bytes:
    try:
        return zstandard.decompress(data)
    except (zstandard.ZstdError, TypeError, MemoryError) as error:
        raise damaged() from error


def damaged() -> StoreError:
    return StoreError("damaged_trail")


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def storable(text: str) -> str:
    """NUL and lone surrogates as escapes: no database takes both."""
    return text.encode("utf-8", "backslashreplace").decode("utf-8").replace("\0", "\\x00")


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """What a name is searched by: no spaces, one width, one letter case."""
    key = storable("".join(unicodedata.normalize("NFKC", name).casefold().split()))
    return key if len(key) <= _KEY_LENGTH else key[:_KEY_LENGTH] + digest(key.encode())[:16]


def amount_key(amount: str) -> str | None:
    """A string that sorts as the decimal does. SQLite has no exact decimal type."""
    parts = _DECIMAL.fullmatch(amount)
    if parts is None:
        return None
    sign, whole, fraction = parts.groups("")
    key = f"{min(len(whole), 999):03}{whole}{fraction}"[:_KEY_LENGTH]
    return f"0{key.translate(_COMPLEMENT)}z" if sign and (whole or fraction) else "1" + key


def code_list(codes: set[str]) -> str | None:
    """`,a,b,`: a code is found by searching for it between commas."""
    return storable(f",{','.join(sorted(codes))},") if codes else None
