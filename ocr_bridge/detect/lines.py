"""A run of text on a page: where it lies, how it bends, and its pixels laid straight."""

import math
from bisect import bisect
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from ocr_bridge.page import Point, Quad

BREAK = 0.8  # text heights: pieces of a line that are nearer than this are one run
LONGEST = 150  # text heights that are read at once
_REMAP_LIMIT = 32_000  # OpenCV remaps only images with sides shorter than 2 ** 15


@dataclass(frozen=True, slots=True)
class Line:
    """Positions on a line are `along` it from `origin`, and `below` its middle, in page pixels.

    `height` is that of the type's body, from ascenders to descenders. The middle strays from the
    straight `axis` by the polynomial `bend`, highest power first. `gaps` are the stretches that the
    detector took for spaces, and `sureness` is its belief that this is text at all. `scale` is
    how much the page was enlarged for the detector to see it.
    """

    origin: Point
    axis: Point
    length: float
    height: float
    bend: tuple[float, ...] = (0.0,)
    gaps: tuple[tuple[float, float], ...] = ()
    sureness: float = 1.0
    scale: float = 1.0

    @classmethod
    def through(cls, points: np.ndarray, axis: Point, height: float) -> "Line":
        """Fit a line to points that lie along its middle, from one end to the other."""
        along, below = points @ axis, points @ (-axis[1], axis[0])
        start, level = float(along.min()), float(below.sum()) / len(below)
        length = max(float(along.max()) - start, 1.0)
        degree = min(int(length / height) // 4, 3, len(points) // 2)
        bend = [0.0]
        if degree:
            powers = np.vander((along - start) / length, degree + 1)
            fit = np.linalg.solve(
                powers.T @ powers + 1e-6 * np.eye(degree + 1), powers.T @ (below - level)
            )
            bend = (fit / length ** np.arange(degree, -1, -1)).tolist()
        origin = start * axis[0] - level * axis[1], start * axis[1] + level * axis[0]
        return cls(origin, axis, length, height, tuple(bend))

    def sag(self, along):  # type: ignore[no-untyped-def]
        """How far the middle lies below the straight axis."""
        sag = self.bend[0]
        for coefficient in self.bend[1:]:
            sag = sag * along + coefficient
        return sag

    def at(self, along, below=0.0):  # type: ignore[no-untyped-def]
        """The page's x and y for a position, or for arrays of them."""
        (x, y), (cos, sin), drop = self.origin, self.axis, self.sag(along) + below
        return x + cos * along - sin * drop, y + sin * along + cos * drop

    def place(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The `along` and `below` of page points. Past its ends the line runs straight."""
        offsets, (cos, sin) = points - self.origin, self.axis
        along = offsets @ (cos, sin)
        return along, offsets @ (-sin, cos) - self.sag(
            np.minimum(np.maximum(along, 0), self.length)
        )

    def covers(self, points: np.ndarray) -> np.ndarray:
        along, below = self.place(points)
        return (along > 0) & (along < self.length) & (np.abs(below) < self.height / 2)

    @property
    def middle(self) -> Point:
        return self.at(self.length / 2)

    def quad(self, start: float, end: float) -> Quad:
        (left, first), (right, last) = self.at(start), self.at(end)
        x, y = -self.axis[1] * self.height / 2, self.axis[0] * self.height / 2
        return (
            (left - x, first - y),
            (right - x, last - y),
            (right + x, last + y),
            (left + x, first + y),
        )

    def reversed(self) -> "Line":
        """The same place, read from the other end."""
        points = np.stack(self.at(np.linspace(0, self.length, 8)), 1)
        line = Line.through(points, (-self.axis[0], -self.axis[1]), self.height)
        gaps = tuple((self.length - end, self.length - start) for start, end in self.gaps[::-1])
        return replace(line, gaps=gaps, sureness=self.sureness, scale=self.scale)

    def lengthened(self, before: float, after: float) -> "Line":
        """Longer at each end by this much, or shorter if it is negative."""
        along = np.linspace(-before, self.length + after, 16)
        on_line = along.clip(0, self.length)
        points = np.stack(self.at(on_line), 1) + np.outer(along - on_line, self.axis)
        line = Line.through(points, self.axis, self.height)
        gaps = tuple((start + before, end + before) for start, end in self.gaps)
        return replace(line, gaps=gaps, sureness=self.sureness, scale=self.scale)

    def followed_by(self, other: "Line") -> "Line":
        longer = max(self, other, key=lambda line: line.length)
        places = [np.linspace(0, n.length, 2 + int(n.length / n.height)) for n in (self, other)]
        points = np.hstack([self.at(places[0]), other.at(places[1])]).T
        line = Line.through(points, longer.axis, longer.height)
        shift = line.length - other.length
        gaps = (*self.gaps, *((start + shift, end + shift) for start, end in other.gaps))
        return replace(line, gaps=gaps, sureness=longer.sureness, scale=longer.scale)

    def parts(self) -> list["Line"]:
        """The line cut at its widest spaces into lengths that the recogniser can take."""
        longest, start, parts = LONGEST * self.height, 0.0, []
        while self.length - start > longest:
            gaps = [gap for gap in self.gaps if longest / 2 < gap[0] - start < longest]
            end, resume = max(gaps, key=lambda g: g[1] - g[0], default=(start + longest,) * 2)
            parts.append(self.lengthened(-start, end - self.length))
            start = resume
        return [*parts, self.lengthened(-start, 0)] if parts else [self]

    def cut(self, grey: np.ndarray, start: float, end: float, span: float, rows: int) -> np.ndarray:
        """The strip from `start` to `end`, `span` page pixels high, sampled to `rows` rows."""
        columns = min(max(1, round((end - start) * rows / span)), _REMAP_LIMIT)
        # Large type is sampled finely and then averaged.
        fine = min(math.ceil(span / rows / 1.4), 4, _REMAP_LIMIT // columns)
        along = start + _centres(columns * fine) * (end - start)
        below = (_centres(rows * fine)[:, None] - 0.5) * span
        (xs, ys), (cos, sin) = self.at(along), self.axis
        xs, ys = xs - (sin * below + 0.5), ys + (cos * below - 0.5)
        if max(grey.shape) > _REMAP_LIMIT:
            top, left = (
                int(np.clip(v.min(), 0, n - 1)) for v, n in zip((ys, xs), grey.shape, strict=True)
            )
            grey = grey[top : top + _REMAP_LIMIT, left : left + _REMAP_LIMIT]
            xs, ys = xs - left, ys - top
        strip = cv2.remap(grey, xs, ys, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        return cv2.resize(strip, (columns, rows), interpolation=cv2.INTER_AREA)


def mended(lines: list[Line]) -> list[Line]:
    """With each line that the detector broke in two made one again, lest a word be split."""
    level = sorted((*n.at(0.0)[::-1], i) for i, n in enumerate(lines) if n.axis[0] > 0.98)
    ys = [y for y, _, _ in level]
    following: dict[int, int] = {}
    for _, start, i in level:
        (x, y), height = lines[i].at(lines[i].length), lines[i].height
        first, last = (bisect(ys, y + side * height) for side in (-0.2, 0.2))
        for _, left, j in level[first:last]:
            is_next = left > start and abs(left - x) < BREAK * height
            if is_next and 0.8 < lines[j].height / height < 1.25 and j not in following.values():
                following[i] = j
    whole = []
    for i in sorted(set(range(len(lines))) - set(following.values())):
        line = lines[i]
        while i in following:
            line = line.followed_by(lines[i := following[i]])
        whole.append(line)
    return whole


@lru_cache(512)
def _centres(count: int) -> np.ndarray:
    return (np.arange(count, dtype=np.float32) + 0.5) / count
