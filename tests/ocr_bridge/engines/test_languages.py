import unicodedata

import pytest

from ocr_bridge.engines.native import NativeEngine
from ocr_bridge.languages import LANGUAGES, both_cases, in_capitals
from tests.ocr_bridge.printing import LETTER, crop_of, printed

SENTENCES = {
    "pl": "Młody księgowy z Łodzi wysłał fakturę w piątek",
    "cs": "Ředitel včera podepsal účetní zprávu",
    "hu": "A vevő időben kifizette a műhely számláját",
    "tr": "Müşteri paketi doğrudan İzmir şubesine bıraktı",
    "ro": "Plătiți această factură până mâine",
    "lt": "Sąskaita išsiųsta pirkėjui šeštadienį",
    "vi": "Chúng tôi đã nhận đủ tiền của bạn",
    "fr": "Sa sœur a goûté le maïs en août",
    "ru": "Пожалуйста, сохраните этот документ",
    "uk": "Дякуємо, ваші гроші надійшли вчора",
    "el": "Ευχαριστούμε για την πληρωμή σας",
}


@pytest.fixture(scope="module")
def engine():
    return NativeEngine()


def words_on(engine, lines, **options):
    return [word.text for word in engine.read(printed(lines, size=30, **options)).words]


@pytest.mark.parametrize("font", ["Arimo-Regular", "Tinos-Regular"])
@pytest.mark.parametrize("code", SENTENCES)
def test_a_language_is_read_without_being_named(engine, code, font):
    assert words_on(engine, [SENTENCES[code]], font=font) == SENTENCES[code].split()


def test_three_scripts_share_a_page(engine):
    lines = [LETTER[0], SENTENCES["ru"], SENTENCES["pl"], SENTENCES["el"], LETTER[3]]
    assert words_on(engine, lines) == " ".join(lines).split()


@pytest.mark.parametrize("name", ["Łodzi", "doğrudan", "Dvořák", "Erdoğan", "Wałęsa"])
def test_a_foreign_word_keeps_its_letters_alone_and_among_english(engine, name):
    assert engine.recognize([crop_of(name, size=30)])[0].text == name
    assert name in words_on(engine, [*LETTER, f"The parcel was sent to {name} on Friday"])


@pytest.mark.parametrize("word", ["Tōkyō", "ſuch", "Ĕlion", "хлѣбъ", "рѫка"])
def test_a_letter_outside_the_alphabet_lowers_confidence(engine, word):
    assert engine.recognize([crop_of(word, size=30)])[0].confidence < 0.9


@pytest.mark.parametrize("size", [20, 24, 32])
@pytest.mark.parametrize("font", ["Arimo-Regular", "Tinos-Regular", None])
def test_rn_is_not_taken_for_m(engine, font, size):
    words = engine.read(printed(["Corner Bakery", "modern barn"], size, font)).words
    assert [word.text for word in words] == ["Corner", "Bakery", "modern", "barn"]


def test_a_long_run_of_one_sign_keeps_its_length(engine):
    line = "P<UTOHOLM<<EVA<MARIA".ljust(44, "<")
    assert words_on(engine, [line], font="Cousine-Regular") == [line]


def test_the_alphabet_has_every_letter_of_fifty_languages_and_more(engine):
    letters = "".join(map(both_cases, LANGUAGES))
    assert len(LANGUAGES) >= 50
    assert unicodedata.is_normalized("NFC", letters)
    assert set(letters) <= set(engine.recognizer.alphabet.characters)


@pytest.mark.parametrize(
    ("text", "code", "capitals"),
    [("izmir ılık", "tr", "İZMİR ILIK"), ("οδός", "el", "ΟΔΟΣ"), ("5 µg", "en", "5 µG")],
)
def test_capitals_follow_the_language(text, code, capitals):
    assert in_capitals(text, code) == capitals
