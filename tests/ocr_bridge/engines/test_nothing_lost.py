"""Kinds of text that a detector passes over, each on a page made for it."""

import cv2
import numpy as np
import pytest

from ocr_bridge.engines.native import NativeEngine
from tests.ocr_bridge.printing import LETTER, Sheet, crop_of, printed

TEXT = "\n".join(LETTER)
FONTS = ["Arimo-Regular", "Tinos-Regular", "Cousine-Regular"]


@pytest.fixture(scope="module")
def engine():
    return NativeEngine()


def texts(page):
    return [word.text for word in page.words]


def test_tiny_print_under_a_large_title_on_a_huge_sheet(engine):
    sheet = Sheet(4400, 7000).write(600, 100, "Daily Chronicle", 300)
    for row in range(8):
        sheet.write(300, 900 + 32 * row, LETTER[3], 25)
    page = engine.read(sheet.pixels)
    assert page.text.splitlines() == ["Daily Chronicle"] + 8 * [LETTER[3]]
    assert not page.unread


def test_one_line_of_small_print_under_ordinary_text(engine):
    sheet = Sheet(3500, 5000).write(200, 4700, f"{LETTER[0]} {LETTER[3]}", 22)
    for row in range(12):
        sheet.write(200, 200 + 130 * row, LETTER[3], 80)
    assert engine.read(sheet.pixels).text.splitlines()[-1] == f"{LETTER[0]} {LETTER[3]}"


@pytest.mark.parametrize("size", [160, 300, 420])
def test_poster_letters_beside_small_ones(engine, size):
    sheet = Sheet(1240, 1754).write(40, 100, "BIG", size).write(40, 700, "SALE", size)
    sheet.write(60, 1500, "Saturday from nine until four", 36)
    assert engine.read(sheet.pixels).text == "BIG\nSALE\nSaturday from nine until four"


@pytest.mark.parametrize("font", FONTS)
def test_lone_signs(engine, font):
    lines = ["Attention ! Qui va là ?", "- Personne ; entrez donc !", "* Prices rose by 5 %"]
    assert engine.read(printed(lines, 32, font, margin=60)).text.splitlines() == lines


@pytest.mark.parametrize("font", FONTS)
def test_a_dash_for_nil(engine, font):
    rows = [["Rent", "413", "-", "-"], ["Wages", "-", "-", "-"], ["Fuel", "-", "576", "-"]]
    sheet = Sheet(1000, 400, font)
    for row, cells in enumerate(rows):
        for column, text in enumerate(cells):
            sheet.write(60 + 230 * column, 60 + 60 * row, text, 28)
    assert engine.read(sheet.pixels).text.splitlines() == [" ".join(row) for row in rows]


def test_a_dashed_rule_beside_a_label_is_not_a_row_of_dashes(engine):
    image = Sheet(900, 200).write(40, 80, "Signed here", 28).pixels
    for left in range(300, 850, 20):
        cv2.line(image, (left, 98), (left + 9, 98), 0, 2)
    assert engine.read(image).text == "Signed here"


@pytest.mark.parametrize("heading", ["- 3 -", "-12-", "A b s c h r i f t", "P R O T O K O L L"])
@pytest.mark.parametrize("underlined", [False, True])
def test_typewritten_page_numbers_and_spaced_headings(engine, heading, underlined):
    sheet = Sheet(1200, 700, "Cousine-Regular").write(400, 60, heading, 32)
    for row, line in enumerate(LETTER):
        sheet.write(60, 250 + 50 * row, line, 32)
    image = sheet.pixels
    if underlined:
        cv2.line(image, (400, 95), (400 + 19 * len(heading), 95), 0, 2)
    first, rest = engine.read(image).text.split("\n", 1)
    assert (first.replace(" ", ""), rest) == (heading.replace(" ", ""), TEXT)


@pytest.mark.parametrize("font", FONTS)
@pytest.mark.parametrize("dot", [".", " ."])
def test_leader_dots_are_left_out_and_full_stops_are_kept(engine, font, dot):
    sheet, titles = Sheet(1400, 400, font), ["The harbour board", "A report from", "Tickets"]
    for row, title in enumerate(titles):
        while sheet.width_of(title, 30) < 1100:
            title += dot
        sheet.write(50, 40 + 60 * row, title, 30).write(1200, 40 + 60 * row, f"1{row}8", 30)
    sheet.write(50, 300, "That is all.", 30)
    expected = [f"{title} 1{row}8" for row, title in enumerate(titles)]
    assert engine.read(sheet.pixels).text.splitlines() == [*expected, "That is all."]


def test_a_comma_typed_without_its_space_still_ends_a_word(engine):
    page = engine.read(printed(["bread,butter and 1,250 rolls"], 32, "Cousine-Regular"))
    assert texts(page) == ["bread,", "butter", "and", "1,250", "rolls"]


