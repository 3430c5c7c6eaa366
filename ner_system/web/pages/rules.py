"""Rules: each with its examples and hit counts, and a box to try them."""

from collections import defaultdict
from typing import Annotated

from fastapi import Form, Response

from ner_system.audit.filters import HitFilter
from ner_system.audit.hits import count_by_rule
from ner_system.entities import LABELS
from ner_system.patterns.rule import Rule
from ner_system.web import jobs
from ner_system.web.access import guarded
from ner_system.web.audit_wording import wording_for
from ner_system.web.request_context import Context

router = guarded("edit", prefix="/rules")
MAX_TRIED = 20_000


@router.get("")
def list_rules(context: Context) -> Response:
    by_label: dict[str, list[Rule]] = defaultdict(list, {label: [] for label in LABELS})
    for rule in context.service.pipeline.rules:
        by_label[rule.label].append(rule)
    counts = {(count.rule, count.label): count for count in count_by_rule(context.database, HitFilter())}
    in_use = {label: rules for label, rules in by_label.items() if rules}
    return context.page("rules", by_label=in_use, counts=counts, limit=MAX_TRIED)


@router.post("/try")
def try_text(
    context: Context,
    text: Annotated[str, Form(max_length=MAX_TRIED)] = "",
    rule: Annotated[str | None, Form()] = None,
) -> Response:
    extraction = context.service.run(jobs.try_rules, text.replace("\r\n", "\n"), rule)
    return context.page("tried", extraction=extraction, wording=wording_for(context))
