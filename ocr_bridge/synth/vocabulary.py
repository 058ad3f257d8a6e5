"""Words of any language that the model learns: common ones, rare ones and made-up ones."""

import unicodedata
from functools import cache
from random import Random

from ocr_bridge.languages import LANGUAGES, in_capitals
from ocr_bridge.model_folder import ModelFolder

# Letters of the three scripts that no language here uses. The model learns to call them unknown.
_UNTAUGHT_LETTERS = {
    "a": "ɓɓɗɗɖƒɛɛɔɔƙƙƴʋʒɣṣḥṭḍṇṃṛẓḳḷṯḏǎǐǒǔǚōōĕĭŏṅǧǩǯȟẁẅḃḟṡſſſ",
    "а": "ѣѳѵѫѧӕӡҕҙҡҫӑӗӳӝӟӥӵӹӱҥҩҧҽ",
    "α": "ἀἁἄἐἑἡἦἰἱὁὄὑὡὰὲὴὶὸὺᾶῆῖῦῶᾳῃῷϝϙ",
}
# The letters that some of them pass for, where Unicode does not say.
_PASSES_FOR = dict(zip("ſɓɗɖƒɛɔƙƴʋʒɣѣѳҕҙҡҫ", "sbddfeokyvzyьогзкс", strict=True))
_PLAIN_LETTERS = "абвгдежзиклмнопрстуфхцчшыьюяαβγδεηικλμνοπρστυχω"


@cache
def words_of(code: str) -> list[str]:
    return ModelFolder.open().words_of(LANGUAGES[code].stand_in or code)


@cache
def _words_with(code: str, letter: str) -> list[str]:
    return [word for word in words_of(code) if letter in word]


def common_word(rng: Random, words: list[str]) -> str:
    """Zipf's law for half of the words; the rest lean towards the long tail."""
    rank = len(words) ** rng.random() if rng.random() < 0.5 else len(words) * rng.random() ** 4
    return words[max(int(rank) - 1, 0)]


def word_in(rng: Random, code: str) -> str:
    language, words, luck = LANGUAGES[code], words_of(code), rng.random()
    if luck < 0.12:  # The model must read what is there, and not only what is likely.
        return rng.choice(words)[: rng.randint(1, 5)] + rng.choice(words)[-rng.randint(1, 5) :]
    if language.stand_in and luck < 0.6:
        own = sorted(set(language.letters) - set(LANGUAGES[language.stand_in].letters))
        return respelt(rng, common_word(rng, words), rng.choice(own))
    if luck < 0.27 and (marked := [c for c in language.letters if not c.isascii()]):
        letter = rng.choice(marked)  # Each gets the same practice, however rare it is in prose.
        having = _words_with(code, letter)
        if rng.random() < len(having) / 30:
            return rng.choice(having)
        return respelt(rng, rng.choice(words), letter)
    if luck > 0.992:
        return untaught_word(rng, code)
    return common_word(rng, words)


def untaught_word(rng: Random, code: str) -> str:
    """A few letters of a word, with one among them that is not in the model's alphabet."""
    letter = rng.choice(_UNTAUGHT_LETTERS[LANGUAGES[code].letters[0]])
    having = _words_with(code, _plain(letter)) or words_of(code)
    word = respelt(rng, rng.choice(having), letter)
    word = word[max(word.index(letter) - rng.randint(0, 4), 0) :][: rng.randint(5, 7)]
    return word.capitalize() if rng.random() < 0.25 else word


def drill_word(rng: Random, code: str) -> str:
    """A few letters around one of the language's marked letters, and often more of those."""
    marked = marked_letters(code)
    letter, luck = rng.choice(marked), rng.random()
    if code in ("az", "tr") and rng.random() < 0.25:  # Their i has a mark only as a capital.
        letter, luck = "i", 0.4 * luck
    having = _words_with(code, letter)
    word = rng.choice(having) if having else respelt(rng, rng.choice(words_of(code)), letter)
    if luck < 0.3:
        start = word.index(letter)
        return in_capitals(letter, code) + word[start + 1 : start + 5]
    word = word[max(word.index(letter) - rng.randint(1, 4), 0) :][: rng.randint(5, 7)]
    for _ in range(2 * (luck > 0.65)):
        word = respelt(rng, word, rng.choice(marked))
    return word


def look_alike_word(rng: Random) -> str:
    """An English word with "rn" or "m", which tight type makes nearly the same."""
    word = common_word(rng, _words_with("en", rng.choice(("rn", "rn", "rn", "om"))))
    return word.capitalize() if rng.random() < 0.4 else word


@cache
def marked_letters(code: str) -> list[str]:
    """Those beyond its script's plain alphabet. The ones that few languages share come twice."""
    marked = [c for c in LANGUAGES[code].letters if not (c.isascii() or c in _PLAIN_LETTERS)]
    return marked + [c for c in marked if sum(c in each.letters for each in LANGUAGES.values()) < 5]


def respelt(rng: Random, word: str, letter: str) -> str:
    """With `letter` in the place of its plain form, or else of any letter."""
    places = [i for i, c in enumerate(word) if c == _plain(letter)]
    i = rng.choice(places if places and rng.random() < 0.7 else range(len(word)))
    return word[:i] + letter + word[i + 1 :]


def _plain(letter: str) -> str:
    return _PASSES_FOR.get(letter) or unicodedata.normalize("NFD", letter)[0]
