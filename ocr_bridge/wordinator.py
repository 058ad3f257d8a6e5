"""Turns what the recogniser saw on a line into words with boxes.

Confident words are kept and noise is dropped. In between, the other readings that the network finds
plausible, merges and splits among them, are weighed against the lexicon of the page's
language.
"""

import copy
import math
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

import numpy as np

from ocr_bridge.detect.lines import Line
from ocr_bridge.languages import both_cases, in_small_letters
from ocr_bridge.recognize.alphabet import UNKNOWN, Alphabet
from ocr_bridge.recognize.ctc import (
    Classes,
    Readings,
    Token,
    alternatives,
    best_paths,
    best_tokens,
)
from ocr_bridge.recognize.frames import Frames
from ocr_bridge.recognize.lexicon import Lexicons
from ocr_bridge.recognize.twins import Twins
from ocr_bridge.scripts import script_of

CONFIDENT, ILLEGIBLE = 0.97, 0.9
BEAM, THOROUGH_BEAM = 6, 12  # readings that the search keeps
# The lexicon's say against the network's, and what it charges, in nats.
WEIGHT = 0.5
UNLISTED_WORD, UNLISTED_LETTER, ODD_CASE, SIGN = 8.0, 1.5, 5.0, 2.0
FOREIGN_LETTER = 4.0  # one that no language of the page uses
RN_HEAD_START = 3.2  # over m, in a word that is commoner with it
COMMONEST_WORD = math.log(100)
# What `is_noise` asks of a line with no letter, with one or two, and with more.
LEAST_EVIDENCE = (1.05, 0.96, 0.8)
# And of a sign that dirt seldom resembles, as it stands alone in a table.
CLEAR_SIGNS, CLEAR_SIGN_EVIDENCE = frozenset("*+=%&?§†✓"), 0.9
PALE = 0.4
PAD = 0.1  # text heights, at each end of a word's box

# The frames of each word that is overruled, and a new class for each of them.
Mended = Iterator[tuple[slice, Classes]]

_LETTERS = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
# No digit, and no script but Latin, Greek and Cyrillic.
_PLAIN_WORD = re.compile(r"[^\d\u0500-\u1dff\u2700-\U0010ffff]*")


