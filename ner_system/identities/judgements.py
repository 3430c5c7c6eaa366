"""Analysts' judgements that two names are one identity or two. The history is only ever added to."""

import sqlalchemy as sa

from ner_system.audit.encoding import storable
from ner_system.errors import InputError
from ner_system.identities.tables import Judgement, judgements
from ner_system.store.database import Database
from ner_system.store.timestamps import timestamp

LONGEST_REASON = 1000


def history(connection: sa.Connection) -> list[Judgement]:
    return [Judgement._make(row) for row in connection.execute(sa.select(judgements).order_by("number"))]


def in_force(made: list[Judgement]) -> list[Judgement]:
    """Those that aren't undone. Of several on the same two names, the last."""
    undone = {each.undoes for each in made}
    kept = (each for each in made if each.action != "undo" and each.number not in undone)
    return sorted({frozenset((each.node, each.other_node)): each for each in kept}.values())


def judge(
    database: Database, action: str, nodes: tuple[str, str], by: str | None, reason: str | None
) -> Judgement:
    with database.write() as connection:
        return _add(connection, action, nodes, None, by, reason)


def undo(database: Database, number: int, by: str | None, reason: str | None) -> Judgement:
    with database.write() as connection:
        made = history(connection)
        judged = next((each for each in made if each.number == number and each.action != "undo"), None)
        if judged is None:
            raise InputError("not_found.judgement", number=number)
        if any(each.undoes == number for each in made):
            raise InputError("conflict.judgement_undone", number=number)
        return _add(connection, "undo", (judged.node, judged.other_node), number, by, reason)


def _add(
    connection: sa.Connection,
    action: str,
    nodes: tuple[str, str],
    undoes: int | None,
    by: str | None,
    reason: str | None,
) -> Judgement:
    if reason and len(reason) > LONGEST_REASON:
        raise InputError("too_large.judgement_reason", limit=LONGEST_REASON)
    number = (connection.scalar(sa.select(sa.func.max(judgements.c.number))) or 0) + 1
    author, reason = (storable(each.strip()) or None if each else None for each in (by, reason))
    judged = Judgement(number, action, *nodes, undoes, timestamp(), author, reason)
    connection.execute(sa.insert(judgements).values(judged._asdict()))
    return judged
