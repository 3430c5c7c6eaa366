"""Chinese and English. The English text is the key to the Chinese in `chinese/`."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from starlette.requests import Request

from ner_system.messages import translate
from ner_system.patterns.rule import Rule

LANGUAGE_COOKIE = "nersys_language"


class Language:
    def __init__(self, code: str) -> None:
        self.code = code
        tables = chinese() if code == "zh" else {}
        self._phrases, self._terms = tables.get("phrases", {}), tables.get("terms", {})
        self._rules = tables.get("rules", {})

    def say(self, phrase: str, /, **fields: Any) -> str:
        """One of our pages' phrases. Whole numbers get their commas."""
        shown = {name: f"{value:,}" if type(value) is int else value for name, value in fields.items()}
        return str(self._phrases.get(phrase, phrase)).format_map(shown)

    def term(self, name: str) -> str:
        """A name from the library: a label, a dictionary, a mode, a field."""
        return str(self._terms.get(name, name if name.isupper() else name.replace("_", " ")))

    def about(self, rule: Rule) -> str:
        """A user's rule speaks for itself, even under the id of one of ours."""
        return str(self._rules.get(rule.id, rule.about)) if rule.shipped else rule.about

    def message(self, message: str, code: str | None = None) -> str:
        """A sentence from the library: a Message, or a stored one with its code."""
        return translate(message, self.code, code)


@cache
def chinese() -> dict[str, dict[str, str]]:
    """The `phrases`, `terms` and `rules` of all the files together."""
    tables: dict[str, dict[str, str]] = {}
    for path in sorted(Path(__file__).with_name("chinese").glob("*.toml")):
        for name, table in tomllib.loads(path.read_text("utf-8")).items():
            tables.setdefault(name, {}).update(table)
    return tables


_language = cache(Language)


def language_of(request: Request) -> Language:
    """The user's choice, or else their browser's first language."""
    wanted = request.cookies.get(LANGUAGE_COOKIE) or request.headers.get("accept-language", "")
    return _language("zh" if wanted.lower().startswith("zh") else "en")
