"""How much to widen or narrow a strip, going by how closely its letters stand.

The network takes one step, a frame, for every four columns. Cramped writing leaves it too few
frames for its letters, and wide type makes it take steps that it does not need.
"""

import numpy as np

from ocr_bridge.recognize.alphabet import LATIN, Alphabet
from ocr_bridge.recognize.ctc import firing_frames

ROOMY = 0.3  # letters to a frame, to which cramped writing is widened
# Each I of a Roman numeral needs two frames, but in sans-serif type it is narrower than that.
_STROKES, _ROOM_FOR_STROKES = Alphabet(LATIN).encode("iI"), 1.35


class Pitch:
    """For crops that have nothing to do with each other: each is first read as it is."""

    cramped = 0.36  # letters to a frame
    stretch = 1.0

    def observe(self, path: np.ndarray) -> float | None:
        """Given a reading at `stretch`, the stretch at which to read again if it was cramped."""
        fires = firing_frames(path)
        if len(fires) < 4:
            return None
        # A letter that repeats counts double, since only a blank frame keeps it from merging.
        letters = path[fires]
        repeats = int(np.count_nonzero(letters[1:] == letters[:-1]))
        frames, stretch = int(fires[-1] - fires[0]), self.stretch
        density = (len(fires) - 1 + repeats) / frames
        self._learn(density * stretch, frames)
        if density > self.cramped:
            return stretch * density / ROOMY
        return stretch * _ROOM_FOR_STROKES if _has_packed_strokes(letters, fires) else None

    def _learn(self, density: float, frames: int) -> None:
        pass


def _has_packed_strokes(letters: np.ndarray, fires: np.ndarray) -> bool:
    """Whether an I follows another as closely as it can, so that a third may have been missed."""
    is_packed = (letters[1:] == letters[:-1]) & (fires[1:] - fires[:-1] == 2)
    return any(letter in _STROKES for letter in letters[1:][is_packed].tolist())


class PagePitch(Pitch):
    """For the lines of a page: each is first read at the stretch that suited those before it."""

    cramped = 0.47
    aim = 0.31
    narrowest, widest = 0.8, 1.4
    memory = 0.8  # the weight that earlier lines keep with each new one

    def __init__(self) -> None:
        self._letters = self._frames = 0.0

    def _learn(self, density: float, frames: int) -> None:
        self._letters = self.memory * self._letters + density * frames
        self._frames = self.memory * self._frames + frames
        wanted = self._letters / self._frames / self.aim
        self.stretch = min(max(wanted, self.narrowest), self.widest)
