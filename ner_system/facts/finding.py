"""Finds every kind of fact in an extraction."""

from collections.abc import Collection

from ner_system.entities import Extraction
from ner_system.facts.appointments import find_appointments
from ner_system.facts.figures import find_figures
from ner_system.facts.holders import find_holders
from ner_system.facts.items import Item, load_items
from ner_system.facts.kinds import KINDS, FoundFacts
from ner_system.facts.officers import find_officers
from ner_system.facts.report import Report
from ner_system.facts.subsidiaries import find_subsidiaries


def find_facts(
    extraction: Extraction, kinds: Collection[str] = KINDS, items: dict[str, Item] | None = None
) -> FoundFacts:
    """A masked extraction gives masked facts. `items` are the shipped ones unless given."""
    report = Report(extraction)
    found = FoundFacts(extraction.source, extraction.id, extraction.filing, warnings=report.warnings)
    if "figure" in kinds:
        found.facts += find_figures(report, items or load_items())
    if "holder" in kinds:
        found.facts += find_holders(report)
    if "officer" in kinds:
        found.facts += find_officers(report)
        # A report's prose recounts past changes and careers, which its table sums up.
        found.facts += [] if report.is_periodic else find_appointments(report)
    if "subsidiary" in kinds:
        found.facts += find_subsidiaries(report)
    return found
