"""Values of telephone numbers and codes, with their check digits."""

import re
from datetime import date

from ner_system.patterns.parsed import Parsed
from ner_system.text.folding import Folded

_CREDIT_ALPHABET = "0123456789ABCDEFGHJKLMNPQRTUWXY"  # GB 32100-2015
_EXTENSION = re.compile(r"(?:(?<=[0-9]{7})-|(?<=[0-9]{4}[- ][0-9]{4})-|[转机Tt][.: ]{0,2})([0-9]{1,6})\)?\Z")


def as_written(folded: Folded, start: int, end: int) -> Parsed:
    """Codes and links in full-width characters come out in ASCII, so that they compare and open."""
    text = folded.text[start:end]
    return (text if text.isascii() else folded.written(start, end)), {}


def without_spaces(folded: Folded, start: int, end: int) -> Parsed:
    return folded.written(start, end).replace(" ", ""), {}


def code(folded: Folded, start: int, end: int) -> Parsed:
    return _code(folded, start, end), {}


def _code(folded: Folded, start: int, end: int) -> str:
    return folded.text[start:end].replace(" ", "").replace("\n", "")


def phone(folded: Folded, start: int, end: int) -> Parsed:
    text = folded.text[start:end].replace("\n", "")
    if "*" in text:
        return None, {}
    if extension := _EXTENSION.search(text):
        number = re.sub("[^0-9]", "", text[: extension.start()])
        # In 0571-5555-0100 the last group is no extension.
        if not re.fullmatch(r"\(?0[0-9]{3}\)?[- ][0-9]{4}", text[: extension.start()]):
            return number, {"extension": extension[1]}
    return re.sub("[^0-9]", "", text) or None, {}


def credit_code(folded: Folded, start: int, end: int) -> Parsed:
    text = _code(folded, start, end)
    if "*" in text:
        return text, {}
    values = [_CREDIT_ALPHABET.find(character) for character in text.upper()]
    total = sum(value * 3**place for place, value in enumerate(values[:17]))
    return text, {"valid": len(values) == 18 and min(values) >= 0 and -total % 31 == values[17]}


def id_number(folded: Folded, start: int, end: int) -> Parsed:
    """`valid` needs the check digit of GB 11643-1999, and a real date of birth."""
    text = _code(folded, start, end)
    if not re.fullmatch("[0-9]{17}[0-9Xx]", text):
        return text, {}
    total = sum(int(digit) * 2 ** (17 - place) for place, digit in enumerate(text[:17]))
    try:
        date(int(text[6:10]), int(text[10:12]), int(text[12:14]))
    except ValueError:
        return text, {"valid": False}
    return text, {"valid": "10X98765432"[total % 11] == text[17].upper()}
