"""The rules that a page draws, as a reader sees them."""

import numpy as np

from ner_system.readers.pdf.glyphs import Frame
from ner_system.readers.pdf.objects import THICKEST_RULE, Objects, Rectangle, Stroke
from ner_system.readers.pdf.shapes import Rule
from ner_system.readers.pdf.visibility import WHITE, Visibility, is_like

_SHORTEST = 4.0
NEAR = 2.5  # rules this close are one
_MOST_RULES = 600  # more make a map or a chart


def seen_strokes(objects: Objects, visibility: Visibility) -> list[Rectangle]:
    """A white rule is seen only on or beside a coloured area, as between shaded cells."""
    white = {
        colour
        for colour in {stroke.colour for stroke in objects.strokes}
        if colour and is_like(colour, WHITE)
    }

    def is_seen(stroke: Stroke) -> bool:
        if stroke.colour not in white:
            return stroke.colour is None or stroke.colour[3] > 0
        behind = visibility.backgrounds(stroke.bounds, slack=NEAR)
        return any(colour is None or colour[:3] != WHITE[:3] for colour in behind)

    return [stroke.bounds for stroke in objects.strokes if is_seen(stroke)]


def find_rules(strokes: list[Rectangle], frame: Frame) -> tuple[list[Rule], list[Rule]]:
    """The level rules and the upright ones."""
    level, upright = [], []
    for left, right, top, bottom in frame.upright(np.array(strokes).reshape(-1, 4)).tolist():
        if bottom - top <= THICKEST_RULE and right - left >= _SHORTEST:
            level.append(Rule((top + bottom) / 2, left, right))
        elif right - left <= THICKEST_RULE and bottom - top >= _SHORTEST:
            upright.append(Rule((left + right) / 2, top, bottom))
    level, upright = _joined(level, NEAR), _joined(upright, 2 * NEAR)
    return (level, upright) if len(level) + len(upright) <= _MOST_RULES else ([], [])


def _joined(rules: list[Rule], gap: float) -> list[Rule]:
    """Pieces that lie end to end become one rule, and rules in line get the very same `at`."""
    groups: list[list[Rule]] = []
    for rule in sorted(rules):
        if groups and rule.at - groups[-1][0].at <= NEAR:
            groups[-1].append(rule)
        else:
            groups.append([rule])
    joined: list[Rule] = []
    for group in groups:
        at, first = group[len(group) // 2].at, len(joined)
        for _, start, end in sorted(group, key=lambda rule: rule.start):
            if len(joined) > first and start <= joined[-1].end + gap:
                joined[-1] = Rule(at, joined[-1].start, max(end, joined[-1].end))
            else:
                joined.append(Rule(at, start, end))
    return joined
