"""Made-up text with the words, numbers and punctuation of prose, forms and receipts."""

import calendar
import gzip
import re
import string
from collections.abc import Sequence
from functools import cache
from random import Random

from ocr_bridge.model_folder import ModelFolder
from ocr_bridge.synth.fonts import ASSETS
from ocr_bridge.synth.vocabulary import common_word, words_of

SYMBOLS = string.punctuation + "€£¥¢§©®°±×÷µ«»¿¡•™½¼¾—☐☑"
ACCENTED = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿßœšž"
# Letters of scripts that the bundled model must recognise as unknown to it.
FOREIGN = [
    (0x4E00, 0x55FF),  # Han, twice, as the commonest on Latin documents
    (0x4E00, 0x55FF),
    (0x3041, 0x3093),  # Hiragana
    (0xAC00, 0xAFFF),  # Hangul
    (0xFE8D, 0xFEF4),  # Arabic, in its joined forms
    (0x05D0, 0x05EA),  # Hebrew
    (0x0905, 0x0939),  # Devanagari
    (0x0995, 0x09A8),  # Bengali
    (0x0E01, 0x0E2E),  # Thai
    (0x10D0, 0x10F0),  # Georgian
    (0x0561, 0x0586),  # Armenian
]
FOREIGN_SHARE = 0.02  # of the phrases

# In a pattern 9 is a digit, N a number, A a capital, and {name} a call of that Writer method.
AMOUNTS = (
    *["N.99"] * 8, "N.00", "N.00", "0.00", "0.99", "N.90", "N,99", "N,999.99", "N,999", "N,000",
    "N.999,99", "N.9", "0.999", ".99", "N.999", "N,999,999",
)  # fmt: skip
CURRENCIES = (
    *["@"] * 14, *["$@"] * 5, "$ @", "£@", "€@", "@€", "@ €", "RM@", "RM @", "-@", "(@)", "@-",
    "¥@", "@ A", "@A", "-$@", "@ EUR", "USD @", "Rs. @", "+@", "@*",
)  # fmt: skip
DATES = (
    "{d}/{m}/{y}", "{m}/{d}/{y}", "{m}/{d}/{y}", "{d}-{m}-{y}", "{d}.{m}.{y}", "{y}-{m}-{d}",
    "{month} {d}, {y}", "{month} {d}, {y}", "{d} {month} {y}", "{d}-{month}-{y}", "{m}/{d}",
    "{month} {y}", "{weekday}, {month} {d}", "{m}/{y}", "{month}. {d} '99",
)  # fmt: skip
VALUES = (
    *["N"] * 7, "9", "9", "9", "99", "999", "9999", "99999", "99999999", "999999999",
    "9999999999999", "00999", "00009999", "N%", "N.9%", "N.99%", "(N)", "#N", "# N", "N.", "9)",
    "N-N", "9/9", "N/A", "(999) 999-9999", "999-999-9999", "999-9999", "99-9999 9999",
    "+99 999 999999", "999/999-9999", "09:99", "19:99:99", "9:99 PM", "9:99 a.m.", "19:99AM",
    "A-999", "AA999999", "AAA-99-9999", "99A9A99", "A9", "99-A", "(999999-A)", "AA/99/9999",
    "{code}", "{code}", "{code}", "N{unit}", "N {unit}", "N.9 {unit}", "9 x N.99", "9 X", "9x",
    "9 @ N.99", "X", "x", "****9999", "XXXX9999", "9th", "1st", "2nd", "3rd", "N's", "N°C", "±N",
    "<N", "N = N", "A.A.", "A.A.A.", "A&A", "AA", "AAA", "AAA", "AAAA", "A", "A.", "(A)", "II",
    "III", "IV", "-", "--", "-0-", "*", "&", "9/99", "www.{stem}.com", "{stem}@{stem}.com",
    "{stem}.{stem}@{stem}.org", "https://{stem}.net/{code}", "{stem}_{stem}.pdf",
    "{stem}.org/{stem}?id=N", "{name}", "{name}", "A. {name}", "A. A. {name}", "A.A. {name}",
    "{name} A. {name}", "Mr. {name}", "Dr. {name}", "{name}, AA 99999", "N {name} St.",
    "{name} & {name}, Inc.", "P.O. Box N", "{name}, {name}", "{name}/{name}", "☐ {name}", "☑ Yes",
    "☐ No", "☐ {term}", "☒ {name}", "☐", "☒", "☐ {term} ☐ {term}", "c/o", "N/", "N-", "-N", "(N",
    "N)", "Mc{name}", "9:", "N,", "N/", "/N", "N'", 'N"', "'99", "N¢", "N's", "0%", "cc:", "vs.",
    "N/N/", "{repeats}", "{repeats}", "{repeats}", "-N-", "AA999",
    "N{unit}", "N0{unit}", "({unit}/{unit})",
)  # fmt: skip
STREETS = {
    "cs": "@ ulice, nám. @", "da": "@vej, @gade", "de": "@straße, @ Straße, @-Straße, @weg, @gasse",
    "en": "@ Street, @ Road, @ Lane", "es": "Calle @, Plaza @", "fr": "rue @, avenue @, place @",
    "it": "Via @, Piazza @", "nl": "@straat, @weg", "pl": "ul. @", "ru": "ул. @", "sv": "@gatan",
}  # fmt: skip
WRAPPERS = (
    *["@,"] * 22, *["@."] * 16, *["@:"] * 5, "@;", "@?", "@!", "(@)", "(@)", "(@", "@)", "(@", "@)",
    '"@"', '"@', '@"', "“@”", "‘@’", "@'s", "@’s", "@(s)", "@-", "@/", "@).", "@),", "[@]", "*@",
    "@*", "@ -", "@ –", "@ &", "@...", '@."', "• @", "„@“", "«@»", "@ :", "@ ;", '"@', '@"', "@.",
    "@,", "@:", "@/",
)  # fmt: skip