def test_short_labels_on_their_side(engine):
    labels = ["R4", "C157", "C4", "LED34", "R271", "D7", "C77", "R23", "C350", "R100", "D2", "R8"]
    sheet = Sheet(1000, 700)
    for i, label in enumerate(labels):
        sheet.write(60 + 230 * (i % 4), 60 + 200 * (i // 4), label, 28, 0 if i % 3 else 90)
    assert sorted(texts(engine.read(sheet.pixels))) == sorted(labels)


def test_a_line_of_65000_pixels(engine):
    text = " ".join([LETTER[3]] * 145)
    strip = np.hstack([crop_of(f"{LETTER[3]} ", size=24)] * 145)[:, :65_500]
    assert strip.shape[1] > 64_000
    for read in (engine.read(strip).text, engine.recognize([strip])[0].text):
        assert read.split()[:950] == text.split()[:950]


def test_print_too_blurred_to_read_is_reported(engine):
    block = printed([f"{LETTER[3]} {LETTER[0]} {LETTER[3]}"] * 40)
    tiny = cv2.resize(block, None, fx=0.17, fy=0.17, interpolation=cv2.INTER_AREA)
    image = np.pad(printed(LETTER[:1]), ((0, 400), (0, 200)), constant_values=255)
    image[130 : 130 + tiny.shape[0], 40 : 40 + tiny.shape[1]] = tiny
    unread = np.zeros_like(image)
    for left, top, right, bottom in engine.read(image).unread:
        unread[top:bottom, left:right] = 1
    assert unread[130:390, 45:250].mean() > 0.8
    assert not unread[:80].any()


def test_an_empty_grid_and_a_blank_page_are_not_reported(engine):
    image = np.pad(printed(LETTER), ((0, 600), (0, 300)), constant_values=255)
    image[250:800:40, 30:750] = image[250:771, 30:751:120] = 0
    assert not engine.read(image).unread
    assert not engine.read(np.full((800, 600), 255, np.uint8)).unread


def in_colour(grey, ink, paper):
    share = grey[..., None] / 255
    return np.rint(share * paper + (1 - share) * np.array(ink)).astype(np.uint8)


@pytest.mark.parametrize(
    ("ink", "paper"),
    [
        ((224, 48, 48), (32, 150, 32)),
        ((60, 110, 255), (220, 80, 30)),
        ((255, 255, 0), (228, 228, 228)),
    ],
)
def test_ink_as_bright_as_its_paper(engine, ink, paper):
    assert engine.read(in_colour(printed(LETTER), ink, paper)).text == TEXT
    assert engine.recognize([in_colour(crop_of("Payment"), ink, paper)])[0].text == "Payment"


def test_one_such_band_among_black_red_and_blue_print(engine):
    page = printed(LETTER, 30, margin=40)
    white, red, green, blue = (255, 255, 255), (224, 48, 48), (32, 150, 32), (0, 0, 255)
    colours = [((0, 0, 0), white), (red, white), (red, green), (blue, white)]
    rows = zip(np.split(page, [81, 129, 177]), colours, strict=True)
    assert engine.read(np.vstack([in_colour(row, *pair) for row, pair in rows])).text == TEXT


@pytest.mark.parametrize("font", FONTS)
@pytest.mark.parametrize(
    "level",
    [215, pytest.param(230, marks=pytest.mark.xfail(reason="No part of it is detected."))],
)
def test_pale_print_beside_black(engine, font, level):
    pale = ["Registered office 14 Harbour Street, number 0483921", "Telephone 020 7946 0958"]
    black, footer = Sheet(1600, 2250, font), Sheet(1600, 2250, font)
    for row, line in enumerate(2 * LETTER):
        black.write(100, 100 + 45 * row, line, 30)
    for row, line in enumerate(pale):
        footer.write(100, 470 + 36 * row, line, 30)
    image = np.minimum(black.pixels, in_colour(footer.pixels, [level], [255])[..., 0])
    assert engine.read(image).text.splitlines() == 2 * LETTER + pale


def test_one_line_upside_down(engine):
    note = "Answers are printed here"
    sheet = Sheet(1600, 2250, "Tinos-Regular").write(200, 250, note, 28, 180)
    for row, line in enumerate(LETTER):
        sheet.write(60, 60 + 45 * row, line, 28)
    page = engine.read(sheet.pixels)
    assert (page.text, page.rotation) == (f"{TEXT}\n{note}", 0)


PARAGRAPH = [
    "the board met to review the harbour works and",
    "agreed that the old building should be opened to",
    "the public before autumn, once the survey is done",
    "and a short report has been sent to every member.",
]


def with_initial(initial, rest, rows, font):
    """`rows` is how many lines the initial hangs down, or 0 if it stands on the first."""
    sheet, lines = Sheet(1200, 600, font), [f"{rest} {PARAGRAPH[0]}", *PARAGRAPH[1:]]
    size = 30 + 53 * (rows - 1) if rows else 84
    baseline = 150 + 0.9 * 30 + 36 * max(rows - 1, 0)
    sheet.write(80, baseline - 0.9 * size, initial, size)
    for row, line in enumerate(lines):
        indent = sheet.width_of(initial, size) + 4 if row < max(rows, 1) else 0
        sheet.write(80 + indent, 150 + 36 * row, line, 30)
    return sheet.pixels


@pytest.mark.parametrize("font", FONTS[:2])
@pytest.mark.parametrize(
    ("word", "rows"), [("When", 2), ("Early", 2), ("Before", 3), ("Once", 0), ("A week", 2)]
)
def test_an_initial_begins_its_word(engine, font, word, rows):
    page = engine.read(with_initial(word[0], word[1:].strip(), rows, font))
    assert page.text.splitlines() == [f"{word} {PARAGRAPH[0]}", *PARAGRAPH[1:]]


@pytest.mark.parametrize("number", "14")
def test_a_large_number_beside_a_paragraph_is_not_joined_to_it(engine, number):
    page = engine.read(with_initial(number, "Later", 2, "Tinos-Regular"))
    assert texts(page)[:3] == [number, "Later", "the"]
