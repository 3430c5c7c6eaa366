"""An identity as users see it: its names, why they are linked, and the filings that mention it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ner_system.identities import keys
from ner_system.identities.groups import Link
from ner_system.identities.linking import Linker
from ner_system.identities.tables import Filing, Judgement, NameRow
from ner_system.messages import Message


class Appearance(NamedTuple):
    """An identity in one filing. The span and the page are those of its first mention."""

    filing: Filing
    is_issuer: bool
    mentions: int
    written_as: list[str]
    start: int
    end: int
    page: int | None


class Reason(NamedTuple):
    """Why a name belongs to an identity, or why two identities may be one."""

    name: str
    node: str
    other_node: str
    why: Message
    filing: Filing | None
    start: int | None
    end: int | None


@dataclass(eq=False)
class Identity:
    key: str  # the node of its name; any of its `nodes` finds it too
    label: str
    name: str
    stock_code: str | None
    nodes: list[str]
    rows: list[NameRow] = field(repr=False)
    links: list[Link] = field(repr=False)
    linked: "Linked" = field(repr=False)

    @cached_property
    def also(self) -> list[str]:
        """Its other names as they are written, the commonest first."""
        counts: Counter[str] = Counter()
        for row in self.rows:
            counts[row.written] += row.mentions
            counts[row.name] += 0
        return [name for name, _ in counts.most_common() if name != self.name]

    @cached_property
    def mentions(self) -> int:
        return sum(row.mentions for row in self.rows)

    @cached_property
    def filings(self) -> int:
        return len({row.record for row in self.rows})

    @cached_property
    def dates(self) -> list[str]:
        filings = self.linked.linker.filings
        return sorted({date for row in self.rows if (date := filings[row.record].filing_date)})

    @cached_property
    def appearances(self) -> list[Appearance]:
        """The latest first, and then those without a date."""
        by_record = defaultdict(list)
        for row in sorted(self.rows, key=lambda row: row.first_start):
            by_record[row.record].append(row)
        found = [
            Appearance(
                self.linked.linker.filings[record],
                any(row.is_issuer for row in rows),
                sum(row.mentions for row in rows),
                list(dict.fromkeys(row.written for row in rows)),
                *(rows[0].first_start, rows[0].first_end, rows[0].page),
            )
            for record, rows in sorted(by_record.items())
        ]
        return sorted(
            found, key=lambda it: (it.filing.filing_date or "", it.filing.title or ""), reverse=True
        )

    @cached_property
    def named_by(self) -> list[str]:
        """The issuers of its filings, the commonest first. They tell namesakes apart."""
        issuers = Counter(each.filing.issuer for each in self.appearances if each.filing.issuer)
        return [issuer for issuer, _ in issuers.most_common()]

    @cached_property
    def reasons(self) -> list[Reason]:
        defined = {(row.written_key, row.name_key): row for row in reversed(self.rows) if row.form}
        links = [
            (
                Link(row.form or "", keys.node_of(row.written_key), row.node, *(row[0], *row[-3:-1])),
                row.written,
            )
            for row in reversed(defined.values())
        ]
        linker = self.linked.linker
        # A company of the dictionary's that no filing writes is no name of its own.
        links += [
            (link, "") for link in self.links if link.node in linker.rows and link.why != "same_spelling"
        ]
        listed = (link for link in self.links if link.node not in linker.rows)
        links += [(Link("listed", link.other, link.other, detail=link.node), "") for link in listed]
        if self.label == "PERSON":  # all the filings of one issuer give a person the same node
            repeated = (rows[0] for node in self.nodes if len(rows := linker.rows[node]) > 1)
            tied = (Link("same_issuer", it.node, it.node, detail=it.context_node) for it in repeated)
            links = [(link, "") for link in tied if link.detail] + links
        reasons = [self.linked.explain(link, name) for link, name in links]
        reasons = [it if it.other_node in linker.rows else it._replace(other_node=self.key) for it in reasons]
        return list({(each.name, each.why): each for each in reasons}.values())

    def goes_by(self, key: str) -> bool:
        """Whether a name's key, a stock code or a credit code is one of its own."""
        linker = self.linked.linker
        if any(key in (row.name_key, row.written_key) for row in self.rows) or key in linker.codes_of(
            self.key
        ):
            return True
        return any(
            (node in linker.listed and key in linker.listed[node].names)
            or any(said.other_key == key for said in linker.credit_codes.get(node, ()))
            for node in self.nodes
        )


