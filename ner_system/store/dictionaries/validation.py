"""Checks and tidies what users type, so that both databases get the same values."""

import re
import unicodedata
from datetime import date
from functools import lru_cache

from ner_system.errors import InputError
from ner_system.lexicon.entries import DICTIONARIES
from ner_system.store.dictionaries.records import KINDS, MODES, EntryInput

MAX_NAME, MAX_TEXT = 200, 2000
_UNSTORABLE = re.compile("[\0-\x08\x0e-\x1f\x7f\ud800-\udfff]")
_INVISIBLE = re.compile("[\x7f\xad\u200b-\u200f\u2060\ufeff\ufffe]")
_HAN_SPACE = re.compile(r" (?=[\u2e80-\uffef])|(?<=[\u2e80-\uffef]) ")
_CODE = re.compile(r"(?:(SH|SZ|BJ|HK)[.:]?)?([0-9]{1,6})(?:\.0+)?(?:\.?(SH|SS|SZ|BJ|HK|XSHG|XSHE))?")
_TICKER = re.compile(r"[A-Z]{1,5}(?:\.[A-Z]{1,2})?")
_DATE = re.compile(r"(\d{4})(?:[-/.年](\d\d?)[-/.月](\d\d?)日?|(\d\d)(\d\d))(?:[ T].*)?")
_MODE_NAMES = {"普通": "ordinary", "总是": "always", "始终": "always", "从不": "never", "否决": "never"}


def invalid(message: str) -> InputError:
    return InputError(message, "invalid_entry")


def check_dictionary(dictionary: str) -> None:
    if dictionary not in DICTIONARIES:
        raise invalid(f"There is no dictionary {dictionary!r}. Choose from {', '.join(DICTIONARIES)}.")


def clean_draft(dictionary: str, draft: EntryInput) -> EntryInput:
    """Raises InputError with the first fault."""
    word, full_name, codes, market, as_of, mode, ambiguous, note, kind, short_names, former_names = draft[:11]
    word = clean_name(word)
    if not word:
        raise invalid("the word is empty.")
    if mode is not None and mode != "ordinary":
        mode = _choice("mode", _MODE_NAMES.get(mode, mode), MODES)
        if dictionary == "common" and mode != "ordinary":
            raise invalid(
                f"a common word has no label, so it cannot be {mode!r}. Use the label's dictionary."
            )
    fields = (
        word,
        full_name and clean_name(full_name),
        codes and clean_codes(codes, market),
        market and clean_text(market, "market"),
        as_of and clean_date(as_of),
        mode,
        ambiguous,
        note and clean_text(note, "note"),
        kind and _choice("kind", kind, KINDS),
        short_names and tuple(filter(None, map(clean_name, short_names))),
        former_names and tuple(filter(None, map(clean_name, former_names))),
        draft.hong_kong_name and clean_name(draft.hong_kong_name),
        draft.taiwan_name and clean_name(draft.taiwan_name),
    )
    return tuple.__new__(EntryInput, fields)  # half the time of EntryInput(...), and an import makes many


def clean_name(name: str) -> str:
    """`万  科Ａ` becomes `万科Ａ`; Latin words keep one space."""
    if name.isalnum() and len(name) <= MAX_NAME:
        return name
    name = _HAN_SPACE.sub("", " ".join(clean_text(_INVISIBLE.sub("", name), "name", MAX_NAME).split()))
    if "\ufffd" in name:
        raise invalid(f"{name!r} holds a character that was lost in decoding.")
    if name and not any(map(str.isalnum, name)):
        raise invalid(f"{name!r} has no letter or digit.")
    return name


def clean_text(text: str, what: str, limit: int = MAX_TEXT) -> str:
    text = text.strip()
    if len(text) > limit:
        raise invalid(f"the {what} has {len(text):,} characters; the limit is {limit:,}.")
    if not text.isprintable() and _UNSTORABLE.search(text):
        raise invalid(f"the {what} {text[:40]!r} holds a control character.")
    return text


def storable(text: str) -> str:
    """For a search or a file's name, which should not fail on what no database can hold."""
    return _UNSTORABLE.sub("\ufffd", text)


def clean_codes(codes: str, market: str | None = None) -> str:
    """Drops market suffixes, and gives back the zeros that a spreadsheet took."""
    if len(codes) == 6 and codes.isascii() and codes.isdigit():
        return codes
    text = unicodedata.normalize("NFKC", clean_text(codes, "stock code", MAX_NAME)).upper().strip("='\"")
    if re.fullmatch(r"[1-9]\d{0,2}[, ']\d{3}(\.0+)?", text):
        text = re.sub("[, ']", "", text)
    cleaned = []
    for code in re.findall(r"[^|,;、/\s]+", text):
        if match := _CODE.fullmatch(code):
            digits = match[2]
            hong_kong = re.search("HK|港", f"{code}{market}".upper()) or (
                digits[0] == "0" and len(digits) < 6
            )
            cleaned.append(digits.zfill(5 if hong_kong else 6))
        elif _TICKER.fullmatch(code):
            cleaned.append(code)
        else:
            raise invalid(f"{codes!r} is not a stock code.")
    return "|".join(dict.fromkeys(cleaned))


def market_of(codes: str | None) -> str | None:
    """The exchange that the first code's number belongs to."""
    code = (codes or "").partition("|")[0]
    if not code.isdigit():
        return None
    if len(code) == 5:
        return "HKEX"
    return "BSE" if code.startswith(("4", "8", "92")) else "SSE" if code[0] in "569" else "SZSE"


@lru_cache(maxsize=64)
def clean_date(text: str) -> str:
    match = _DATE.fullmatch(text.strip())
    try:
        if match:
            return date(*(int(part) for part in match.groups() if part)).isoformat()
    except ValueError:
        pass
    raise invalid(f"{text[:40]!r} is not a date with its year first, such as 2025-12-31.")


def _choice(what: str, value: str, choices: tuple[str, ...]) -> str:
    chosen = value.strip().lower() or choices[0]
    if chosen not in choices:
        raise invalid(f"the {what} {value[:40]!r} is not one of {', '.join(choices)}.")
    return chosen
