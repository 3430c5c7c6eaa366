"""The words and times of a report or an export. The workbench passes its viewer's own."""

from datetime import UTC, datetime, tzinfo
from typing import Any

from ner_system.audit.runs import RecordedRule
from ner_system.entities import Entity
from ner_system.resolver import REASONS
from ner_system.writers.rows import attribute_evidence


class Wording:
    """English, in UTC."""

    code = "en"
    zone: tzinfo = UTC

    def say(self, phrase: str, /, **fields: Any) -> str:
        """A phrase of the report. Whole numbers get their commas."""
        return phrase.format_map({key: f"{it:,}" if type(it) is int else it for key, it in fields.items()})

    def term(self, name: str) -> str:
        """A label, an origin, an outcome, a status or an attribute."""
        return name

    def column(self, name: str) -> str:
        return name

    def reason(self, code: str) -> str:
        """Why a candidate lost, for a cell."""
        return code

    def explain(self, code: str) -> str:
        """Why a candidate lost, as a clause."""
        return REASONS.get(code, code).replace("`", "")

    def message(self, message: str, code: str | None = None) -> str:
        return message

    def warning(self, code: str) -> str:
        return code

    def support(self, entity: Entity) -> str | None:
        """Where the entity's attributes came from."""
        return attribute_evidence(entity)

    def rule(self, id: str, recorded: RecordedRule | None = None) -> str:
        return id

    def moment(self, utc: str) -> str:
        """2025-03-05T08:00:00Z as 2025-03-05 16:00 UTC+08:00."""
        local = datetime.fromisoformat(utc).astimezone(self.zone)
        return f"{local:%Y-%m-%d %H:%M} UTC{local.isoformat()[-6:] if local.utcoffset() else ''}"
