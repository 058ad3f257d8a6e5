"""Made-up text in every language that the model learns."""

from collections.abc import Sequence
from random import Random

from ocr_bridge.languages import LANGUAGES, in_capitals
from ocr_bridge.synth.notation import notation
from ocr_bridge.synth.text import FOREIGN_SHARE, Writer
from ocr_bridge.synth.vocabulary import (
    drill_word,
    look_alike_word,
    marked_letters,
    untaught_word,
    word_in,
)

# Practice goes by how many people write a language and how many new letters it has. Others get 1.
PRACTICE = {
    "el": 17, "ru": 15, "vi": 12, "cs": 5, "pl": 5, "uk": 5, "de": 4, "fr": 4, "tr": 4, "en": 4,
    "hu": 3, "ro": 3, "sk": 3, "bg": 3, "sr": 3, "lt": 2.5, "lv": 2.5, "kk": 2, "be": 2, "mk": 2,
    "kv": 2, "hr": 2, "pt": 2, "es": 2, "da": 2, "is": 2, "sv": 1.5, "it": 1.5,
}  # fmt: skip


class MultilingualWriter(Writer):
    """Writes in any language of `LANGUAGES`, with names and terms from `guests` among its words."""

    foreign_lists = ()

    def __init__(
        self,
        rng: Random,
        language: str,
        guests: Sequence[str] = (),
        vocabulary: Sequence[str] = (),
        foreign: float = 0.0,
    ) -> None:
        super().__init__(rng, vocabulary, foreign)
        self.language, self.guests = language, guests

    def word(self) -> str:
        rng, luck = self.rng, self.rng.random()
        if self.vocabulary and rng.random() < 0.5:
            return rng.choice(self.vocabulary)
        if self.guests and luck < 0.07:
            guest = word_in(rng, rng.choice(self.guests))
            return guest.capitalize() if luck < 0.045 else guest
        if luck > 0.996:
            return self.repeats()
        if luck > 0.99:
            return rng.choice("-----——!!?;:*%")
        if luck > 0.98:
            return self.fill(rng.choice(("№ N", "№N", "N.º", "Nª", "N-{word}", "«{word}»", "—")))
        word = word_in(rng, self.language)
        if self.language in ("de", "da", "nl", "sv", "nb", "fi") and luck > 0.88:
            word += word_in(rng, self.language)
        if self.language == "de" and len(word) > 4 and rng.random() < 0.45:
            return word.capitalize()
        if self.language in ("fr", "it", "ca") and word[0] in "aeiouéêîœ" and luck > 0.7:
            return rng.choice(("l", "l", "L", "d", "qu", "n", "s")) + rng.choice("'’") + word
        return word.replace("ll", "l·l") if self.language == "ca" and luck > 0.8 else word

    def name(self) -> str:
        word = word_in(self.rng, self.language)
        return in_capitals(word[0], self.language) + word[1:]


class DrillWriter(MultilingualWriter):
    """Writes only marked letters and look-alikes, which come too seldom in prose to be learnt."""

    def __init__(self, rng: Random) -> None:
        weights = [len(marked_letters(c)) ** 0.8 * PRACTICE.get(c, 1) ** 0.5 for c in LANGUAGES]
        [language] = rng.choices(list(LANGUAGES), weights)
        if rng.random() < 0.35:  # These have the finest differences: rn and m, ő and ó, İ and i.
            language = rng.choice(("en", "hu", "hu", "tr"))
        super().__init__(rng, language)

    def word(self) -> str:
        if self.language == "en":
            return look_alike_word(self.rng)
        return drill_word(self.rng, self.language)

    def prose(self, count: int) -> str:
        return " ".join(self.word() for _ in range(count + 4))


class UntaughtWriter(MultilingualWriter):
    """Writes letters that the model must call unknown, among the plain ones that they resemble."""

    def __init__(self, rng: Random) -> None:
        language = rng.choice(("en", "en", "fr", "id", "sw", "it", "de", "ru", "el"))
        super().__init__(rng, language)

    def word(self) -> str:
        return (untaught_word if self.rng.random() < 0.55 else word_in)(self.rng, self.language)


class NotationWriter(MultilingualWriter):
    """Writes signs, codes and numerals, with a few words between them to show the type's size."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng, rng.choice(("en", "en", "en", "en", "de", "fr", "ru", "tr")))

    def prose(self, count: int) -> str:
        rng = self.rng
        return " ".join(
            notation(self) if rng.random() < 0.7 else self.word()[:7] for _ in range(count + 2)
        )


def any_writer(rng: Random, practice: dict[str, float] = PRACTICE) -> MultilingualWriter:
    language, *guests = rng.choices(list(LANGUAGES), [practice.get(c, 1) for c in LANGUAGES], k=4)
    guests = [*guests, "en"] if rng.random() < 0.5 else []
    return MultilingualWriter(rng, language, guests, foreign=FOREIGN_SHARE / 2)
