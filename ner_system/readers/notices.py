"""The readers' warnings."""

from typing import Any

from ner_system.document import Notice
from ner_system.messages import Message


def notice(key: str, /, **parameters: Any) -> Notice:
    """The catalogue's warning. A parameter `page` is also the warning's page."""
    message = Message(key, **parameters)
    return Notice(message.code, message, page=parameters.get("page"))


def hidden_text(count: int) -> list[Notice]:
    return [notice("hidden_text", count=count)] if count else []
