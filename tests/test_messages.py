"""The catalogue has every sentence that the code asks for, in both languages."""

import ast
import builtins
import pickle
import re
import tomllib
from collections import Counter
from pathlib import Path
from string import Formatter

import pytest

from ner_system.errors import InputError
from ner_system.messages import Message, catalogue, translate

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "ner_system"
BUILT_IN_ERRORS = set(dir(builtins))
HAN = re.compile("[\u4e00-\u9fff]")
FOR_A_TERMINAL = re.compile(r"(?<![\w-])--[a-z]|pip install")


def fields(template):
    return {re.split(r"[.\[]", name)[0] for _, name, _, _ in Formatter().parse(template) if name}


def calls():
    """Each `Message("key", …)`, `Notice("code", …)` and `SomeError("key", …)` in the source."""
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.args:
                name = node.func.id
                if name in ("Message", "Notice") or (name.endswith("Error") and name not in BUILT_IN_ERRORS):
                    yield f"{path.relative_to(PACKAGE)}:{node.lineno}", name, node


CALLS = list(calls())


def test_every_key_in_the_source_is_in_the_catalogue_with_its_parameters():
    faults = []
    for where, name, node in CALLS:
        key, given = node.args[0], {each.arg for each in node.keywords}
        if isinstance(key, ast.Constant) and name != "Notice":
            entry = catalogue().get(key.value, {})
            wanted = {field for text in entry.values() for field in fields(text)}
            if "en" not in entry or not (None in given or wanted <= given):
                faults.append((where, key.value))
    assert len(CALLS) > 200
    assert faults == []


def test_every_entry_has_chinese_that_names_no_flag():
    entries = catalogue().items()
    assert [key for key, entry in entries if "zh" not in entry] == []
    words = {key: re.sub(r"{.*?}|\W", "", entry["zh"]) for key, entry in entries}
    assert [key for key, text in words.items() if text and not HAN.search(text)] == []
    assert [key for key, entry in entries if FOR_A_TERMINAL.search(entry["zh"] + entry.get("page", ""))] == []


def test_no_key_stands_in_two_files():
    files = (PACKAGE / "messages").glob("*.toml")
    keys = Counter(key for path in files for key in tomllib.loads(path.read_text("utf-8")))
    assert [key for key, count in keys.items() if count > 1] == []


def test_every_code_of_a_stored_warning_or_failure_has_chinese_and_is_documented():
    docs = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
    stored = {
        node.args[0].value.partition(".")[0]
        for where, name, node in CALLS
        if isinstance(node.args[0], ast.Constant)
        and (name == "Notice" or (name == "InputError" and where.startswith("readers")))
    }
    causes = {key.removeprefix("cause.") for key in catalogue() if key.startswith("cause.")}
    assert len(stored) > 10
    assert stored - causes == set()
    assert {code for code in causes if f"`{code}`" not in docs} == set()


def test_an_error_keeps_its_code_and_its_translation_inside_another_and_across_processes():
    error = pickle.loads(pickle.dumps(InputError("too_large.text", limit=5000).in_file("甲.txt")))
    assert (type(error), error.code) == (InputError, "too_large")
    assert str(error) == "甲.txt: The text has more than 5,000 characters. Split it."
    assert translate(error.message, "zh") == "甲.txt：文本超过 5,000 个字符，请拆分后再试。"


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_page_never_asks_for_pip(language):
    message = Message("missing_extra", extra="ocr", purpose="A scan")
    assert "pip" in message
    assert "pip" not in translate(message, language) + translate(str(message), language, "missing_extra")
