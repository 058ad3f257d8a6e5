"""Decodes the recogniser's output: `chances` is (frames, classes), and class 0 is the blank."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from math import prod
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ocr_bridge.recognize.alphabet import BLANK, Alphabet
from ocr_bridge.recognize.frames import Frames

Classes = tuple[int, ...]
Readings = dict[Classes, tuple[float, Classes]]
# By the text so far and the class of its last frame: its chance, and a path that spells it.
_Beam = dict[tuple[Classes, int], tuple[float, Classes]]
_WORD = re.compile("[^ ]+")
_NEIGHBOURS = np.array([[-1], [0], [1]])
_FAINT = 0.01  # a class less likely than this is not tried
_HOPELESS = 0.001  # nor is a text that is this much less likely than the best


class Token(NamedTuple):
    """A word as the network read it.

    Its letters fired in frames `first` to `last`, within `start:end`, which reaches to the spaces
    on either side. `chance` is the network's own, uncalibrated belief in it.
    """

    text: str
    chance: float
    start: int
    first: int
    last: int
    end: int


class _Choice(NamedTuple):
    """One way through some frames: a class for each, the letters they spell, and its chance."""

    path: Classes
    letters: Classes
    chance: float


def alternatives(chances: np.ndarray, width: int) -> Readings:
    """The likeliest texts first, by beam search, each with its chance and every frame's class."""
    beam: _Beam = {((), BLANK): (1.0, ())}
    for choices in _steps(chances):
        grown: _Beam = {}
        for (text, last), (so_far, path) in beam.items():
            for frames, letters, chance in choices:
                is_repeat = last != BLANK and frames[0] == last
                key = text + letters[is_repeat:], frames[-1]
                total, first_path = grown.get(key) or (0.0, path + frames)
                grown[key] = total + so_far * chance, first_path
        beam = _likeliest(grown, width) if len(choices) > 1 else grown
    return {
        text: (chance, path[:-1]) for (text, _), (chance, path) in _likeliest(beam, width).items()
    }


def _steps(chances: np.ndarray) -> Iterator[list[_Choice]]:
    """The choices at each doubtful frame. A run of frames that leave no choice is one step."""
    options: list[list[tuple[int, float]]] = [[] for _ in chances]
    likely = chances >= _FAINT
    likely[np.arange(len(chances)), chances.argmax(1)] = True
    places = np.flatnonzero(likely)
    for place, chance in zip(places.tolist(), chances.take(places).tolist(), strict=True):
        frame, i = divmod(place, chances.shape[1])
        options[frame].append((i, chance))
    options.append([(BLANK, 1.0)])  # A last blank gathers all the paths of each text.
    for count, run in groupby(options, len):
        if count == 1:
            certain = [only for [only] in run]
            path = tuple([i for i, _ in certain])
            yield [_Choice(path, spelt(path), prod([chance for i, chance in certain if i]))]
        else:
            for frame_options in run:
                yield [_Choice((i,), (i,) if i else (), chance) for i, chance in frame_options]


def _likeliest(beam: _Beam, width: int) -> _Beam:
    ranked = sorted(beam.items(), key=itemgetter(1), reverse=True)[:width]
    least = ranked[0][1][0] * _HOPELESS
    return {key: entry for key, entry in ranked if entry[0] >= least}


def spelt(path: Iterable[int]) -> Classes:
    """The letters that are left of a class for each frame, once repeats and blanks are dropped."""
    return tuple([i for i, _ in groupby(path) if i != BLANK])


def best_paths(chances: np.ndarray, texts: Sequence[Classes]) -> tuple[np.ndarray, np.ndarray]:
    """Each text's chance over all of its paths, and a class for every frame on the likeliest."""
    # A text's states are its letters with blanks between and around them, after two of padding.
    rows, ends = np.arange(len(texts)), np.array([2 * len(text) + 2 for text in texts])
    states = np.zeros((len(texts), ends.max() + 1), int)
    for row, text in zip(states, texts, strict=True):
        row[3 : 2 * len(text) + 3 : 2] = text
    may_skip = (states[:, 2:] != 0) & (states[:, 2:] != states[:, :-2])
    reached = np.zeros((len(chances) + 1, *states.shape))
    reached[0, :, 2] = 1
    for frame, (before, now) in zip(chances, pairwise(reached), strict=True):
        arriving = before[:, 2:] + before[:, 1:-1] + before[:, :-2] * may_skip
        now[:, 2:] = arriving * frame[states[:, 2:]]
    last_letter, last_blank = reached[-1, rows, ends - 1], reached[-1, rows, ends]
    state, paths = ends - (last_letter > last_blank), []
    for before in reached[-2::-1]:
        paths.append(states[rows, state])
        ways = [before[rows, state - step] for step in range(3)]
        ways[2] = ways[2] * may_skip[rows, state - 2]
        state = state - np.argmax(ways, 0)
    return last_letter + last_blank, np.transpose(paths[::-1])


def firing_frames(path: np.ndarray) -> np.ndarray:
    """Where a class for each frame starts a new letter."""
    return np.flatnonzero((path != 0) & (path != np.concatenate(([0], path[:-1]))))


def best_tokens(frames: Frames, alphabet: Alphabet) -> list[list[Token]]:
    """For each line, the words that the path spells."""
    fires = firing_frames(frames.path)
    classes = frames.path[fires]
    doubts = np.log(_agreement(frames, fires, classes).clip(1e-6, 1))
    text, at = alphabet.decode(classes.tolist()), fires.tolist()
    words = list(_WORD.finditer(text))
    bounds = [frame for word in words for frame in (at[word.start() - 1], at[word.end()] + 1)]
    chances = np.exp(np.add.reduceat(doubts, bounds)[::2]).tolist() if words else []
    lines: list[list[Token]] = [[] for _ in frames.lines]
    for word, chance, start, end in zip(words, chances, bounds[::2], bounds[1::2], strict=True):
        first, last = at[word.start()], at[word.end() - 1]
        lines[frames.line_at(first)].append(Token(word[0], chance, start, first, last, end))
    return lines


def _agreement(frames: Frames, fires: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """How far each frame agrees with the path, whose letters `classes` begin at `fires`.

    Doubt about when a letter fires is no doubt about the text. So the blank and the letters on
    either side all count as agreeing, and a letter is as sure as it is over neighbouring frames.
    """
    chances, rows = frames.chances, np.arange(len(frames.path))
    latest = np.searchsorted(fires, rows, "right") - 1
    before, after = classes.take(latest, mode="clip"), classes.take(latest + 1, mode="clip")
    earlier = classes.take(latest - (frames.path != BLANK), mode="clip")
    agreeing = chances[:, BLANK] + chances[rows, before] + chances[rows, after] * (after != before)
    agreeing += chances[rows, earlier] * ((earlier != before) & (earlier != after))
    absent = (1 - chances[fires + _NEIGHBOURS, classes]).prod(0)
    agreeing[fires] = np.minimum(agreeing[fires], 1 - absent)
    return agreeing.astype(float)
