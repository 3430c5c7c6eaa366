"""The members of a zip archive. Nothing is unpacked to disk."""

import re
import zipfile
from collections.abc import Iterator
from typing import BinaryIO, cast

from ner_system.errors import InputError
from ner_system.readers import limits
from ner_system.readers.decoding import decode

SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
DEEPEST = 3
_FREE_BYTES, _MOST_SHRINKING = 50 * limits.MEGABYTE, 100  # filings shrink far less than a hundredfold
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
# Word, Excel, OFD and OpenDocument files are zips too.
_PART_OF_A_DOCUMENT = re.compile(r"\[Content_Types]\.xml|word/document\d*\.xml|OFD\.xml|mimetype")


class Allowance:
    """Limits the bytes that one file unpacks to, nested archives and all."""

    def __init__(self, size: int) -> None:
        self._left = _FREE_BYTES + _MOST_SHRINKING * size

    def spend(self, size: int) -> None:
        if size > self._left:
            raise InputError("too_large.zip_bomb", megabytes=size // limits.MEGABYTE, times=_MOST_SHRINKING)
        self._left -= size


def is_document(archive: zipfile.ZipFile) -> bool:
    return any(map(_PART_OF_A_DOCUMENT.fullmatch, archive.namelist()))


def members(archive: zipfile.ZipFile) -> Iterator[tuple[str, zipfile.ZipInfo]]:
    """The files, under the names that their maker saw."""
    decoded = _legacy_names([each for each in archive.infolist() if not each.flag_bits & _UTF8_NAME])
    for member in archive.infolist():
        name = decoded.get(member.orig_filename, member.orig_filename).replace("\\", "/")
        if not name.endswith("/"):
            yield name, member


def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, allowance: Allowance) -> BinaryIO:
    if member.flag_bits & _ENCRYPTED:
        raise InputError("encrypted.member")
    # Only for these does zipfile stop at the size that the member declares.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("unsupported.compression")
    allowance.spend(member.file_size)
    return cast(BinaryIO, archive.open(member))


def _legacy_names(members: list[zipfile.ZipInfo]) -> dict[str, str]:
    """Chinese Windows writes names in GBK or Big5 and macOS in UTF-8, without saying so.

    zipfile reads them as cp437. They are decoded together, because one name is too short to tell.
    """
    names = [each.orig_filename for each in members if not each.orig_filename.isascii()]
    try:
        decoded = decode("\n".join(names).encode("cp437")).split("\n") if names else []
    except InputError:
        return {}
    return dict(zip(names, decoded, strict=True)) if len(names) == len(decoded) else {}
