"""Proposes every occurrence of the short names that a document defines. The resolver decides on each."""

import re
from bisect import bisect_right
from typing import NamedTuple

from ner_system.entities import Candidate, Rank
from ner_system.evidence import AliasEvidence, Evidence
from ner_system.lexicon.lookup import Lookup
from ner_system.lexicon.snapshot import Lexicon
from ner_system.names.abbreviation import describes
from ner_system.names.definitions import Definition, find_definitions
from ner_system.names.occurrences import is_everyday, occurrences, stands_alone
from ner_system.names.repeats import find_repeats
from ner_system.text.folding import Folded
from ner_system.winners import ORGANISATIONS

# What a firm does or has, and a robot or a port does not.
_FIRM_FOLLOWS = re.compile(
    r"拟|于(?:\d{4}年|近日)|的?(?:董事|监事|股东|股票|股权|控股股东|实际控制人|全资|控股子|子公司)|"
    r"(?:今日|近日|已)?(?:公告|披露|收到|持有|持股|签订|签署|召开|承诺|中标|成立于|的?注册资本)|将(?:按|持有|成为)"
)
_FIRM_BEFORE = ("子公司", "控股股东", "参股公司")


class Meaning(NamedTuple):
    """The name that a short name stands for, from `since` until it is defined again."""

    since: int
    label: str
    value: str | None
    evidence: Evidence
    everyday: bool  # also a word or a place (机器人, 连云港), so a mention needs the model or a cue
    generic: bool  # perhaps no name at all (财务公司), so even its definition needs the model


def find_aliases(lookup: Lookup, lexicon: Lexicon, winners: list[Candidate]) -> list[Candidate]:
    """Mentions of defined short names, and repeats of other names. `winners` are the first resolution's."""
    mentions = find_short_names(lookup, lexicon, winners)
    defined = {lookup.folded.text[each.start : each.end] for each in mentions}
    return mentions + find_repeats(lookup, lexicon, winners, defined)


def find_short_names(lookup: Lookup, lexicon: Lexicon, winners: list[Candidate]) -> list[Candidate]:
    folded = lookup.folded
    text = folded.text
    meanings: dict[str, list[Meaning]] = {}
    for definition in find_definitions(folded, winners):
        alias = text[definition.start : definition.end].replace("\n", "")
        known, meaning = meanings.setdefault(alias, []), _meaning(folded, lexicon, definition, alias)
        if known and known[-1].value is None:
            known[-1] = meaning._replace(since=known[-1].since)
        elif not known or known[-1].value != meaning.value:
            known.append(meaning)

    mentions = []
    for start, end, alias in occurrences(text, meanings):
        known = meanings[alias]
        meaning = known[max(bisect_right(known, start, key=lambda each: each.since) - 1, 0)]
        mention = Candidate(
            start, end, meaning.label, "alias", Rank.LEARNED, [meaning.evidence], meaning.value
        )
        mention.doubt = _doubt(lookup, start, end, meaning)
        mentions.append(mention)
    return mentions


def _meaning(folded: Folded, lexicon: Lexicon, definition: Definition, alias: str) -> Meaning:
    name = definition.name
    value = (name.value or folded.written(name.start, name.end)) if name else None
    start, end = folded.span(*definition.span)
    evidence = AliasEvidence(definition.form, start, end)
    everyday = is_everyday(alias, lexicon)
    generic = definition.label not in ORGANISATIONS or (
        definition.form != "header" and describes(alias, lexicon)
    )
    return Meaning(definition.start, definition.label, value, evidence, everyday, generic)


def _doubt(lookup: Lookup, start: int, end: int, meaning: Meaning) -> str | None:
    if meaning.generic:
        return "generic"
    if start == meaning.since:
        return None
    text, alone = lookup.folded.text, stands_alone(lookup, start, end)
    if not meaning.everyday:
        return None if alone else "inside_word"
    is_firm = text.endswith(_FIRM_BEFORE, 0, start) or _FIRM_FOLLOWS.match(text, end)
    return None if alone and is_firm else "everyday_word"
