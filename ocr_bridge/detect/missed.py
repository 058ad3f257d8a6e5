"""Finds writing among the marks that the detector passed over.

The network takes some text for dirt or for a pattern: a lone sign, a page number, widely spaced
letters, a long run of one character, a short label that stands on its side. The lines here are
only guesses, for the recogniser to confirm.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median

import numpy as np

from ocr_bridge.detect.ink import LooseInk, Mark
from ocr_bridge.detect.lines import Line

# In text heights: the widest gap within a run, and the narrowest that is a space.
WIDEST_GAP, SPACE = 1.4, 0.22
SHORT = 6  # text heights
# The least share of the text's contrast that a letter has, and that a dash keeps once reduced.
STRONG, THIN = 0.6, 0.4
MOST_GUESSES = 100


def guessed_lines(marks: Sequence[Mark], lines: Sequence[Line], text_height: float) -> list[Line]:
    """Lines that were read, lengthened over the marks at their ends, and new ones."""
    marks = [m for m in marks if m.strength > (THIN if _is_dash(m, text_height) else STRONG)]
    taken: set[Mark] = set()
    guesses = list(_lengthened(lines, marks, taken)) if marks else []
    rest = [mark for mark in marks if mark not in taken]
    guesses += [
        _level_line(chain, text_height)
        for chain in _chains(rest, text_height)
        if _is_wordlike(chain, text_height)
    ]
    mirrored = [Mark(mark.y, mark.x, mark.height, mark.width, mark.strength) for mark in rest]
    for chain in _chains(mirrored, text_height, widest_gap=0.35):
        if _is_label(chain, text_height):
            level = _level_line(chain, text_height, descenders=0)
            downward = replace(level, origin=level.origin[::-1], axis=(0.0, 1.0))
            guesses += [downward.reversed(), downward]
    return guesses[:MOST_GUESSES]


def lone_dashes(ink: LooseInk, marks: Sequence[Mark], lines: Sequence[Line]) -> Iterator[Line]:
    """Each dash that stands by itself in a row of text, as one does for nil in a table."""
    level = [line for line in lines if line.axis[0] > 0.9]
    if not level or not marks:
        return
    long = [line for line in level if line.length > SHORT * line.height]
    axis = np.median([line.axis for line in long], 0) if long else np.array([1.0, 0.0])
    ends = np.array([line.at(along) for line in level for along in (0, line.length)])
    heights = np.repeat([line.height for line in level], 2)
    places, widths = _places(marks), np.array([mark.width for mark in marks])
    tallest = heights.max()
    for mark, place in zip(marks, places, strict=True):
        if mark.strength < THIN or not _is_dash(mark, min(tallest, mark.width / 0.15)):
            continue
        along, below = (place - ends) @ axis, (place - ends) @ (-axis[1], axis[0]) / heights
        in_row = np.flatnonzero((below > -0.2) & (below < 0.3))
        if not len(in_row):
            continue
        nearest = in_row[np.abs(along[in_row]).argmin()]
        height = float(heights[nearest])
        # A dashed or broken rule has other pieces close by.
        apart = np.abs(places - place)
        crowd = (apart[:, 0] - (widths + mark.width) / 2 < height) & (apart[:, 1] < 0.6 * height)
        if _is_dash(mark, height) and crowd.sum() == 1 and ink.is_dash(mark, height):
            origin = mark.x - mark.width / 2, mark.y - float(below[nearest]) * height
            yield Line(origin, (1.0, 0.0), mark.width, height)


def _places(marks: Sequence[Mark]) -> np.ndarray:
    return np.array([(mark.x, mark.y) for mark in marks])


def _is_dash(mark: Mark, text_height: float) -> bool:
    is_flat = mark.height < min(0.25 * text_height, mark.width / 1.4)
    return is_flat and 0.14 < mark.width / text_height < 1.3


def _is_letter(mark: Mark, text_height: float, tallest: float = 3.0) -> bool:
    """Or several letters that touch, or that an underline joins."""
    return 0.3 < mark.height / text_height < tallest


def _is_wordlike(chain: Sequence[Mark], text_height: float) -> bool:
    """Not specks, and not the pieces of a broken rule."""
    return any(
        0.45 < mark.height / text_height < 1.6 and 0.2 * mark.height < mark.width for mark in chain
    ) or (len(chain) >= 4 and all(_is_letter(mark, text_height) for mark in chain))


def _is_label(chain: Sequence[Mark], text_height: float) -> bool:
    """Letters of one height, which are neither a rule nor a column of level ones."""
    heights, widths = [mark.height for mark in chain], [mark.width for mark in chain]
    return (
        0.5 * text_height
        < min(heights)
        <= max(heights)
        < min(1.5 * min(heights), 1.6 * text_height)
        and sum(widths) > 1.1 * max(heights)
        and (len(chain) > 1 or widths[0] > text_height)
    )


def _lengthened(lines: Sequence[Line], marks: Sequence[Mark], taken: set[Mark]) -> Iterator[Line]:
    """Adds the marks that it uses to `taken`."""
    level = [line for line in lines if line.axis[0] > 0.9]
    ends = np.reshape([line.at(at) for line in level for at in (0, line.length)], (-1, 2, 1, 2))
    nearest = np.abs(ends - _places(marks)).max(3).min((1, 2))
    # Marks may also bridge the gap to another line.
    items = [*marks, *(Mark(*line.middle, line.length, line.height, 0) for line in level)]
    places = _places(items)
    for line, distance in zip(level, nearest.tolist(), strict=True):
        if distance > 2 * line.height:
            continue
        along, below = line.place(places)
        beside = [
            (float(along[i]), items[i])
            for i in np.flatnonzero(np.abs(below) < 0.33 * line.height).tolist()
            if _is_letter(items[i], line.height, 1.25) or _is_dash(items[i], line.height)
        ]
        backward = [(-at, item) for at, item in beside if at < 0]
        forward = [(at - line.length, item) for at, item in beside if at > line.length]
        (gap_before, before), (gap_after, after) = (
            _reach(side, line.height, taken) for side in (backward, forward)
        )
        # A sign that follows a long line after a space is read by itself, which is quicker.
        space = 2 * SPACE * line.height if line.length > SHORT * line.height else math.inf
        if gap_before > max(space, before - line.height):
            yield line.lengthened(before, -gap_before - line.length)
            before = 0
        if gap_after > max(space, after - line.height):
            yield line.lengthened(-gap_after - line.length, after)
            after = 0
        if before or after:
            yield line.lengthened(before, after)


def _reach(
    marks: list[tuple[float, Mark]], text_height: float, taken: set[Mark]
) -> tuple[float, float]:
    """How far from a line's end a run of these marks begins and ends, given their distances."""
    start = reach = 0.0
    for edge, mark in sorted((distance - mark.width / 2, mark) for distance, mark in marks):
        gap, is_line = (edge - reach) / text_height, not mark.strength
        # A dash after a space is known by its shape, and needs no reading.
        is_lone_dash = not reach and gap > SPACE and _is_dash(mark, text_height)
        if gap > WIDEST_GAP or is_lone_dash or (is_line and (not reach or gap > WIDEST_GAP / 2)):
            break
        start, reach = start if reach else edge, max(reach, edge + mark.width)
        taken.add(mark)
    return start, reach


