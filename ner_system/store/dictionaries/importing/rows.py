"""Turns the rows under a header into clean inputs, and names each bad row."""

import re
from dataclasses import dataclass, field

from ner_system.errors import InputError
from ner_system.lexicon.entries import DICTIONARIES
from ner_system.messages import Message
from ner_system.store.dictionaries.importing.headers import Header, score
from ner_system.store.dictionaries.importing.sheets import GUARDED, Sheet
from ner_system.store.dictionaries.records import EntryInput, Problem
from ner_system.store.dictionaries.resemblance import is_legal_name
from ner_system.store.dictionaries.stock_codes import is_mainland_share, is_placeholder
from ner_system.store.dictionaries.validation import (
    MAX_NAME,
    clean_input,
    dictionary_names,
    invalid,
    storable,
)
from ner_system.text.folding import fold_keys

_BLANKS = set("- -- — —— － / 无 N/A n/a NA nan NaN NULL null None #N/A".split())  # noqa: SIM905
_SHEET_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!"}
_FOOTER = re.compile(
    r"(?i)# |([合总總小]\s*[计計]|totals?|sum)[:：]?$|([合总]计[:：]?共?|共计?)\s*\d+\s*[条家户行]"
    r"|(数据来源|来源|注|备注|说明|[制填]表(人|日期)?|审核人?|source|note)[:：]"
)
_NAME_BREAK = re.compile(r"[|｜;；、，\n]|->|→|>>|(?<=[^\0-\x7f]),|,(?=\s*[^\0-\x7f])")
_YES, _NO = {"1", "1.0", "true", "yes", "y", "是"}, {"0", "0.0", "false", "no", "n", "否"}
_HONG_KONG = re.compile(r"(?i)港股|香港|H股|HK|股份[代编編][号號]")
_SIX_DIGITS = re.compile(r"\d{6}")
_BARE_NUMBER = re.compile(r"([1-9]\d{0,4})(?:\.0+)?")
# C001, KH-2024-17, 20240117: no stock code of any market.
_CLIENT_NUMBER = re.compile(r"(?i)(?!(?:S[HZ]|BJ|HK)[.:]?\d{1,6}$)[A-Z]+[-_]?\d[\w-]*|\d+(?:-\d+)+|\d{7,}")
_QUOTED = 80


@dataclass
class ParsedSheet:
    name: str  # empty where the file has only this one
    header: Header
    rows: int = 0
    inputs: list[EntryInput] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)  # the row of each input
    problems: dict[int, Problem] = field(default_factory=dict)  # by row
    notes: list[str] = field(default_factory=list)
    # By row: a code written as a bare number of under six digits, and an export's fingerprint.
    bare_numbers: dict[int, str] = field(default_factory=dict)
    fingerprints: dict[int, str] = field(default_factory=dict)

    @property
    def is_export(self) -> bool:
        return "kind" in self.header.columns

    def place(self, number: int) -> Message:
        if self.name:
            return Message("import_place.sheet", sheet=self.name, row=number)
        return Message("import_place.row", row=number)


def parse_rows(dictionary: str, sheet: Sheet, header: Header, as_of: str | None, named: bool) -> ParsedSheet:
    parser = _RowParser(dictionary, sheet, ParsedSheet(sheet.name if named else "", header), as_of)
    parser.parse()
    return parser.parsed


