"""Whole synthetic pages with every word's box, for both networks to learn from."""

import math
from collections.abc import Sequence
from random import Random

import cv2
import numpy as np

from ocr_bridge.page import Page, Word
from ocr_bridge.synth import damage, marks
from ocr_bridge.synth.fonts import FontLibrary
from ocr_bridge.synth.layout import FORM, HANDWRITTEN_FORM, RECEIPT, Genre, Layout
from ocr_bridge.synth.multilingual import MultilingualWriter
from ocr_bridge.synth.noise import clouds
from ocr_bridge.synth.recordings import WritingSamples
from ocr_bridge.synth.sheet import BODY, Sheet
from ocr_bridge.synth.text import Writer

SIDE = 832
# Look: (share of the pages, least text height in pixels).
LOOKS = {"copy": (0.43, 8.0), "scan": (0.18, 9.5), "photo": (0.31, 7.5), "screen": (0.08, 8.5)}
HANDWRITTEN = 0.1  # of the pages


def make_page(
    rng: Random, fonts: FontLibrary, vocabulary: Sequence[str] = (), foreign: float = 0.0
) -> tuple[np.ndarray, Page]:
    """A square grey page and its words, some of which may run off its edge.

    Half of the words come from `vocabulary`, if given. `foreign` is the share of phrases in scripts
    other than Latin.
    """
    look = _any_look(rng)
    if rng.random() < HANDWRITTEN:
        genre, look = HANDWRITTEN_FORM, "scan" if rng.random() < 0.5 else look
    else:
        is_receipt = rng.random() < (0.65 if look in ("scan", "photo") else 0.08)
        genre = RECEIPT if is_receipt else FORM
    layout = Layout(Sheet(rng, fonts, SIDE), Writer(rng, vocabulary, foreign), genre)
    return _captured(rng, layout, look, LOOKS[look][1] * (1.9 if genre.medium == "pen" else 1))


def make_page_in(
    rng: Random,
    fonts: FontLibrary,
    writer: MultilingualWriter,
    genre: Genre,
    hands: Sequence[WritingSamples] = (),
    clear: bool = False,
) -> tuple[np.ndarray, Page]:
    """As `make_page`, in the writer's language, and never so small that its accents are lost."""
    is_by_hand = genre.medium == "pen"
    is_gentle = rng.random() < (0.7 if is_by_hand or clear else 0.35)
    look = rng.choice(("scan", "scan", "screen")) if is_gentle else _any_look(rng)
    sheet = Sheet(rng, fonts.for_language(writer.language), SIDE, writer.language)
    least = {"pen": 24, "typewriter": 16}.get(genre.medium, 19 if clear else 13)
    return _captured(rng, Layout(sheet, writer, genre, hands), look, least)


def _any_look(rng: Random) -> str:
    return rng.choices(list(LOOKS), [share for share, _ in LOOKS.values()])[0]


def _captured(rng: Random, layout: Layout, look: str, least: float) -> tuple[np.ndarray, Page]:
    """Fill the sheet, and copy, scan or photograph it with text at least `least` pixels high."""
    sheet, text_height = layout.sheet, least * (BODY / least) ** (rng.random() ** 1.9)
    side = round(SIDE * text_height / BODY)
    layout.fill()
    if look != "screen" and rng.random() < (0.6 if look == "copy" else 0.2):
        marks.specks(sheet.ink, rng, int(1500 * rng.random() ** 4) + 10)
    if look == "copy" and rng.random() < 0.15:  # a streak from the glass
        x = rng.uniform(0, SIDE)
        marks.rule(sheet.ink, rng, x, 0, x + rng.gauss(0, 5), SIDE)

    warp = _Warp(rng, look)
    ink = warp.image(sheet.ink).astype(np.float32) * (1 / 255)
    if look != "screen":
        ink = damage.photocopy(ink, rng) if look == "copy" else damage.wear(ink, rng)
    ink = damage.shrink(ink, rng, side)
    white = look in ("copy", "screen") and rng.random() < 0.8
    image = 1 - ink if white else damage.on_paper(ink, rng)
    if rng.random() < (0.7 if look == "photo" else 0.15):
        paper = np.zeros((SIDE, SIDE), np.uint8)
        first = min([layout.left, *(word.box[0] for word in sheet.words)])
        paper[:, max(0, int(first - rng.uniform(5, 50))) : int(layout.right + 40)] = 255
        outline = cv2.resize(warp.image(paper), (side, side)).astype(np.float32) / 255
        image = damage.surround(image, rng, outline)
    if look == "photo":
        image = damage.light(image, rng)
    if rng.random() < 0.05:
        image = 1 - image
    harshness = {"copy": 0.15, "scan": 0.55, "photo": 0.9, "screen": 0.2}[look]
    pixels = damage.capture(image, rng, text_height, harshness)
    return pixels, Page(side, side, warp.words(sheet.words, side / SIDE))


class _Warp:
    """Tilt and perspective, and for a photo the waves of paper that does not lie flat."""

    def __init__(self, rng: Random, look: str) -> None:
        photo = look == "photo"
        degrees = rng.gauss(0, {"photo": 3, "screen": 0}.get(look, 0.7))
        if rng.random() < (0.15 if photo else 0.03):
            degrees = rng.uniform(-45, 45) * rng.random()
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * SIDE / 2
        moved = square @ np.array([[cos, sin], [-sin, cos]])
        moved += [[rng.gauss(0, 22 * photo) for _ in "xy"] for _ in square]
        self.matrix = cv2.getPerspectiveTransform(
            (square + SIDE / 2).astype(np.float32), (moved + SIDE / 2).astype(np.float32)
        )
        self.sag = None
        if rng.random() < (0.6 if photo else 0.08):
            self.sag = clouds(rng, (SIDE, SIDE), rng.uniform(250, 600)) * rng.uniform(1, 9)

    def image(self, ink: np.ndarray) -> np.ndarray:
        if self.sag is not None:
            grid: np.ndarray = np.indices(ink.shape, np.float32)
            ink = cv2.remap(ink, grid[1], grid[0] - self.sag, cv2.INTER_LINEAR)
        return cv2.warpPerspective(ink, self.matrix, (SIDE, SIDE))

    def words(self, words: list[Word], scale: float) -> tuple[Word, ...]:
        if not words:
            return ()
        points = np.array([word.quad for word in words], np.float64)
        if self.sag is not None:
            cells = np.clip(points, 0, SIDE - 1).astype(int)
            points[..., 1] += self.sag[cells[..., 1], cells[..., 0]]
        quads = (cv2.perspectiveTransform(points, self.matrix) * scale).tolist()
        return tuple(
            Word(word.text, (tuple(a), tuple(b), tuple(c), tuple(d)), line=word.line)
            for word, (a, b, c, d) in zip(words, quads, strict=True)
        )
