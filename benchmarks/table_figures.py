"""Checks the figures in tables without labels, and the annual reports' key figures from their plain text.

    python benchmarks/table_figures.py DATA [--list]

Every PDF in DATA/filings and DATA/reports is read twice: itself, and as `pdftotext -layout` gives it. The
two readings should agree. Where a column's printed figures add up to its total, the values must add up too.
"""

import argparse
import json
import lzma
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from ner_system.document import Document
from ner_system.errors import InputError
from ner_system.patterns.ruleset import load_rules
from ner_system.readers import read_path
from ner_system.readers.text_tables import with_text_tables
from ner_system.resolver import resolve
from ner_system.tables import read_tables
from ner_system.tables.table import Content
from ner_system.text.folding import fold, fold_key

RULES = load_rules()
BARE = re.compile(r"\(?-?\d[\d,]*(?:\.\d+)?\)?")
TOTAL = re.compile("合计|总计|小计")
# The words that a key figure's row header must have.
ITEMS = {
    "revenue": "营业(?:总)?收入",
    "net_profit": "净利润",
    "net_profit_attributable": "归属于.*净利润",
    "operating_cash_flow": "经营活动.*现金流量净额",
    "total_assets": "资产总[计额]|总资产",
    "total_liabilities": "负债合计",
    "equity_attributable": "归属于.*(?:权益|净资产)",
    "eps_basic": "基本每股收益",
}


class Figure(NamedTuple):
    page: int | None
    printed: str
    value: str | None
    row: str
    column: str


class Reading:
    """The bare figures in a document's cells, as the rules read them."""

    def __init__(self, document: Document) -> None:
        document = with_text_tables(document)
        folded = fold(document)
        self.tables = read_tables(document, folded)
        hits = resolve(RULES.find(document, folded, self.tables), folded.text)[0]
        found = {hit.start: hit for hit in hits}
        self.figures = {}
        for table in self.tables:
            for cell in (each.cell for each in table.body):
                if cell.content is Content.FIGURE and BARE.fullmatch(cell.text):
                    hit = found.get(cell.span[0])
                    hit = hit if hit and hit.label in ("MONEY", "PERCENT", "QUANTITY") else None
                    headers = (
                        fold_key(hit.attributes.get(key, "")) if hit else ""
                        for key in ("row_header", "column_header")
                    )
                    self.figures[cell] = Figure(cell.page, cell.text, hit and hit.value, *headers)


def compare(pdf: Reading, text: Reading) -> Iterator[tuple[str, Figure, Figure | None]]:
    """Pairs the figures that are printed alike on one page, in their order."""
    pages = defaultdict(lambda: ([], []))
    for side, reading in enumerate((pdf, text)):
        for figure in reading.figures.values():
            pages[figure.page, figure.printed][side].append(figure)
    for ours, theirs in pages.values():
        if len(ours) != len(theirs):  # which is which is unknown, so only a value that the PDF lacks counts
            values = {figure.value for figure in ours}
            for figure in theirs:
                if figure.value and ours and None not in values and figure.value not in values:
                    yield "values differ", ours[0], figure
            yield from (("not paired", figure, None) for figure in ours if figure.value)
            continue
        for one, other in zip(ours, theirs, strict=True):
            if one.value and other.value:
                yield ("values agree" if one.value == other.value else "values differ"), one, other
                for side in ("row", "column"):
                    wanted, given = getattr(one, side).replace(" ", ""), getattr(other, side).replace(" ", "")
                    verdict = (
                        "agrees" if wanted == given else "differs" if wanted and given else "missing in one"
                    )
                    yield f"{side} header {verdict}", one, other
            elif one.value or other.value:
                yield ("only the PDF has a value" if one.value else "only the text has a value"), one, other


def totals(reading: Reading) -> Iterator[tuple[bool, Figure]]:
    """For each total whose printed parts add up and have values: whether the values add up."""
    for table in reading.tables:
        parts = defaultdict(list)
        for each in table.body:
            if not (figure := reading.figures.get(each.cell)):
                continue
            above = parts[each.cell.column]
            if each.labels and TOTAL.search(each.labels[0].text):
                printed = sum(map(_printed, above)) == _printed(figure)
                if len(above) > 1 and printed and all(part.value for part in (*above, figure)):
                    amounts, units = zip(*(_value(part) for part in (*above, figure)), strict=True)
                    yield len(set(units)) == 1 and sum(amounts[:-1]) == amounts[-1], figure
                above.clear()
            else:
                above.append(figure)


def _printed(figure: Figure) -> Decimal:
    number = Decimal(figure.printed.strip("()").replace(",", ""))
    return -number if figure.printed.startswith("(") else number


def _value(figure: Figure) -> tuple[Decimal, str]:
    number, unit = re.fullmatch(r"([-\d.]+)(.*)", figure.value).groups()
    return Decimal(number), unit


def key_figures(facts: list[dict], text: Reading) -> Iterator[tuple[str, dict]]:
    for fact in facts:
        found = [
            each
            for each in text.figures.values()
            if (each.page, each.printed) == (fact["page"], fact["printed"])
        ]
        if any(each.value not in (None, fact["value"]) for each in found):
            yield "wrong", fact
        elif any(each.value and re.search(ITEMS[fact["item"]], each.row) for each in found):
            yield "right, with the row header", fact
        else:
            yield "missing", fact


def read_pdf(path: Path) -> Document:
    return next(read_path(path))


def dump(path: Path) -> Document:
    done = subprocess.run(["pdftotext", "-layout", path, "-"], capture_output=True, check=True)
    return Document(done.stdout.decode())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--list", action="store_true", help="print each disagreement")
    arguments = parser.parse_args()
    data, counts = arguments.data, Counter()
    facts = {
        each["file"]: each["figures"]
        for each in map(json.loads, (data / "reports/facts.jsonl").read_bytes().splitlines())
    }

    def count(verdict: str, is_fine: bool, *details: object) -> None:
        counts[verdict] += 1
        if arguments.list and not is_fine:
            print(verdict, *details, sep="\t")

    def count_totals(kind: str, name: str, reading: Reading) -> None:
        for adds_up, figure in totals(reading):
            count(f"totals, {kind}: {'add up' if adds_up else 'do not add up'}", adds_up, name, figure)

    for path in sorted([*(data / "filings").rglob("*.pdf"), *(data / "reports").glob("*.pdf")]):
        if path.parent.name == "damaged":
            continue
        try:
            pdf, text = Reading(read_pdf(path)), Reading(dump(path))
        except InputError:  # a scan
            continue
        for verdict, one, other in compare(pdf, text):
            count(
                f"PDF and text: {verdict}", "agree" in verdict, path.name, tuple(one), other and tuple(other)
            )
        count_totals("PDF", path.name, pdf)
        count_totals("pdftotext", path.name, text)
        for verdict, fact in key_figures(facts.get(path.name, []), text):
            count(f"key figures from text: {verdict}", "right" in verdict, path.name, fact)
    with lzma.open(data / "raw-wider/reports.jsonl.xz") as lines:
        for record in map(json.loads, lines):
            reading = Reading(Document(record["text"]))
            count_totals("other dumps", record["id"], reading)
            for figure in reading.figures.values():
                count(f"other dumps: figures {'with a' if figure.value else 'with no'} value", True)
    for verdict, number in sorted(counts.items()):
        print(f"{number:8,}  {verdict}")


if __name__ == "__main__":
    main()
