import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from benchmarks import invented_script
from ocr_bridge.engines.native import NativeEngine
from ocr_bridge.imaging import cut, decode, to_grey, turn
from tests.factories import picture
from tests.ocr_bridge.printing import LETTER, crop_of, printed

TEXT = "\n".join(LETTER)


@pytest.fixture(scope="module")
def engine():
    return NativeEngine()


@pytest.mark.parametrize("font", ["Arimo-Regular", "Tinos-Regular", "Cousine-Regular"])
@pytest.mark.parametrize("size", [14, 30, 120])
def test_a_page_is_read_at_any_size_of_type(engine, font, size):
    page = engine.read(printed(LETTER, size, font))
    assert (page.text, page.rotation) == (TEXT, 0)


def test_narrow_spaces_still_part_words(engine):
    assert engine.read(printed(["Payment received"], 28, font=None)).text == "Payment received"


def test_light_text_on_a_dark_coloured_ground_is_read(engine):
    light = 255 - printed(LETTER)
    assert engine.read(np.dstack([light, light, np.maximum(light, 120)])).text == TEXT


@pytest.mark.parametrize("degrees", [-12, 7, 25])
def test_a_tilted_page_is_read_in_order(engine, degrees):
    tilted = Image.fromarray(printed(LETTER)).rotate(degrees, Image.BICUBIC, True, fillcolor=255)
    page = engine.read(np.asarray(tilted))
    assert (page.text, page.rotation) == (TEXT, 0)


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_turned_page_comes_back_upright(engine, degrees):
    image = printed(LETTER)
    page = engine.read(turn(image, degrees))
    assert page.rotation == 360 - degrees
    assert page.words == engine.read(image).words
    assert engine.read(turn(image, degrees), orient=False).rotation == 0


def test_a_note_up_the_margin_is_read_last_and_does_not_turn_the_page(engine):
    image, note = printed(LETTER, margin=80), turn(crop_of("Filed 83443897"), 270)
    image[40 : 40 + note.shape[0], 10 : 10 + note.shape[1]] = note
    assert engine.read(image).text == f"{TEXT}\nFiled 83443897"


def test_each_word_has_a_box_that_holds_just_that_word(engine):
    image = printed(LETTER)
    words = engine.read(image).words
    again = engine.recognize([cut(image, word.quad, 0.1) for word in words])
    assert [reading.text for reading in again] == TEXT.split()


def test_small_print_on_a_large_sheet_gets_a_closer_look(engine):
    sheet, block = np.full((4000, 3000), 255, np.uint8), printed(LETTER, 22)
    sheet[2000 : 2000 + block.shape[0], 900 : 900 + block.shape[1]] = block
    assert engine.read(sheet).text == TEXT


def test_a_till_roll_longer_than_opencv_can_remap_is_read_to_its_end(engine):
    block = printed(["Total 12.50"], 40)
    roll = np.pad(block, ((33_000, 0), (0, 0)), constant_values=255)
    assert engine.read(roll).text == "Total 12.50"


def test_rules_and_punched_holes_are_not_words(engine):
    image = np.pad(printed(LETTER), 80, constant_values=255)
    cv2.circle(image, (40, 150), 14, 0, -1)
    cv2.rectangle(image, (90, 90), (image.shape[1] - 90, image.shape[0] - 90), 0, 2)
    assert engine.read(image).text == TEXT


def test_mser_finds_dark_and_light_text():
    engine, image = NativeEngine(mser=True), printed(LETTER, margin=120)
    for page in (engine.read(image), engine.read(255 - image)):
        assert set(TEXT.split()) <= {word.text for word in page.words}


def test_words_and_whole_lines_are_recognised_in_order(engine):
    texts = [" ".join(LETTER), "Total", "0012", "-12.50", "=1+1"]
    assert [r.text for r in engine.recognize([crop_of(text) for text in texts])] == texts


def test_a_reading_does_not_depend_on_its_batch(engine):
    crops = [crop_of(word, size=11) for word in TEXT.split()]
    assert engine.recognize(crops) == [engine.recognize([crop])[0] for crop in crops]


def test_paper_reads_as_blank(engine):
    grain = np.random.default_rng(0).normal(200, 6, (30, 90)).astype(np.uint8)
    assert [r.text for r in engine.recognize([grain, np.full((30, 90), 255, np.uint8)])] == ["", ""]


def test_an_unknown_script_is_found_but_doubted(engine, tmp_path):
    paper = Image.new("L", (1300, 240), 230)
    for row, line in enumerate(invented_script.write_lines(tmp_path, 3, seed=0)):
        paper.paste(Image.open(line.image), (20, 20 + 70 * row))
    page = engine.read(np.array(paper))
    assert len(page.words) >= 7
    assert page.rotation == 0
    assert max(word.confidence for word in page.words) < 0.5


def test_the_back_of_the_page_showing_through_is_not_read(engine):
    front = printed(LETTER)
    back = 255 - (255 - printed(LETTER[:1] + LETTER[3:])[:, ::-1]) // 4
    words = engine.read(np.vstack([front, back[:, : front.shape[1]]])).words
    assert [word.text for word in words] == " ".join(LETTER).split()


def test_an_upside_down_crop_is_doubted_and_a_clear_one_trusted(engine):
    clear, turned = engine.recognize([crop_of("Payment"), turn(crop_of("Payment"), 180)])
    assert turned.confidence < 0.1 < 0.98 < clear.confidence


@settings(max_examples=25, deadline=None, derandomize=True)
@given(*[st.sampled_from([1, 2, 3, 17, 200, 1500])] * 2, st.sampled_from([1, 2, 256]))
def test_any_image_gives_words_within_it(engine, height, width, levels):
    image = np.random.default_rng(0).integers(0, levels, (height, width), np.uint8)
    page = engine.read(image)
    assert all(
        0 <= x <= page.width and 0 <= y <= page.height for w in page.words for x, y in w.quad
    )
    assert 0 <= engine.recognize([image])[0].confidence <= 1


def test_a_wide_shallow_strip_is_read_with_its_boxes_in_place(engine):
    strip = np.full((48, 2400), 255, np.uint8)
    strip[:, 1900:2200] = to_grey(decode(picture("Payment received", (300, 48))))
    words = engine.read(strip).words
    assert [word.text for word in words] == ["Payment", "received"]
    assert 1900 < words[0].box[0] < words[1].box[2] < 2200