def _chains(
    marks: Sequence[Mark], text_height: float, widest_gap: float = WIDEST_GAP
) -> list[list[Mark]]:
    """Marks that follow one another from left to right, with a letter among them."""
    chains: list[list[Mark]] = []
    by_level: dict[int, list[list[Mark]]] = defaultdict(list)
    usable = [m for m in marks if _is_letter(m, text_height) or _is_dash(m, text_height)]
    for mark in sorted(usable, key=lambda mark: mark.x - mark.width / 2):
        level = round(mark.y / text_height)
        for chain in reversed(by_level[level][-6:]):
            last = chain[-1]
            size = max(text_height, mark.height, last.height)
            gap = mark.x - last.x - (mark.width + last.width) / 2
            if gap < widest_gap * size and abs(mark.y - last.y) < 0.3 * size:
                chain.append(mark)
                break
        else:
            chains.append([mark])
            for near in (level - 1, level, level + 1):
                by_level[near].append(chains[-1])
    return [chain for chain in chains if any(_is_letter(mark, text_height) for mark in chain)]


def _level_line(chain: Sequence[Mark], text_height: float, descenders: float = 0.06) -> Line:
    """`descenders` is how far the middle of a line lies below that of its capitals."""
    letters = [mark for mark in chain if _is_letter(mark, text_height)]
    tallest = max(mark.height for mark in letters)
    height = 1.3 * tallest if tallest > 0.6 * text_height else text_height
    middle = median(mark.y for mark in letters if mark.height > 0.8 * tallest)
    left = min(mark.x - mark.width / 2 for mark in chain)
    right = max(mark.x + mark.width / 2 for mark in chain)
    return Line((left, middle + descenders * height), (1.0, 0.0), right - left, height)
