"""Reads an import file: chooses its sheets and their headers, and has their rows parsed."""

import re
from dataclasses import dataclass, field

from ner_system.errors import InputError
from ner_system.messages import Message
from ner_system.store.dictionaries.importing.headers import (
    MAPPABLE,
    Header,
    Layout,
    column_key,
    find_header,
    mapped_columns,
    other_dictionary,
    plain,
    score,
)
from ner_system.store.dictionaries.importing.rows import ParsedSheet, parse_rows
from ner_system.store.dictionaries.importing.sheets import HEAD_ROWS, Rows, Sheet, read_sheets
from ner_system.store.dictionaries.records import Column, EntryInput, Problem
from ner_system.store.dictionaries.revisions import no_collection
from ner_system.store.dictionaries.validation import (
    MAX_NAME,
    check_dictionary,
    clean_date,
    dictionary_names,
    invalid,
    storable,
)

_NOT_ONE_WORD = re.compile(r"[^\0-\x7f](\s+\d+(\s+[a-z]+)?$|[,;|，]\s*\S)|^\d+[\s,;|，]+[^\0-\x7f]|^\d+$")
# 2026年度客户名单, 附件1, 制表日期：2026-01-05.
_TITLE = re.compile(
    r"(?i).*(?:名[单單录錄册冊]|清[单單]|列表|[一汇匯][览覽总總]表?|明[细細]表?|[统統][计計]表|台[账帳]|\blist)"
    r"\s*(?:[(（].*[)）])?|附[件表]\s*\w{0,2}[:：]?|\w[\w ]{1,15}[:：].*"
)
_NO_NAME = re.compile(r"\w{2,}(?:名称|简称|全称|name)")  # a header that is never a name itself
_TITLE_ROWS = 3
_SAMPLE_ROWS = 1000
_QUOTED = 80


class UnknownColumnsError(InputError):
    """No column is known to hold the words. `columns` are those that the user may choose from."""

    columns: list[Column]
    header_row: int


@dataclass
class ImportFile:
    name: str
    dictionary: str
    layout: Layout
    sheets: list[ParsedSheet] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    columns: list[Column] = field(default_factory=list)

    @property
    def inputs(self) -> list[EntryInput]:
        return [given for sheet in self.sheets for given in sheet.inputs]

    @property
    def problems(self) -> list[Problem]:
        return [problem for sheet in self.sheets for problem in sheet.problems.values()]


def parse_import(
    dictionary: str,
    data: bytes,
    name: str,
    *,
    encoding: str | None = None,
    column: str | None = None,
    columns: dict[str, str] | None = None,
    header_row: int | None = None,
    as_of: str | None = None,
) -> ImportFile:
    """`column` is the header of the words, and `columns` gives any header's field, where we don't know it.

    Raises InputError for a file that fails whole; a bad row goes to `problems`.
    """
    check_dictionary(dictionary)
    layout = Layout((columns or {}) | ({column: "word"} if column else {}), header_row)
    parsed = ImportFile(storable(name), dictionary, layout)
    try:
        if unknown := set(layout.columns.values()) - set(MAPPABLE):
            raise invalid("invalid_entry.field", name=min(unknown), choices=", ".join(MAPPABLE))
        as_of = as_of and clean_date(as_of)
        with no_collection():
            sheets = read_sheets(data, name, encoding, lambda rows: _rating(rows, dictionary, layout))
            for sheet, header in _headed(parsed, sheets):
                parsed.columns = parsed.columns or _columns(sheet.rows, header.row, header.fields)
                parsed.sheets.append(parse_rows(dictionary, sheet, header, as_of, named=len(sheets) > 1))
    except InputError as error:
        raise refused(parsed.name, error) from None
    return parsed


def refused(name: str, error: InputError) -> InputError:
    """The same error, saying in which file it is and that nothing was imported."""
    whole = error.of(Message("import_refused", name=name, cause=error.message), error.code)
    vars(whole).update(vars(error) | vars(whole))
    return whole


def _rating(rows: Rows, dictionary: str, layout: Layout) -> int:
    """How well a separator cuts the header. One of another dictionary counts, so that it can be named."""
    other = other_dictionary(rows, dictionary)
    headers = (find_header(rows, each, layout) for each in (dictionary, other[1] if other else dictionary))
    return max(map(score, headers))


