"""Looks identities up, and takes analysts' judgements on them."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, Self

import sqlalchemy as sa

from ner_system.audit.current import current_records
from ner_system.audit.runs import get_run
from ner_system.errors import InputError
from ner_system.identities import judgements, keys, neighbourhood
from ner_system.identities.identity import Identity, Linked, Pair
from ner_system.identities.index import indexed
from ner_system.identities.linking import Linker
from ner_system.identities.listings import load_listings
from ner_system.identities.tables import Judgement
from ner_system.store.chain import head
from ner_system.store.database import Database, open_existing

_NODE = re.compile(f"[0-9a-f]{{{keys.NODE_LENGTH}}}")
_MOST_FOLLOWED = 2000  # names that match a search: with more, it is quicker to link them all
_MOST_LISTED = 20
_everyone: dict[tuple[object, ...], Linked] = {}


class JudgedNames(NamedTuple):
    """A name is None once no filing in sight has it."""

    judgement: Judgement
    name: str | None
    other: str | None
    is_in_force: bool


class Directory:
    """The identities in some records, as the database was when it was opened. No other record has a say."""

    def __init__(self, database: Database, rows: sa.Connection, records: sa.Select[Any]) -> None:
        self.database, self._rows = database, rows
        with database.read() as connection:
            self.records = frozenset(connection.scalars(records))
            self._head = (database.url, head(connection))
            self._listings = load_listings(connection)
            self._history = judgements.history(connection)

    @classmethod
    @contextmanager
    def open(cls, database: Database, records: sa.Select[Any] | None = None) -> Iterator[Self]:
        """`records` selects one column, `number`. By default they are all that count."""
        records = current_records() if records is None else records
        with indexed(database, records) as rows:
            yield cls(database, rows, records)

    @classmethod
    @contextmanager
    def at(cls, db: str | None, run: int | None = None) -> Iterator[Self]:
        with open_existing(db) as database:
            if run is not None:
                get_run(database, run)  # refuses a run that there isn't
            with cls.open(database, current_records(run)) as directory:
                yield directory

    def everyone(self) -> Linked:
        """The last answer is kept, as a server's list and review pages ask for it again and again."""
        state = (self._head, self.records, len(self._history), self._listings.token)
        if (linked := _everyone.get(state)) is None:
            _everyone.clear()
            linked = _everyone[state] = self._link(neighbourhood.load_all(self._rows, self.records))
        return linked

    def search(self, text: str | None = None, label: str | None = None) -> list[Identity]:
        """Those with `text` in a name, or as a code. Whole matches come first."""
        key = keys.key_of(text or "")
        if not key:
            found = self.everyone().identities
        else:
            holding, exact = neighbourhood.keys_holding(self._rows, key), self._keys(key)
            linked = self.everyone() if len(holding) > _MOST_FOLLOWED else self._around(holding | exact)
            whole = dict.fromkeys(self._matching(linked, key))
            holders = (
                it
                for it in linked.identities
                if any(holding & {row.name_key, row.written_key} for row in it.rows)
            )
            found = list(whole | dict.fromkeys(holders))
        return [each for each in found if label in (None, each.label)]

    def matches(self, name: str) -> list[Identity]:
        """Those that have this name, stock code, credit code or key."""
        key = keys.key_of(name)
        return self._matching(self._around(self._keys(key)), key)

    def find(self, name: str) -> Identity | None:
        """Raises InputError, which lists them, if the name fits several."""
        found = self.matches(name)
        if len(found) > 1:
            lines = [f"  {each.key}  {summary(each)}" for each in found[:_MOST_LISTED]]
            listed = "\n".join(lines + ["  …"] * (len(found) > _MOST_LISTED))
            raise InputError("ambiguous_name", name=name, count=len(found), listed=listed)
        return found[0] if found else None

    def get(self, name: str) -> Identity:
        if identity := self.find(name):
            return identity
        raise InputError("not_found.identity", name=name)

    def pairs(self, identity: Identity | None = None) -> list[Pair]:
        if identity is None:
            return self.everyone().pairs
        return [pair for pair in identity.linked.pairs if identity in pair[:2]]

    def history(self) -> list[JudgedNames]:
        """The latest first."""
        nodes = {node for each in self._history for node in (each.node, each.other_node)}
        names = {row.node: row.name for row in neighbourhood.rows_of_nodes(self._rows, self.records, nodes)}
        # A short name that is only ever defined has no row of its own.
        for row in neighbourhood.rows_of_nodes(self._rows, self.records, names):
            names.setdefault(keys.node_of(row.written_key), row.written)
        current = judgements.in_force(self._history)
        return [
            JudgedNames(each, names.get(each.node), names.get(each.other_node), each in current)
            for each in reversed(self._history)
        ]

    def join(self, name: str, other: str, by: str | None, reason: str | None) -> Judgement:
        one, two = self.get(name), self.get(other)
        if one.key == two.key:
            raise InputError("conflict.one_identity", name=one.name)
        if (one.label == "PERSON") != (two.label == "PERSON"):
            raise InputError("bad_input.person_and_company", name=one.name, other=two.name)
        for each in judgements.in_force(self._history):
            ends = {each.node, each.other_node}
            if each.action == "part" and ends & {*one.nodes} and ends & {*two.nodes}:
                raise InputError("conflict.parted", number=each.number)
        return judgements.judge(self.database, "join", (one.key, two.key), by, reason)

    def part(self, name: str, other: str, by: str | None, reason: str | None) -> Judgement:
        """Parts two names of one identity, or says of two identities that they aren't one."""
        node, other_node = self._node(name), self._node(other)
        if node == other_node:
            raise InputError("bad_input.one_name", name=name, other=other)
        return judgements.judge(self.database, "part", (node, other_node), by, reason)

    def unlink(self, name: str, nodes: tuple[str, str], by: str | None, reason: str | None) -> Judgement:
        """Parts the two nodes of one of an identity's `reasons`."""
        if nodes[0] == nodes[1] or nodes not in [each[1:3] for each in self.get(name).reasons]:
            raise InputError("conflict.link_gone")
        return judgements.judge(self.database, "part", nodes, by, reason)

    def undo(self, number: int, by: str | None, reason: str | None) -> Judgement:
        return judgements.undo(self.database, number, by, reason)

    def _node(self, name: str) -> str:
        """The node that has this very name, among those of its identity."""
        identity, key = self.get(name), keys.key_of(name)
        if key in identity.nodes:
            return key
        if any(row.written_key == key and row.form for row in identity.rows):
            return keys.node_of(key)
        return next((row.node for row in identity.rows if row.name_key == key), identity.key)

    def _keys(self, key: str) -> set[str]:
        nodes = [key] if _NODE.fullmatch(key) else []
        return {
            key,
            keys.stock_code_in(key) or key,
            *neighbourhood.keys_of_nodes(self._rows, self.records, nodes),
        }

    def _matching(self, linked: Linked, key: str) -> list[Identity]:
        if identity := linked.of_node(key):
            return [identity]
        wanted = {key, keys.stock_code_in(key) or key}
        return [each for each in linked.identities if any(map(each.goes_by, wanted))]

    def _around(self, start: Iterable[str]) -> Linked:
        current = judgements.in_force(self._history)
        return self._link(neighbourhood.load_around(self._rows, self.records, start, self._listings, current))

    def _link(self, rows: neighbourhood.Rows) -> Linked:
        current = judgements.in_force(self._history)
        return Linked(Linker(rows, self._listings, current), current)


def summary(identity: Identity) -> str:
    """Enough to tell it from a namesake: the code, the years, and for a person who names her."""
    years = "–".join(dict.fromkeys(date[:4] for date in (*identity.dates[:1], *identity.dates[-1:])))
    first = identity.appearances[0].filing
    is_plain = identity.label == "PERSON" or not keys.is_legal(keys.key_of(identity.name))
    where = (identity.named_by or [" ".join(filter(None, first[2:4]))])[0] if is_plain else None
    return "  ".join(filter(None, (identity.name, identity.stock_code, years, where and f"({where})")))
