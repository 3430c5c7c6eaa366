"""The audit trail's reports and exports in the viewer's language and time zone."""

from datetime import timedelta, timezone
from typing import Any

from ner_system.audit.runs import RecordedRule
from ner_system.audit.wording import Wording
from ner_system.entities import Entity
from ner_system.resolver import REASONS
from ner_system.web.language import chinese
from ner_system.web.request_context import RequestContext


def wording_for(context: RequestContext, minutes_east: int = 0) -> Wording:
    wording = ChineseWording(context) if context.language.code == "zh" else Wording()
    wording.zone = timezone(timedelta(minutes=minutes_east))
    return wording


class ChineseWording(Wording):
    code = "zh"

    def __init__(self, context: RequestContext) -> None:
        self._language, self._tables = context.language, chinese()
        self._rules = {rule.id: rule for rule in context.service.pipeline.rules}

    def say(self, phrase: str, /, **fields: Any) -> str:
        return super().say(self._tables["report"].get(phrase, phrase), **fields)

    def term(self, name: str) -> str:
        return self._tables["audit_terms"].get(name) or self._language.term(name)

    def column(self, name: str) -> str:
        return self._tables["columns"].get(name) or self.term(name)

    def reason(self, code: str) -> str:
        return self.explain(code)

    def explain(self, code: str) -> str:
        return self._language.say(REASONS.get(code, code))

    def message(self, message: str, code: str | None = None) -> str:
        return self._language.message(message, code)

    def warning(self, code: str) -> str:
        return self.message(code, code)

    def support(self, entity: Entity) -> str | None:
        return "；".join(self._source(item) for item in entity.evidence if "supports" in item) or None

    def rule(self, id: str, recorded: RecordedRule | None = None) -> str:
        if id in self._rules:
            return self._language.about(self._rules[id])
        return recorded.about if recorded else self._tables["audit_terms"].get(id, id)

    def _source(self, item: dict[str, Any]) -> str:
        words = item.get("text") or item.get("entry")
        return f"{self.term(item['supports'])}：{self.term(item['origin'])}{f'“{words}”' if words else ''}"
