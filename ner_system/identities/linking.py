"""Decides which names are one identity. Spelling alone never joins two: it only raises a doubt.

The steps run from the surest evidence to the weakest, and none undoes an analyst's judgement.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import combinations

from ner_system.identities import keys
from ner_system.identities.groups import Groups, Link
from ner_system.identities.listings import Listing, Listings
from ner_system.identities.neighbourhood import Rows
from ner_system.identities.tables import Judgement, NameRow, Statement
from ner_system.names.abbreviation import abbreviates, own_part

_SOONEST_REUSE = 366  # days before a stock code could have gone to another company
_MOST_PAIRED = 20  # with more holders than this, a code or a name is a placeholder


class Linker:
    def __init__(self, rows: Rows, listings: Listings, judgements: list[Judgement]) -> None:
        self.filings, self._listings = rows.filings, listings
        self.groups = Groups((each.node, each.other_node) for each in judgements if each.action == "part")
        self.rows: dict[str, list[NameRow]] = defaultdict(list)  # by node
        self.listed: dict[str, Listing] = {}  # by node
        self.credit_codes: dict[str, list[Statement]] = defaultdict(list)  # by node
        self.former: set[str] = set()  # nodes whose name has been changed
        self._doubts: list[Link] = []
        self._shared: set[str] = set()  # short names that several companies have
        for row in rows.names:
            row = self._without_parted_definition(row)
            self.rows[row.node].append(row)
        self.rows = dict(self.rows)
        said = [each for each in rows.statements if each.node in self.rows]
        for each in said:
            if each.kind == "credit_code":
                self.credit_codes[each.node].append(each)

        for judged in judgements:
            if judged.action == "join" and judged.node in self.rows and judged.other_node in self.rows:
                self.groups.join(Link("analyst", judged.node, judged.other_node, detail=str(judged.number)))
        self._link_credit_codes()
        renamings = [each for each in said if each.kind in ("renamed", "predecessor")]
        self._link_renamed(renamings, {"legal"})
        self._link_stock_codes()
        self._link_listings()
        self._link_short_names()
        self._link_renamed(renamings, {"legal", "short"})
        self._link_people(said)
        self._doubt_other_forms()

    def doubts(self) -> Iterator[Link]:
        """One for each pair of identities that may be one, unless an analyst has said that they aren't."""
        seen = set()
        for link in self._doubts:
            pair = frozenset(map(self.groups.root, (link.node, link.other)))
            if len(pair) == 2 and pair not in seen and not self.groups.are_parted(link.node, link.other):
                seen.add(pair)
                yield link

    def rows_of(self, node: str) -> list[NameRow]:
        """Of the node's whole group."""
        return [row for member in self.groups.members(node) for row in self.rows.get(member, ())]

    def codes_of(self, node: str) -> set[str]:
        """The group's stock codes. Those that filings state overrule the dictionary's."""
        rows = [row for row in self.rows_of(node) if row.code]
        stated = {row.code for row in rows if row.code and row.code_form != "dictionary"}
        members = self.groups.members(node)
        listed = {code for each in members if each in self.listed for code in self.listed[each].codes}
        return stated or listed or {row.code for row in rows if row.code and row.kind == "legal"}

    def _without_parted_definition(self, row: NameRow) -> NameRow:
        """Mentions of a short name that an analyst has parted from its full name stand for themselves."""
        if row.form and self.groups.are_parted(row.node, node := keys.node_of(row.written_key)):
            plain = row._replace(node=node, kind="short", name=row.written, name_key=row.written_key)
            return plain._replace(form=None, code=None, code_form=None, is_issuer=0, context_node=None)
        return row

    def _nodes(self, kind: str) -> list[str]:
        return sorted(node for node, rows in self.rows.items() if rows[0].kind == kind)

    def _key(self, node: str) -> str:
        return self.rows[node][0].name_key

    def _records(self, node: str) -> set[int]:
        return {row.record for row in self.rows_of(node)}

    def _join(self, link: Link, is_sure: bool = True) -> None:
        """Two credit codes are two companies, whatever else is said."""
        one, other = (
            {
                said.other_key
                for member in self.groups.members(node)
                for said in self.credit_codes.get(member, ())
            }
            for node in (link.node, link.other)
        )
        if is_sure and not (one and other and one.isdisjoint(other)):
            self.groups.join(link)
        else:
            self._doubts.append(link)

    def _link_credit_codes(self) -> None:
        holders: dict[str, dict[str, Statement]] = defaultdict(dict)
        for node in self._nodes("legal"):
            for said in self.credit_codes.get(node, ()):
                holders[said.other_key].setdefault(node, said)
        for code, stated in sorted(holders.items()):
            for one, other in _pairs(stated):
                # A filing that names both and doesn't say that one became the other has mixed them up.
                is_sure = self._records(one).isdisjoint(self._records(other))
                self._join(Link("credit_code", one, other, *_place(stated[other]), code.upper()), is_sure)

    def _link_renamed(self, statements: list[Statement], kinds: set[str]) -> None:
        for said in statements:
            old, new = said.node, said.other_node
            if (
                new not in self.rows
                or old == new
                or not {self.rows[it][0].kind for it in (old, new)} <= kinds
            ):
                continue
            # A predecessor (前身) may be one of several firms that merged.
            is_sure = said.kind == "renamed" or keys.stem(said.name_key) == keys.stem(said.other_key)
            if "short" in (self.rows[old][0].kind, self.rows[new][0].kind):
                # If both have found their companies elsewhere, a code must confirm that those are one.
                are_known = self._has_legal_name(old) and self._has_legal_name(new)
                is_sure &= not are_known or bool(self.codes_of(old) & self.codes_of(new))
                is_sure &= self._shared.isdisjoint((old, new))
            self._join(Link(said.kind, old, new, *_place(said)), is_sure)
            if self.groups.root(old) == self.groups.root(new):
                self.former.add(old)

    def _has_legal_name(self, node: str) -> bool:
        return any(self.rows[it][0].kind == "legal" for it in self.groups.members(node) if it in self.rows)

    def _link_stock_codes(self) -> None:
        holders: dict[str, dict[str, list[NameRow]]] = defaultdict(lambda: defaultdict(list))
        for node in self._nodes("legal"):
            for row in self.rows[node]:
                if row.code and row.code_form != "dictionary":
                    holders[row.code][node].append(row)
        for code, stated in sorted(holders.items()):
            for one, other in _pairs(stated):
                why = self._why_one_issuer(code, stated[one], stated[other])
                self._join(Link(why or "same_code", one, other, *_place(stated[other][0]), code), bool(why))

    def _why_one_issuer(self, code: str, one: list[NameRow], other: list[NameRow]) -> str | None:
        """A code alone proves nothing, as it may have been given out again."""
        if not all(keys.can_be_listed(rows[0].name_key, code) for rows in (one, other)):
            return None
        if {row.record for row in self.rows[one[0].node]} & {row.record for row in self.rows[other[0].node]}:
            return None
        first, second = ({row.written_key for row in rows if row.form == "header"} for rows in (one, other))
        names = (one[0].name_key, other[0].name_key)
        if any(abbreviates(short, name) for short in first & second for name in names):
            return "code_and_stock_name"
        # 棕榈园林 became 棕榈股份. But 深圳能源 and 深圳机场 share only a place.
        brands = {own_part(it)[:2] for it in first} & {own_part(it)[:2] for it in second}
        brands -= self._listings.places
        if any(
            len(it) == 2 and not keys.is_generic(it) and all(it in name for name in names) for it in brands
        ):
            return "code_and_brand"
        earlier, later = sorted(sorted(self._days(rows)) for rows in (one, other))
        is_next = earlier and later and 0 < later[0] - earlier[-1] < _SOONEST_REUSE
        return "code_in_turn" if is_next else None

    def _days(self, rows: list[NameRow]) -> Iterator[int]:
        for row in rows:
            if row.code_form == "header" and (written := self.filings[row.record].filing_date):
                try:
                    yield date.fromisoformat(f"{written}-01"[:10]).toordinal()
                except ValueError:  # masked
                    continue

    def _link_listings(self) -> None:
        """Ties each of the dictionary's companies to the registered names that are its own."""
        by_code: dict[str, set[str]] = defaultdict(set)
        for node in self._nodes("legal"):
            for code in self.codes_of(node):
                by_code[code].add(node)
        written = {
            key for rows in self.rows.values() for row in rows for key in (row.name_key, row.written_key)
        }
        written |= {name for key in written for name in keys.stock_names_of(key)}
        found = {each.node: each for key in (*written, *by_code) for each in self._listings.having(key)}
        for node, listing in sorted(found.items()):
            self.listed[node] = listing
            for key in listing.names:
                if keys.is_legal(key) and (former := keys.node_of(key)) in self.rows and former != node:
                    self._join(Link("dictionary", former, node))
                    self.former.add(former)
            if not listing.full_name:
                holders = sorted({each for code in listing.codes for each in by_code.get(code, ())})
                holders = [each for each in holders if self._goes_by(each, listing.names)]
                spelled_out = sorted(keys.node_of(keys.as_listed(name)) for name in listing.names)
                holders = holders or [it for it in spelled_out if it in self.rows and not self.codes_of(it)]
                if len(set(map(self.groups.root, holders))) == 1:
                    self.groups.join(Link("dictionary", node, holders[0]))

    def _goes_by(self, node: str, short_names: Iterable[str]) -> bool:
        rows = self.rows.get(node, [])
        written = {row.written_key for row in rows}
        return any(name in written or (rows and abbreviates(name, rows[0].name_key)) for name in short_names)

    def _link_short_names(self) -> None:
        """A short name that its filing doesn't define goes to the only company that has it."""
        defined: dict[str, dict[str, NameRow]] = defaultdict(dict)
        by_code: dict[str, dict[str, NameRow]] = defaultdict(dict)
        for node, rows in sorted(self.rows.items()):
            for row in rows:
                if row.form and row.kind in ("legal", "short"):
                    defined[row.written_key].setdefault(node, row)
                if row.code and row.kind == "legal" and row.code_form != "dictionary":
                    by_code[row.code].setdefault(node, row)
        left: dict[str, str] = {}
        # The longest first, as 砚泊 may be defined as 砚泊科技, which is short for something itself.
        for node in sorted(self._nodes("short"), key=lambda each: -len(self._key(each))):
            row = self.rows[node][0]
            key, code = row.name_key, row.code if row.code_form != "dictionary" else None
            owners = [Link("short_name", node, it, *_place(where)) for it, where in defined[key].items()]
            owners += [Link("dictionary", node, each.node) for each in self._listings.having(key)]
            # A filing that calls a branch 华夏银行 doesn't make that name unclear.
            branches = {
                it for it in defined[key] if keys.is_branch(self._key(it)) and not keys.is_branch(key)
            }
            owners = [link for link in owners if link.other not in branches] or owners
            if code:
                coded = [Link("code_and_name", node, it, *_place(row), code) for it in by_code[code]]
                owners += [link for link in coded if self._goes_by(link.other, [key])]
                owners = [it for it in owners if code in self.codes_of(it.other)] or [
                    it for it in owners if not self.codes_of(it.other)
                ]
                self._doubts += [link._replace(why="same_code") for link in coded]
            if not self._attach(node, owners) and not code:
                self.groups.join(Link("same_spelling", node, left.setdefault(key, node)))

    def _attach(self, node: str, owners: list[Link]) -> bool:
        """Returns whether the short name now belongs to a company."""
        row = self.rows[node][0]
        if self._has_legal_name(node):
            return True
        by_root: dict[str, Link] = {}
        for link in owners:
            if self.groups.root(link.other) != self.groups.root(node) and not self.groups.are_parted(
                node, link.other
            ):
                by_root.setdefault(self.groups.root(link.other), link)
        if len(by_root) == 1 and row.name_key not in self._listings.by_market:
            (link,) = by_root.values()
            # 华信科技 beside 上海华信科技有限公司 isn't the 北京华信科技 that another filing defines.
            is_weak = row.context_node or (
                link.why == "short_name" and keys.is_offshoot(self._key(link.other), row.name_key)
            )
            if not is_weak or self._records(link.other) & {it.record for it in self.rows[node]}:
                self.groups.join(link)
                return True
        if by_root:
            self._shared.add(node)
        if len(by_root) <= _MOST_PAIRED:
            self._doubts += [
                it._replace(why="shared_short_name") for it in by_root.values() if self.rows_of(it.other)
            ]
        if row.context_node in self.rows:
            self._doubts.append(Link("inside_name", node, row.context_node, *_place(row)))
        return False

    def _link_people(self, statements: list[Statement]) -> None:
        """Namesakes are one person if one company's filings name them, or they hold a post at one company."""
        people = self._nodes("person")
        ties = [
            Link("same_issuer", node, row.context_node, *_place(row))
            for node in people
            if (row := self.rows[node][0]).context_node
        ]
        ties += [
            Link("same_employer", said.node, said.other_node, *_place(said))
            for said in statements
            if said.kind == "works_at" and said.other_node and self.rows[said.node][0].kind == "person"
        ]
        first: dict[tuple[str, str], str] = {}
        for tie in ties:
            namesake = first.setdefault((self._key(tie.node), self.groups.root(tie.other)), tie.node)
            self.groups.join(tie._replace(other=namesake, detail=tie.other))
        namesakes: dict[str, dict[str, str]] = defaultdict(dict)
        for node in people:
            namesakes[self._key(node)].setdefault(self.groups.root(node), node)
        for found in namesakes.values():
            if len(found) > 1:
                best, *others = sorted(found.values(), key=lambda node: -len(self._records(node)))
                self._doubts += [Link("namesake", node, best, *_place(self.rows[node][0])) for node in others]

    def _doubt_other_forms(self) -> None:
        for node in self._nodes("legal"):
            for other in map(keys.node_of, keys.other_forms(self._key(node))):
                if other in self.rows and node < other:
                    self._doubts.append(Link("other_form", node, other))


def _place(row: NameRow | Statement) -> tuple[int, int, int]:
    return row.record, row.first_start, row.first_end


def _pairs(nodes: Iterable[str]) -> Iterable[tuple[str, str]]:
    listed = sorted(nodes)
    return combinations(listed, 2) if len(listed) <= _MOST_PAIRED else ()
