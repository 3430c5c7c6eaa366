"""Turns an import file into clean drafts, and names each bad row."""

import re
from dataclasses import dataclass, field
from datetime import date

from ner_system.errors import InputError
from ner_system.store.dictionaries.importing.headers import WORD_LIST, Header, find_header, score
from ner_system.store.dictionaries.importing.sheets import Sheet, read_sheets
from ner_system.store.dictionaries.linking import Policy
from ner_system.store.dictionaries.records import EntryInput, Problem
from ner_system.store.dictionaries.revisions import no_collection
from ner_system.store.dictionaries.validation import (
    MAX_NAME,
    check_dictionary,
    clean_date,
    clean_draft,
    invalid,
    storable,
)
from ner_system.text.folding import fold_keys

# An apostrophe that only keeps a spreadsheet from running the cell.
GUARDED = re.compile(r"'+\s*[=+\-@＝＋－＠]")
_BLANKS = {"-", "--", "—", "——", "－", "/", "无"} | {
    "N/A",
    "n/a",
    "NA",
    "nan",
    "NaN",
    "NULL",
    "null",
    "None",
    "#N/A",
}
_SHEET_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!"}
_FOOTER = re.compile(
    r"(?i)# |(合\s*计|总\s*计|totals?|sum)$|共\s*\d+\s*[条家行]"
    r"|(数据来源|来源|注|备注|说明|制表人?|source|note)[:：]"
)
_NOT_ONE_WORD = re.compile(r"[^\0-\x7f](\s+\d+(\s+[a-z]+)?$|[,;|，]\s*\S)|^\d+[\s,;|，]+[^\0-\x7f]|^\d+$")
_NAME_BREAK = re.compile(r"[|｜;；、，\n]|->|→|>>|(?<=[^\0-\x7f]),|,(?=\s*[^\0-\x7f])")
_YES, _NO = {"1", "1.0", "true", "yes", "y", "是"}, {"0", "0.0", "false", "no", "n", "否"}
_TITLE_ROWS = 3


@dataclass
class ImportFile:
    name: str
    dictionary: str
    policy: Policy = field(default_factory=Policy)
    rows: int = 0
    drafts: list[EntryInput] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def parse_import(
    dictionary: str,
    data: bytes,
    name: str,
    *,
    encoding: str | None = None,
    column: str | None = None,
    as_of: str | None = None,
) -> ImportFile:
    """`column` is the header of the words, where it is none that we know. Raises InputError for a file
    that fails whole; a bad row goes to `problems`.
    """
    check_dictionary(dictionary)
    parsed = ImportFile(storable(name), dictionary)
    try:
        as_of = as_of and clean_date(as_of)
        with no_collection():
            sheets = read_sheets(data, name, encoding, lambda rows: score(find_header(rows, column)))
            for sheet, header in _headed(parsed, sheets, column):
                _SheetParser(parsed, sheet, header, as_of, named=len(sheets) > 1).parse()
    except InputError as error:
        raise InputError(f"{parsed.name}: {error} Nothing was imported.", error.code) from None
    return parsed


def _headed(parsed: ImportFile, sheets: list[Sheet], column: str | None) -> list[tuple[Sheet, Header]]:
    """Every sheet that has a header, or else the first as a word list."""
    sheets = [sheet for sheet in sheets if any(cell.strip() for row in sheet.rows for cell in row)]
    headed = [(sheet, header) for sheet in sheets if (header := _header_of(sheet, column))]
    if sheets and not headed:
        if column:
            raise invalid(f"no column is headed {column!r}.")
        headed = [(sheets[0], _word_list(sheets[0]))]
    read = {sheet.name for sheet, _ in headed}
    parsed.notes += [
        f"Sheet {sheet.name!r} has no header and was skipped." for sheet in sheets if sheet.name not in read
    ]
    return headed


def _header_of(sheet: Sheet, column: str | None) -> Header | None:
    header = find_header(sheet.rows, column)
    if header is None or column or sum(bool(cell.strip()) for cell in header.cells) > 1:
        return header
    # A lone 名称 further down a list is one of its words, unless a title and an empty row lead up to it.
    above = [any(cell.strip() for cell in row) for row in sheet.rows[: header.row]]
    return header if sum(above) <= (_TITLE_ROWS if not all(above) else 1) else None


def _word_list(sheet: Sheet) -> Header:
    filled = [row for row in sheet.rows[:1000] if any(cell.strip() for cell in row)] or [["?"]]
    wide = sum(
        sum(bool(cell.strip()) for cell in row) > 1
        or bool(_NOT_ONE_WORD.search("".join(row).strip()[:MAX_NAME]))
        for row in filled
    )
    if 2 * wide >= len(filled):
        raise invalid(
            f"no header names the column of words; the first row is {', '.join(filled[0])[:80]!r}."
            " Head that column word, name, 名称 or 简称, or name its header with --column."
        )
    at = next(index for index, cell in enumerate(filled[0]) if cell.strip())
    return WORD_LIST._replace(cells=[""] * (at + 1), columns={"word": at})


