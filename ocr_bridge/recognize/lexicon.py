"""The words that doubtful readings are weighed against, and which language's words those are."""

import string
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from ocr_bridge.languages import LANGUAGES, in_small_letters
from ocr_bridge.model_folder import ModelFolder

Ranks = Mapping[str, int]

# Fewer words than this say too little about their language, unless they have telling letters.
LEAST_WORDS, LEAST_WORDS_WITH_MARKS = 10, 4
# A language is on the page if its list has this share of the words.
LISTED_SHARE = 0.5
MOST_LANGUAGES, CANDIDATES = 2, 3
NEAREST, MOST_EDITS = 20, 4
_LISTS_IN_MEMORY = 6
_A_TO_Z = frozenset(string.ascii_lowercase + "'")
_LETTERS_OF = {code: frozenset(language.letters) for code, language in LANGUAGES.items()}


def ranks_of(words: Sequence[str]) -> Ranks:
    return dict(zip(words, range(len(words)), strict=True))


class Lexicons:
    """A model's general list, led by English, and its list for each language, loaded on demand."""

    def __init__(self, model: ModelFolder) -> None:
        self.general = ranks_of(model.lexicon())
        self.ranks = lru_cache(_LISTS_IN_MEMORY)(lambda code: ranks_of(model.words_of(code)))
        self._about_as_long = cache(self._words_of_about)
        self.nearest = lru_cache(256)(self._nearest)
        self._commonest = {
            code: set(words) for code, words in model.commonest_words().items() if code in LANGUAGES
        }

    def _nearest(self, word: str) -> list[str]:
        """The words of the general list with the fewest edits from this one, commonest first."""
        found = process.extract(
            word,
            self._about_as_long(len(word)),
            scorer=Levenshtein.distance,
            limit=NEAREST,
            score_cutoff=min((len(word) + 1) // 2, MOST_EDITS),
        )
        return [near for near, _, _ in found]

    def _words_of_about(self, length: int) -> list[str]:
        return [word for word in self.general if abs(len(word) - length) <= 1]

    def languages_of(self, words: Sequence[str]) -> list[str] | None:
        """The languages of a page with these words on it, or None where the general list will do.

        A language that has no list is not taken for its neighbour, which would pull words its way.
        """
        left = [in_small_letters(word) for word in words if len(word) > 1]
        has_marks = 5 * sum(not word.isascii() for word in left) >= len(left)
        if (
            len(left) < (LEAST_WORDS_WITH_MARKS if has_marks else LEAST_WORDS)
            or not self._commonest
        ):
            return None
        is_general = _listed_share(left, self.general) >= LISTED_SHARE
        found: list[str] = []
        while len(found) < MOST_LANGUAGES and len(left) >= max(3, len(words) / 5):
            candidates = self._candidates(left)
            if is_general and not found and candidates[:1] in ([], ["en"]):
                return None
            shares = {code: _listed_share(left, self.ranks(code)) for code in candidates}
            if max(shares.values(), default=0) < LISTED_SHARE * (0.7 if found else 1):
                break
            found.append(max(shares, key=shares.__getitem__))
            left = [word for word in left if word not in self.ranks(found[-1])]
        return found if found or not (is_general or len(left) < LEAST_WORDS) else None

    def _candidates(self, words: list[str]) -> list[str]:
        """Going by common words and by letters, which needs no list to be loaded."""
        marked = [set(word) - _A_TO_Z for word in words if not word.isascii()]
        evidence = {
            code: 2 * len(common.intersection(words))
            + sum(map(_LETTERS_OF[code].issuperset, marked))
            for code, common in self._commonest.items()
        }
        best = sorted(evidence, key=evidence.__getitem__, reverse=True)[:CANDIDATES]
        return [code for code in best if evidence[code] >= max(3, 0.75 * evidence[best[0]])]


def _listed_share(words: Sequence[str], ranks: Ranks) -> float:
    """Short words are in every list."""
    long = [word for word in words if len(word) > 3]
    return sum(word in ranks for word in long) / max(len(long), 1)
