"""Reads rule files into rules, and says what is wrong with a broken one."""

import hashlib
import json
import re
import tomllib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ner_system.entities import LABELS
from ner_system.errors import RuleError
from ner_system.messages import Message
from ner_system.patterns import syntax
from ner_system.patterns.rule import PATTERN_KEYS, Example, Rule
from ner_system.patterns.values import ALL_KINDS, TABLE_KINDS
from ner_system.text.folding import fold_keys

FORMAT = 1
MAX_PATTERN = 50_000  # characters, with the fragments filled in

_FILE_KEYS = {"format": int, "label": str, "fragments": dict, "disable": list, "rule": list}
_RULE_KEYS = {
    **dict.fromkeys(("id", "label", "about", "value", *PATTERN_KEYS), str),
    **dict.fromkeys(("trigger", "examples", "counter_examples"), list),
    "shortest": int,
}
_EXAMPLE_KEYS = {"text": str, "match": str, "value": str, "attributes": dict}
_LIKE_A_LABEL = 0.8  # difflib's ratio, from which a new label is taken for a typo
_MEASURED = ("MONEY", "PERCENT", "QUANTITY")
_RULE_HEADER = re.compile(r"^(?=[ \t]*\[\[ *rule *\]\])", re.MULTILINE)
_ID = re.compile(r"\w[\w.-]{0,99}")


@dataclass(frozen=True, slots=True)
class _Fragment:
    pattern: str
    file: str
    shipped: bool
    replaces: "_Fragment | None"


@dataclass(frozen=True, slots=True)
class _Definition:
    fields: dict[str, Any]
    file: str
    text: str
    shipped: bool


def parse_rules(sources: dict[str, str], shipped: Collection[str]) -> list[Rule]:
    """The rules in force, those of later folders first. A file in a folder overrides those outside it."""
    fragments: dict[str, _Fragment] = {}
    definitions: dict[str, _Definition] = {}
    disabled: list[tuple[str, str]] = []
    for file in sorted(sources, key=lambda name: ("/" in name, name)):
        with _errors_at(file):
            content = _parse_file(sources[file])
            for name, pattern in content.get("fragments", {}).items():
                old = fragments.get(name)
                _check_fragment(name, pattern, old, file)
                fragments[name] = _Fragment(syntax.tidy(pattern), file, file in shipped, old)
            disabled += [(file, id) for id in _strings(content, "disable")]
        for definition in _definitions(file, sources[file], content, file in shipped):
            id = definition.fields["id"]
            if (earlier := definitions.pop(id, None)) and ("/" in earlier.file) == ("/" in file):
                raise RuleError("bad_rule.same_id", file=file, id=id, other=earlier.file)
            definitions[id] = definition
    for file, id in disabled:
        if id not in definitions:
            raise RuleError("bad_rule.disable_unknown", file=file, id=id)
    off = {id for _, id in disabled}
    expander = _FragmentExpander(fragments)
    for name, fragment in fragments.items():
        if not fragment.shipped:
            with _errors_at(Message("bad_rule.fragment", file=fragment.file, name=name)):
                expander.fill(f"{{{name}}}")
    rules = [_build(definition, expander) for id, definition in definitions.items() if id not in off]
    return sorted(rules, key=lambda rule: "/" not in rule.file)


@contextmanager
def _errors_at(where: str) -> Iterator[None]:
    try:
        yield
    except RuleError as error:
        raise RuleError("bad_rule.at", where=where, cause=error.message) from error
    except RecursionError as error:
        raise RuleError("bad_rule.too_deep", where=where) from error


def _parse_file(text: str) -> dict[str, Any]:
    try:
        content = tomllib.loads(text)
    except ValueError as error:
        key = "bad_rule.toml_backslash" if "\\" in str(error) else "bad_rule.toml"
        raise RuleError(key, cause=str(error)) from error
    if content.get("format", FORMAT) != FORMAT:
        raise RuleError("bad_rule.format", found=repr(content["format"]), known=FORMAT)
    if isinstance(content.get("rule"), dict):
        raise RuleError("bad_rule.single_brackets")
    _check_keys(content, _FILE_KEYS)
    if not text.strip():
        raise RuleError("bad_rule.empty_file")
    return content


def _check_fragment(name: str, pattern: object, old: _Fragment | None, file: str) -> None:
    if not re.fullmatch("[a-z_]+", name) or not isinstance(pattern, str):
        raise RuleError("bad_rule.fragment_form", name=name)
    if old and ("/" in old.file) == ("/" in file) and f"{{{name}}}" not in pattern:
        raise RuleError("bad_rule.same_fragment", other=old.file, name=name)


def _check_keys(table: object, types: dict[str, Any], required: Iterable[str] = ()) -> None:
    if not isinstance(table, dict):
        raise RuleError("bad_rule.no_table", found=repr(table), keys=", ".join(types))
    for key, value in table.items():
        if key not in types:
            raise RuleError("bad_rule.unknown_key", key=key, keys=", ".join(types))
        if not isinstance(value, types[key]):
            raise RuleError(f"bad_rule.needs_{types[key].__name__}", key=key)
    for key in required:
        if not table.get(key):
            raise RuleError("bad_rule.missing_key", key=key)


def _strings(table: dict[str, Any], key: str) -> list[str]:
    items = table.get(key, [])
    if not all(isinstance(item, str) and item.strip() for item in items):
        raise RuleError("bad_rule.list_item", key=key)
    return items


