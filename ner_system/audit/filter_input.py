"""Reads a filter as people type it, for the command line and the workbench alike."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from typing import Any, Self

from sqlalchemy import select

from ner_system.audit.encoding import storable
from ner_system.audit.filters import HitFilter
from ner_system.audit.runs import opening_of
from ner_system.audit.tables import hits
from ner_system.entities import LABELS
from ner_system.errors import InputError, StoreError
from ner_system.store.database import Database
from ner_system.text.numerals import parse_number
from ner_system.text.units import CENTS, CURRENCIES, CURRENCY

ANY_CURRENCY, DEFAULT_CURRENCY = "any", "CNY"
_MOST_DIGITS = 100
_QUOTED = 50  # characters of a wrong value


class FilterError(InputError):
    """A value that would otherwise pass for "no hits". `field` names the filter that has it."""

    field: str

    def about(self, field: str) -> Self:
        self.field = field
        return self


def read_filter(
    database: Database,
    *,
    labels: Iterable[str] = (),
    known_labels: Iterable[str] = LABELS,
    min_amount: str | None = None,
    max_amount: str | None = None,
    currency: str | None = None,
    **fields: Any,
) -> HitFilter:
    """Bounds on money are in yuan, unless they or `currency` name another."""
    if fields.get("run") is not None:
        with database.read() as connection:
            try:
                opening_of(connection, fields["run"])
            except StoreError as error:
                raise FilterError.of(error.message, error.code).about("run") from error
    chosen = _labels(database, labels, known_labels)
    (least, first), (most, second) = _bound(min_amount, "min_amount"), _bound(max_amount, "max_amount")
    if least is not None and most is not None and least > most:
        raise FilterError("bad_filter.order", least=min_amount, most=max_amount).about("max_amount")
    named = {each for each in (first, second, _currency(currency)) if each}
    if len(named) > 1:
        raise FilterError("bad_filter.currencies", currencies=", ".join(sorted(named))).about("currency")
    if not named and (least, most) != (None, None) and (not chosen or "MONEY" in chosen):
        named = {DEFAULT_CURRENCY}
    code = next(iter(named - {ANY_CURRENCY}), None)
    return HitFilter(labels=chosen, min_amount=least, max_amount=most, currency=code, **fields)


def _labels(database: Database, given: Iterable[str], known: Iterable[str]) -> tuple[str, ...]:
    by_key = {label.casefold(): label for label in known}
    labels = []
    for name in (name for each in given for name in re.findall(r"[^,，\s]+", each)):
        if name.casefold() not in by_key:  # a label of a user's rule or model
            query = select(hits.c.label).where(hits.c.label.in_([storable(name), storable(name.upper())]))
            with database.read() as connection:
                if (own := connection.scalar(query.limit(1))) is None:
                    choices = ", ".join(by_key.values())
                    error = FilterError("invalid_request.hit_label", label=name[:_QUOTED], choices=choices)
                    raise error.about("label")
            by_key[name.casefold()] = own
        labels.append(by_key[name.casefold()])
    return tuple(labels)


def _bound(text: str | None, field: str) -> tuple[Decimal | None, str | None]:
    """An amount such as 2500000, -250万, 一亿 or 5000万港元, and the currency that it names."""
    if text is None:
        return None, None
    figure = re.sub(r"[\s,]", "", unicodedata.normalize("NFKC", text).upper().replace("−", "-"))
    currencies = {CURRENCIES[name] for name in CURRENCY.findall(figure)}
    numeral = re.sub("[元圆]?整?$", "", CURRENCY.sub("", figure))
    try:
        amount: Decimal | None = Decimal(numeral)
    except InvalidOperation:
        amount = parse_number(numeral.lstrip("-负"))
        amount = amount.copy_negate() if amount and numeral[0] in "-负" else amount
    unclear = len(currencies) > 1 or any(cent in figure for cent in CENTS)
    if amount is None or unclear or not amount.is_finite() or abs(amount.adjusted()) > _MOST_DIGITS:
        raise FilterError("bad_filter.amount", text=text[:_QUOTED]).about(field)
    return amount, next(iter(currencies), None)


def _currency(text: str | None) -> str | None:
    if not text:
        return None
    name = text.strip().upper()
    if name == ANY_CURRENCY.upper():
        return ANY_CURRENCY
    if name not in CURRENCIES and name not in CURRENCIES.values():
        raise FilterError("bad_filter.currency", text=text[:_QUOTED]).about("currency")
    return CURRENCIES.get(name, name)
