"""A document, as every reader returns it: a text and its layout."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

MAX_CHARACTERS = 20_000_000


class Block(NamedTuple):
    """A stretch of the text. No entity leaves its block, unless the next block `continues` it.

    In a `text` block the layout is unknown, and folding judges each line break. In the other
    kinds every line break is a wrap.
    """

    start: int
    end: int
    kind: Literal["text", "paragraph", "heading", "cell"] = "text"
    page: int | None = None  # from 1
    table: int | None = None  # table, row and column count from 0
    row: int | None = None
    column: int | None = None
    row_span: int = 1
    column_span: int = 1
    continues: bool = False  # the same paragraph or cell as the block before, as after a page break
    slack: int = 0  # the text leaves its column open: it may stand up to so many columns further right


class Notice(NamedTuple):
    """A warning about a document. Offsets are into its text."""

    code: str
    message: str
    start: int | None = None
    end: int | None = None
    page: int | None = None


@dataclass(slots=True)
class Document:
    text: str
    blocks: Sequence[Block] = ()  # in order, not overlapping; none means one `text` block
    source: str | None = None
    id: str | int | None = None
    sha256: str = ""  # of the file's bytes; of the text in UTF-8 where there is no file of its own
    warnings: list[Notice] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.blocks = self.blocks or [Block(0, len(self.text))]
        self.sha256 = self.sha256 or hashlib.sha256(self.text.encode("utf-8", "surrogatepass")).hexdigest()
