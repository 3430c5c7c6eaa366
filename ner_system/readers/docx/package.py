"""The zip archive of a .docx file."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from urllib.parse import unquote

from lxml import etree
from lxml.etree import _Element as Element

from ner_system.errors import InputError
from ner_system.readers import limits
from ner_system.readers.docx.elements import attribute

_BODY = re.compile(r"word/document\d*\.xml")
_OTHER_KINDS = {"xl/": "unsupported.excel", "ppt/": "unsupported.powerpoint", "OFD.xml": "unsupported.ofd"}
_OUTERMOST = ("{*}p", "{*}tbl", "{*}altChunk", "{*}sectPr")


class Package:
    def __init__(self, archive: zipfile.ZipFile, outermost: "Package | None" = None) -> None:
        self._archive = archive
        self._outermost: Package = outermost or self  # it counts what embedded files unpack too
        self._unpacked = 0
        self.names = set(archive.namelist())
        self.body = min(filter(_BODY.fullmatch, self.names), default="")
        if not self.body:
            kinds = (
                key
                for start, key in _OTHER_KINDS.items()
                if any(each.startswith(start) for each in self.names)
            )
            raise InputError(next(kinds, "unsupported.zip"))
        relationships = self.tree(f"word/_rels/{posixpath.basename(self.body)}.rels")
        self.targets = {
            each.get("Id"): posixpath.normpath(posixpath.join("/word", unquote(each.get("Target", ""))))[1:]
            for each in (() if relationships is None else relationships)
        }

    def target(self, element: Element) -> str:
        """The name of the member that an element refers to."""
        return self.targets.get(attribute(element, "id"), "")

    def nested(self, data: bytes) -> "Package":
        return Package(zipfile.ZipFile(io.BytesIO(data)), self._outermost)

    def read(self, name: str) -> bytes:
        return self._archive.read(self._admit(name))

    def tree(self, name: str) -> Element | None:
        if name not in self.names:
            return None
        return etree.fromstring(self.read(name), etree.XMLParser(resolve_entities=False))

    def elements(self, name: str) -> Iterator[Element]:
        """A member's outermost paragraphs and tables, each freed once it has been read."""
        if name not in self.names:
            return
        depth = 0
        with self._archive.open(self._admit(name)) as stream:
            for event, element in etree.iterparse(
                stream, ("start", "end"), tag=_OUTERMOST, resolve_entities=False
            ):
                depth += 1 if event == "start" else -1
                if not depth:
                    yield element
                    element.clear()
                    while element.getprevious() is not None:
                        del element.getparent()[0]

    def _admit(self, name: str) -> zipfile.ZipInfo:
        member = self._archive.getinfo(name)
        if member.flag_bits & 1:
            raise InputError("encrypted.word")
        self._outermost._unpacked += member.file_size
        limits.check_bytes(self._outermost._unpacked, limits.MAX_TEXT_BYTES, "too_large.unpacked")
        return member
