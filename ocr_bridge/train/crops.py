"""Cuts the recogniser's training samples out of a labelled page, as many ways as they come."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from random import Random

import cv2
import numpy as np

from ocr_bridge.detect.lines import Line
from ocr_bridge.page import Page, Word
from ocr_bridge.recognize.alphabet import UNKNOWN
from ocr_bridge.recognize.pitch import ROOMY
from ocr_bridge.recognize.strips import FRAME, HEIGHT, to_strip

Sample = tuple[np.ndarray, str]

_SHORT = frozenset("acemnorsuvwxzgpqy.,:;-_ авгежзиклмнопрстухцчшщъыьэюяαγεηικμνοπρσςτυχω")
_DESCENDING = frozenset(
    "gjpqyQ,;()[]{}/|_@$друфцщДЦЩјђџқңҗҳҷүұβγζημξρςφχψþŋ\u0323\u0326\u0327\u0328"
)
_SAME_UPSIDE_DOWN = frozenset("0OoIl1869HNSsXxZzunpdbqMWmw.,:;-=+*/()'\" ")


def height_of(word: Word) -> float:
    return math.dist(word.quad[0], word.quad[3])


def gap_between(left: Word, right: Word) -> float:
    """In text heights."""
    (_, a, b, _), (c, _, _, d) = left.quad, right.quad
    return math.dist(np.add(a, b), np.add(c, d)) / (height_of(left) + height_of(right))


def line_through(words: Sequence[Word]) -> Line:
    quads = np.array([word.quad for word in words])
    points = ((quads[:, :2] + quads[:, :1:-1]) / 2).reshape(-1, 2)
    x, y = (quads[:, 1] - quads[:, 0]).sum(0).tolist()
    norm = math.hypot(x, y) or 1.0
    return Line.through(points, (x / norm, y / norm), max(map(height_of, words)))


def columns_needed(text: str) -> int:
    """CTC needs a frame for each character, and one between twins."""
    return FRAME * (len(text) + sum(a == b for a, b in pairwise(text)))


def training_strip(rng: Random, crop: np.ndarray, text: str) -> np.ndarray:
    """Cramped writing is mostly widened, as the engine widens it for a second reading."""
    crowding = FRAME * len(text) * len(crop) / (HEIGHT * crop.shape[1])
    stretch = max(1, crowding / ROOMY) if rng.random() < 0.8 else 1.0
    strip = to_strip(crop, stretch * (1.25 ** rng.uniform(-1, 1) if rng.random() < 0.7 else 1))
    needed = columns_needed(text)
    return cv2.resize(strip, (needed, HEIGHT)) if strip.shape[1] < needed else strip


def synthetic_crops(
    rng: Random, grey: np.ndarray, page: Page, box_share: float = 0.7, blanks: int = 12
) -> Iterator[Sample]:
    """Every word within a line as the engine cuts it, and `box_share` again as ready-cut crops."""
    cuts = ((_as_line, (2, 4, 6, 9), 1), (_as_box, (1,) * 9 + (2, 3, 4, 6), box_share))
    for words in page.lines:
        words = [w if _inside(w, page) else replace(w, text="") for w in words]
        gaps = [9.0, *map(gap_between, words, words[1:]), 9.0]
        for cut, lengths, share in cuts:
            start = 0
            while start < len(words):
                end, most = start + 1, rng.choice(lengths)
                while end < min(len(words), start + most) and gaps[end] < rng.uniform(1.2, 2.6):
                    end += 1
                run, room = words[start:end], (gaps[start], gaps[end])
                start = end
                if all(word.text for word in run) and rng.random() < share:
                    text = " ".join(word.text for word in run)
                    yield _maybe_upside_down(rng, cut(rng, grey, run, room), text)
    yield from blank_crops(rng, grey, page, blanks)


def labelled_crops(rng: Random, grey: np.ndarray, words: Sequence[Word]) -> Iterator[Sample]:
    """Each box of a real page, whose margins are already in it, with a little jitter."""
    for word in words:
        line = _jittered(rng, line_through([word]))
        start, end = (rng.uniform(-0.02, 0.25) * line.height for _ in range(2))
        span = line.height * rng.uniform(0.9, 1.35)
        yield line.cut(grey, -start, line.length + end, span, HEIGHT), word.text


def blank_crops(rng: Random, grey: np.ndarray, page: Page, tries: int) -> Iterator[Sample]:
    """Paper, rules and pictures from between the words."""
    boxes = np.array([word.box for word in page.words]).reshape(-1, 4)
    for _ in range(tries):
        height = rng.randint(10, 36)
        width = int(height * (0.7 + 4.3 * rng.random() ** 2))
        x, y = rng.randint(0, page.width - width), rng.randint(0, page.height - height)
        if (
            not ((boxes[:, :2] < (x + width, y + height - 2)) & (boxes[:, 2:] > (x, y + 2)))
            .all(1)
            .any()
        ):
            crop = grey[y : y + height, x : x + width]
            if crop[height // 4 : -height // 4].std() > 15 or rng.random() < 0.15:
                yield crop, ""


def _inside(word: Word, page: Page) -> bool:
    return all(0 <= x <= page.width and 0 <= y <= page.height for x, y in word.quad)


def _jittered(rng: Random, line: Line) -> Line:
    lean = rng.gauss(0, 0.07) * line.height / max(line.length, 3 * line.height)
    bend = [0.0, *line.bend]
    bend[-2] += lean
    bend[-1] += rng.gauss(0, 0.04) * line.height - lean * line.length / 2
    return replace(line, bend=tuple(bend))


def _margins(rng: Random, room: tuple[float, float], most: float) -> list[float]:
    """Left and right margins in text heights, which take in a sliver of a neighbour at most."""
    return [
        gap + rng.uniform(0.05, 0.22)
        if gap < 0.6 and rng.random() < 0.2 * most
        else min(rng.uniform(0, most), gap + rng.uniform(0, 0.14))
        for gap in room
    ]


def _as_line(
    rng: Random, grey: np.ndarray, run: list[Word], room: tuple[float, float]
) -> np.ndarray:
    line = _jittered(rng, line_through(run))
    if len(run) > 2 and rng.random() < 0.15:  # Data sets of lines are often cut right at the ink.
        left, right = (rng.uniform(-0.03, 0.05) * line.height for _ in room)
        span = line.height * rng.uniform(0.8, 1.05)
        return line.cut(grey, -left, line.length + right, span, HEIGHT)
    left, right = (margin * line.height for margin in _margins(rng, room, 0.7))
    return line.cut(grey, -left, line.length + right, line.height * rng.uniform(1, 1.45), HEIGHT)


def _as_box(
    rng: Random, grey: np.ndarray, run: list[Word], room: tuple[float, float]
) -> np.ndarray:
    """An upright rectangle of whole pixels around the ink, from tight to loose."""
    quads, height = np.array([word.quad for word in run]), max(map(height_of, run))
    (x0, y0), (x1, y1) = quads.min((0, 1)), quads.max((0, 1))
    if y1 - y0 > 1.5 * height or quads[0, 1, 0] <= quads[0, 0, 0]:
        return _as_line(rng, grey, run, room)
    text = "".join(word.text for word in run)
    letters = set(unicodedata.normalize("NFD", text))
    if any(map(str.isalnum, letters)) and rng.random() < 0.8:
        y0 += height * (0.26 if letters <= _SHORT else 0.06)
        y1 -= height * (0 if letters & _DESCENDING else 0.2)
    if any(c.isupper() and unicodedata.decomposition(c) for c in text):
        y0 -= 0.2 * height  # An accent on a capital stands above the type's body.
    most = rng.choice((0.15, 0.15, 0.3, 0.3, 0.3, 0.45, 0.6, 0.8))
    left, right = _margins(rng, room, most * 1.2)
    top, bottom = (rng.uniform(-0.1 if most < 0.2 else -0.01, most) for _ in range(2))
    x0, y0 = max(round(x0 - left * height), 0), max(round(y0 - top * height), 0)
    x1, y1 = round(x1 + right * height), round(y1 + bottom * height)
    x0, y0 = min(x0, grey.shape[1] - 2), min(y0, grey.shape[0] - 2)
    return grey[y0 : max(y1, y0 + 2), x0 : max(x1, x0 + 2)]


def _maybe_upside_down(rng: Random, crop: np.ndarray, text: str) -> Sample:
    """Upside-down text must come out unknown, not as confident nonsense."""
    if rng.random() < 0.012 and sum(c not in _SAME_UPSIDE_DOWN for c in text) > 2:
        return crop[::-1, ::-1], "".join(c if c == " " else UNKNOWN for c in text[::-1])
    return crop, text
