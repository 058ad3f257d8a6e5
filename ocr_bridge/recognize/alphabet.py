"""Characters and the network's classes. Class 0 is CTC's blank; character `i` is class `i + 1`."""

import string
from collections.abc import Iterable

from ocr_bridge.languages import LANGUAGES, both_cases

BLANK = 0
# Stands for any letter that the model cannot write. A word with one is always doubtful.
UNKNOWN = "\ufffd"
_ACCENTED = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿœšž"
LATIN = (
    f"{UNKNOWN} {string.digits}{string.ascii_letters}{string.punctuation}"
    f"{_ACCENTED}{_ACCENTED.upper()}ß€£¥¢§©®°±×÷µ«»¿¡•™½¼¾—☐☑"
)
_LETTERS = "№ªº·" + "".join(map(both_cases, LANGUAGES))
RARE_SIGNS = "⁰¹²³⁴⁵⁶⁷⁸⁹₹₽₺₴₸₫‰≤≥≠≈→←✓†"
# The Western characters keep their places, so that the two recognisers' classes agree.
MULTILINGUAL = "".join(dict.fromkeys(LATIN + _LETTERS + RARE_SIGNS))
# Typographic forms are read as the characters that people type, and search, for them.
_TYPED_AS = dict(zip("‘’“”„–−☒✔●▪₂₃₄", '\'\'"""--☑✓••234', strict=True))


class Alphabet:
    def __init__(self, characters: str) -> None:
        self.characters = characters
        self.classes = {character: i for i, character in enumerate(characters, 1)}
        typed = {form: self.classes[c] for form, c in _TYPED_AS.items() if c in self.classes}
        self._codes = typed | self.classes
        self._by_class = " " + characters

    def __len__(self) -> int:
        """The number of classes, the blank included."""
        return len(self.characters) + 1

    @property
    def space(self) -> int:
        return self.classes[" "]

    def encode(self, text: str) -> list[int]:
        return [self._codes.get(character) or self.classes[UNKNOWN] for character in text]

    def decode(self, classes: Iterable[int]) -> str:
        return "".join([self._by_class[i] for i in classes])

    def case_pairs(self) -> list[tuple[int, int]]:
        """The lower-case and the upper-case class of each letter that has both."""
        return [
            (lower, self.classes[character.upper()])
            for character, lower in self.classes.items()
            if character.islower() and character.upper() in self.classes
        ]
