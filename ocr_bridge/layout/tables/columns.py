"""Where one column of a table ends and the next begins."""

from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ocr_bridge.layout.phrases import Phrase, Row, level_of
from ocr_bridge.layout.rules import Rule

NARROWEST = 0.9  # text heights


def column_edges(lines: Sequence[Row], rules: Sequence[Rule], height: float) -> list[float]:
    """The boundaries between columns: ruled lines, and white space that most lines share."""
    phrases = [phrase for line in lines for phrase in line]
    ruled: list[float] = []
    for rule in sorted(rules):
        if ruled and rule.at - ruled[-1] <= NARROWEST * height:
            continue
        pieces = [other for other in rules if abs(other.at - rule.at) < height / 2]
        passed = sum(piece.covers(y) for y in map(level_of, lines) for piece in pieces)
        crossing = sum(p.left + height / 2 < rule.at < p.right - height / 2 for p in phrases)
        if passed >= max(crossing, 1):
            ruled.append(rule.at)
    edges = sorted([*ruled, *_gutters(lines, phrases)])
    # Columns that never both have text on a line are one, with its entries aligned differently.
    for edge in sorted(set(edges) - set(ruled), key=lambda edge: len(_parted(lines, edges, edge))):
        parted = _parted(lines, edges, edge)
        if not _is_gutter(parted, len(lines), height, bool(ruled)):
            edges.remove(edge)
    return edges


def _gutters(lines: Sequence[Row], phrases: Sequence[Phrase]) -> set[float]:
    """In each gap, the place that fewest phrases cross, if more lines break there than run on."""
    gaps = np.array(
        [(a.right, b.left) for line in lines for a, b in pairwise(line) if a.right + 2 < b.left]
    )
    if not len(gaps):
        return set()
    lefts, rights = np.sort([p.left for p in phrases]), np.sort([p.right for p in phrases])
    places = np.unique(np.round([lefts, rights]))
    middles, widths = (places[:-1] + places[1:]) / 2, np.diff(places)
    crossing = np.searchsorted(lefts, middles) - np.searchsorted(rights, middles)
    in_gap = (gaps[:, :1] < middles) & (middles < gaps[:, 1:])
    best = np.unique(np.where(in_gap, crossing - widths / (widths.max() + 1), np.inf).argmin(1))
    breaking = in_gap.sum(0)
    return set(middles[best[(breaking[best] > crossing[best])]].tolist())


def _parted(lines: Sequence[Row], edges: list[float], edge: float) -> list[tuple[Phrase, Phrase]]:
    """The neighbours on a line that lie in the two columns on either side of the edge."""
    left = edges.index(edge)
    return [
        (a, b)
        for line in lines
        for a, b in pairwise(line)
        if a.right <= edge <= b.left
        and bisect(edges, a.middle) == left == bisect(edges, b.middle) - 1
    ]


def _is_gutter(
    parted: list[tuple[Phrase, Phrase]], lines: int, height: float, is_ruled: bool
) -> bool:
    """A narrow gap must recur. So must any gap if other columns are ruled, or it lies in a cell."""
    wide = [b.left - a.right > 1.2 * height for a, b in parted]
    if is_ruled:
        figures = (a.is_figure and b.is_figure for a, b in parted)
        return sum(map(max, wide, figures)) >= max(3, 0.3 * lines)
    return any(wide) or len(parted) >= max(2, 0.3 * lines)