class _RowParser:
    def __init__(self, dictionary: str, sheet: Sheet, parsed: ParsedSheet, as_of: str | None) -> None:
        header = parsed.header
        self.dictionary, self.parsed, self.header, self.as_of = dictionary, parsed, header, as_of
        self.start = max(header.row + 1, header.first_row)
        self.rows = sheet.rows[self.start :]
        above = sheet.rows[: header.row if header.row >= 0 else self.start]
        self.title = " ".join(filter(None, map("".join, above))).strip()
        self.literal = parsed.is_export
        last_named = max((at + 1 for at, cell in enumerate(header.cells) if cell.strip()), default=0)
        self.width = max(last_named or len(header.cells), max(header.fields) + 1)
        # In our own export an empty cell clears its field. Elsewhere it says nothing.
        self.silent = set() if self.literal else {"", *_BLANKS}
        self.plain_codes = header.has_plain_codes
        self.hong_kong = "codes" in header.columns and self.has_hong_kong_codes(sheet.name)
        self.client_numbers = 0

    def has_hong_kong_codes(self, sheet_name: str) -> bool:
        """By the header; or, in a column with no six-digit code, by the title or by codes such as 00700."""
        heading, at = self.header.of("codes"), self.header.columns["codes"]
        if _HONG_KONG.search(heading):
            return True
        cells = [row[at].strip() for row in self.rows if row[at:]]
        if self.literal or "A股" in heading or any(map(_SIX_DIGITS.search, cells)):
            return False
        by_form = any(re.fullmatch(r"(?i)0\d{3,4}|.*HK.*", cell) for cell in cells) and not self.plain_codes
        return by_form or heading.startswith("股份") or bool(re.search("港股|H股", self.title + sheet_name))

    def parse(self) -> None:
        parsed, header = self.parsed, self.header
        if self.title:
            parsed.notes.append(Message("import_note.title", text=storable(self.title[:_QUOTED])))
        read = header.fields
        if unused := [
            "".join(cell.split()) for at, cell in enumerate(header.cells) if at not in read and cell.strip()
        ]:
            parsed.notes.append(Message("import_note.columns", columns=storable(", ".join(unused))))
        words_only = self.width == 1 and score(header) == 1 and "full_name" not in header.columns
        rest, heading = EntryInput("")[1:], header.cells[0]
        for number, row in enumerate(self.rows, self.start + 1):
            word = row[0] if words_only and len(row) == 1 else ""
            if word.isalpha() and len(word) <= MAX_NAME and word != heading and word[-1] not in "计計":
                inputs = [tuple.__new__(EntryInput, (word, *rest))]
            elif not (text := "".join(row).strip()) or self.is_furniture(row, text, number):
                continue
            else:
                inputs = self.read(row, text, number)
            parsed.rows += 1
            parsed.inputs += inputs
            parsed.numbers += [number] * len(inputs)
        if self.client_numbers:
            parsed.notes.append(
                Message("import_note.no_codes", header=header.of("codes"), count=self.client_numbers)
            )
        if "mode" in header.columns:
            self.check_modes()

    def is_furniture(self, row: list[str], text: str, number: int) -> bool:
        """A repeated header, a comment, or a total or source under the table."""
        if row == self.header.cells:
            return True
        if self.literal or not (
            _FOOTER.match(text) or _FOOTER.match(next(filter(None, map(str.strip, row))))
        ):
            return False
        if self.dictionary == "common" and text.isalpha():
            return False
        place = self.parsed.place(number)
        self.parsed.notes.append(Message("import_note.row", place=place, text=storable(text[:_QUOTED])))
        return True

    def read(self, row: list[str], text: str, number: int) -> list[EntryInput]:
        """None of a bad row, which becomes a problem."""
        row = list(map(_unguarded if "'" in text else str.strip, row))
        row += [""] * (self.width - len(row))
        cells = {name: row[at] for name, at in self.header.columns.items() if row[at] not in self.silent}
        if self.literal:
            self.check_dictionary(cells.get("dictionary"))
            self.parsed.fingerprints[number] = cells.get("fingerprint", "")
        try:
            return self.inputs(row, cells, number)
        except InputError as error:
            name = next(filter(None, map(cells.get, ("word", "full_name", "codes"))), "")
            self.parsed.problems[number] = Problem(
                self.parsed.place(number), error.message, storable(name[:_QUOTED])
            )
            return []

    def check_dictionary(self, exported: str | None) -> None:
        if exported and exported != self.dictionary and exported in DICTIONARIES:
            names = {"other": dictionary_names(exported), "where": dictionary_names(self.dictionary)}
            raise invalid("invalid_entry.other_export", "dictionary", **names)

    def inputs(self, row: list[str], cells: dict[str, str], number: int) -> list[EntryInput]:
        if len(row) > self.width and "".join(row[self.width :]):
            raise invalid("invalid_entry.more_cells")
        word, full_name = row[self.header.columns["word"]], cells.get("full_name")
        if word in ("", "-", "--") and not self.literal:
            word = full_name or ""
        if word in _SHEET_ERRORS:
            raise invalid("invalid_entry.sheet_error", text=word)
        b_code, b_short, lists = cells.get("b_code"), cells.get("b_short"), self.header.lists
        codes, market = self.codes(cells.get("codes"), number), cells.get("market")
        if codes and not market and self.hong_kong and not _SIX_DIGITS.search(codes):
            market = "HKEX"
        if codes and full_name is None and is_legal_name(word):
            full_name = word
        as_of = cells.get("as_of", self.as_of if codes else None)
        fields = (
            word,
            full_name,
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
        inputs = [clean_input(self.dictionary, tuple.__new__(EntryInput, fields))] if word else []
        if b_code and b_short:
            inputs.append(clean_input(self.dictionary, EntryInput(b_short, full_name, b_code, market, as_of)))
        if not inputs:
            heading = self.header.of("word") or f"#{self.header.columns['word'] + 1}"
            raise invalid("invalid_entry.no_word", header=heading)
        if word.isdigit() and len(word) == 6 and cells.get("codes"):
            raise invalid("invalid_entry.swapped", text=word)
        if number in self.parsed.bare_numbers and not self.plain_codes:
            code = inputs[0].codes or ""
            if len(code) == 6 and not is_mainland_share(code):
                raise invalid("invalid_entry.code_market", text=codes, code=code[1:])
        return inputs

    def codes(self, cell: str | None, number: int) -> str | None:
        if not cell or self.literal:
            return cell
        six_digits = len(cell) == 6 and cell.isdigit()
        if self.plain_codes and (
            not is_mainland_share(cell) if six_digits else _CLIENT_NUMBER.fullmatch(cell)
        ):
            self.client_numbers += 1
            return None
        if not six_digits and is_placeholder(cell):
            return None
        if not self.hong_kong and (bare := _BARE_NUMBER.fullmatch(cell)):
            self.parsed.bare_numbers[number] = bare[1]
        return cell

    def names(self, row: list[str], kind: str) -> tuple[str, ...]:
        cells = (row[at] for at in self.header.lists.get(kind, ()) if row[at] not in _BLANKS)
        return tuple(name for cell in cells for name in _NAME_BREAK.split(cell) if name.strip())

    def check_modes(self) -> None:
        """A word cannot be both forced and vetoed, and neither row is the obvious one to believe."""
        parsed = self.parsed
        first: dict[str, tuple[int, EntryInput]] = {}
        keys = fold_keys([given.word for given in parsed.inputs])
        for key, number, given in zip(keys, parsed.numbers, parsed.inputs, strict=True):
            earlier, other = first.setdefault(key, (number, given)) if given.mode else (number, given)
            if other.mode != given.mode:
                modes = {"mode": given.mode, "other": other.mode}
                message = Message("invalid_entry.two_modes", word=given.word, row=earlier, **modes)
                parsed.problems[number] = Problem(parsed.place(number), message, given.word)


def _unguarded(cell: str) -> str:
    return cell[1:] if GUARDED.match(cell) else cell.strip()


def _yes_or_no(cell: str) -> bool:
    if cell.lower() not in _YES | _NO:
        raise invalid("invalid_entry.ambiguous", text=cell[:_QUOTED])
    return cell.lower() in _YES
