"""CSV and xlsx that a spreadsheet opens safely: no cell of text becomes a formula."""

import codecs
import csv
import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import Any, BinaryIO

_SHEET_ROWS = 1_048_576
_EXACT_INTEGER = 10**15
UNWRITABLE = re.compile("[\0\ud800-\udfff\ufffe\uffff]")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
# A negative figure with its unit, such as -912.6万元 or -9126000 CNY, can call nothing.
_NEGATIVE_FIGURE = re.compile(r"[-－] ?[\d,.]+\s?[%％\u4e00-\u9fff]*(?: [A-Za-z]{2,3})?")
_WIDTHS = {"source": 28, "text": 32, "value": 32, "context": 60, "rule": 22, "amount": 20, "label": 14}


def write_csv(stream: BinaryIO, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """UTF-8 with a BOM, for Excel. Text that would be taken for a formula gets a leading apostrophe."""
    stream.write(codecs.BOM_UTF8)
    writer = csv.writer(codecs.getwriter("utf-8")(stream))
    writer.writerow(map(_csv_cell, columns))
    writer.writerows(map(_csv_cell, row) for row in rows)


def write_xlsx(stream: BinaryIO, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    book = Workbook(stream)
    book.add_sheet(columns).extend(rows)
    book.close()


class Workbook:
    """An xlsx file of sheets with a header row, which may be filled in any order, in constant memory."""

    def __init__(self, stream: BinaryIO) -> None:
        import xlsxwriter

        self.book = book = xlsxwriter.Workbook(stream, {"constant_memory": True, "use_zip64": True})
        self.bold = book.add_format({"bold": True, "bottom": 1})
        self.whole, self.fraction = (
            book.add_format({"num_format": it}) for it in ("#,##0", "#,##0.00######")
        )

    def add_sheet(
        self, columns: Sequence[str], title: str | None = None, header: Callable[[str], str] = str
    ) -> "Sheet":
        """`header` gives a column's name in the reader's language."""
        return Sheet(self, [(header(name), _WIDTHS.get(name, len(name) + 5)) for name in columns], title)

    def close(self) -> None:
        from xlsxwriter.exceptions import FileCreateError

        try:
            self.book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError, such as a full disk


class Sheet:
    def __init__(self, workbook: Workbook, widths: list[tuple[str, int]], title: str | None) -> None:
        self._workbook, self._widths = workbook, widths
        self._start(title)

    def extend(self, rows: Iterable[Sequence[Any]]) -> None:
        """Numbers and Decimals become numbers, and all else text. A full sheet goes on in another."""
        whole, fraction = self._workbook.whole, self._workbook.fraction
        for row in rows:
            if self._last_row == _SHEET_ROWS - 1:
                self._start(None)
            self._last_row += 1
            sheet, at = self._sheet, self._last_row
            for column, cell in enumerate(row):
                if isinstance(cell, bool):
                    sheet.write_boolean(at, column, cell)
                elif isinstance(cell, Decimal) and abs(cell.adjusted()) < 300:
                    sheet.write_number(at, column, float(cell), whole if cell == int(cell) else fraction)
                elif isinstance(cell, int | float) and abs(cell) < _EXACT_INTEGER:
                    sheet.write_number(at, column, cell)
                elif cell is not None:
                    write_text(sheet, at, column, str(cell))

    def _start(self, title: str | None) -> None:
        self._sheet = sheet = self._workbook.book.add_worksheet(title)
        self._last_row = 0
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, _SHEET_ROWS - 1, len(self._widths) - 1)
        for index, (name, width) in enumerate(self._widths):
            sheet.set_column(index, index, width)
            sheet.write_string(0, index, name, self._workbook.bold)


def _csv_cell(cell: Any) -> Any:
    if isinstance(cell, str):
        guard = "'" if _FORMULA.match(cell) and not _NEGATIVE_FIGURE.fullmatch(cell) else ""
        return guard + UNWRITABLE.sub("\ufffd", cell)
    if isinstance(cell, bool):
        return "true" if cell else "false"
    return format(cell, "f") if isinstance(cell, Decimal) else cell


def write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    """Writes a string that Excel takes for nothing else."""
    text = UNWRITABLE.sub("\ufffd", text)
    if text.startswith("<r>"):
        # xlsxwriter would copy this into the sheet's XML unescaped, as ready-made rich text.
        sheet.write_rich_string(row, column, *text[:2], text[2:32_000], *[style] * bool(style))
    else:
        sheet.write_string(row, column, text, style)
