"""Hides identity, passport, phone and account numbers. Each digit becomes one `*`, so offsets stay."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from ner_system.document import Block, Notice
from ner_system.entities import Entity, Extraction, Rejected
from ner_system.messages import Message
from ner_system.text import private_numbers
from ner_system.text.characters import fold_characters
from ner_system.text.private_numbers import KnownNumbers, Span

MASKED_LABELS = ("ID_NUMBER", "PHONE")
_KEPT_LABELS = ("MONEY", "QUANTITY", "PERCENT", "DATE", "CREDIT_CODE", "STOCK_CODE")
_STRUCTURAL_KEYS = ("origin", "label", "rule", "version")
_FIGURE_KEYS = ("extension", "amount", "amount_max")
_HEADER_KEYS = ("column_header", "row_header")
_AMOUNT_HEADER = re.compile("[额額数數量元股]|资产|负债|收入|利润|成本|资本|[合总]计")
_DIGIT = re.compile("[0-9]|(?<=[0-9*])[Xx](?![A-Za-z])")
_FIVE_DIGITS = re.compile(r"\A(?:\D*+\d){5}")

AnyEntity = TypeVar("AnyEntity", bound=Entity)


def mask_text(text: str) -> str:
    """Any loose string without the numbers: a file's name, an error, a line of context.

    The length stays, and a Message stays one. Mask a text before cutting it: half a number can't be told.
    """
    return _Scrubber(KnownNumbers(())).scrub(text)


def mask(extraction: Extraction) -> Extraction:
    """A copy without the numbers: in the text, the source and the id, and wherever else they are quoted."""
    document, folded = extraction.document, fold_characters(extraction.text)
    hits = [each for each in (*extraction.entities, *extraction.rejected) if each.label in MASKED_LABELS]
    plain = _offsets(private_numbers.plain_figures(folded))
    kept = plain | _offsets((each.start, each.end) for each in extraction.entities if _is_kept(each))
    doubtful = [*_in_private_columns(folded, document.blocks), *_under_private_headers(extraction.entities)]
    spans, hidden = _find(folded, plain, kept, [(hit.start, hit.end) for hit in hits], doubtful)
    written = ["".join(folded[at] for at in range(*span) if at in hidden) for span in spans]
    known = KnownNumbers(written + [hit.value or "" for hit in hits])
    text = _hide(
        extraction.text, folded, hidden | (_offsets(_with_endings(folded, known.find(folded))) - kept)
    )
    scrubber = _Scrubber(known, text)
    identifier = scrubber.scrub(str(document.id))
    return replace(
        extraction,
        document=replace(
            document,
            text=text,
            source=scrubber.scrub(document.source),
            id=document.id if identifier == str(document.id) else identifier,
            warnings=scrubber.warnings(document.warnings, extraction.text),
        ),
        filing=scrubber.scrub(extraction.filing),
        warnings=scrubber.warnings(extraction.warnings, extraction.text),
        entities=[scrubber.entity(each) for each in extraction.entities],
        rejected=[scrubber.entity(each) for each in extraction.rejected],
    )


def _find(
    folded: str, plain: set[int], kept: set[int], certain: Iterable[Span] = (), doubtful: Iterable[Span] = ()
) -> tuple[list[Span], set[int]]:
    """The numbers, and the offsets to hide.

    A labelled number spares the `plain` amounts and dates, one known by its shape all those that are `kept`.
    """
    certain = [*certain, *private_numbers.identity_numbers(folded)]
    labelled = list(private_numbers.labelled_numbers(folded))
    shaped = list(private_numbers.shaped_numbers(folded))
    # A label and a shape together outweigh a unit: 电话13812345678元.
    label_starts = {start for start, _ in labelled}
    certain += [span for span in shaped if span[0] in label_starts and not _follows_account(folded, span[0])]
    spans = [*certain, *labelled, *shaped, *doubtful]
    found = [span for span in spans if span[1] - 1 not in kept]
    unsure = _offsets([*spans, *private_numbers.endings(folded, found)]) - kept
    return spans, _offsets(certain) | (_offsets(labelled) - plain) | unsure


def _follows_account(folded: str, at: int) -> bool:
    """Money is paid into one: 存入专户13812345678元."""
    return folded[at - 1 : at] in "户戶"


def _with_endings(folded: str, numbers: Iterable[Span]) -> list[Span]:
    numbers = list(numbers)
    return [*numbers, *private_numbers.endings(folded, numbers)]


def _is_kept(entity: Entity) -> bool:
    """A figure with a value stays, unless nothing but a distant unit tells it from a private number."""
    if entity.label not in _KEPT_LABELS or entity.value is None or _has_private_header(entity):
        return False
    if entity.label == "CREDIT_CODE" or not private_numbers.has_private_shape(fold_characters(entity.text)):
        return True
    headers = "".join(entity.attributes.get(key) or "" for key in _HEADER_KEYS)
    return len(entity.text) < 15 and bool(_AMOUNT_HEADER.search(headers))  # no amount has 15 digits


def _has_private_header(entity: Entity) -> bool:
    headers = filter(None, map(entity.attributes.get, _HEADER_KEYS))
    return any(private_numbers.is_private_header(fold_characters(header)) for header in headers)


def _under_private_headers(entities: list[Entity]) -> Iterator[Span]:
    return (
        (each.start, each.end)
        for each in entities
        if each.label in ("MONEY", "QUANTITY") and _has_private_header(each)
    )


def _in_private_columns(folded: str, blocks: Sequence[Block]) -> Iterator[Span]:
    columns: set[tuple[int | None, int]] = set()
    for block in blocks:
        if block.column is None:
            continue
        if (block.table, block.column) in columns:
            yield from private_numbers.numbers_in_cell(folded, block.start, block.end)
        elif private_numbers.is_private_header(folded[block.start : block.end]):
            columns.update((block.table, block.column + step) for step in range(block.column_span))


def _offsets(spans: Iterable[Span]) -> set[int]:
    return {at for span in spans for at in range(*span)}


def _hide(text: str, folded: str, offsets: Iterable[int]) -> str:
    hidden = sorted(at for at in offsets if _DIGIT.match(folded, at))
    return "*".join(
        text[start + 1 : end] for start, end in zip([-1, *hidden], [*hidden, len(text)], strict=True)
    )


def _hide_all(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return _hide(value, fold_characters(value), range(len(value)))


class _Scrubber:
    """Masks whatever quotes a document, given the document's numbers and its masked text."""

    def __init__(self, known: KnownNumbers, text: str = "") -> None:
        self._known, self._text = known, text
        self._strings: dict[str, str] = {}  # a table's headers come again with each figure

    def scrub(self, value: Any) -> Any:
        if isinstance(value, Message):
            return self._message(value)
        if isinstance(value, str):
            return self._string(value)
        if isinstance(value, dict):
            return self._record(value)
        if isinstance(value, list | tuple):
            return [self.scrub(item) for item in value]
        return value

    def warnings(self, warnings: list[Notice], original: str) -> list[Notice]:
        masked = []
        for warning in warnings:
            message = self.scrub(warning.message)
            # It may quote a piece of a number that is too short to be known again.
            start, end = warning.start or 0, warning.end or 0
            if (quote := original[start:end]) != self._text[start:end] and quote in message:
                message = message.replace(quote, self._text[start:end])
            masked.append(warning._replace(message=message))
        return masked

    def entity(self, entity: AnyEntity) -> AnyEntity:
        masked = replace(
            entity,
            text=self._text[entity.start : entity.end],
            evidence=self.scrub(entity.evidence),
            attributes=self.scrub(entity.attributes),
        )
        figures = {key: entity.attributes[key] for key in _FIGURE_KEYS if key in entity.attributes}
        if masked.text != entity.text:
            # A value may be a piece of the number, or the number in another form.
            masked.value = _hide_all(entity.value)
            masked.attributes |= {key: _hide_all(figure) for key, figure in figures.items()}
        elif entity.label in _KEPT_LABELS:
            masked.attributes |= figures
        else:
            masked.value = self.scrub(entity.value)
        if isinstance(masked, Rejected):
            masked.winner, masked.reason = self.scrub(masked.winner), self.scrub(masked.reason)
        return masked

    def _string(self, text: str) -> str:
        if not _FIVE_DIGITS.match(text):
            return text
        if text not in self._strings:
            folded = fold_characters(text)
            plain = _offsets(private_numbers.plain_figures(folded))
            _, hidden = _find(folded, plain, plain, doubtful=self._known.find(folded))
            self._strings[text] = _hide(text, folded, hidden)
        return self._strings[text]

    def _message(self, message: Message) -> str:
        masked = self._string(str(message))
        if masked == message:
            return message
        parameters = {
            name: self.scrub(str(value) if hasattr(value, "__fspath__") else value)
            for name, value in message.parameters.items()
        }
        rebuilt = Message(message.key, **parameters)
        return rebuilt if rebuilt == masked else masked

    def _record(self, record: dict[str, Any]) -> dict[str, Any]:
        masked = {key: item if key in _STRUCTURAL_KEYS else self.scrub(item) for key, item in record.items()}
        for prefix in ("", "unit_"):
            quote, start, end = (record.get(prefix + key) for key in ("text", "start", "end"))
            if isinstance(quote, str) and start is not None and end is not None and len(quote) == end - start:
                shown = self._text[start:end]
                if all(new in (old, "*") for old, new in zip(quote, shown, strict=False)) and shown:
                    masked[prefix + "text"] = shown
        return masked
