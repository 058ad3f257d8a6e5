"""Gathers a word list for each language, from wordfreq or else from Tesseract's Debian packages.

    python -m ocr_bridge.train.pretrain.word_lists ocr_bridge/weights

This needs wordfreq from PyPI, and Debian's apt-get and tesseract-ocr.
"""

import math
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ocr_bridge.languages import LANGUAGES
from ocr_bridge.model_folder import write_word_lists
from ocr_bridge.train.pretrain.font_packages import run_tool

COUNTED_WORDS, UNCOUNTED_WORDS = 50_000, 12_000
_WORDFREQ_CODES = {"hr": "sh"}
_TESSERACT_CODES = {
    "af": "afr", "az": "aze", "be": "bel", "br": "bre", "co": "cos", "cy": "cym", "eo": "epo",
    "et": "est", "eu": "eus", "fo": "fao", "fy": "fry", "ga": "gle", "gd": "gla", "gl": "glg",
    "kk": "kaz", "ky": "kir", "la": "lat", "lb": "ltz", "mn": "mon", "mt": "mlt", "oc": "oci",
    "sq": "sqi", "sr": "srp", "sw": "swa", "tg": "tgk", "uz": "uzb",
}  # fmt: skip


def gather_word_lists() -> dict[str, list[str]]:
    """Words in lower case, the commonest first."""
    lists = {}
    for code, language in LANGUAGES.items():
        if code in _TESSERACT_CODES:
            words = [w for w in _tesseract_words(_TESSERACT_CODES[code]) if _is_spelt_in(code, w)]
            lists[code] = _most_typical(words)
        elif not language.stand_in:
            words_in_order = (w for w in _wordfreq_words(code) if _is_spelt_in(code, w))
            lists[code] = list(islice(words_in_order, COUNTED_WORDS))
    return lists


def _is_spelt_in(code: str, word: str) -> bool:
    return word[0].isalpha() and not word.strip(LANGUAGES[code].letters + "'")


def _wordfreq_words(code: str) -> Iterator[str]:
    """wordfreq folds case, which loses the German ß and the Greek final sigma."""
    import wordfreq  # type: ignore[import-not-found, unused-ignore]

    with_sharp_s = {}
    if code == "de":
        with_sharp_s = {w.casefold(): w.lower() for w in _tesseract_words("deu") if "ß" in w}
        del with_sharp_s["dass"], with_sharp_s["muss"]  # These two lost their ß in 1996.
    for word in wordfreq.iter_wordlist(_WORDFREQ_CODES.get(code, code)):
        yield word[:-1] + "ς" if word.endswith("σ") else with_sharp_s.get(word, word)


def _tesseract_words(name: str) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        run_tool(folder, "apt-get", "download", f"tesseract-ocr-{name}")
        run_tool(folder, "dpkg", "--extract", str(next(folder.glob("*.deb"))), "files")
        run_tool(folder, "combine_tessdata", "-u", str(next(folder.rglob("*.traineddata"))), "x.")
        run_tool(folder, "dawg2wordlist", "x.lstm-unicharset", "x.lstm-word-dawg", "words.txt")
        return sorted((folder / "words.txt").read_text("utf-8").split())


def _most_typical(words: list[str]) -> list[str]:
    """These lists have no counts, so short words made of usual trigrams are taken for common."""
    words = words[:: 1 + len(words) // 150_000]
    trigrams = {word: [f" {word} "[i : i + 3] for i in range(len(word))] for word in words}
    counts = Counter(trigram for its in trigrams.values() for trigram in its)

    def typicality(word: str) -> float:
        usual = sum(math.log(counts[trigram]) for trigram in trigrams[word]) / len(word)
        return usual - 0.3 * len(word)

    return sorted(words, key=typicality, reverse=True)[:UNCOUNTED_WORDS]


if __name__ == "__main__":
    gathered = gather_word_lists()
    write_word_lists(
        Path(sys.argv[1]), gathered, [c for c in gathered if c not in _TESSERACT_CODES]
    )