class Wordinator:
    def __init__(self, alphabet: Alphabet, lexicons: Lexicons) -> None:
        """Until `for_page` has told the language, the general lexicon is used."""
        self.alphabet, self._lexicons, self._twins = alphabet, lexicons, Twins(alphabet)
        self._languages: list[str] | None = None
        self._lists, self._letters = [lexicons.general], set(alphabet.characters)
        self._script = ""

    def for_page(self, frames: Frames) -> "Wordinator":
        """One that knows the script and the languages of a page, from some of its lines."""
        tokens = chain.from_iterable(best_tokens(frames, self.alphabet))
        legible = (t.text for t in tokens if t.chance > 0.3 and UNKNOWN not in t.text)
        words = _LETTERS.findall(" ".join(legible))
        wordinator = copy.copy(self)
        wordinator._languages = languages = self._lexicons.languages_of(words)
        if languages:
            wordinator._lists = [self._lexicons.ranks(code) for code in languages]
            wordinator._letters = set("".join(map(both_cases, [*languages, "en"])))
        wordinator._script = script_of(self._twins.without_twins("".join(words)))
        return wordinator

    def tokens(self, frames: Frames, thorough: bool = False) -> list[list[Token]]:
        """Each line's. `thorough` also tries the listed words nearest to an illegible one."""
        self._twins.write_in(frames, self._script or "Latn", insist=bool(self._script))
        lines = best_tokens(frames, self.alphabet)
        if self._languages == []:  # No list speaks for this page.
            return lines
        for mend in (partial(self._by_lexicon, thorough=thorough), self._by_look):
            if mended := list(mend(lines, frames)):
                for word, path in mended:
                    frames.path[word] = path
                lines = best_tokens(frames, self.alphabet)
        return lines

    def _by_lexicon(self, lines: list[list[Token]], frames: Frames, thorough: bool) -> Mended:
        for group in self._doubtful_groups(lines, frames):
            word, read = _between_spaces(group), " ".join(token.text for token in group)
            if self._is_unbeatable(read, math.prod(token.chance for token in group)):
                continue
            if path := self._better_reading(frames.chances[word], read, thorough):
                yield word, path

    def _by_look(self, lines: list[list[Token]], frames: Frames) -> Mended:
        for token in chain.from_iterable(lines):
            word = _between_spaces([token])
            if "m" in token.text and (path := self._with_rn(frames.chances[word], token.text)):
                yield word, path

    def _with_rn(self, chances: np.ndarray, read: str) -> Classes:
        """Where an r touches an n, the network is surer of an m than it should be."""
        respelt = (read[:i] + "rn" + read[i + 1 :] for i, c in enumerate(read) if c == "m")
        for text in respelt:
            if not all(map(self.is_listed, _LETTERS.findall(text))):
                continue
            if (saving := self._cost(read) - self._cost(text)) > 0:
                texts = [tuple(self.alphabet.encode(each)) for each in (read, text)]
                (with_m, with_rn), paths = best_paths(chances, texts)
                if with_rn * math.exp(WEIGHT * saving + RN_HEAD_START) > with_m:
                    return tuple(paths[1].tolist())
        return ()

    def _is_unbeatable(self, text: str, chance: float) -> bool:
        """Whether it would win even if all the other chances went to the commonest word."""
        return chance * math.exp(WEIGHT * (COMMONEST_WORD - self._cost(text))) > 1 - chance

    def _better_reading(self, chances: np.ndarray, read: str, thorough: bool) -> Classes:
        """A class for every frame, if the lexicon prefers another text to the one that was read."""
        best, best_text = -math.inf, read
        best_frames: Classes = ()
        readings = alternatives(chances, THOROUGH_BEAM if thorough else BEAM)
        if thorough and max(readings.values())[0] < ILLEGIBLE:
            readings = self._with_nearest_words(chances, readings)
        for classes, (chance, frames) in readings.items():
            log_chance = math.log(chance + 1e-30)
            if log_chance - WEIGHT * COMMONEST_WORD < best:
                break  # Not even the commonest word could win from here.
            text = self.alphabet.decode(classes)
            score = log_chance - WEIGHT * self._cost(text)
            if score > best and self._may_replace(read, text):
                best, best_text, best_frames = score, text, frames
        return best_frames if best_text != read else ()

    def _with_nearest_words(self, chances: np.ndarray, readings: Readings) -> Readings:
        """The beam search only finds words whose every letter the network half saw."""
        texts = list(readings)
        text = self.alphabet.decode(texts[0])
        if word := max(_LETTERS.finditer(text), key=lambda word: len(word[0]), default=None):
            before, after = text[: word.start()], text[word.end() :]
            near = [_cased(near, word[0]) for near in self._lexicons.nearest(word[0].lower())]
            for other in (*near, word[0].lower(), word[0].capitalize()):
                if self.alphabet.classes.keys() >= set(other):
                    texts.append(tuple(self.alphabet.encode(before + other + after)))
        totals, paths = best_paths(chances, texts := list(dict.fromkeys(texts)))
        return {texts[i]: (totals[i], tuple(paths[i].tolist())) for i in np.argsort(-totals)}

    def _may_replace(self, read: str, text: str) -> bool:
        """Only the page's own language has a say on accents and on the script."""
        if not (text.strip() and _PLAIN_WORD.fullmatch(text)):
            return False
        if text.count(" ") < read.count(" ") and not all(
            map(self.is_listed, _LETTERS.findall(text))
        ):
            return False  # One unlisted word costs less than two, which is no reason to join them.
        if text.isascii() and read.replace(UNKNOWN, "").isascii():
            return True
        if self._languages is not None:
            return script_of(text) in (script_of(read), self._script)
        return script_of(text) in (script_of(read), self._script) and _accented(text) == _accented(
            read
        )

    def _doubtful_groups(self, lines: list[list[Token]], frames: Frames) -> list[list[Token]]:
        """Each doubtful word, or several together where the space between is in doubt too."""
        groups: list[list[Token]] = []
        for token in chain.from_iterable(lines):
            if token.chance < CONFIDENT and _may_be_a_word(token):
                touching = groups and groups[-1][-1].end > token.start
                if touching and frames.chances[token.start, self.alphabet.space] < 0.9:
                    groups[-1].append(token)
                else:
                    groups.append([token])
        return [group for group in groups if sum(map(_letters, group)) > 1]

    def is_listed(self, word: str) -> bool:
        return any(in_small_letters(word) in ranks for ranks in self._lists)

    def _cost(self, text: str) -> float:
        """How surprising the text is, by Zipf's law for the words that are listed."""
        cost = SIGN * sum(not c.isalpha() and c not in " .,:-" for c in text)
        for word in _LETTERS.findall(text):
            plain = in_small_letters(word, *(self._languages or [])[:1]).removesuffix("'s")
            rank = min((ranks[plain] for ranks in self._lists if plain in ranks), default=None)
            unlisted = UNLISTED_WORD + UNLISTED_LETTER * len(word)
            cost += unlisted if rank is None else min(math.log(rank + 100), unlisted)
            cost += FOREIGN_LETTER * len(set(word) - self._letters - {"'"})
            cost += ODD_CASE * (not (word.isupper() or word[1:].islower() or len(word) == 1))
        return cost