def _definitions(file: str, source: str, content: dict[str, Any], shipped: bool) -> Iterator[_Definition]:
    tables = content.get("rule", [])
    texts = _RULE_HEADER.split(source)[1:]
    if len(texts) != len(tables):
        texts = [source] * len(tables)
    for number, (table, text) in enumerate(zip(tables, texts, strict=True), 1):
        name = table.get("id") if isinstance(table, dict) else None
        with _errors_at(Message("bad_rule.rule", file=file, id=str(name or number))):
            _check_keys(table, _RULE_KEYS, required=("id", "pattern"))
            if not _ID.fullmatch(table["id"]):
                raise RuleError("bad_rule.id")
            label = table.get("label") or content.get("label") or _implied_label(file, table["id"])
            if label.upper() not in LABELS:
                _check_new_label(label)
        yield _Definition(table | {"label": label.upper()}, file, text.strip() + "\n", shipped)


def _check_new_label(label: str) -> None:
    from difflib import get_close_matches

    if not re.fullmatch("[A-Z][A-Z0-9_]{1,31}", label):
        raise RuleError("bad_rule.label", label=label, labels=", ".join(LABELS))
    if close := get_close_matches(label, LABELS, 1, _LIKE_A_LABEL):
        raise RuleError("bad_rule.label_typo", label=label, close=close[0])


def _implied_label(file: str, id: str) -> str:
    for name in (file.rpartition("/")[2], id):
        if (label := name.partition(".")[0].upper().replace("-", "_")) in LABELS:
            return label
    raise RuleError("bad_rule.no_label", labels=", ".join(LABELS))


class _FragmentExpander:
    """Fills fragments in, each once. A fragment that names itself means the one that it replaces."""

    def __init__(self, fragments: dict[str, _Fragment]) -> None:
        self._fragments = fragments
        self._filled: dict[str, tuple[str, bool]] = {}

    def fill(self, pattern: str, within: tuple[tuple[str, _Fragment], ...] = ()) -> tuple[str, bool]:
        """The pattern in full, and whether every fragment in it is shipped."""
        shipped, size = True, len(pattern)

        def body(name: str) -> str:
            nonlocal shipped, size
            text, is_shipped = self._body(name, within)
            shipped, size = shipped and is_shipped, size + len(text)
            if size > MAX_PATTERN:
                raise RuleError("bad_rule.long_pattern", limit=MAX_PATTERN)
            return text

        if size > MAX_PATTERN:
            raise RuleError("bad_rule.long_pattern", limit=MAX_PATTERN)
        return syntax.expand(pattern, body), shipped

    def _body(self, name: str, within: tuple[tuple[str, _Fragment], ...]) -> tuple[str, bool]:
        if within and within[-1][0] == name and (older := within[-1][1].replaces):
            return self.fill(older.pattern, (*within, (name, older)))
        if any(name == outer for outer, _ in within):
            raise RuleError("bad_rule.fragment_loop", name=name)
        if name not in self._fragments:
            raise RuleError("bad_rule.no_fragment", name=name, names=", ".join(sorted(self._fragments)))
        if name not in self._filled:
            fragment = self._fragments[name]
            text, shipped = self.fill(fragment.pattern, (*within, (name, fragment)))
            self._filled[name] = text, shipped and fragment.shipped
        return self._filled[name]


def _build(definition: _Definition, expander: _FragmentExpander) -> Rule:
    fields = definition.fields
    with _errors_at(Message("bad_rule.rule", file=definition.file, id=fields["id"])):
        value = fields.get("value", "text")
        if value not in ALL_KINDS:
            raise RuleError("bad_rule.value", value=value, kinds=", ".join(ALL_KINDS))
        filled = {key: expander.fill(syntax.tidy(fields.get(key, ""))) for key in PATTERN_KEYS}
        patterns = {key: pattern for key, (pattern, _) in filled.items()}
        if patterns["starts"] and not re.fullmatch(r"\[(?:\\.|[^\]\\])+\]", patterns["starts"]):
            raise RuleError("bad_rule.starts")
        if value in TABLE_KINDS and (patterns["under"] or fields["label"] not in _MEASURED):
            raise RuleError("bad_rule.table_value", value=value, labels=", ".join(_MEASURED))
        trigger = tuple(fold_keys(words)) if (words := _strings(fields, "trigger")) else ()
        for example in fields.get("examples", []):
            _check_keys(example, _EXAMPLE_KEYS, required=("text", "match"))
        behaviour = json.dumps([fields["id"], fields["label"], value, patterns, trigger])
        behaviour += str(fields.get("shortest", ""))
        return Rule(
            id=fields["id"],
            label=fields["label"],
            about=fields.get("about", ""),
            version=hashlib.sha256(behaviour.encode()).hexdigest()[:12],
            file=definition.file,
            text=definition.text,
            value=value,
            trigger=trigger,
            shortest=max(fields.get("shortest", 0), 0),
            in_table=value in TABLE_KINDS or bool(patterns["under"]),
            examples=tuple(Example(**example) for example in fields.get("examples", [])),
            counter_examples=tuple(_strings(fields, "counter_examples")),
            shipped=definition.shipped and all(shipped for _, shipped in filled.values()),
            **patterns,
        )
