"""Bytes to text."""

import codecs
import re
from contextlib import suppress

from ner_system.errors import InputError

_ENCODINGS = ["utf-8", "gb18030", "big5hkscs", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# As in a browser, a name stands for the superset that files under that name really use.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "big5hkscs", "cp950": "big5hkscs"}
_WESTERN_PAGE = re.compile(rb"""charset\s*=\s*["']?(?:windows-1252|iso-8859-1)\b""", re.IGNORECASE)
# Big5's €, and the charset that editors' templates declare whatever the page holds.
_NO_EVIDENCE = re.compile(rb"\xa3\xe1|iso-8859-1|ISO-8859-1")
_GOOD_BYTES_TO_A_BAD = 5
_CONTROLS = re.compile("[\0-\x08\x0e-\x1a\x1c-\x1f]")
_SAMPLE = 8192


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text without its byte order mark, line ends kept. Raises InputError for what is not text."""
    name = encoding or _detect(data)
    try:
        codec = codecs.lookup(name).name
        text = data.decode(_SUPERSETS.get(codec, codec), "nersys")
    except LookupError:
        raise InputError("encoding.unknown", encoding=name) from None
    except UnicodeError as error:
        byte = getattr(error, "start", 0)
        if encoding:
            raise InputError("encoding.invalid", encoding=name, byte=byte) from None
        raise InputError("damaged.utf8" if name == "utf-8" else "binary.undecodable", byte=byte) from None
    sample = text[:_SAMPLE]
    if len(_CONTROLS.findall(sample)) > 4 + len(sample) // 10:
        raise InputError("binary.not_text")
    return text.removeprefix("\ufeff")


def _detect(data: bytes) -> str:
    with suppress(UnicodeDecodeError):  # most input, which then needn't load chardet
        data.decode("utf-8", "surrogatepass")
        return "utf-8"
    # UTF-8 with a few bad bytes must fail as such: it may well be valid GB18030, and nonsense.
    lenient = data.decode("utf-8", "replace")
    if len(data) - len(lenient) > _GOOD_BYTES_TO_A_BAD * lenient.count("\ufffd"):
        return "utf-8"
    import chardet

    # chardet honours a declared charset, but rules out a codec that lacks a sign: both lack Windows' €.
    found = chardet.detect(
        _NO_EVIDENCE.sub(b"", data),
        include_encodings=_ENCODINGS + ["cp1252"] * bool(_WESTERN_PAGE.search(data, 0, _SAMPLE)),
        no_match_encoding="gb18030",
        max_bytes=len(data),
    )["encoding"]
    if found is None:
        raise InputError("binary.not_text")
    return found


def _signs_that_python_lacks(error: UnicodeError) -> tuple[str | bytes, int]:
    """Reads what Windows adds to GBK and Big5, and lone surrogates. Any other bad byte stays an error."""
    if isinstance(error, UnicodeDecodeError):
        at = error.start
        if error.encoding == "gb18030" and error.object[at] == 0x80:
            return "€", at + 1
        if error.encoding == "big5hkscs":
            with suppress(UnicodeDecodeError):
                return error.object[at : at + 2].decode("cp950"), at + 2
    return codecs.lookup_error("surrogatepass")(error)  # type: ignore[arg-type]


codecs.register_error("nersys", _signs_that_python_lacks)
