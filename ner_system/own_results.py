"""Tells a result of nersys by its content, for one that has no receipt: another data folder's or release's.

A file counts only in the very form that nersys writes, which the tools that people annotate with don't keep.
CSV has no such form, so it never counts.
"""

import json
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from ner_system.writers.jsonl import json_line

_RECORD = {"schema", "source", "id", "sha256", "text", "versions", "filing", "warnings"}
_RECORD |= {"entities", "rejected"}
_ENTITY = {"start", "end", "text", "label", "value", "origin", "confidence", "page", "line"}
_ENTITY |= {"evidence", "attributes"}
_HIT = _ENTITY | {"run", "record", "source", "id", "sha256", "filing", "rule", "outcome", "reason", "winner"}
_HIT |= {"warnings", "context"}
_PAGE_HEAD = re.compile(
    rb"\s*<!doctype html>\n<html lang=\"[\w-]+\">\n<head>\n(?:<meta [^\n]+>\n)+"
    rb"<title>(?:Entities \xc2\xb7 nersys|nersys audit report)</title>\n<style>\n"
)
_HEAD_BYTES = 8192
# A filter over every possible row, and a header of inline strings that has an entity's columns.
_SHEET_HEAD = re.compile(rb't="inlineStr"><is><t>source</t>.*<is><t>label</t>.*<is><t>context</t>')
_WHOLE_FILTER = re.compile(rb"_FilterDatabase[^<]*!\$A:\$[A-Z]+<")


def is_own_result(path: Path) -> bool:
    try:
        with path.open("rb") as stream:
            head = stream.read(_HEAD_BYTES)
            stream.seek(0)
            if head.startswith((b'{"schema":', b'{"run":')):
                return _are_records(stream)
            if head.startswith(b'[\n{"schema":'):
                return _are_records(_items(stream))
            if _PAGE_HEAD.match(head):
                return stream.read().rstrip().endswith(b"</body>\n</html>")
        return head.startswith(b"PK") and is_untouched_workbook(path)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return False


def is_untouched_workbook(path: Path) -> bool:
    """XlsxWriter can't edit, and any program that can leaves its own version or a later date."""
    try:
        with zipfile.ZipFile(path) as package, package.open("xl/worksheets/sheet1.xml") as sheet:
            dates = re.findall(rb"W3CDTF\">([^<]+)", package.read("docProps/core.xml"))
            return bool(
                len(set(dates)) == 1
                and b"<AppVersion>12.0000<" in package.read("docProps/app.xml")
                and _WHOLE_FILTER.search(package.read("xl/workbook.xml"))
                and _SHEET_HEAD.search(sheet.read(_HEAD_BYTES))
            )
    except Exception:  # a damaged or encrypted zip raises errors of many kinds
        return False


def _items(stream: BinaryIO) -> Iterator[bytes]:
    """The lines of a JSON array, as JSON Lines."""
    stream.readline()
    for line in stream:
        yield line.removesuffix(b"\n").removesuffix(b",") + b"\n"
        if not line.endswith(b",\n"):
            break
    if stream.read(_HEAD_BYTES) != b"]\n":
        raise ValueError


def _are_records(lines: Iterable[bytes]) -> bool:
    for line in lines:
        record = json.loads(line)
        if json_line(record) != line or not (record.keys() == _HIT or _is_extraction(record)):
            return False
    return True


def _is_extraction(record: dict[str, Any]) -> bool:
    """Without a field that someone added, or a span that someone moved."""
    text = record.get("text")
    return (
        record.keys() <= _RECORD
        and "nersys" in record["versions"]
        and all(
            each.keys() == _ENTITY and (text is None or text[each["start"] : each["end"]] == each["text"])
            for each in record["entities"]
        )
    )
