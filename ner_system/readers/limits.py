"""How large an input may be. Each limit is far above any real filing."""

from ner_system.document import MAX_CHARACTERS
from ner_system.errors import InputError

MEGABYTE = 1 << 20
MAX_FILE_BYTES = 500 * MEGABYTE
MAX_TEXT_BYTES = 200 * MEGABYTE  # text, markup, a line of JSON Lines, or the XML unpacked from a .docx
MAX_PAGES = 10_000
MAX_NESTING = 100_000_000  # of HTML: the depth at each closing tag, summed
MAX_STYLE_TESTS = 20_000_000  # of HTML: how often a selector's part is tried on an element


def check_bytes(size: int, limit: int, key: str = "too_large.file") -> None:
    if size > limit:
        raise InputError(key, limit=limit // MEGABYTE)


def check_characters(count: int) -> None:
    if count > MAX_CHARACTERS:
        raise InputError("too_large.characters", limit=MAX_CHARACTERS)
