"""Signs, codes and numerals, which a model trained on prose misreads with confidence."""

import pytest

from ocr_bridge.engines.native import NativeEngine
from tests.ocr_bridge.printing import Sheet, crop_of, printed

FONTS = ["Arimo-Regular", "Tinos-Regular", "Cousine-Regular"]
WITH_ALL_SIGNS = "DejaVuSansCondensed"


@pytest.fixture(scope="module")
def engine():
    return NativeEngine()


@pytest.mark.parametrize("font", FONTS)
@pytest.mark.parametrize(
    "line",
    [
        "The column user_id holds MAX_SIZE today",
        "Write to first_last@example.org about INV_1043",
        "Chapter VIII follows Part III and Annex XIII",
        "See paragraphs (iii) and (viii) of the bill",
        "The flat has 64 m² and uses 12 m³ of gas",
    ],
)
def test_underscores_numerals_and_units(engine, font, line):
    assert engine.read(printed([line], 30, font)).text == line


@pytest.mark.parametrize(
    "line",
    [
        "It costs ₹500 or 300 ₽ or ₺40 or 90 ₴",
        "Accept if depth ≤ 5 and width ≥ 7",
        "Open Settings → Privacy and count 10⁶ cells",
    ],
)
def test_currencies_and_mathematics(engine, line):
    assert engine.read(printed([line], 30, WITH_ALL_SIGNS)).text == line


@pytest.mark.parametrize("word", ["₩100", "∞"])
def test_a_sign_outside_the_alphabet_lowers_confidence(engine, word):
    assert engine.recognize([crop_of(word, size=30, font=WITH_ALL_SIGNS)])[0].confidence < 0.9


@pytest.mark.parametrize("font", FONTS)
def test_a_sign_alone_in_a_cell(engine, font):
    rows = [["Search", "+", "12"], ["Backup", "*", "?"], ["Export", "%", "+"]]
    sheet = Sheet(1000, 400, font)
    for row, cells in enumerate(rows):
        for column, text in enumerate(cells):
            sheet.write(60 + 260 * column, 60 + 60 * row, text, 28)
    assert engine.read(sheet.pixels).text.splitlines() == [" ".join(row) for row in rows]
