"""Decodes the recogniser's output: `chances` is (frames, classes), and class 0 is the blank."""

from dataclasses import dataclass

import numpy as np

from ocr_bridge.recognize.alphabet import Alphabet

Classes = tuple[int, ...]
_NEIGHBOURS = np.array([[-1], [0], [1]])
_FAINT = 0.01  # a class less likely than this is not tried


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
    chances = np.exp(logits - logits.max(-1, keepdims=True))
    chances /= chances.sum(-1, keepdims=True)
    return chances


def alternatives(chances: np.ndarray, width: int = 12) -> dict[Classes, tuple[float, Classes]]:
    """The likeliest texts, by beam search. Each has its chance, and a class for every frame."""
    options: list[list[tuple[int, float]]] = [[] for _ in chances]
    frames, classes = np.nonzero(chances >= np.minimum(_FAINT, chances.max(1, keepdims=True)))
    for frame, i, chance in zip(
        frames.tolist(), classes.tolist(), chances[frames, classes].tolist(), strict=True
    ):
        options[frame].append((i, chance))
    beam: dict[tuple[Classes, int], tuple[float, Classes]] = {((), 0): (1.0, ())}
    for choices in [*options, [(0, 1.0)]]:  # a last blank gathers the paths of each text
        grown: dict[tuple[Classes, int], tuple[float, Classes]] = {}
        for (text, last), (so_far, path) in beam.items():
            for i, chance in choices:
                key = (*text, i) if i not in (0, last) else text, i
                total, first_path = grown.get(key, (0.0, (*path, i)))
                grown[key] = total + so_far * chance, first_path
        beam = dict(sorted(grown.items(), key=lambda item: -item[1][0])[:width])
    return {text: (chance, path[:-1]) for (text, _), (chance, path) in beam.items()}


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
