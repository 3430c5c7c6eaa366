"""The hash of a row. Batch workers use it too, so nothing here imports SQLAlchemy."""

import hashlib
from typing import Any

import orjson


def digest_values(values: Any) -> str:
    """The SHA-256 of strings, integers and nulls in nested lists, written as compact JSON."""
    return hashlib.sha256(orjson.dumps(values, default=repr)).hexdigest()
