"""A row of the top holders as it is stated, before it is checked against the other rows."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from ner_system.facts.kinds import Quote

# The words that follow the list.
LIST_ENDS = re.compile(r"上述|战略投资者|前 ?(?:10|十) ?[名大]|[合总] *计|注 ?[:：]")
CHARGES = {"质押": "pledged", "冻结": "frozen"}


class Number(NamedTuple):
    value: Decimal
    evidence: list[Quote]


@dataclass
class StatedHolder:
    name: str
    evidence: list[Quote]
    percent: Number
    shares: list[Number]  # the figures that may be its shares, the likeliest first
    is_headed: bool  # a header says that the first of them is
    charges: dict[str, Number] = field(default_factory=dict)  # `pledged` and `frozen`
