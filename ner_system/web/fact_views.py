"""Facts as a list beside their document, and as sheets."""

from functools import partial

from ner_system.facts.export import fact_term, item_name
from ner_system.facts.kinds import KINDS, Fact, Figure, FoundFacts, Holder, Officer, Subsidiary
from ner_system.web.language import Language
from ner_system.web.side_lists import Item, figure


def fact_items(found: FoundFacts, language: Language) -> list[Item]:
    """Each leads to its cell or name. The warnings come first, so that nobody takes the list for whole."""
    items = [
        Item(
            "⚠",
            [language.message(it.message, it.code)],
            [(it.start, it.end or it.start + 1)] if it.start is not None else [],
        )
        for it in found.warnings
    ]
    for fact in sorted(found.facts, key=_quarters_last):
        title, details = _describe(fact, language)
        page = fact.page and language.say("page {page}", page=fact.page)
        first = fact.evidence[0]
        shown = [each for each in (*details, page) if each]
        quoted = " ".join(quote.text for quote in fact.evidence)
        items.append(
            Item(title, shown, [(first.start, first.end)], quoted, fact_term(fact.kind, language.code))
        )
    return items


def _quarters_last(fact: Fact) -> tuple[int, bool]:
    return list(KINDS).index(fact.kind), isinstance(fact, Figure) and "Q" in fact.period


def _describe(fact: Fact, language: Language) -> tuple[str, list[str | None]]:
    term = partial(fact_term, language=language.code)

    def named(name: str, value: str | None) -> str | None:
        return value and f"{term(name).replace('_', ' ')} {value}"

    def money(value: str) -> str:
        amount, currency = value.split()
        return f"{figure(amount)} {language.term(currency)}"

    match fact:
        case Figure():
            item = item_name(fact.item, language.code).replace("_", " ")
            restated = language.say("restated") if fact.restated else None
            original = named("original", fact.original and money(fact.original))
            return money(fact.value), [item, fact.period, term(fact.scope), restated, original]
        case Holder():
            counts = {"shares": fact.shares, "pledged": fact.pledged, "frozen": fact.frozen}
            shown = [named(name, count and figure(count)) for name, count in counts.items()]
            return fact.holder, [fact.percent, *shown, named("as_of", fact.as_of)]
        case Officer():
            return fact.person, [*fact.roles, term(fact.status), fact.date, fact.company]
        case _:
            assert isinstance(fact, Subsidiary)
            return fact.company, [fact.percent, fact.place]