class Pair(NamedTuple):
    one: Identity
    other: Identity
    reason: Reason


class Linked:
    """The identities that a linker's groups make, the most often filed first."""

    def __init__(self, linker: Linker, judgements: list[Judgement]) -> None:
        self.linker, self._judgements = linker, {str(each.number): each for each in judgements}
        links = defaultdict(list)
        for link in linker.groups.links:
            links[linker.groups.root(link.node)].append(link)
        roots = dict.fromkeys(map(linker.groups.root, linker.rows))
        self._by_root = {root: self._describe(root, links.get(root, [])) for root in roots}
        self.identities = sorted(
            self._by_root.values(), key=lambda it: (-it.filings, -it.mentions, it.name, it.key)
        )

    def of_node(self, node: str) -> Identity | None:
        return self._by_root.get(self.linker.groups.root(node))

    @cached_property
    def pairs(self) -> list[Pair]:
        """The doubtful pairs: companies before people, and the most often filed first."""
        found = [
            Pair(one, other, self.explain(link))
            for link in self.linker.doubts()
            if (one := self.of_node(link.node)) and (other := self.of_node(link.other))
        ]
        return sorted(
            found, key=lambda it: (it.one.label == "PERSON", -it.one.filings - it.other.filings, it.one.key)
        )

    def explain(self, link: Link, name: str = "") -> Reason:
        name, detail = name or self._name(link.node), link.detail or ""
        parameters = {"name": name, "other": self._name(link.other), "detail": detail}
        if link.why in ("same_issuer", "same_employer", "listed"):
            parameters["detail"] = self._name(detail)
        elif link.why == "dictionary" and link.other in self.linker.listed:
            if self.linker.listed[link.other].codes and not self.linker.listed[link.other].full_name:
                link = link._replace(why="dictionary_code")
        elif link.why == "analyst":
            judged = self._judgements[detail]
            parameters |= {"by": judged.author or Message("purged.nobody")}
            parameters |= {"reason": judged.reason or Message("purged.no_reason")}
        filing = self.linker.filings.get(link.record or 0)
        return Reason(
            name, link.node, link.other, Message(f"link.{link.why}", **parameters), filing, *link[4:6]
        )

    def _name(self, node: str) -> str:
        if node in self.linker.rows:
            return self.linker.rows[node][0].name
        listing = self.linker.listed.get(node)
        return (
            (listing.full_name or " ".join(listing.codes) or min(listing.names.values())) if listing else ""
        )

    def _describe(self, root: str, links: list[Link]) -> Identity:
        linker = self.linker
        rows, nodes = sorted(linker.rows_of(root)), linker.groups.members(root)
        if len(nodes) == len(rows) == 1 and root not in linker.listed and not rows[0].code:
            return Identity(root, rows[0].label, rows[0].name, None, nodes, rows, links, self)

        def date_of(row: NameRow) -> str:
            return linker.filings[row.record].filing_date or ""

        def recency(row: NameRow) -> tuple[bool, bool, str, str, int]:
            is_current = row.node not in linker.former
            return (
                row.kind == "legal",
                is_current,
                date_of(row) * row.is_issuer,
                date_of(row),
                len(row.name_key),
            )

        head = max(rows, key=recency)
        spellings = Counter(row.name for row in rows if row.node == head.node)
        name = spellings.most_common(1)[0][0]
        if head.kind != "legal" or head.node in linker.former:
            listed = (linker.listed[node].full_name for node in sorted(nodes) if node in linker.listed)
            name = next(filter(None, listed), name)
        codes = linker.codes_of(root)
        coded = [row for row in rows if row.code in codes]
        # Of an A and an H share's codes, the first.
        latest = max(coded, key=lambda row: (len(row.code or ""), row.is_issuer, date_of(row)), default=None)
        code = latest.code if latest else next(iter(codes)) if len(codes) == 1 else None
        label = Counter(row.label for row in rows).most_common(1)[0][0]
        return Identity(head.node, label, name, code, nodes, rows, links, self)
