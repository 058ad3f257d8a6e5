"""A letter's ink, and accents drawn onto letters that a font or a writer has only plain."""

import unicodedata
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

CAP = 22  # height of a capital, in pixels
_FINE = 4  # accents are drawn this much larger

Path = list[tuple[float, float]]
_RING: Path = [(0.55 * np.cos(turn), 0.55 + 0.55 * np.sin(turn)) for turn in np.arange(9) * 0.785]
# Each mark's strokes. x is from the mark's middle and y upwards, both in mark heights.
_ABOVE: dict[str, list[Path]] = {
    "\u0300": [[(-0.5, 1), (0.3, 0)]],
    "\u0301": [[(-0.3, 0), (0.5, 1)]],
    "\u0302": [[(-0.85, 0), (0, 1), (0.85, 0)]],
    "\u0303": [[(-1, 0.1), (-0.5, 0.7), (0.5, 0.15), (1, 0.75)]],
    "\u0304": [[(-1, 0.3), (1, 0.3)]],
    "\u0306": [[(-0.9, 0.9), (-0.6, 0.25), (0, 0), (0.6, 0.25), (0.9, 0.9)]],
    "\u0307": [[(0, 0.3), (0, 0.5)]],
    "\u0308": [[(-0.75, 0.25), (-0.75, 0.5)], [(0.75, 0.25), (0.75, 0.5)]],
    "\u0309": [[(-0.4, 1.1), (0.1, 1.3), (0.5, 0.9), (0, 0.45), (0, 0)]],
    "\u030a": [_RING],
    "\u030b": [[(-0.9, 0), (-0.2, 1.1)], [(0.4, 0), (1.1, 1.1)]],
    "\u030c": [[(-0.85, 1), (0, 0), (0.85, 1)]],
}
_BELOW: dict[str, list[Path]] = {
    "\u0323": [[(0, -0.8), (0, -1)]],
    "\u0326": [[(0.1, -0.7), (0.15, -1.1), (-0.25, -1.7)]],
    "\u0327": [[(0, 0), (0, -0.5), (0.5, -0.9), (0.2, -1.35), (-0.4, -1.35)]],
    "\u0328": [[(0.9, 0), (0.3, -0.6), (0.4, -1.2), (1.1, -1.2)]],
}
_HORN = "\u031b"
_CROSSED = {"ł": "l", "Ł": "L", "ø": "o", "Ø": "O", "đ": "d", "Đ": "D", "Ð": "D"}


class Glyph(NamedTuple):
    ink: np.ndarray
    left: int
    top: int  # relative to the baseline, so usually negative
    advance: float


def base_letter(character: str) -> str:
    """The plain letter that `with_accents` can make it from, or an empty string."""
    if character == "ı":
        return "i"
    base, *marks = list(unicodedata.normalize("NFD", character))
    if marks and all(mark in _ABOVE or mark in _BELOW or mark == _HORN for mark in marks):
        return "" if character in "ģΆΈΉΊΌΎΏ" else base  # Their marks stand somewhere else.
    return _CROSSED.get(character, "")


def with_accents(base: Glyph, character: str, rng: Random, stray: float = 0.3) -> Glyph:
    """`character`, from its base letter. Marks may stand `stray` pixels off their place."""
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter in "ıijіј" and (letter == "ı" or any(mark in _ABOVE for mark in marks)):
        base = _without_dot(base)
    height, width = base.ink.shape
    box = base.left, base.top, base.left + width, base.top + height
    paths = accent_paths(character, box, rng, stray)
    return _drawn_over(base, paths, _stroke_width(base.ink) * rng.uniform(0.75, 1.05))