def _headed(parsed: ImportFile, sheets: list[Sheet]) -> list[tuple[Sheet, Header]]:
    """Every visible sheet that has a header of this dictionary's, or else the first as a word list."""
    dictionary, layout = parsed.dictionary, parsed.layout
    filled = [sheet for sheet in sheets if any(cell.strip() for row in sheet.rows for cell in row)]
    shown = [sheet for sheet in filled if not sheet.hidden]
    headed = [(sheet, header) for sheet in shown if (header := _header_of(sheet.rows, dictionary, layout))]
    found = {key for _, header in headed for key in mapped_columns(header.cells, layout)}
    if shown and not headed:
        headed = [(shown[0], _word_list(shown[0].rows, dictionary, layout))]
    if shown and (missing := layout.columns.keys() - found):
        raise _unknown_columns(shown[0].rows, layout, "invalid_entry.no_such_column", header=min(missing))
    read = {sheet.name for sheet, _ in headed}
    parsed.notes += [
        Message("import_note.hidden_sheet" if sheet.hidden else "import_note.other_sheet", sheet=sheet.name)
        for sheet in filled
        if sheet.name not in read
    ]
    return headed


def _header_of(rows: Rows, dictionary: str, layout: Layout) -> Header | None:
    header = find_header(rows, dictionary, layout)
    if header is None or layout != Layout() or sum(bool(cell.strip()) for cell in header.cells) > 1:
        return header
    if dictionary != "common" and _NO_NAME.fullmatch(plain(header.of("word"))):
        return header
    # A lone 名称 further down a list is one of its words, unless titles or an empty row lead up to it.
    above = ["".join(row).strip() for row in rows[: header.row]]
    words = sum(bool(text) and not _TITLE.fullmatch(text[:MAX_NAME]) for text in above)
    return header if words <= (1 if all(above) else _TITLE_ROWS) else None


def _word_list(rows: Rows, dictionary: str, layout: Layout) -> Header:
    """The layout of a sheet without a header. Raises InputError unless it has one word a row."""
    if layout.columns or layout.header_row:
        wanted = next((key for key, name in layout.columns.items() if name == "word"), None)
        if wanted:
            raise _unknown_columns(rows, layout, "invalid_entry.no_such_column", header=wanted)
        raise _unknown_columns(rows, layout, "invalid_entry.no_word_column")
    if (other := other_dictionary(rows, dictionary)) and _header_of(rows, other[1], layout):
        names = {"other": dictionary_names(other[1]), "where": dictionary_names(dictionary)}
        raise _unknown_columns(rows, layout, "invalid_entry.other_header", header=other[0], **names)
    filled = [(at, row) for at, row in enumerate(rows[:_SAMPLE_ROWS]) if "".join(row).strip()] or [(0, ["?"])]
    wide = sum(
        sum(bool(cell.strip()) for cell in row) > 1
        or bool(_NOT_ONE_WORD.search("".join(row).strip()[:MAX_NAME]))
        for _, row in filled
    )
    if 2 * wide >= len(filled):
        raise _unknown_columns(rows, layout, "invalid_entry.no_header", row=", ".join(filled[0][1])[:_QUOTED])
    start = 0
    # 辛德勒的名单 is a film and 名单 a word, but neither is a firm, a person or a place.
    while dictionary not in ("film", "common") and start < min(_TITLE_ROWS, len(filled) - 1):
        if not _TITLE.fullmatch("".join(filled[start][1]).strip()[:MAX_NAME]):
            break
        start += 1
    first, row = filled[start]
    at = next(index for index, cell in enumerate(row) if cell.strip())
    return Header(-1, [""] * (at + 1), {"word": at}, {}, first_row=first)


def _unknown_columns(rows: Rows, layout: Layout, key: str, **parameters: str) -> UnknownColumnsError:
    error = UnknownColumnsError(key, **parameters)
    top = rows[:HEAD_ROWS]
    widest = max(range(len(top)), key=lambda at: sum(bool(cell.strip()) for cell in top[at]))
    error.header_row = widest + 1 if layout.header_row is None else layout.header_row
    error.columns = _columns(rows, min(error.header_row, len(rows)) - 1, {})
    return error


def _columns(rows: Rows, header_row: int, fields: dict[int, str]) -> list[Column]:
    cells = rows[header_row] if header_row >= 0 else []
    below = rows[header_row + 1 : header_row + 1 + HEAD_ROWS]
    found = []
    for index in range(max(map(len, [cells, *below]))):
        example = next((row[index].strip() for row in below if row[index:] and row[index].strip()), "")
        if example or "".join(cells[index : index + 1]).strip():
            key = storable(column_key(cells, index))
            found.append(Column(key, fields.get(index, "ignore"), storable(example[:_QUOTED])))
    return found
