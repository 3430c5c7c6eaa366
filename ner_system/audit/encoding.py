"""Encodes stored values so that SQLite and PostgreSQL hold and compare them alike."""

import hashlib
import json
import re
import threading
import unicodedata
from functools import lru_cache
from typing import Any

import orjson
import zstandard

from ner_system.errors import StoreError

_KEY_LENGTH = 200  # PostgreSQL cannot index much more than 2,700 bytes
_DECIMAL = re.compile(r"(-?)0*([0-9]*)(?:\.([0-9]*?)0*)?")
_COMPLEMENT = str.maketrans("0123456789", "9876543210")
_thread = threading.local()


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
    # Making a compressor takes half as long as compressing a notice, and threads cannot share one.
    if not hasattr(_thread, "compressor"):
        _thread.compressor = zstandard.ZstdCompressor(1)
    return bytes(_thread.compressor.compress(data))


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
    """The key that a name is searched by: no spaces, one width, one letter case."""
    key = storable("".join(unicodedata.normalize("NFKC", name).casefold().split()))
    return key if len(key) <= _KEY_LENGTH else key[:_KEY_LENGTH] + digest(key.encode())[:16]


def amount_key(amount: str) -> str | None:
    """A string that sorts as the decimal does. SQLite has no exact decimal type."""
    if amount.isascii() and amount.isdigit() and amount[0] != "0" and len(amount) < _KEY_LENGTH - 3:
        return f"1{len(amount):03}{amount}"  # the usual case, without a pattern
    parts = _DECIMAL.fullmatch(amount)
    if parts is None:
        return None
    sign, whole, fraction = parts.groups("")
    key = f"{min(len(whole), 999):03}{whole}{fraction}"[:_KEY_LENGTH]
    return f"0{key.translate(_COMPLEMENT)}z" if sign and (whole or fraction) else "1" + key


def code_list(codes: set[str]) -> str | None:
    """`,a,b,`: a code is found by searching for it between commas."""
    return storable(f",{','.join(sorted(codes))},") if codes else None
