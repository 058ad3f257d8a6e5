"""Finds writing among the marks that the detector passed over.

The network takes some text for dirt or for a pattern: a lone sign, a page number, widely spaced
letters, a long run of one character, a short label that stands on its side. The lines here are
only guesses, for the recogniser to confirm.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median

import numpy as np

from ocr_bridge.detect.ink import Mark
from ocr_bridge.detect.lines import Line

# In text heights: the widest gap within a run, and the narrowest that is a space.
WIDEST_GAP, SPACE = 1.4, 0.22
STRONG = 0.6  # of the text's contrast
MOST_GUESSES = 60


def guessed_lines(marks: Sequence[Mark], lines: Sequence[Line], text_height: float) -> list[Line]:
    """Lines that were read, lengthened over the marks at their ends, and new ones."""
    marks = [mark for mark in marks if mark.strength > STRONG]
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


def lone_dashes(marks: Sequence[Mark], lines: Sequence[Line]) -> Iterator[Line]:
    """Each dash that stands by itself in a row of text, as one does for nil in a table."""
    level = [line for line in lines if line.axis[0] > 0.9]
    if not level or not marks:
        return
    axis = np.average([line.axis for line in level], 0, [line.length**2 for line in level])
    ends = np.array([line.at(along) for line in level for along in (0, line.length)])
    heights = np.repeat([line.height for line in level], 2)
    places, widths = _places(marks), np.array([mark.width for mark in marks])
    for mark, place in zip(marks, places, strict=True):
        if mark.width < 1.5 * mark.height or mark.strength < 0.45:
            continue
        along, below = (place - ends) @ axis, (place - ends) @ (-axis[1], axis[0]) / heights
        in_row = np.flatnonzero((below > -0.15) & (below < 0.27))
        if not len(in_row):
            continue
        nearest = in_row[np.abs(along[in_row]).argmin()]
        height = float(heights[nearest])
        # A dashed or broken rule has other pieces close by.
        apart = np.abs(places - place)
        crowd = (apart[:, 0] - (widths + mark.width) / 2 < height) & (apart[:, 1] < 0.6 * height)
        if _is_dash(mark, height) and crowd.sum() == 1:
            origin = mark.x - mark.width / 2, mark.y - float(below[nearest]) * height
            yield Line(origin, (1.0, 0.0), mark.width, height)


def _places(marks: Sequence[Mark]) -> np.ndarray:
    return np.array([(mark.x, mark.y) for mark in marks])


def _is_dash(mark: Mark, text_height: float) -> bool:
    is_flat = mark.height < min(0.25 * text_height, mark.width / 1.4)
    return is_flat and 0.17 < mark.width / text_height < 1.3


def _is_letter(mark: Mark, text_height: float, tallest: float = 3.0) -> bool:
    """Or several letters that touch, or that an underline joins."""
    return 0.3 < mark.height / text_height < tallest


def _is_wordlike(chain: Sequence[Mark], text_height: float) -> bool:
    """Not specks, and not the pieces of a broken rule."""
    return (
        any(
            0.45 < mark.height / text_height < 1.6 and 0.2 * mark.height < mark.width
            for mark in chain
        )
        or len(chain) >= 4
        and all(_is_letter(mark, text_height) for mark in chain)
    )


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
        before, first = _reach([(-at, mark) for at, mark in beside if at < 0], line.height)
        after, last = _reach(
            [(at - line.length, m) for at, m in beside if at > line.length], line.height
        )
        if first or last:
            taken.update(first + last)
            yield line.lengthened(before, after)


def _reach(marks: list[tuple[float, Mark]], text_height: float) -> tuple[float, list[Mark]]:
    """How far a line goes on over marks at these distances from its end, and over which."""
    reach, passed = 0.0, []
    for distance, mark in sorted(marks, key=lambda pair: pair[0] - pair[1].width / 2):
        gap = (distance - mark.width / 2 - reach) / text_height
        is_line = not mark.strength
        # A dash after a space is known by its shape, and needs no second reading of the line.
        is_lone_dash = not passed and gap > SPACE and _is_dash(mark, text_height)
        if gap > WIDEST_GAP or is_lone_dash or (is_line and (not passed or gap > WIDEST_GAP / 2)):
            break
        reach = max(reach, distance + mark.width / 2)
        passed.append(mark)
    return reach, passed


def _chains(
    marks: Sequence[Mark], text_height: float, widest_gap: float = WIDEST_GAP
) -> list[list[Mark]]:
    """Marks that follow one another from left to right, with a letter among them."""
    chains: list[list[Mark]] = []
    usable = [m for m in marks if _is_letter(m, text_height) or _is_dash(m, text_height)]
    for mark in sorted(usable, key=lambda mark: mark.x - mark.width / 2):
        for chain in reversed(chains):
            last = chain[-1]
            if abs(mark.y - last.y) > text_height:
                continue
            size = max(text_height, mark.height, last.height)
            gap = mark.x - last.x - (mark.width + last.width) / 2
            if abs(mark.y - last.y) < 0.3 * size and gap < widest_gap * size:
                chain.append(mark)
                break
        else:
            chains.append([mark])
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
