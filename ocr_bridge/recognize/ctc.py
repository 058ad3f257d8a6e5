"""Decodes the recogniser's output: `chances` is (frames, classes), and class 0 is the blank."""

from dataclasses import dataclass

import numpy as np

from ocr_bridge.recognize.alphabet import Alphabet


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


def best_tokens(chances: np.ndarray, alphabet: Alphabet) -> list[Token]:
    """The likeliest class of each frame, with repeats and blanks dropped, split at spaces."""
    frames = np.arange(len(chances))
    best = chances.argmax(1)
    fires = np.flatnonzero((best != 0) & (best != np.concatenate(([0], best[:-1]))))
    if not len(fires):
        return []
    classes = best[fires]

    # Doubt about when a letter fires is no doubt about the text. So the blank and the letters on
    # either side all count as agreeing, and a letter is as sure as it is over neighbouring frames.
    latest = np.searchsorted(fires, frames, "right") - 1
    before, after = classes[latest.clip(0)], classes[(latest + 1).clip(max=len(fires) - 1)]
    earlier = classes[(latest - (best != 0)).clip(0)]
    agreeing = chances[:, 0] + chances[frames, before] + chances[frames, after] * (after != before)
    agreeing += chances[frames, earlier] * ((earlier != before) & (earlier != after))
    padded = np.pad(chances[:, classes], ((1, 1), (0, 0)))
    letters = np.arange(len(fires))
    absent = np.prod([1 - padded[fires + shift, letters] for shift in range(3)], axis=0)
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
