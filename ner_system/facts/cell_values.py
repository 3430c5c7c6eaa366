"""The number of shares, the percentage or the day that fills a cell."""

from decimal import Decimal

from ner_system.facts.report import Report
from ner_system.tables.table import Cell
from ner_system.text.figures import whole_figure


def shares_in(report: Report, cell: Cell) -> Decimal | None:
    """A whole number counts single shares, unless the table's words speak of a scale."""
    found = report.within(cell.span, "QUANTITY")
    if (
        len(found) == 1
        and found[0].entity.value
        and found[0].entity.attributes.get("unit") == "股"
        and found[0].end == cell.span[1]
    ):
        return Decimal(found[0].entity.attributes["amount"])
    figure = whole_figure(cell.text)
    place = report.tables.at(cell.span[0])
    if not figure or not figure.isdigit() or not place:
        return None
    words = [each.text for row in place.table.header.rows for each in row]
    words.append(report.text[slice(*place.table.unit_line.span)] if place.table.unit_line else "")
    return None if any(scale + "股" in each for each in words for scale in "千万亿") else Decimal(figure)


def percent_in(cell: Cell) -> Decimal | None:
    """For a cell that is known to hold a percentage, with or without its sign."""
    figure = whole_figure(cell.text.removesuffix("%"))
    return Decimal(figure) if figure and 0 <= Decimal(figure) <= 100 else None


def day_in(report: Report, cell: Cell) -> str | None:
    """The cell's only date, as a day or a month."""
    found = report.within(cell.span, "DATE")
    value = found[0].entity.value if len(found) == 1 and found[0].end >= cell.span[1] - 1 else None
    return value if value and value[:1].isdigit() and len(value) in (7, 10) and value[5].isdigit() else None
