"""The key figures that facts look for, and the row headers that name them. They are read from TOML files."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal, get_args

from ner_system.errors import InputError, RuleError
from ner_system.messages import Message
from ner_system.patterns.runaway import runaway_text
from ner_system.patterns.syntax import expand, tidy
from ner_system.readers.decoding import decode
from ner_system.text.folding import fold_key

Statement = Literal["balance", "income", "cash_flow"]
LONGEST_HEADER = 60
_SHIPPED = Path(__file__).with_name("key_figures.toml")
_LISTS = ("headers", "fallback_headers", "headers_under", "examples", "counter_examples")
_KEYS = {"id": str, "chinese": str, "statement": str, "per_share": bool, "under": str} | dict.fromkeys(
    _LISTS, list
)
_REQUIRED = ("id", "statement", "headers", "examples")

_NUMBERING = re.compile(r"\A(?:[-*·]|\(?[一二三四五六七八九十0-9]{1,2}[、.)]|(?:其中|加|减):)+")
# Brackets that leave the item what it is: a unit, a note, how signs are written, or another word for it.
_ASIDE = re.compile(
    r"\((?:[^()]*(?:元|仙|美分|填列|列示|注[0-9]*)[^()]*|[0-9]|[年期]末|或[^()]*|未经审[计核])\)|\([^()]*填?列?\Z|(?:注[0-9]?|[*:①-⑨¹²³])+\Z"
)


@dataclass(frozen=True)
class Item:
    id: str
    chinese: str
    statement: Statement
    per_share: bool
    headers: re.Pattern[str]
    fallback_headers: re.Pattern[str]  # these count only in a table that has none of the others
    under: re.Pattern[str]  # found in the last two labels above the row, joined by |
    headers_under: re.Pattern[str]

    def rank(self, header: str, above: str = "") -> int:
        """2 for a row of this item, 1 for a fallback, and otherwise 0. Both texts are plain headers."""
        if self.headers.fullmatch(header) or (
            self.headers_under.fullmatch(header) and self.under.search(above)
        ):
            return 2
        return int(bool(self.fallback_headers.fullmatch(header)))


@lru_cache(maxsize=1 << 12)
def plain_header(text: str) -> str:
    """A folded row header without its numbering and asides: 五、净利润(净亏损以“-”号填列) gives 净利润."""
    text = _ASIDE.sub("", _NUMBERING.sub("", text.replace("\n", "").replace(" ", "")))
    return text.replace("╱", "/").replace("(", "").replace(")", "")[:LONGEST_HEADER]


def load_items(folder: Path | None = None) -> dict[str, Item]:
    """The shipped items, with those of the folder's TOML files added or in their place."""
    items, fragments = _shipped()
    if folder is None:
        return items
    paths = sorted(
        path for path in folder.iterdir() if path.suffix.lower() == ".toml" and path.name[0] not in ".~"
    )
    if not paths:
        raise RuleError("bad_item.no_files", folder=str(folder))
    for path in paths:
        try:
            items = items | _parse(decode(path.read_bytes()), fragments)[0]
        except (InputError, RuleError) as error:
            raise error.in_file(path) from error
    return items


@cache
def _shipped() -> tuple[dict[str, Item], dict[str, str]]:
    return _parse(_SHIPPED.read_text("utf-8"), {})


def _parse(text: str, known: dict[str, str]) -> tuple[dict[str, Item], dict[str, str]]:
    try:
        file = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise RuleError("bad_item.syntax", cause=str(error)) from error
    tables, fragments = file.get("item"), file.get("fragments", {})
    has_items = isinstance(tables, list) and all(isinstance(table, dict) for table in tables)
    if file.get("format", 1) != 1 or not tables or not has_items or not isinstance(fragments, dict):
        raise RuleError("bad_item.file")
    fragments = known | {name: tidy(str(pattern)) for name, pattern in fragments.items()}
    return {item.id: item for item in (_item(table, fragments, not known) for table in tables)}, fragments


def _item(table: dict[str, Any], fragments: dict[str, str], is_shipped: bool) -> Item:
    name = str(table.get("id", "?"))
    wrong = [key for key, value in table.items() if not isinstance(value, _KEYS.get(key, ()))]
    if wrong := wrong + [key for key in _REQUIRED if not table.get(key)]:
        raise RuleError("bad_item.key", item=name, key=wrong[0])
    if table["statement"] not in get_args(Statement):
        raise RuleError("bad_item.key", item=name, key="statement")

    def pattern(*alternatives: object) -> re.Pattern[str]:
        source = "|".join(f"(?:{tidy(str(each))})" for each in alternatives) or "(?!)"
        try:
            compiled = re.compile(source := expand(source, fragments.__getitem__))
        except KeyError as error:
            raise RuleError("bad_item.fragment", item=name, fragment=error.args[0]) from error
        except re.error as error:
            raise RuleError("bad_item.pattern", item=name, cause=str(error)) from error
        if not is_shipped and runaway_text(source):
            raise RuleError("bad_item.runaway", item=name)
        return compiled

    item = Item(
        *(name, table.get("chinese", name), table["statement"], table.get("per_share", False)),
        pattern(*table["headers"]),
        pattern(*table.get("fallback_headers", ())),
        pattern(table.get("under", "")),
        pattern(*table.get("headers_under", ())),
    )
    for key, wanted in (("examples", True), ("counter_examples", False)):
        for example in map(str, table.get(key, ())):
            if bool(item.rank(plain_header(fold_key(example)))) != wanted:
                raise RuleError(f"bad_item.{key}", item=name, example=example)
    return item


def item_name(item: Item) -> Message:
    return Message("item_name", id=item.id, chinese=item.chinese)
