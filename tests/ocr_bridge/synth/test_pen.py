from random import Random

import cv2
import pytest

from ocr_bridge.engines.native import NativeEngine
from ocr_bridge.synth import FontLibrary
from ocr_bridge.synth.fonts import ASSETS, load_font
from ocr_bridge.synth.pen import Hand
from ocr_bridge.synth.sheet import Sheet, Style

[SANS] = load_font(ASSETS / "Arimo-Bold.ttf")


def hand(rng):
    return Hand(SANS, frozenset(), Hand.random(rng, FontLibrary()).nib, curve=1, tremor=0.05)


@pytest.mark.parametrize(("character", "parts"), [("H", 1), (".", 1), ("i", 2), ("ä", 3)])
def test_no_stroke_or_dot_is_lost(character, parts):
    rng = Random(0)
    ink = hand(rng).write(rng, SANS, character).ink
    assert cv2.connectedComponents((ink > 60).astype("uint8"))[0] - 1 == parts


def test_a_hand_is_legible_and_never_writes_the_same_way_twice():
    rng = Random(0)
    sheet, style = Sheet(rng, FontLibrary(), 400), Style(SANS, hand=hand(rng))
    first, second = (255 - sheet.set("Garden 25", style, 400).ink[14:54] for _ in range(2))
    assert first.tobytes() != second.tobytes()
    assert [r.text for r in NativeEngine().recognize([first, second])] == ["Garden 25"] * 2
