"""Key figures by item, period and scope, checked against each other. One that is in doubt is left out."""

from dataclasses import replace
from decimal import Decimal

from ner_system.facts.figure_cells import StatedFigure, read_section
from ner_system.facts.items import Item, item_name
from ner_system.facts.kinds import Figure, Scope
from ner_system.facts.report import Report
from ner_system.facts.sections import Section, find_sections
from ner_system.text.numerals import plain

_Key = tuple[str, str, Scope]
_BALANCE = ("total_assets", "total_liabilities", "total_equity")


def find_figures(report: Report, items: dict[str, Item]) -> list[Figure]:
    read = [(section, read_section(report, section, items)) for section in find_sections(report)]
    read = [(section, figures) for section, figures in read if figures]
    _fill_scopes(report, read)
    groups: dict[_Key, list[StatedFigure]] = {}
    for _, figures in sorted(read, key=lambda each: each[0].statement is None):
        for figure in figures:
            if figure.scope:
                groups.setdefault((figure.item.id, figure.period, figure.scope), []).append(figure)
    agreed = {key: best for key, group in groups.items() if (best := _agreed(report, group))}
    for key in _unbalanced(report, agreed):
        del agreed[key]
    order = {name: index for index, name in enumerate(items)}
    keys = sorted(agreed, key=lambda key: key[1], reverse=True)
    keys.sort(key=lambda key: (key[2], order[key[0]]))
    return [_fact(report, key, agreed[key], groups[key]) for key in keys]


def _fill_scopes(report: Report, read: list[tuple[Section, list[StatedFigure]]]) -> None:
    """A plain 资产负债表 is the parent's beside a consolidated one, and otherwise the whole company's."""
    has_group = any(
        section.statement and each.scope == "consolidated" for section, figures in read for each in figures
    )
    for section, figures in read:
        title = report.text[slice(*section.title)]
        for figure in figures:
            if figure.scope is None and "合并" in title:
                report.warn(
                    figure.evidence[0],
                    "scope_unclear",
                    item=item_name(figure.item),
                    text=figure.evidence[0].text,
                )
            elif figure.scope is None:
                figure.scope = "parent" if has_group else "consolidated"


def _agreed(report: Report, group: list[StatedFigure]) -> StatedFigure | None:
    """The most exact of the figures, if the others are the same but for rounding. Statements come first."""
    latest = [each for each in group if each.version != "original"]
    known = [each for each in latest if each.amount is not None]
    if not known:
        if latest:
            quote = latest[0].evidence[0]
            report.warn(quote, "unit_unclear", item=item_name(latest[0].item), text=quote.text)
        return None
    best = min(known, key=lambda each: each.rounding)
    for other in known:
        if other.currency != best.currency or abs(_amount(other) - _amount(best)) >= other.rounding:
            values = {"first": _value(best), "second": _value(other)}
            report.warn(
                other.evidence[0],
                "facts_disagree.figure",
                item=item_name(best.item),
                period=best.period,
                **values,
            )
            return None
    confirming = [each.evidence[0]._replace(supports="check") for each in known if each is not best]
    return replace(best, evidence=best.evidence + confirming)


def _unbalanced(report: Report, agreed: dict[_Key, StatedFigure]) -> list[_Key]:
    """The totals of each balance sheet whose assets aren't its liabilities plus its equity."""
    faulty = []
    for period, scope in dict.fromkeys(key[1:] for key in agreed):
        keys = [(name, period, scope) for name in _BALANCE]
        if all(key in agreed for key in keys):
            assets, liabilities, equity = totals = [agreed[key] for key in keys]
            if abs(_amount(assets) - _amount(liabilities) - _amount(equity)) > 2 * max(
                each.rounding for each in totals
            ):
                report.warn(assets.evidence[0], "facts_disagree.balance", period=period)
                faulty += keys
    return faulty


def _fact(report: Report, key: _Key, figure: StatedFigure, group: list[StatedFigure]) -> Figure:
    original = next((each for each in group if each.version == "original" and each.amount is not None), None)
    evidence = figure.evidence + ([original.evidence[0]._replace(supports="original")] if original else [])
    return Figure(
        page=report.page(evidence[0]),
        evidence=evidence,
        item=key[0],
        period=key[1],
        scope=key[2],
        value=_value(figure),
        restated=any(each.version != "plain" for each in group),
        original=_value(original) if original else None,
    )


def _amount(figure: StatedFigure) -> Decimal:
    assert figure.amount is not None
    return figure.amount


def _value(figure: StatedFigure) -> str:
    return f"{plain(_amount(figure))} {figure.currency}"
