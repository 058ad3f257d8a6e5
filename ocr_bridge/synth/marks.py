"""Ink that is not text: rules, scribbles, bar codes, pictures and blots."""

from random import Random

import cv2
import numpy as np

from ocr_bridge.synth.noise import clouds


def rule(ink: np.ndarray, rng: Random, x0: float, y0: float, x1: float, y1: float) -> None:
    """A straight line: usually solid, sometimes dashed or dotted."""
    thickness = rng.choice((1, 1, 1, 1, 2, 2, 3))
    if y0 == y1 and rng.random() < 0.15:
        dash = rng.choice((2, 3, 8, 12))
        for x in range(int(x0), int(x1), dash + rng.randint(3, 9)):
            cv2.rectangle(ink, (x, int(y0)), (x + dash, int(y0) + min(thickness, 2)), 255, -1)
    else:
        lean = rng.gauss(0, 0.003) * (x1 - x0)
        cv2.line(ink, (int(x0), int(y0)), (int(x1), int(y1 + lean)), 255, thickness, cv2.LINE_AA)


def frame(ink: np.ndarray, rng: Random, x0: float, y0: float, x1: float, y1: float) -> None:
    cv2.rectangle(ink, (int(x0), int(y0)), (int(x1), int(y1)), 255, rng.randint(1, 3))


def scribble(ink: np.ndarray, rng: Random, x: float, y: float) -> None:
    """A signature, a tick or a ring, as a pen leaves them."""
    t = np.linspace(0, 1, 160)
    width, height = rng.uniform(30, 260), rng.uniform(10, 45)
    if rng.random() < 0.35:
        turn = t * rng.uniform(4, 7.5) + rng.uniform(0, 6)
        xs, ys = width / 2 * np.cos(turn), (height + 12) * np.sin(turn) + 6 * t
    else:
        waves = [np.sin(t * rng.uniform(2, width / 4) + rng.uniform(0, 6)) for _ in range(4)]
        ys = height * (waves[0] + waves[1] * waves[2]) / 1.5 - t * rng.uniform(-10, 60)
        xs = width * (t - 0.5) + 14 * waves[3] - 0.4 * ys
    points = np.stack([x + xs, y + ys], 1).astype(np.int32)
    cv2.polylines(ink, [points], False, 255, rng.randint(1, 3), cv2.LINE_AA)


def figure(area: np.ndarray, rng: Random) -> None:
    """Fill `area` with a bar code, a square code, a picture or a logo's shapes."""
    height, width = area.shape
    if min(height, width) < 12:
        return
    kind, bits = rng.randrange(6), np.random.default_rng(rng.getrandbits(32))
    if kind < 2:
        cell = rng.randint(2, 9)
        cells = bits.integers(0, 2, (1 + kind * height // cell, 1 + width // cell), np.uint8)
        area[:] = cv2.resize(255 * cells, (width, height), interpolation=cv2.INTER_NEAREST)
    elif kind == 2:
        field = sum(clouds(rng, area.shape, grain) * rng.random() for grain in (3, 12, 50))
        area[:] = np.clip(128 + field * rng.uniform(40, 300), 0, 255)
    elif kind > 3:
        _sketch(area, rng, bits)
    else:
        for _ in range(rng.randint(1, 6)):
            corners = bits.integers(0, (width, height), (rng.randint(3, 6), 2)).astype(np.int32)
            if rng.random() < 0.5:
                cv2.polylines(area, [corners], True, 255, rng.randint(1, 6))
            else:
                radius = rng.randint(5, height // 2)
                cv2.circle(area, corners[0].tolist(), radius, 255, rng.choice((-1, 2, 4)))


def _sketch(area: np.ndarray, rng: Random, bits: np.random.Generator) -> None:
    """Patches of hatching and wandering lines, as in an engraving or a map."""
    for _ in range(rng.randint(2, 8)):
        count, steps = rng.choice(((rng.randint(10, 70), 3), (2, 30)))
        starts = bits.uniform(0, area.shape[::-1]) + bits.normal(
            0, rng.uniform(8, 40), (count, 1, 2)
        )
        strokes = bits.normal(bits.normal(0, 7, 2), rng.uniform(0.5, 5), (count, steps, 2)).cumsum(
            1
        )
        paths = list((starts + strokes).astype(np.int32))
        cv2.polylines(area, paths, False, rng.randint(120, 255), rng.choice((1, 1, 2, 3)))


def blot(ink: np.ndarray, rng: Random, x: float, y: float) -> None:
    """A punched hole, a staple's mark, a smear or a patch of grime."""
    kind = rng.randrange(4)
    if kind == 0:
        radius, arc = rng.randint(5, 36), rng.choice((360, rng.uniform(120, 330)))
        thickness = rng.choice((-1, -1, 2, 4))
        cv2.ellipse(
            ink, (int(x), int(y)), (radius, radius), 360 * rng.random(), 0, arc, 255, thickness
        )
    elif kind == 1:
        steps = [(rng.gauss(0, 12), rng.gauss(0, 9)) for _ in range(rng.randint(2, 4))]
        path = np.cumsum([(x, y), *steps], 0).astype(np.int32)[1:]
        cv2.polylines(ink, [path], False, 255, rng.randint(1, 7))
    else:
        wide, tall = rng.choice(((20, 20), (50, 40), (400, 25), (25, 400), (150, 120)))
        top, left = max(int(y - tall / 2), 0), max(int(x - wide / 2), 0)
        area = ink[top : top + rng.randint(6, tall), left : left + rng.randint(6, wide)]
        if min(area.shape) > 2:
            fade = np.outer(np.hanning(area.shape[0]), np.hanning(area.shape[1])) ** 0.4
            grime = clouds(rng, area.shape, rng.uniform(2, 6), rng.choice((1, 1, 0.5, 4)))
            area[grime + fade * rng.uniform(1.5, 4) > 3] = 255


def specks(ink: np.ndarray, rng: Random, count: int) -> None:
    """Toner dust, often gathered along a band as a dirty drum leaves it."""
    side = ink.shape[0]
    x, y = rng.uniform(0, side), rng.uniform(0, side)
    wide, tall = rng.choice(((side, side), (side, side), (side, 8), (8, side), (90, 90)))
    for _ in range(count):
        centre = int(rng.gauss(x, wide)), int(rng.gauss(y, tall))
        axes = int(3.5 * rng.random() ** 2), int(3.5 * rng.random() ** 2)
        cv2.ellipse(ink, centre, axes, rng.uniform(0, 180), 0, 360, 255, -1)