@cache
def word_lists() -> dict[str, list[str]]:
    """Each language's words, commonest first, and under "business" those of forms and receipts."""
    rows = gzip.decompress((ASSETS / "words.txt.gz").read_bytes()).decode().splitlines()
    lists = {language: words for language, *words in map(str.split, rows)}
    lists["business"] = (ASSETS / "business.txt").read_text("utf-8").split()
    lists["names"] = [word for word in lists["en"] if word.istitle()]
    # Each accented letter is as likely as any other here, however rare it is in running text.
    marked = [word for words in lists.values() for word in words if not word.isascii()]
    having = [[word for word in marked if letter in word] for letter in ACCENTED]
    lists["accented"] = [word for words in having if words for word in (words * 40)[:120]]
    return lists


class Writer:
    """Writes in one language. Half of its words come from `vocabulary`, if there is one."""

    foreign_lists: tuple[str, ...] = ("ru", "ru", "el")

    def __init__(self, rng: Random, vocabulary: Sequence[str] = (), foreign: float = 0.0) -> None:
        self.rng, self.vocabulary, self.lists = rng, vocabulary, word_lists()
        others = ("de", "de", "fr", "fr", "es", "it", "pt", "nl", "sv")
        self.language = "en" if rng.random() < 0.8 else rng.choice(others)
        self.foreign = foreign

    def word(self) -> str:
        rng = self.rng
        if self.vocabulary and rng.random() < 0.5:
            return rng.choice(self.vocabulary)
        if rng.random() < 0.025:
            return self._odd_word()
        if self.language != "en" and rng.random() < 0.12:
            return rng.choice(self.lists["accented"])
        word = common_word(rng, self.lists[self.language])
        if self.language in ("fr", "it") and word[0] in "aeiouéêî" and rng.random() < 0.3:
            return rng.choice(("l", "l", "L", "d", "qu", "n", "s")) + rng.choice("'’") + word
        return word

    def _odd_word(self) -> str:
        """No dictionary's word, so that the model reads what is there and not what is likely."""
        rng = self.rng
        letters = list(self.stem()[: rng.randint(1, 5)] + self.stem()[-rng.randint(1, 4) :])
        pool = rng.choice(
            (string.ascii_lowercase, string.ascii_lowercase, ACCENTED, SYMBOLS, SYMBOLS)
        )
        letters[rng.choice((0, -1, rng.randrange(len(letters))))] = rng.choice(pool)
        return rng.choice(SYMBOLS) if rng.random() < 0.2 else "".join(letters)

    def stem(self) -> str:
        return self.rng.choice(self.lists["en"]).lower()

    def name(self) -> str:
        return self.rng.choice(self.lists["names"])

    def street(self, name: str) -> str:
        return self.rng.choice(STREETS.get(self.language, "@").split(", ")).replace("@", name)

    def term(self) -> str:
        if self.language == "en" and self.rng.random() < 0.35:
            return self.rng.choice(self.lists["business"])
        return self.word()

    def unit(self) -> str:
        units = "mm cm mg g kg ml ML L oz OZ lb lbs pcs PCS % ft in. x M K G EA pk"
        return self.rng.choice(units.split())

    def code(self) -> str:
        pool = string.ascii_uppercase + string.digits * 3 + "-/." * 2
        pool += string.ascii_lowercase * (self.rng.random() < 0.25)
        return "".join(self.rng.choices(pool, k=self.rng.randint(3, 12)))

    def repeats(self) -> str:
        """Runs of one character, as in a passport's machine-readable zone or a padded number."""
        rng = self.rng
        filler = rng.choice("<<<<<<<<0001>*X.-=9")
        parts = [
            rng.choice((self.stem().upper(), self.code())) + filler * rng.choice((1, 2, 2, 3))
            for _ in range(rng.randint(0, 2))
        ]
        if filler == "<" and rng.random() < 0.6:  # The document's type, and then its country.
            parts.insert(0, rng.choice("PPPPIVAC") + self.fill("<AAA"))
        run = filler * rng.randint(2, 30 if filler == "<" else 12)
        return ("".join(parts)[:20] + run)[:34] + self.fill("9") * rng.randint(0, 1)

    def fill(self, pattern: str) -> str:
        def part(match: re.Match[str]) -> str:
            if match[1]:
                return getattr(self, match[1])()
            if match[0] == "N":
                return str(int(10 ** (3.2 * self.rng.random() ** 1.3)))
            return self.rng.choice(string.digits if match[0] == "9" else string.ascii_uppercase)

        return re.sub(r"\{(\w+)\}|9|N(?![o/])|A(?!M)", part, pattern)

    def amount(self) -> str:
        choice = self.rng.choice
        return self.fill(choice(CURRENCIES).replace("@", choice(AMOUNTS)))

    def date(self) -> str:
        rng = self.rng
        digits, year = rng.choice((1, 2, 2)), str(rng.randint(1950, 2039))
        date = rng.choice(DATES).replace("99", year[2:])
        return date.format(
            d=str(rng.randint(1, 31)).zfill(digits),
            m=str(rng.randint(1, 12)).zfill(digits),
            y=year[rng.choice((0, 2)) :],
            month=calendar.month_name[rng.randint(1, 12)][: rng.choice((3, 9))],
            weekday=calendar.day_name[rng.randrange(7)][: rng.choice((3, 9))],
        )

    def value(self) -> str:
        luck = self.rng.random()
        if luck < 0.3:
            return self.amount() if luck < 0.18 else self.date()
        return self.fill(self.rng.choice(VALUES))

    def title(self) -> str:
        rng = self.rng
        if rng.random() < self.foreign:
            return self._foreign(rng.randint(1, 3))
        words = [self.term() for _ in range(rng.choice((1, 1, 2, 2, 2, 3, 3, 4)))]
        if rng.random() < 0.85:
            words = [w if w in ("of", "to", "and", "by") else w[0].upper() + w[1:] for w in words]
        if rng.random() < 0.12:
            words[-1] = rng.choice(WRAPPERS).replace("@", words[-1])
        return (" " if rng.random() < 0.93 else rng.choice(("/", "-", " / ", ". "))).join(words)

    def label(self) -> str:
        return self.title() + self.rng.choice(
            (":", ":", ":", ":", "", "", "", " :", " #", "#:", ".")
        )

    def item(self) -> str:
        """A product as a till prints it, with clipped words and sizes."""
        words = []
        for _ in range(self.rng.randint(1, 4)):
            word, luck = self.term(), self.rng.random()
            if luck < 0.15:
                word = word[0] + re.sub("[aeiou]", "", word[1:])
            elif luck < 0.3:
                word = word[:4] if luck < 0.22 else self.value()
            words.append(word[0].upper() + word[1:])
        return " ".join(words)

    def prose(self, count: int) -> str:
        rng = self.rng
        if rng.random() < self.foreign:
            return self._foreign(count)
        words: list[str] = []
        for _ in range(count):
            word, luck = self.word(), rng.random()
            if luck < 0.09:
                word = self.value() if luck < 0.07 else word + rng.choice("----/—") + self.word()
            elif luck < 0.2 or (words and words[-1][-1] in ".?!"):
                word = word[0].upper() + word[1:] if rng.random() < 0.85 else word.upper()
            words.append(rng.choice(WRAPPERS).replace("@", word) if rng.random() < 0.2 else word)
        return " ".join(words)

    def _foreign(self, count: int) -> str:
        rng = self.rng
        if self.foreign_lists and rng.random() < 0.4:
            words = rng.choices(self.lists[rng.choice(self.foreign_lists)], k=count)
            return " ".join(word.title() if rng.random() < 0.2 else word for word in words)
        first, last = rng.choice(FOREIGN)
        return " ".join(
            "".join(chr(rng.randint(first, last)) for _ in range(rng.randint(2, 6)))
            for _ in range(count)
        )


def lexicon() -> list[str]:
    """Words for text in no known language, in lower case. English leads."""
    ranked = [
        (rank if language == "en" else 4 * rank + 2000, word.lower())
        for language, words in word_lists().items()
        if len(language) == 2 and language not in ("ru", "el")
        for rank, word in enumerate(words)
    ]
    for language in ModelFolder.open().commonest_words():
        ranked += [(8 * rank + 8000, word) for rank, word in enumerate(words_of(language)[:1500])]
    return list(dict.fromkeys(word for _, word in sorted(ranked)))