class _SheetParser:
    def __init__(
        self, parsed: ImportFile, sheet: Sheet, header: Header, as_of: str | None, named: bool
    ) -> None:
        self.parsed, self.sheet, self.header, self.as_of = parsed, sheet, header, as_of
        self.prefix = f"sheet {sheet.name!r}, " if named else ""
        self.literal = "kind" in header.columns
        self.width = max(
            (at + 1 for at, cell in enumerate(header.cells) if cell.strip()), default=len(header.cells)
        )
        # In our own export an empty cell clears its field. Elsewhere it says nothing.
        self.silent = set() if self.literal else {"", *_BLANKS}
        self.hong_kong = "codes" in header.columns and re.search(
            "(?i)港|H股", header.cells[header.columns["codes"]]
        )
        self.moded: list[tuple[int, EntryInput]] = []
        stocks = parsed.dictionary == "company" and header.of_stocks and not self.literal
        official = stocks and header.official
        parsed.policy = Policy(stocks, official, self.literal, date.today().isoformat() if official else None)

    def parse(self) -> None:
        parsed, header = self.parsed, self.header
        if header.row > 0 and (title := " ".join(filter(None, map("".join, self.sheet.rows[: header.row])))):
            parsed.notes.append(f"Skipped above the header: {title[:80]!r}.")
        if header.ignored:
            parsed.notes.append(f"Columns not used: {', '.join(header.ignored)}.")
        words_only = self.width == 1 and score(header) == 1 and "full_name" not in header.columns
        rest, heading = EntryInput("")[1:], header.cells[0]
        for number, row in enumerate(self.sheet.rows[header.row + 1 :], header.row + 2):
            if (
                words_only
                and len(row) == 1
                and row[0].isalpha()
                and len(row[0]) <= MAX_NAME
                and row[0] != heading
            ):
                parsed.rows += 1
                parsed.drafts.append(tuple.__new__(EntryInput, (row[0], *rest)))
            elif (text := "".join(row).strip()) and not self.is_furniture(row, text, number):
                parsed.rows += 1
                try:
                    drafts = self.drafts(row, text)
                except InputError as error:
                    parsed.problems.append(Problem(f"{self.prefix}row {number}", str(error)))
                    continue
                if drafts[0].mode:
                    self.moded.append((number, drafts[0]))
                else:
                    parsed.drafts += drafts
        self.check_modes()

    def is_furniture(self, row: list[str], text: str, number: int) -> bool:
        """A repeated header, a comment, or a total or source under the table."""
        if row == self.header.cells:
            return True
        if self.literal or not (_FOOTER.match(text) or _FOOTER.match(row[0].strip())):
            return False
        self.parsed.notes.append(f"Skipped {self.prefix}row {number}: {text[:80]!r}.")
        return True

    def drafts(self, row: list[str], text: str) -> list[EntryInput]:
        if len(row) > self.width and "".join(row[self.width :]).strip():
            raise invalid("more cells than the table has columns. Put quotes around a name with a comma.")
        row = list(map(_unguarded if "'" in text else str.strip, row))
        if len(row) < self.width:
            row += [""] * (self.width - len(row))
        columns, silent = self.header.columns, self.silent
        cells = {name: row[at] for name, at in columns.items() if row[at] not in silent}
        word = row[columns["word"]]
        if word in ("", "-", "--") and not self.literal:
            word = cells.get("full_name", "")
        if word in _SHEET_ERRORS:
            raise invalid(f"the word is the spreadsheet error {word}.")
        codes, market = cells.get("codes"), cells.get("market")
        if codes and not market and self.hong_kong:
            market = "HKEX"
        as_of = cells.get("as_of", self.as_of if codes else None)
        b_code, b_short, lists = cells.get("b_code"), cells.get("b_short"), self.header.lists
        fields = (
            word,
            cells.get("full_name"),
            codes or b_code if b_code and not b_short else codes,
            market,
            as_of,
            cells.get("mode"),
            _yes_or_no(cells["ambiguous"]) if cells.get("ambiguous") else None,
            cells.get("note"),
            cells.get("kind"),
            self.names(row, "short_names") if lists else (),
            self.names(row, "former_names") if lists else (),
            cells.get("hong_kong_name"),
            cells.get("taiwan_name"),
        )
        dictionary = self.parsed.dictionary
        drafts = [clean_draft(dictionary, tuple.__new__(EntryInput, fields))] if word else []
        if b_code and b_short:
            drafts.append(clean_draft(dictionary, EntryInput(b_short, fields[1], b_code, market, as_of)))
        if not drafts:
            heading = self.header.cells[columns["word"]].strip()
            raise invalid(f'no word in column "{heading}".' if heading else "no word in the column of words.")
        if codes and len(word) == 6 and word.isdigit():
            raise invalid(f"the name {word!r} looks like a stock code. Are the columns swapped?")
        return drafts

    def names(self, row: list[str], kind: str) -> tuple[str, ...]:
        if kind not in self.header.lists:
            return ()
        cells = (row[at] for at in self.header.lists[kind] if row[at] not in _BLANKS)
        return tuple(name for cell in cells for name in _NAME_BREAK.split(cell) if name.strip())

    def check_modes(self) -> None:
        """A word cannot be both forced and vetoed, and neither row is the obvious one to believe."""
        first: dict[str, tuple[int, EntryInput]] = {}
        keys = fold_keys([draft.word for _, draft in self.moded])
        for key, numbered in zip(keys, self.moded, strict=True):
            (number, draft), (earlier, other) = numbered, first.setdefault(key, numbered)
            if other.mode == draft.mode:
                self.parsed.drafts.append(draft)
            else:
                message = f"{draft.word!r} has the mode {draft.mode} here, but {other.mode} in row {earlier}."
                self.parsed.problems.append(Problem(f"{self.prefix}row {number}", message))


def _unguarded(cell: str) -> str:
    return cell[1:] if GUARDED.match(cell) else cell.strip()


def _yes_or_no(cell: str) -> bool:
    if cell.lower() not in _YES | _NO:
        raise invalid(f"{cell[:40]!r} under ambiguous is neither 1 nor 0.")
    return cell.lower() in _YES
