"""The kinds of value that a rule can ask for. docs/rules.md describes each."""

from ner_system.patterns import amounts, dates, identifiers
from ner_system.patterns.parsed import Kind

KINDS: dict[str, Kind] = {
    "text": identifiers.as_written,
    "without_spaces": identifiers.without_spaces,
    "code": identifiers.code,
    "money": amounts.money,
    "percent": amounts.percent,
    "percentage_points": amounts.percentage_points,
    "basis_points": amounts.basis_points,
    "quantity": amounts.quantity,
    "unit_before": amounts.unit_before,
    "date": dates.calendar_date,
    "time": dates.clock_time,
    "phone": identifiers.phone,
    "credit_code": identifiers.credit_code,
    "id_number": identifiers.id_number,
}
# The pattern of such a rule must match a whole cell, whose table gives the unit.
TABLE_KINDS = ("table_unit",)
