"""The edges of a table, and whether a line next to them belongs to it."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ocr_bridge.layout.phrases import Row, blank_between, level_of, without_marker
from ocr_bridge.layout.rules import Rules

CAPTION = re.compile(
    r"(tab(le|leau|elle|el|la|ela|ella|ulka|\.)|exhibit|fig(ure|ura|\.)|chart|таблица)\s*\S{0,3}\d"
    r"|(sources?|notes?|quelle|fuente|fonte)\s?[:.]",
    re.IGNORECASE,
)
# After this much white space, in text heights, a line must line up with the table to join it.
WIDE_BLANK = 0.9
MOST_LONE_LINES = 6  # Lines, one after another, that have text in one column only.


class Outline(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, lines: Sequence[Row]) -> "Outline":
        phrases = [phrase for line in lines for phrase in line]
        return cls(
            min(phrase.left for phrase in phrases),
            min(phrase.y - phrase.height / 2 for phrase in phrases),
            max(phrase.right for phrase in phrases),
            max(phrase.y + phrase.height / 2 for phrase in phrases),
        )

    @property
    def width(self) -> float:
        return self.right - self.left

    def joined(self, other: "Outline") -> "Outline":
        left, top = min(self.left, other.left), min(self.top, other.top)
        return Outline(left, top, max(self.right, other.right), max(self.bottom, other.bottom))

    def rules_across(self, rules: Rules, top: float, bottom: float) -> int:
        """How many rules between two heights go from one side of the outline to the other."""
        left, right = self.left + 0.1 * self.width, self.right - 0.1 * self.width
        return sum(
            top < at < bottom and start < left and end > right for at, start, end in rules.across
        )


def is_tabular(line: Row) -> bool:
    """Not prose with stretched spaces, not the item of a list, and not a caption."""
    if len(without_marker(line)) < 2 or is_caption(line):
        return False
    widest_gap = max((b.left - a.right) / a.height for a, b in pairwise(line))
    return widest_gap > 1.3 or (len(line) > 2 and is_mostly_figures(line))


def is_mostly_figures(line: Row) -> bool:
    return 2 * sum(phrase.is_figure for phrase in line) >= len(line)


def is_caption(line: Row) -> bool:
    return bool(CAPTION.match(" ".join(phrase.text for phrase in line[:2])))


def lines_up(line: Row, other: Row) -> bool:
    """Whether each phrase of a line stands under or over a different phrase of the other."""
    if 2 * len(line) < len(other) and not any(phrase.is_figure for phrase in line):
        return False
    matches = [[b for b in other if b.left < a.right and a.left < b.right] for a in line]
    matched = {found[0] for found in matches if len(found) == 1}
    return len(matched) > 0.7 * len(line) and all(len(found) < 2 for found in matches)


def header_start(lines: list[Row], first: int, limit: int, outline: Outline, rules: Rules) -> int:
    """Go up from the first line of cells, over headings that cover only some of the columns."""
    labels_end = min(line[0].right for line in lines[first : first + 4] if line)
    limit = max(limit, first - MOST_LONE_LINES)
    while first > limit and (line := lines[first - 1]):
        if is_caption(line) or blank_between(line, lines[first]) > 1.2:
            break
        y, is_over_columns = level_of(line), line[0].left > labels_end
        is_ruled_off = outline.rules_across(rules, y, level_of(lines[first]))
        if outline.rules_across(rules, y - 3 * line[0].height, y):  # It is under the top rule.
            is_heading = is_over_columns or len(line) > 1 or not is_ruled_off
        else:
            is_short = line[-1].right - line[0].left < outline.width / 2
            is_heading = is_over_columns and is_short and not is_ruled_off
        if not is_heading:
            break
        first -= 1
    return first
