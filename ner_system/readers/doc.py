"""Word's binary .doc, and RTF, through LibreOffice or antiword."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from lxml import etree

from ner_system.document import Document
from ner_system.errors import InputError
from ner_system.readers.builder import Builder, Cell, cell_items
from ner_system.readers.docx import read_docx
from ner_system.readers.marks import LEVEL, RAISED, resolve_marks

_SECONDS = 120


def read_doc(data: bytes) -> Document:
    rtf = data.startswith(b"{")
    if _has_stream(data, "EncryptedPackage"):
        raise InputError("encrypted.word")
    if not rtf and not _has_stream(data, "WordDocument"):
        if _has_stream(data, "Workbook"):
            raise InputError("unsupported.excel")
        raise InputError("damaged.office")
    office = shutil.which("soffice") or shutil.which("libreoffice")
    antiword = None if rtf else shutil.which("antiword")
    with tempfile.TemporaryDirectory(prefix="nersys-") as folder:
        path = Path(folder, "input.rtf" if rtf else "input.doc")
        path.write_bytes(data)
        if office:
            try:
                return _with_libreoffice(office, path)
            except InputError:
                if not antiword:
                    raise
        if antiword:
            return _with_antiword(antiword, path)
    raise InputError("needs_converter.rtf" if rtf else "needs_converter.doc")


def _has_stream(data: bytes, name: str) -> bool:
    return (name + "\0").encode("utf-16-le") in data


def _run(*command: str | Path) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        raise InputError("damaged.converter_time", program=Path(command[0]).name, seconds=_SECONDS) from None


def _failure(program: str, output: bytes, path: Path) -> InputError:
    cause = " ".join(output.decode("utf-8", "replace").replace(str(path), "it").split())[:200]
    if "encrypted" in cause.lower():
        return InputError("encrypted.word")
    return InputError("damaged.converter", program=program, cause=cause)


def _with_libreoffice(program: str, path: Path) -> Document:
    # With a profile of its own, it works beside an open LibreOffice and beside other workers.
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    result = _run(program, profile, "--headless", "--convert-to", "docx", "--outdir", path.parent, path)
    converted = path.with_suffix(".docx")
    if not converted.exists():
        raise _failure("LibreOffice", result.stderr or result.stdout, path)
    return read_docx(converted.read_bytes())


def _with_antiword(program: str, path: Path) -> Document:
    result = _run(program, "-m", "UTF-8.txt", "-x", "db", path)  # DocBook keeps the tables
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
    book = etree.fromstring(result.stdout, parser) if result.stdout and not result.returncode else None
    if book is None:
        raise _failure("antiword", result.stderr, path)
    # The title and author are the file's properties, not its text.
    for properties in book.xpath("/book/title | //bookinfo"):
        properties.clear()
    builder = Builder()
    _add_docbook(builder, book)
    return builder.document()


def _add_docbook(builder: Builder, element: etree._Element) -> None:
    if element.tag == "informaltable":
        builder.add_table(
            Cell(row, column, items=cell_items(map(resolve_marks, _inline_text(entry).split("\n"))))
            for row, entries in enumerate(element.iter("row"))
            for column, entry in enumerate(entries)
        )
        return
    text = element.text or ""
    for child in element:
        if child.tag in ("emphasis", "subscript", "superscript", "beginpage"):
            text += _inline_text(child)
        else:
            _add_text(builder, text, element.tag)
            _add_docbook(builder, child)
            text = ""
        text += child.tail or ""
    _add_text(builder, text, element.tag)


def _inline_text(element: etree._Element) -> str:
    if element.get("role") == "strikethrough":
        return ""
    text = (element.text or "") + "".join(_inline_text(child) + (child.tail or "") for child in element)
    return RAISED + text + LEVEL if element.tag == "superscript" else text


def _add_text(builder: Builder, text: str, tag: str) -> None:
    text = resolve_marks(text.replace("[pic]", "")).strip()
    builder.add(text, "text" if "\n" in text else "heading" if tag == "title" else "paragraph")
