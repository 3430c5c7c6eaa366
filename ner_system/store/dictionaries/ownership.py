"""Refuses an entry that would take another company's code or name, or rename a company without evidence."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import sqlalchemy as sa

from ner_system.store.dictionaries.changes import read_entities, read_entries
from ner_system.store.dictionaries.records import ConflictError, EntryInput, identity_conflict
from ner_system.store.dictionaries.resemblance import (
    are_related,
    differ_in_marks,
    is_legal_name,
    is_nickname,
    shortens,
)
from ner_system.store.dictionaries.revisions import split_codes
from ner_system.store.dictionaries.stock_codes import same_shares
from ner_system.store.dictionaries.tables import entries
from ner_system.text.folding import fold_keys

# A list is a whole market's if it rightly names this many companies of a board, and half of those stored.
_LEAST_OF_A_BOARD = 100
_TELLING_NAME = 4  # a stock name this long is inside a full name by no accident


@dataclass(eq=False, slots=True)
class Company:
    full_name: str | None
    codes: tuple[str, ...]
    names: dict[str, tuple[str, str]] = field(default_factory=dict)  # the word and its kind, by key

    @property
    def short_names(self) -> dict[str, str]:
        return {key: word for key, (word, kind) in self.names.items() if kind in ("short", "name")}

    @property
    def shown(self) -> str:
        words = (*self.short_names.values(), self.full_name, *(word for word, _ in self.names.values()))
        return next(filter(None, words), "")

    def was_called(self, key: str) -> bool:
        return key in self.names and self.names[key][1] == "former"


class Companies:
    """The stored entities by name and by code, to check `inputs` against."""

    def __init__(self, connection: sa.Connection, dictionary: str, inputs: Sequence[EntryInput]) -> None:
        stored = {
            number: Company(row.full_name, split_codes(row.codes))
            for number, row in read_entities(connection).items()
        }
        self._by_name: dict[str, Company] = {}
        for row in read_entries(connection, entries.c.entity_id.is_not(None)):
            if company := stored.get(row.entity_id or 0):
                company.names[row.match_key] = row.word, row.kind
                if row.dictionary == dictionary:
                    self._by_name[row.match_key] = company
        # An entity with one code comes last, and so holds it: one with several may be a name that they share.
        holders = sorted((each for each in stored.values() if each.names), key=lambda each: -len(each.codes))
        self._by_code = {code: company for company in holders for code in company.codes}
        names = [name for given in inputs for name in given.names]
        names += [company.full_name for company in stored.values() if company.full_name]
        self._key: dict[str | None, str] = {
            None: "",
            "": "",
            **dict(zip(names, fold_keys(names), strict=True)),
        }

    def holder(self, code: str) -> Company | None:
        return self._by_code.get(code)

    def is_whole_market(self, inputs: Iterable[EntryInput]) -> bool:
        """Whether a list agrees with the dictionary on most of a board, as no list of clients does."""
        agreed = {
            given.codes
            for given in inputs
            if (holder := self.holder(given.codes or "")) and self._key[given.word] in holder.names
        }
        stored = Counter(map(_board, self._by_code))
        found = Counter(_board(code) for code in agreed if code)
        return any(count >= max(_LEAST_OF_A_BOARD, stored[board] / 2) for board, count in found.items())

    def speaks_of(self, given: EntryInput, company: Company) -> bool:
        """Whether the input has one of the company's names, or names that are plainly its own."""
        keys = [self._key[name] for name in given.names]
        full_name = self._key[company.full_name]
        if any(key in company.names or key == full_name for key in keys):
            return True
        word, new_full_name = self._key[given.word], self._key[given.full_name]
        if any(differ_in_marks(word, key) for key in company.short_names):
            return True
        if is_legal_name(word) or word == new_full_name:
            return not full_name and self._is_full_name_of(word, company)
        if not any(is_nickname(word, key) for key in company.short_names) and not shortens(word, full_name):
            return False
        return not new_full_name or bool(full_name) or self._is_full_name_of(new_full_name, company)

    def check_codes(self, given: EntryInput, own: Company | None) -> Company | None:
        """The company that holds the input's code, if any. Raises ConflictError if it is another."""
        found = None
        for code in split_codes(given.codes):
            if own and code in own.codes:
                found = own
            elif holder := self.holder(code):
                if self._has_other_code(own, given) or not self.speaks_of(given, holder):
                    raise identity_conflict("conflict.code_taken", "codes", code=code, company=holder.shown)
                found = found or holder
        return found

    def has_code(self, given: EntryInput) -> bool:
        """Whether one of the input's names is that of a company with a code."""
        found = (self._by_name.get(self._key[name]) for name in given.names)
        return any(company and company.codes for company in found)

    def check_listed(self, given: EntryInput) -> EntryInput:
        """A list's row may add to what is known of a company, but replace none of it.

        Returns the row without what is out of date in it, or is about the company's other shares.
        """
        own = self.named(self._key[given.word])
        company = self._subject(given, own)
        if company and company.codes and given.codes:
            if set(split_codes(given.codes)) < set(company.codes) or (
                company is own and not same_shares(company.codes[0], given.codes.partition("|")[0])
            ):
                given = given._replace(codes=None, market=None, as_of=None)
            elif self._has_other_code(company, given):
                raise _other_code(company)
        if company and self._replaces_full_name(given, company):
            if not company.was_called(self._key[given.full_name]):
                raise _other_full_name(company)
            given = given._replace(full_name=None)
        if own and own is company and own.was_called(self._key[given.word]) and not given.former_names:
            given = given._replace(kind="former")
        self._note_new_codes(given)
        return given

    def check_typed(self, given: EntryInput, own: Company | None, word: str) -> None:
        """An analyst may correct a company through its own name, unless names unlike it would change too.

        `word` is the key of that name as it is stored.
        """
        company = self._subject(given, own)
        if company is None:
            return
        new_code = (
            bool(company.codes) and given.codes is not None and split_codes(given.codes) != company.codes
        )
        new_full_name = self._replaces_full_name(given, company)
        if company is not own:
            if self._has_other_code(company, given):
                raise _other_code(company)
            if new_full_name:
                raise _other_full_name(company)
            return
        first_full_name = bool(given.full_name) and not company.full_name
        for key, other in company.short_names.items():
            if key == word:
                continue
            unlike = not are_related(word, key)
            if new_code and unlike:
                raise identity_conflict("conflict.shared", "codes", word=given.word, other=other)
            if (new_full_name or (first_full_name and unlike)) and not shortens(
                key, self._key[given.full_name]
            ):
                raise identity_conflict("conflict.shared", "full_name", word=given.word, other=other)

    def named(self, key: str) -> Company | None:
        return self._by_name.get(key)

    def _subject(self, given: EntryInput, own: Company | None) -> Company | None:
        """The company that the input would change. Raises ConflictError if it mixes two."""
        holder = self.check_codes(given, own)
        if own and given.codes and holder is not own and own.was_called(self._key[given.word]):
            own = None  # a name that was given up may be taken
        by_full_name = self._by_name.get(self._key[given.full_name])
        company = holder or own or by_full_name
        codes = split_codes(given.codes) or (company.codes if company else ())
        for name in (given.full_name, *given.short_names):
            other = self._by_name.get(self._key[name])
            if other is None or other is company or not other.codes or other.was_called(self._key[name]):
                continue
            if other.codes == codes or (name == given.full_name and not codes):
                continue
            if not codes or same_shares(codes[0], other.codes[0]):
                raise identity_conflict(
                    "conflict.name_taken", "full_name", name=name, code="|".join(other.codes)
                )
        return company

    def _has_other_code(self, company: Company | None, given: EntryInput) -> bool:
        codes = split_codes(given.codes)
        if not (company and company.codes and codes) or company.was_called(self._key[given.word]):
            return False
        return set(company.codes).isdisjoint(codes) and same_shares(company.codes[0], codes[0])

    def _replaces_full_name(self, given: EntryInput, company: Company) -> bool:
        """Whether it gives another full name, and lists none of the present names as a former one."""
        old, new = self._key[company.full_name], self._key[given.full_name]
        former = [self._key[name] for name in given.former_names]
        renamed = any(key == old or key in company.short_names for key in former)
        return bool(old and new) and old != new and not renamed

    def _is_full_name_of(self, name: str, company: Company) -> bool:
        # Only a joint-stock company is listed on the mainland: 贵州茅台酒销售有限公司 is a subsidiary.
        if name.endswith("公司") and "股份" not in name and any(len(code) == 6 for code in company.codes):
            return False
        fitting = [key for key in company.short_names if shortens(key, name)]
        if not fitting or any(key in name for key in fitting):
            return bool(fitting)
        # 中国银行 is drawn from 中国建设银行股份有限公司 too, but 建设银行 stands in it whole.
        parts = (name[at : at + _TELLING_NAME] for at in range(len(name)))
        return not any((other := self._by_name.get(part)) and other.codes for part in parts)

    def _note_new_codes(self, given: EntryInput) -> None:
        """So that a later row cannot give the same code to another company."""
        for code in split_codes(given.codes):
            if code not in self._by_code:
                company = self._by_code[code] = Company(given.full_name, (code,))
                kind = "full" if given.word == given.full_name else "short"
                company.names[self._key[given.word]] = given.word, kind


def _board(code: str) -> tuple[int, str]:
    return len(code), code[:2]


def _other_code(company: Company) -> ConflictError:
    return identity_conflict(
        "conflict.other_code", "codes", company=company.shown, code="|".join(company.codes)
    )


def _other_full_name(company: Company) -> ConflictError:
    return identity_conflict(
        "conflict.other_full_name", "full_name", company=company.shown, name=company.full_name
    )