def accent_paths(
    character: str, box: tuple[float, float, float, float], rng: Random, stray: float
) -> list[np.ndarray]:
    """The strokes of its marks, around a base letter whose ink fills `box`."""
    left, top, right, bottom = box
    letter, *marks = list(unicodedata.normalize("NFD", character))
    size = CAP * rng.uniform(0.13, 0.2) * (0.85 if letter.isupper() else 1)
    paths, ceiling = [], top - CAP * rng.uniform(0.1, 0.17)
    for mark in marks:
        middle = (left + right) / 2 + rng.gauss(0, stray)
        if mark == _HORN:
            shape, origin = [[(-0.4, -0.6), (0.6, -0.2), (0.7, 0.8)]], (right - 1, top)
        elif mark == "\u030c" and letter in "dtlL":  # Here the caron is written as an apostrophe.
            x = right + (2.5 if letter in "dl" else -1)
            shape, origin = [[(0.2, 0), (0.1, -0.7), (-0.1, -1.3)]], (x, min(top - 2, -CAP))
        elif mark in _BELOW:
            shape, origin = _BELOW[mark], (middle, bottom)
        else:
            shape, origin = _ABOVE[mark], (middle, ceiling + rng.gauss(0, stray / 2))
            ceiling -= 1.3 * size
        paths += [np.multiply(path, (size, -size)) + origin for path in shape]
    if character in _CROSSED:
        paths.append(np.array(_crossing(character, left, top, right, bottom)))
    return paths


def _crossing(character: str, left: float, top: float, right: float, bottom: float) -> Path:
    middle, stem = (top + bottom) / 2, (left + right) / 2 if character == "ł" else left + 3
    if character in "øØ":
        return [(left, bottom + 1), (right, top - 1)]
    if character in "łŁ":
        return [(stem - 4, middle + 2.5), (stem + 4.5, middle - 3)]
    if character == "đ":
        return [(right - 8, top + 3.5), (right + 2, top + 3.5)]
    return [(stem - 4, middle), (stem + 6, middle)]


def _without_dot(glyph: Glyph) -> Glyph:
    empty_rows = np.flatnonzero(glyph.ink[: len(glyph.ink) // 2].max(1) < 90)
    cut = int(empty_rows[-1]) + 1 if len(empty_rows) else 0
    return glyph._replace(ink=glyph.ink[cut:], top=glyph.top + cut)


def _stroke_width(ink: np.ndarray) -> float:
    """A stroke's area over half of its outline."""
    cover = np.pad(ink, 1).astype(np.float32)
    outline = np.abs(np.diff(cover, axis=0)).sum() + np.abs(np.diff(cover, axis=1)).sum()
    return float(np.clip(2.4 * cover.sum() / (outline + 1), 1.5, 3.2))


def _drawn_over(base: Glyph, paths: list[np.ndarray], width: float) -> Glyph:
    if not paths:
        return base
    corner = np.array([base.left, base.top])
    points = np.concatenate([*paths, [corner, corner + base.ink.shape[::-1]]])
    origin = np.floor(points.min(0)).astype(int) - 2
    columns, rows = (np.ceil(points.max(0)).astype(int) + 2 - origin).tolist()
    large = np.zeros((rows * _FINE, columns * _FINE), np.uint8)
    lines = [((path - origin) * _FINE).astype(np.int32) for path in paths]
    cv2.polylines(large, lines, False, 255, round(width * _FINE) - 1)
    ink = cv2.resize(large, (columns, rows), interpolation=cv2.INTER_AREA)
    overlay(ink, base.ink, *(corner - origin).tolist())
    x, y, columns, rows = cv2.boundingRect(ink)
    left, top = np.add(origin, (x, y)).tolist()
    return Glyph(ink[y : y + rows, x : x + columns], left, top, base.advance)


def overlay(canvas: np.ndarray, ink: np.ndarray, x: int, y: int) -> None:
    if x < 0 or y < 0:
        ink, x, y = ink[max(-y, 0) :, max(-x, 0) :], max(x, 0), max(y, 0)
    under = canvas[y : y + ink.shape[0], x : x + ink.shape[1]]
    np.maximum(under, ink[: under.shape[0], : under.shape[1]], out=under)
