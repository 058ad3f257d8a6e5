"""How far through a run is, by the time that it was given or by a count of steps."""

import math
import time

from ocr_bridge.train.finetune.checkpoint import Position


class Clock:
    """`started` is when the command began, by `time.monotonic`."""

    def __init__(self, started: float, minutes: float, steps: int | None) -> None:
        self.seconds = math.inf if steps else 60 * minutes
        self._started, self._steps = started, steps
        # Loading the libraries shows how fast the machine is today. Finishing takes about as long.
        self._finishing = 1.5 * (time.monotonic() - started) + 1 + 0.015 * 60 * minutes
        self._ticked = started

    def after(self, share: float) -> float:
        """The deadline for something that begins now and may take this share of the run."""
        return time.monotonic() + share * self.seconds

    def begin(self, position: Position) -> None:
        """Learning starts now. The time that a run had used before a crash stays used."""
        self._started -= position.seconds
        self._ticked = time.monotonic()

    def tick(self, position: Position, most_steps: int) -> None:
        """A step is done. A timed run also ends once it has taken all the steps it has use for."""
        now = time.monotonic()
        position.steps += 1
        position.seconds = now - self._started
        if self._steps:
            position.progress = position.steps / self._steps
        else:
            left = self._started + self.seconds - self._finishing - self._ticked
            used = (now - self._ticked) / max(left, 1e-9)
            used = max(used, 1 / max(most_steps - position.steps + 1, 1))
            position.progress = 1 if used >= 1 else 1 - (1 - position.progress) * (1 - used)
        self._ticked = now
