"""Decides which way up a page is."""

import math
from collections import Counter
from collections.abc import Callable, Sequence

from ocr_bridge.detect.lines import Line

_CLEARLY_UPRIGHT = 0.85  # share of the text
_SAMPLE = 10  # lines


def turn_for(line: Line) -> int:
    """The clockwise quarter turn, in degrees, after which the line reads left to right."""
    return -90 * round(math.atan2(line.axis[1], line.axis[0]) / (math.pi / 2)) % 360


def find_rotation(lines: Sequence[Line], legibility: Callable[[list[Line]], list[float]]) -> int:
    """The clockwise turn that makes a page upright.

    The detector's directions settle most pages at no cost. A page is turned only when its longest
    lines also read clearly better that way: `legibility` counts each line's well-read letters.
    """
    votes: Counter[int] = Counter()
    for line in lines:
        votes[turn_for(line)] += round(line.length / line.height)
    if votes[0] >= _CLEARLY_UPRIGHT * votes.total():
        return 0
    longest = sorted(lines, key=lambda line: -line.length / line.height)
    read = dict.fromkeys((0, 90, 180, 270), 0.0)
    for turns in ((0, 180), (90, 270)):
        along = [line for line in longest if turn_for(line) in turns]
        sample = along[:_SAMPLE]
        both_ways = sample + [line.reversed() for line in sample]
        for line, letters in zip(both_ways, legibility(both_ways), strict=True):
            read[turn_for(line)] += letters * _extent(along) / _extent(sample)
    best = max(read, key=read.__getitem__)
    return best if read[best] > 1.5 * read[0] + 3 else 0


def _extent(lines: list[Line]) -> float:
    return sum(line.length / line.height for line in lines)
