"""Decodes the recogniser's output: `chances` is (frames, classes), and class 0 is the blank."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from ocr_bridge.recognize.alphabet import Alphabet

Classes = tuple[int, ...]
Readings = dict[Classes, tuple[float, Classes]]
_NEIGHBOURS = np.array([[-1], [0], [1]])
_FAINT = 0.01  # a class less likely than this is not tried
_HOPELESS = 0.001  # nor is a text that is this much less likely than the best


@dataclass(frozen=True, slots=True)
class Token:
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


def softmax(logits: np.ndarray) -> np.ndarray:
    """In place. Chances are kept from falling so low that arithmetic on them becomes slow."""
    logits -= logits.max(-1, keepdims=True)
    chances = np.exp(np.maximum(logits, -40, out=logits), out=logits)
    chances *= 1 / chances.sum(-1, keepdims=True)
    return chances


def alternatives(chances: np.ndarray, width: int = 12) -> Readings:
    """The likeliest texts first, by beam search, each with its chance and every frame's class."""
    options: list[list[tuple[int, float]]] = [[] for _ in chances]
    likely = chances >= _FAINT
    likely[np.arange(len(chances)), chances.argmax(1)] = True
    frames, classes = np.divmod(np.flatnonzero(likely), chances.shape[1])
    for frame, i, chance in zip(
        frames.tolist(), classes.tolist(), chances[frames, classes].tolist(), strict=True
    ):
        options[frame].append((i, chance))
    # Most frames are plainly blank, and a run of them is taken in one step.
    steps: list[tuple[list[tuple[int, float]], int]] = []
    for is_blank, run in groupby(options, lambda choices: choices[-1][0] == 0):
        alike = list(run)
        steps += [([(0, 1.0)], len(alike))] if is_blank else [(choices, 1) for choices in alike]
    beam: dict[tuple[Classes, int], tuple[float, Classes]] = {((), 0): (1.0, ())}
    for choices, count in [*steps, ([(0, 1.0)], 0)]:  # a last blank gathers the paths of each text
        grown: dict[tuple[Classes, int], tuple[float, Classes]] = {}
        for (text, last), (so_far, path) in beam.items():
            for i, chance in choices:
                key = (*text, i) if i and i != last else text, i
                total, first_path = grown.get(key) or (0.0, path + (i,) * count)
                grown[key] = total + so_far * chance, first_path
        beam = grown
        if len(choices) > 1 or not count:
            ranked = sorted(grown.items(), key=lambda item: item[1][0], reverse=True)[:width]
            least = ranked[0][1][0] * _HOPELESS
            beam = {key: entry for key, entry in ranked if entry[0] >= least}
    return {text: entry for (text, _), entry in beam.items()}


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


def tokens_along(best: np.ndarray, chances: np.ndarray, alphabet: Alphabet) -> list[Token]:
    """The words that a class for each frame spells, once repeats and blanks are dropped."""
    frames = np.arange(len(chances))
    fires = firing_frames(best)
    if not len(fires):
        return []
    classes = best[fires]

    # Doubt about when a letter fires is no doubt about the text. So the blank and the letters on
    # either side all count as agreeing, and a letter is as sure as it is over neighbouring frames.
    latest = np.searchsorted(fires, frames, "right") - 1
    before, after = classes.take(latest, mode="clip"), classes.take(latest + 1, mode="clip")
    earlier = classes.take(latest - (best != 0), mode="clip")
    agreeing = chances[:, 0] + chances[frames, before] + chances[frames, after] * (after != before)
    agreeing += chances[frames, earlier] * ((earlier != before) & (earlier != after))
    around = fires + _NEIGHBOURS
    inside = (around >= 0) & (around < len(chances))
    absent = (1 - chances[around * inside, classes] * inside).prod(0)
    agreeing[fires] = np.minimum(agreeing[fires], 1 - absent)
    doubt = np.concatenate(([0], np.log(agreeing.clip(1e-6, 1).astype(float)).cumsum()))

    text, at, tokens, i = alphabet.decode(classes.tolist()), fires.tolist(), [], 0
    for word in text.split(" "):
        j = i + len(word)
        if word:
            start, end = at[i - 1] if i else 0, at[j] + 1 if j < len(at) else len(chances)
            chance = float(np.exp(doubt[end] - doubt[start]))
            tokens.append(Token(word, chance, start, at[i], at[j - 1], end))
        i = j + 1
    return tokens


def best_tokens(chances: np.ndarray, alphabet: Alphabet) -> list[Token]:
    """The words that each frame's likeliest class spells."""
    return tokens_along(chances.argmax(1), chances, alphabet)
