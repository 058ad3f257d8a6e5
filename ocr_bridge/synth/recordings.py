"""Real handwriting, recorded as pen strokes, cut up so that the simulated pen can write with it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

X_HEIGHT = 0.56  # in capital heights
_STEP = 0.03  # between the points of a stroke, in capital heights
_TOPS = dict.fromkeys("acegmnopqrsuvwxyz", X_HEIGHT) | {"i": 0.85, "j": 0.85, "t": 0.92}
_BOTTOMS = dict.fromkeys("gjpqy", 0.45) | {"f": 0.2}


class Recording(NamedTuple):
    """One word or letter. Its `strokes` are arrays of x and y, with y downwards."""

    writer: str
    text: str
    strokes: Sequence[np.ndarray]


@dataclass
class WritingSamples:
    """One writer's words and letters, each as the x and y of its points in capital heights.

    Each starts at x = 0 and stands on y = 0.
    """

    words: list[tuple[str, np.ndarray]] = field(default_factory=list)
    letters: dict[str, list[np.ndarray]] = field(default_factory=dict)


def samples_by_writer(recordings: Iterable[Recording]) -> list[WritingSamples]:
    writers: dict[str, WritingSamples] = defaultdict(WritingSamples)
    for writer, text, strokes in recordings:
        paths, samples = _on_the_line(text, strokes), writers[writer]
        if np.concatenate(paths)[:, 0].max() > 1.6 * len(text):
            continue  # So flat a word would be an illegible thread at this size.
        samples.words.append((text, np.concatenate(paths).T))
        letters = _separate_letters(paths)
        for letter, points in zip(text, letters, strict=True) if len(letters) == len(text) else ():
            if _could_be(letter, points):
                samples.letters.setdefault(letter, []).append((points - (points[:, 0].min(), 0)).T)
    return [samples for samples in writers.values() if samples.words]


def _on_the_line(text: str, strokes: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The letters say how far the word reaches above and below its baseline."""
    points = np.concatenate(strokes)
    (left, top), (_, bottom) = points.min(0), points.max(0)
    above = max(_TOPS.get(letter, 1.05) for letter in text)
    below = max(_BOTTOMS.get(letter, 0) for letter in text)
    scale = (above + below) / max(bottom - top, 1)
    return [_evenly_spaced((stroke - (left, top)) * scale - (0, above)) for stroke in strokes]


def _evenly_spaced(path: np.ndarray) -> np.ndarray:
    travelled = np.concatenate([[0], np.hypot(*np.diff(path, axis=0).T).cumsum()])
    stops = np.arange(0, travelled[-1] + _STEP, _STEP)
    return np.stack([np.interp(stops, travelled, axis) for axis in path.T], 1).astype(np.float32)


def _separate_letters(paths: list[np.ndarray]) -> list[np.ndarray]:
    """Strokes that lie over one another make one letter. Joined writing gives too few."""
    groups: list[np.ndarray] = []
    for path in sorted(paths, key=lambda path: path[:, 0].min() + path[:, 0].max()):
        if groups and _belong_together(groups[-1][:, 0], path[:, 0]):
            groups[-1] = np.concatenate([groups[-1], path])
        else:
            groups.append(path)
    return groups


def _belong_together(left: np.ndarray, right: np.ndarray) -> bool:
    overlap = min(left.max(), right.max()) - max(left.min(), right.min())
    return bool(overlap > 0.5 * min(np.ptp(left), np.ptp(right)) - 0.06)


def _could_be(letter: str, points: np.ndarray) -> bool:
    """The count of letters can come out right by chance, with a stray dot or two letters joined."""
    width, height = np.ptp(points, axis=0)
    expected = _TOPS.get(letter, 1.05) + _BOTTOMS.get(letter, 0)
    widest = 0.5 if letter in "il" else 1.3 if letter in "mwMW" else 0.95
    return bool(0.6 * expected < height < 1.4 * expected and width < widest)
