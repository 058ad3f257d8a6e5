"""Letters that Latin, Cyrillic and Greek draw alike.

A word with one from the wrong script looks right, and no search will ever find it.
"""

from collections import Counter
from itertools import groupby

import numpy as np

from ocr_bridge.recognize.alphabet import Alphabet
from ocr_bridge.recognize.ctc import firing_frames
from ocr_bridge.recognize.frames import Frames
from ocr_bridge.scripts import script_of_character

_GROUPS = (
    "AАΑ BВΒ CС EЕΕ HНΗ IІΙ JЈ KКΚ MМΜ NΝ OОΟ PРΡ SЅ TТΤ XХΧ YΥ ZΖ ÄӒ ËЁ ÏЇΪ ÖӦ ГΓ ПΠ ФΦ "
    "aа cс eе iі jј oоο pр sѕ vν xх yу äӓ ëё ïї öӧ"
)
# Votes for a word's script. A letter that has no twin casts one.
_TWIN_VOTE, _LINE_VOTE = 0.25, 0.2
# Some orthographies do mix scripts, so what the network has learnt to be sure of stands.
_LEAST_DOUBT = 0.002


def latin_twin(character: str) -> str:
    """The first letter of its group, which is the Latin one if there is one, or else itself."""
    return _group_of(character)[0]


def twin_in(script: str, character: str) -> str:
    """The letter of this script that looks the same, or else itself."""
    twins = (twin for twin in _group_of(character) if script_of_character(twin) == script)
    return next(twins, character)


def _group_of(character: str) -> str:
    return next((group for group in _GROUPS.split() if character in group), character)


class Twins:
    def __init__(self, alphabet: Alphabet) -> None:
        known = ([c for c in group if c in alphabet.classes] for group in _GROUPS.split())
        groups = [{script_of_character(c): alphabet.classes[c] for c in group} for group in known]
        self._groups = {i: group for group in groups if len(group) > 1 for i in group.values()}
        self._characters = " " + alphabet.characters
        self._is_latin = np.array(
            [script_of_character(c) in ("", "Latn") for c in self._characters]
        )

    def settle(self, frames: Frames) -> None:
        """Give each letter's chance to its twin in the script of the letters around it."""
        for line in frames.lines_with(~self._is_latin[frames.path]) if self._groups else ():
            self._settle_line(frames.chances[line], frames.path[line])
            frames.update_path(line)

    def _settle_line(self, chances: np.ndarray, path: np.ndarray) -> None:
        fires = firing_frames(path).tolist()
        runs = [
            list(run)
            for in_word, run in groupby(fires, lambda f: bool(self._script(path[f])))
            if in_word
        ]
        plain = [
            Counter(self._script(path[f]) for f in run if path[f] not in self._groups)
            for run in runs
        ]
        line = sum(plain, Counter[str]())
        for run, letters in zip(runs, plain, strict=True):
            votes = {s: letters[s] + _LINE_VOTE * count / line.total() for s, count in line.items()}
            for frame in run:
                for script, i in self._groups.get(path[frame], {}).items():
                    votes[script] = votes.get(script, 0) + _TWIN_VOTE * chances[frame, i]
            script = max(votes, key=votes.__getitem__)
            for frame in run:
                self._merge(chances[max(frame - 1, 0) : frame + 4], path[frame], script)

    def without_twins(self, text: str) -> str:
        return "".join(c for c in text if self._characters.index(c) not in self._groups)

    def write_in(self, frames: Frames, script: str, insist: bool) -> None:
        """A line made only of twins could be in any script, so it takes this one.

        Without `insist`, letters that the network is sure of stay as they are.
        """
        others = (
            frames.lines_with(~self._is_latin[frames.path]) if script == "Latn" else frames.lines
        )
        for line in others if self._groups else ():
            chances, path = frames.chances[line], frames.path[line]
            fires = [frame for frame in firing_frames(path).tolist() if self._script(path[frame])]
            if all(script in self._groups.get(path[frame], ()) for frame in fires):
                for frame in fires:
                    self._merge(chances[max(frame - 1, 0) : frame + 4], path[frame], script, insist)
                frames.update_path(line)

    def _merge(self, frames: np.ndarray, letter: int, script: str, insist: bool = False) -> None:
        group = self._groups.get(letter, {})
        if script in group and (insist or frames[:, group[script]].max() >= _LEAST_DOUBT):
            together = frames[:, list(group.values())].sum(1)
            frames[:, list(group.values())] = 0
            frames[:, group[script]] = together

    def _script(self, letter: int) -> str:
        return script_of_character(self._characters[letter])
