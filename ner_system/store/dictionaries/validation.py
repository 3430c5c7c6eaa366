"""Checks and tidies what users type, so that both databases get the same values."""

import re
from datetime import date
from functools import lru_cache
from typing import Any

from ner_system.errors import InputError
from ner_system.lexicon.entries import DICTIONARIES
from ner_system.messages import Message
from ner_system.store.dictionaries.records import KINDS, MODES, EntryInput
from ner_system.store.dictionaries.stock_codes import is_placeholder, parse_codes

MAX_NAME, MAX_TEXT = 200, 2000
_QUOTED = 40  # characters of a bad value that a message repeats
_UNSTORABLE = re.compile("[\0-\x08\x0e-\x1f\x7f\ud800-\udfff]")
_INVISIBLE = re.compile("[\x7f\xad\u200b-\u200f\u2060\ufeff\ufffe]")
_HAN_SPACE = re.compile(r" (?=[\u2e80-\uffef])|(?<=[\u2e80-\uffef]) ")
_DATE = re.compile(r"(\d{4})(?:[-/.年](\d\d?)[-/.月](\d\d?)日?|(\d\d)(\d\d))(?:[ T].*)?")
_MODE_NAMES = {"普通": "ordinary", "总是": "always", "始终": "always", "从不": "never", "否决": "never"}


class EntryError(InputError):
    """A bad value. A form shows the message beside its `field`."""

    field: str | None = None


def invalid(key: str, field: str | None = None, /, **parameters: Any) -> EntryError:
    error = EntryError(key, **parameters)
    error.field = field
    return error


def check_dictionary(dictionary: str) -> None:
    if dictionary not in DICTIONARIES:
        raise invalid("invalid_entry.dictionary", name=dictionary, choices=", ".join(DICTIONARIES))


def clean_input(dictionary: str, given: EntryInput) -> EntryInput:
    """Raises EntryError with the first fault."""
    word, full_name, codes, market, as_of, mode, ambiguous, note, kind, short_names, former_names = given[:11]
    word = clean_name(word)
    if not word:
        raise invalid("invalid_entry.empty", "word")
    if mode is not None and mode != "ordinary":
        mode = _choice("mode", _MODE_NAMES.get(mode, mode), MODES)
        if dictionary == "common" and mode != "ordinary":
            raise invalid("invalid_entry.common_mode", "mode", mode=mode)
    fields = (
        word,
        full_name and clean_name(full_name, "full_name"),
        codes and clean_codes(codes, market),
        market and clean_text(market, "market"),
        as_of and clean_date(as_of),
        mode,
        ambiguous,
        note and clean_text(note, "note"),
        kind and _choice("kind", kind, KINDS),
        short_names and tuple(filter(None, map(clean_name, short_names))),
        former_names and tuple(filter(None, map(clean_name, former_names))),
        given.hong_kong_name and clean_name(given.hong_kong_name, "hong_kong_name"),
        given.taiwan_name and clean_name(given.taiwan_name, "taiwan_name"),
    )
    return tuple.__new__(EntryInput, fields)  # half the time of EntryInput(...), and an import makes many


def clean_name(name: str, field: str = "word") -> str:
    """`万  科Ａ` becomes `万科Ａ`; Latin words keep one space."""
    if name.isalnum() and len(name) <= MAX_NAME:
        return name
    name = _HAN_SPACE.sub("", " ".join(clean_text(_INVISIBLE.sub("", name), field, MAX_NAME).split()))
    if "\ufffd" in name:
        raise invalid("invalid_entry.undecoded", field, text=name)
    if name and not any(map(str.isalnum, name)):
        raise invalid("invalid_entry.no_letter", field, text=name)
    return name


def clean_text(text: str, field: str, limit: int = MAX_TEXT) -> str:
    text = text.strip()
    if len(text) > limit:
        raise invalid("invalid_entry.too_long", field, what=field_name(field), length=len(text), limit=limit)
    if not text.isprintable() and _UNSTORABLE.search(text):
        raise invalid("invalid_entry.control", field, what=field_name(field), text=text[:_QUOTED])
    return text


def storable(text: str) -> str:
    """For a search or a file's name, which should not fail on what no database can hold."""
    return _UNSTORABLE.sub("\ufffd", text)


def clean_codes(codes: str, market: str | None = None) -> str | None:
    """None for a placeholder such as 未上市, which says nothing of the stored code."""
    if len(codes) == 6 and codes.isascii() and codes.isdigit() and int(codes):
        return codes
    if is_placeholder(codes := clean_text(codes, "codes", MAX_NAME)):
        return None
    if (parsed := parse_codes(codes, market)) is None:
        raise invalid("invalid_entry.code", "codes", text=codes)
    return parsed


@lru_cache(maxsize=64)
def clean_date(text: str) -> str:
    match = _DATE.fullmatch(text.strip())
    try:
        if match:
            return date(*(int(part) for part in match.groups() if part)).isoformat()
    except ValueError:
        pass
    raise invalid("invalid_entry.date", "as_of", text=text[:_QUOTED])


def field_name(field: str) -> Message:
    return Message(f"entry_field.{field}")


def dictionary_names(*dictionaries: str) -> Message:
    """`common and place`, in the reader's language."""
    first = Message(f"dictionary_name.{dictionaries[0]}")
    if len(dictionaries) == 1:
        return first
    return Message("dictionary_name.several", first=first, rest=dictionary_names(*dictionaries[1:]))


def some_of(words: list[str], shown: int = 5) -> str:
    first = ", ".join(words[:shown])
    return Message("some_words", first=first, more=len(words) - shown) if words[shown:] else first


def _choice(field: str, value: str, choices: tuple[str, ...]) -> str:
    chosen = value.strip().lower() or choices[0]
    if chosen not in choices:
        raise invalid(f"invalid_entry.{field}", field, text=value[:_QUOTED])
    return chosen
