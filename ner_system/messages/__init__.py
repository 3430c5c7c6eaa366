"""The catalogue of errors, warnings and other sentences that reach users, in English and Chinese.

Each TOML file here holds one part of the product. An entry's key is a code, or a code and a variant:

    ["too_large.text"]
    en = "The text has more than {limit:,} characters. Split it."
    zh = "文本超过 {limit:,} 个字符，请拆分后再试。"

`en` is for the command line and the API. Where it names a flag or a command, `page` gives the English for
the workbench. Only the workbench shows `zh`, so that never names one.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Self


class Message(str):
    """An English sentence that remembers its key and parameters, so that it can be translated."""

    key: str
    parameters: dict[str, Any]

    def __new__(cls, key: str, /, **parameters: Any) -> Self:
        message = super().__new__(cls, catalogue()[key]["en"].format_map(parameters))
        message.key, message.parameters = key, parameters
        return message

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.key,), self.parameters

    @property
    def code(self) -> str:
        return self.key.partition(".")[0]


def translate(message: str, language: str, code: str | None = None) -> str:
    """The sentence as a page shows it, in `en` or `zh`. Parameters that are Messages are translated too.

    A stored warning or failure is a plain string. In Chinese it gets the general sentence for its `code`,
    which is the entry `cause.CODE`.
    """
    if not isinstance(message, Message):
        entry = catalogue().get(f"cause.{code}", {})
        return entry.get("zh" if language == "zh" else "page", message)
    entry = catalogue()[message.key]
    template = entry["zh"] if language == "zh" else entry.get("page", entry["en"])
    parameters = {
        name: translate(value, language) if isinstance(value, Message) else value
        for name, value in message.parameters.items()
    }
    return template.format_map(parameters)


@cache
def catalogue() -> dict[str, dict[str, str]]:
    entries: dict[str, dict[str, str]] = {}
    for path in sorted(Path(__file__).parent.glob("*.toml")):
        entries |= tomllib.loads(path.read_text("utf-8"))
    return entries
