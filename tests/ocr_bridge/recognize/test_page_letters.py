import pytest

from ocr_bridge.recognize.alphabet import MULTILINGUAL, Alphabet
from ocr_bridge.recognize.ctc import best_tokens
from ocr_bridge.recognize.page_letters import PageLetters
from tests.ocr_bridge.printing import frames_of

ALPHABET = Alphabet(MULTILINGUAL)
ENGLISH, CZECH = "the harbour board met " * 40, "ředitel včera přijel " * 40


@pytest.mark.parametrize(
    ("page", "chance", "word"), [(ENGLISH, 0.8, "cas"), (ENGLISH, 0.99, "čas"), (CZECH, 0.6, "čas")]
)
def test_a_letter_that_is_new_to_the_page_needs_more_evidence(page, chance, word):
    letters, line = (
        PageLetters(MULTILINGUAL),
        frames_of(ALPHABET, {"č": chance, "c": 1 - chance}, *"as"),
    )
    letters.weigh(frames_of(ALPHABET, *page))
    letters.weigh(line)
    [[token]] = best_tokens(line, ALPHABET)
    assert token.text == word
    assert token.chance < 0.9
