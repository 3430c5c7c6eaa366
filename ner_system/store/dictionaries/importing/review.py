"""Compares a parsed file with the stored dictionaries, and holds back the rows that clash with them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import sqlalchemy as sa

from ner_system.errors import InputError
from ner_system.lexicon.entries import LABEL_OF
from ner_system.messages import Message
from ner_system.store.dictionaries.importing.parsing import ImportFile, refused
from ner_system.store.dictionaries.importing.rows import ParsedSheet
from ner_system.store.dictionaries.importing.unseen_edits import UnseenEdits, fingerprint
from ner_system.store.dictionaries.linking import Policy
from ner_system.store.dictionaries.ownership import Companies
from ner_system.store.dictionaries.records import ConflictError, EntryInput, IdentityConflictError, Problem
from ner_system.store.dictionaries.stock_codes import is_mainland_share
from ner_system.store.dictionaries.tables import entries
from ner_system.store.dictionaries.validation import dictionary_names, invalid
from ner_system.text.folding import fold_keys

# A list is another dictionary's if that one has this share of a sample of its words, and this one few.
_SAMPLE, _LEAST_SAMPLE, _MOSTLY = 400, 20, 0.8
_NAMED_ROWS = 20  # of a column of client numbers
_WITH_A_CODE = ("codes", "market", "as_of")

Row = tuple[int, EntryInput]


@dataclass
class Reviewed:
    inputs: list[EntryInput] = field(default_factory=list)
    policy: Policy = field(default_factory=Policy)
    problems: list[Problem] = field(default_factory=list)
    withheld: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def review(
    connection: sa.Connection, parsed: ImportFile, author: str, same_company: bool, overwrite: bool
) -> Reviewed:
    """With `same_company` the author vouches for every code, and with `overwrite` for every edit undone."""
    return _Reviewer(connection, parsed, author, same_company, overwrite).review()


class _Reviewer:
    def __init__(
        self, connection: sa.Connection, parsed: ImportFile, author: str, same_company: bool, overwrite: bool
    ) -> None:
        self.connection, self.parsed, self.dictionary = connection, parsed, parsed.dictionary
        self.same_company, self.overwrite = same_company, overwrite
        self.inputs = parsed.inputs
        self.edits = UnseenEdits(connection, self.dictionary, author)
        self.result = Reviewed(notes=list(parsed.notes))

    @cached_property
    def companies(self) -> Companies:
        return Companies(self.connection, self.dictionary, self.inputs)

    def review(self) -> Reviewed:
        try:
            self.check_dictionary()
        except InputError as error:
            raise refused(self.parsed.name, error) from None
        sheets = self.parsed.sheets
        literal = bool(sheets) and all(sheet.is_export for sheet in sheets)
        stocks = (
            self.dictionary == "company" and not literal and any(each.header.of_stocks for each in sheets)
        )
        market = stocks and (
            all(sheet.header.of_an_exchange for sheet in sheets)
            or self.companies.is_whole_market(self.inputs)
        )
        self.result.policy = Policy(
            stocks, market, literal, today=date.today().isoformat() if market else None
        )
        for sheet in sheets:
            self.review_sheet(sheet, trusted=market or self.same_company)
        return self.result

    def review_sheet(self, sheet: ParsedSheet, trusted: bool) -> None:
        problems = dict(sheet.problems)
        rows = [row for row in zip(sheet.numbers, sheet.inputs, strict=True) if row[0] not in problems]
        self.result.notes += sheet.notes
        if sheet.header.has_plain_codes and not trusted:
            rows = self.without_client_numbers(sheet, rows)
        if len(sheet.header.columns) > 1 or sheet.header.lists:  # a bare word clashes with nothing
            for at, key in enumerate(fold_keys([given.word for _, given in rows])):
                number, given = rows[at]
                try:
                    rows[at] = number, self.check(sheet, number, given, key, trusted)
                except ConflictError as error:
                    kind = "company" if isinstance(error, IdentityConflictError) else "edit"
                    problems[number] = Problem(sheet.place(number), error.message, given.word, kind)
        self.result.inputs += [given for number, given in rows if number not in problems]
        self.result.problems += [problems[number] for number in sorted(problems)]

    def check(
        self, sheet: ParsedSheet, number: int, given: EntryInput, key: str, trusted: bool
    ) -> EntryInput:
        """Raises ConflictError, or returns what to import of the row."""
        if sheet.is_export:
            stamp = sheet.fingerprints[number] if "fingerprint" in sheet.header.columns else None
            if not self.overwrite:
                self.edits.check_exported(given, key, stamp)
            if given.codes and not trusted and stamp != fingerprint(given):
                self.check_exported_code(given, key, stamp is not None)
            return given
        if (given.mode or given.note or given.hong_kong_name or given.taiwan_name) and not self.overwrite:
            self.edits.check_listed(given, key)
        if trusted or not (given.codes or given.full_name or given.short_names):
            return given
        try:
            kept = self.companies.check_listed(given)
        except IdentityConflictError as error:
            # A firm that is new to the dictionary is worth having, even if its code is mistyped.
            if not given.codes or error.field != "codes" or self.companies.has_code(given):
                raise
            kept = self.companies.check_listed(given.without(_WITH_A_CODE))
            self.result.withheld.append(Problem(sheet.place(number), error.message, given.word, "company"))
            return kept
        if given.codes and not kept.codes:
            place = sheet.place(number)
            self.result.notes.append(
                Message("import_note.other_shares", place=place, name=given.word, code=given.codes)
            )
        return kept

    def check_exported_code(self, given: EntryInput, key: str, stamped: bool) -> None:
        # Without fingerprints an edited row can't be told, but one company's rows all have the same facts.
        holder = self.companies.holder(given.codes or "")
        facts = given.full_name, given.codes
        if stamped or (holder and self.names_by_facts[facts].isdisjoint(holder.names)):
            self.companies.check_codes(given, self.companies.named(key))

    @cached_property
    def names_by_facts(self) -> dict[tuple[str | None, str | None], set[str]]:
        found: dict[tuple[str | None, str | None], set[str]] = {}
        for given, key in zip(self.inputs, fold_keys([each.word for each in self.inputs]), strict=True):
            found.setdefault((given.full_name, given.codes), set()).add(key)
        return found

    def without_client_numbers(self, sheet: ParsedSheet, rows: list[Row]) -> list[Row]:
        """Under a header such as 代码, numbers are stock codes only if the dictionary bears that out.

        1 beside 平安银行 is 000001, without its zeros. 1 beside another firm is its client number.
        """
        holders = {number: self.companies.holder(given.codes or "") for number, given in rows}
        fits = {
            number: self.companies.speaks_of(given, holder)
            for number, given in rows
            if (holder := holders[number])
        }
        bare = sheet.bare_numbers
        whole = [number for number, given in rows if given.codes and number not in bare]
        right, wrong = (sum(fits.get(number) is verdict for number in bare) for verdict in (True, False))
        # Beside real codes, a short number is one more, unless it is another company's.
        doubted = set() if right > wrong or (whole and not wrong) else set(bare)
        doubted |= {
            number for number, given in rows if number in bare and not is_mainland_share(given.codes or "")
        }
        if Counter(fits.get(number) for number in whole)[False] > max(1, len(whole) / 2):
            doubted.update(whole)  # 000001, 000002, 000003
        doubted -= {number for number, fit in fits.items() if fit}
        self.result.notes += self.client_number_notes(sheet, [row for row in rows if row[0] in doubted])
        return [
            (number, given.without(_WITH_A_CODE) if number in doubted else given) for number, given in rows
        ]

    def client_number_notes(self, sheet: ParsedSheet, rows: list[Row]) -> Iterator[Message]:
        if rows:
            yield Message("import_note.no_codes", header=sheet.header.of("codes"), count=len(rows))
        held = [(*row, holder) for row in rows if (holder := self.companies.holder(row[1].codes or ""))]
        for number, given, holder in held[:_NAMED_ROWS]:
            names = {"name": given.word, "code": given.codes, "company": holder.shown}
            yield Message("import_note.client_number", place=sheet.place(number), **names)

    def check_dictionary(self) -> None:
        """Refuses companies as persons. A user who names the column of words has looked at it."""
        if self.dictionary not in LABEL_OF or "word" in self.parsed.layout.columns.values():
            return
        if any("dictionary" in sheet.header.columns for sheet in self.parsed.sheets):
            return
        sample = self.inputs[:: len(self.inputs) // _SAMPLE + 1]
        keys = set(fold_keys([given.word for given in sample]))
        statement = sa.select(entries.c.dictionary).where(entries.c.match_key.in_(keys))
        counts = Counter(self.connection.execute(statement.where(entries.c.dictionary != "common")).scalars())
        other, count = max(counts.items(), key=lambda item: item[1], default=("", 0))
        foreign = count >= max(_LEAST_SAMPLE, _MOSTLY * len(keys)) and counts[self.dictionary] < count / 2
        if self.dictionary not in ("company", "institution") and any(given.codes for given in sample):
            exported = any(sheet.is_export for sheet in self.parsed.sheets)
            foreign, other = (True, "company") if exported else (foreign, other)
        if foreign:
            names = {"other": dictionary_names(other), "where": dictionary_names(self.dictionary)}
            raise invalid("invalid_entry.other_words", "dictionary", **names)