def _between_spaces(group: Sequence[Token]) -> slice:
    return slice(group[0].start + 1, group[-1].end - 1)


def _cased(word: str, like: str) -> str:
    if 2 * sum(map(str.isupper, like)) > len(like) > 1:
        return word.upper()
    return word.capitalize() if like[0].isupper() else word


def _accented(text: str) -> list[str]:
    """Its Latin letters other than a to z."""
    return [c for c in text if not c.isascii() and script_of(c) == "Latn"]


def is_noise(tokens: Sequence[Token], line: Line) -> bool:
    """Dirt reads as a sign or a letter or two, so the less a line says, the surer it must be.

    A long line is kept however badly it reads: it may be writing that people should label.
    """
    letters = sum(map(_letters, tokens))
    chance = sum(token.chance for token in tokens) / len(tokens)
    is_clear_sign = len(tokens) == 1 and tokens[0].text in CLEAR_SIGNS
    least = CLEAR_SIGN_EVIDENCE if is_clear_sign else LEAST_EVIDENCE[min((letters + 1) // 2, 2)]
    return line.sureness + 0.25 * chance < least


def shows_through(tokens: Sequence[Token], contrast: float) -> bool:
    """The back of a page is pale, and its mirrored letters are in no alphabet.

    `contrast` is the line's, as a share of that of the page's strong print.
    """
    text = "".join(token.text for token in tokens)
    return contrast < PALE and 3 * text.count(UNKNOWN) > len(text)


def _letters(token: Token) -> int:
    return sum(map(str.isalnum, token.text)) + token.text.count(UNKNOWN)


def _may_be_a_word(token: Token) -> bool:
    """Amounts, codes and other scripts are in no lexicon, and are left as they were read."""
    stray = token.text.count(UNKNOWN)
    return 2 * stray < _letters(token) and bool(
        _PLAIN_WORD.fullmatch(token.text.replace(UNKNOWN, ""))
    )


def extents(
    tokens: Sequence[Token], line: Line, start: float, step: float
) -> list[tuple[float, float]]:
    """Where each word begins and ends along its line. Frame 0 begins at `start`, `step` wide.

    The recogniser says between which letters a word ends; the detector's gap there says just where.
    """
    height = line.height
    firsts = [start + (token.first + 0.5) * step for token in tokens]
    lasts = [start + (token.last + 0.5) * step for token in tokens]
    lefts, rights = [max(0.0, firsts[0] - 0.8 * height)], []
    for last, first in zip(lasts, firsts[1:], strict=False):
        gaps = [gap for gap in line.gaps if gap[1] > last and gap[0] < first]
        if gaps:
            right, left = max(gaps, key=lambda gap: min(gap[1], first) - max(gap[0], last))
        else:
            reach = min(0.35 * height, 0.4 * (first - last))
            right, left = last + reach, first - reach
        rights.append(right)
        lefts.append(left)
    rights.append(min(line.length, lasts[-1] + 0.9 * height))
    pad = PAD * height
    return [
        (min(left, first) - pad, max(right, last) + pad)
        for left, right, first, last in zip(lefts, rights, firsts, lasts, strict=True)
    ]
