"""The kinds of value that a rule can ask for. docs/rules.md describes each."""

from ner_system.patterns import dates, identifiers
from ner_system.patterns.parsed import Kind
from ner_system.patterns.prose_figures import FIGURE_KINDS

KINDS: dict[str, Kind] = {
    "text": identifiers.as_written,
    "without_spaces": identifiers.without_spaces,
    "code": identifiers.code,
    "date": dates.calendar_date,
    "republic_date": dates.republic_date,
    "time": dates.clock_time,
    "phone": identifiers.phone,
    "credit_code": identifiers.credit_code,
    "id_number": identifiers.id_number,
}
# The pattern of such a rule must match a whole cell, whose table gives the unit.
TABLE_KINDS = ("table_unit",)
ALL_KINDS = (*KINDS, *FIGURE_KINDS, *TABLE_KINDS)
