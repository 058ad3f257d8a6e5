"""Outlines of any shape as four corners, and back."""

import math
from collections.abc import Sequence

from ocr_bridge.page import Point, Quad, Word

ACROSS: Point = (1.0, 0.0)
FARTHEST = 1e7


def points_of(numbers: Sequence[str | float]) -> list[Point]:
    """Pairs from x, y, x, y... Raises `ValueError` unless they are coordinates."""
    values = [float(number) for number in numbers]
    if not values or len(values) % 2 or not all(abs(value) < FARTHEST for value in values):
        raise ValueError("the coordinates are not pairs of numbers")
    return list(zip(values[::2], values[1::2], strict=True))


def checked(points: Sequence[Point]) -> list[Point]:
    """Raises `ValueError` unless these are coordinates."""
    return points_of([number for point in points for number in point])


def direction(start: Point, end: Point) -> Point:
    length = math.dist(start, end)
    return ((end[0] - start[0]) / length, (end[1] - start[1]) / length) if length else ACROSS


def corners(outline: Sequence[Point], along: Point | None = None) -> Quad:
    """Four corners, clockwise from the top left of text that reads `along` a direction.

    With no direction given, four clockwise corners are trusted to start in the right place.
    """
    if len(outline) != 4 or not (area := _signed_area(outline)):
        return enclosing(outline, along or ACROSS)
    a, b, c, d = outline if area > 0 else outline[::-1]
    if along is None and area > 0:
        return a, b, c, d
    dx, dy = along or ACROSS

    def alignment(quad: Quad) -> float:
        x, y = direction(quad[0], quad[1])
        return x * dx + y * dy

    return max([(a, b, c, d), (b, c, d, a), (c, d, a, b), (d, a, b, c)], key=alignment)


def enclosing(points: Sequence[Point], along: Point) -> Quad:
    """The smallest rectangle around the points whose top edge runs `along` a direction."""
    dx, dy = along
    us, vs = [x * dx + y * dy for x, y in points], [y * dx - x * dy for x, y in points]

    def at(u: float, v: float) -> Point:
        return u * dx - v * dy, u * dy + v * dx

    return at(min(us), min(vs)), at(max(us), min(vs)), at(max(us), max(vs)), at(min(us), max(vs))


def around(words: Sequence[Word]) -> Quad:
    """The outline of a line or a block, tilted as its first word is."""
    points = [point for word in words for point in word.quad]
    return enclosing(points, direction(points[0], points[1]))


def scaled(quad: Quad, across: float, down: float) -> Quad:
    a, b, c, d = ((x * across, y * down) for x, y in quad)
    return a, b, c, d


def pixels(points: Sequence[Point]) -> list[tuple[int, int]]:
    return [(max(round(x), 0), max(round(y), 0)) for x, y in points]


def _signed_area(outline: Sequence[Point]) -> float:
    """Positive when clockwise, as y grows downwards."""
    edges = zip(outline, [*outline[1:], outline[0]], strict=True)
    return sum(x1 * y2 - x2 * y1 for (x1, y1), (x2, y2) in edges)
