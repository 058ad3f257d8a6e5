"""Page orientation for engines that have none of their own."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ocr_bridge.imaging import Pixels, turn
from ocr_bridge.page import Page, Word

LEGIBLE_SHARE = 0.4
# A turned reading must be this many times better, so that a poor upright page stays put.
TURN_ADVANTAGE = 3
MIN_LEGIBLE_CHARACTERS = 12


def read_upright(find_words: Callable[[Pixels], list[Word]], image: Pixels, orient: bool) -> Page:
    """Read the page as it lies and, only if that goes badly, turned each other way."""

    def read(degrees: int) -> Page:
        turned = turn(image, degrees)
        return Page(turned.shape[1], turned.shape[0], tuple(find_words(turned)))

    page = read(0)
    legible = _legible_characters(page.words)
    if not orient or legible >= LEGIBLE_SHARE * sum(len(word.text) for word in page.words):
        return page
    turned = (replace(read(degrees), rotation=degrees) for degrees in (90, 180, 270))
    best = max(turned, key=lambda page: _legible_characters(page.words))
    needed = max(TURN_ADVANTAGE * legible, MIN_LEGIBLE_CHARACTERS)
    return best if _legible_characters(best.words) >= needed else page


def _legible_characters(words: Sequence[Word]) -> int:
    def runs_across(word: Word) -> bool:
        left, top, right, bottom = word.box
        return right - left > bottom - top

    return sum(
        len(w.text) for w in words if len(w.text) > 2 and w.confidence > 0.85 and runs_across(w)
    )
