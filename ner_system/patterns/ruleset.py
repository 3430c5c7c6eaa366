"""The rules in force, and their hits on a document."""

import hashlib
import json
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, partial
from operator import attrgetter
from pathlib import Path

from ner_system.document import Document, Notice
from ner_system.entities import Candidate
from ner_system.errors import InputError, RuleError
from ner_system.locations import bundled
from ner_system.patterns.amounts import broken_figure_warning
from ner_system.patterns.capitals import warn_of_disagreement
from ner_system.patterns.currencies import add_document_currency
from ner_system.patterns.files import parse_rules
from ner_system.patterns.matching import Matcher, Span
from ner_system.patterns.prose_figures import FIGURE_KINDS, GLUED_RANK
from ner_system.patterns.rule import Rule
from ner_system.patterns.triggers import Triggers
from ner_system.patterns.wholeness import glued_spans
from ner_system.patterns.wholeness.cuts import hits_across_cuts
from ner_system.tables import read_tables
from ner_system.tables.table import Tables
from ner_system.text.folding import Folded

MAX_FILE_BYTES = 1_000_000


class RuleSet:
    """Built from file names and their TOML. A name inside a folder (`mine/money.toml`) overrides."""

    def __init__(self, sources: dict[str, str]) -> None:
        self.sources = dict(sources)
        ours = _shipped_sources()
        self.rules = parse_rules(sources, {name for name, text in sources.items() if ours.get(name) == text})
        self.version = hashlib.sha256(json.dumps(sources, sort_keys=True).encode()).hexdigest()[:12]
        self._matchers = [Matcher(rule) if rule.shipped else _guarded(rule) for rule in self.rules]
        self._figure_matchers = [each for each in self._matchers if each.rule.value in FIGURE_KINDS]
        self._triggers = Triggers(self.rules)

    def find(
        self,
        document: Document,
        folded: Folded,
        tables: Tables | None = None,
        warnings: list[Notice] | None = None,
    ) -> list[Candidate]:
        """Every rule's hits, which may overlap. Pass `tables` if they have been read already.

        Figures that have run together are no hits; each adds to `warnings`.
        """
        tables = read_tables(document, folded) if tables is None else tables
        hits = self._prose_hits(self._matchers, folded)
        hits += hits_across_cuts(folded, partial(self._prose_hits, self._figure_matchers))
        if glued := [(hit.start, hit.end) for hit in hits if hit.rank is GLUED_RANK]:
            hits = [hit for hit in hits if hit.rank is not GLUED_RANK]
        if warnings is not None:
            warnings += _glued_warnings(document, folded, [*glued, *glued_spans(folded)])
        if tables:
            from ner_system.patterns.table_figures import read_cells  # plain text starts faster without it

            read_cells(tables, folded, [each for each in self._matchers if each.rule.in_table], hits)
        add_document_currency(folded, hits)
        warn_of_disagreement(folded, hits)
        return hits

    def _prose_hits(self, matchers: list[Matcher], folded: Folded) -> list[Candidate]:
        triggered, everywhere = self._triggers.stretches(folded), [(0, len(folded.text))]
        hits = []
        for matcher in matchers:
            rule = matcher.rule
            stretches = triggered.get(rule.id) if rule.trigger or rule.shortest else everywhere
            if stretches and not rule.in_table:
                hits += matcher.hits(folded, stretches)
        return hits


def _glued_warnings(document: Document, folded: Folded, spans: list[Span]) -> Iterator[Notice]:
    """One for each stretch, however many rules hit it."""
    reached = 0
    for first, last in sorted(spans):
        if first >= reached:
            start, end = folded.span(first, last)
            block = document.blocks[max(bisect_right(document.blocks, start, key=attrgetter("start")) - 1, 0)]
            yield Notice(*broken_figure_warning(folded.written(first, last)), start, end, block.page)
        reached = max(reached, last)


def _guarded(rule: Rule) -> Matcher:
    from ner_system.patterns.guard import GuardedMatcher  # `regex` is slow to import, and rarely needed

    return GuardedMatcher(rule)


@cache
def _shipped_sources() -> dict[str, str]:
    return {path.name: path.read_text("utf-8") for path in sorted(bundled("rules").glob("*.toml"))}


def load_rules(extra: Path | None = None) -> RuleSet:
    """The shipped rules, with those of the folder `extra` added or in their place."""
    sources = dict(_shipped_sources())
    if extra is not None:
        sources |= {f"custom/{path.name}": _read(path) for path in _rule_files(Path(extra))}
    return RuleSet(sources)


def _rule_files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise RuleError("bad_rule.no_folder", path=str(folder))
    # Editors leave hidden copies beside the file that is open.
    paths = sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() == ".toml" and not path.name.startswith((".", "~"))
    )
    if not paths:
        raise RuleError("bad_rule.no_files", path=str(folder))
    return paths


def _read(path: Path) -> str:
    from ner_system.readers.decoding import decode

    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise RuleError("bad_rule.large_file", path=str(path), limit=MAX_FILE_BYTES)
        return decode(path.read_bytes()).replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise RuleError("bad_rule.unreadable", path=str(path), cause=error.strerror) from error
    except InputError as error:
        raise RuleError("bad_rule.at", where=str(path), cause=error.message) from error
