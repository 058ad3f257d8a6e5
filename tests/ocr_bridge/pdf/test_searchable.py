import io
import math
from dataclasses import replace

import pikepdf
import pypdfium2 as pdfium
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ocr_bridge import imaging
from ocr_bridge.page import Page, Word, quad_of
from ocr_bridge.pdf import font
from tests.ocr_bridge.documents import (
    PLACE,
    difference,
    photographed,
    printed,
    saved,
    scanned,
)
from tests.ocr_bridge.pdf.readers import by_pdfium, line_of, searchable

PICTURE, PAGE = printed()
TEXTS = [word.text for word in PAGE.words]
BLANK = Image.new("L", PICTURE.size, "white")
TURNS = [0, 90, 180, 270]


def shown(data):
    return imaging.open_document(io.BytesIO(data)).pixels(0)


def where_shown(data, text):
    """The box of a search hit, in the pixels of the page as a viewer shows it."""
    page = pdfium.PdfDocument(data)[0]
    characters = page.get_textpage()
    characters.count_rects(*characters.search(text, match_case=True).get_next())
    left, bottom, right, top = characters.get_rect(0)
    to_screen = pdfium.PdfPosConv(page, (0, 0, PAGE.width, PAGE.height, 0)).to_bitmap
    xs, ys = zip(to_screen(left, top), to_screen(right, bottom), strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def assert_words_sit_on_their_pixels(data):
    for word in PAGE.words[0], PAGE.words[5], PAGE.words[-1]:
        assert where_shown(data, word.text) == pytest.approx(word.box, abs=4)


def images_in(data):
    with pikepdf.open(io.BytesIO(data)) as document:
        return [image.read_raw_bytes() for image in document.pages[0].get_images().values()]


def test_words_come_back_in_order(words_in):
    assert words_in(searchable(scanned(PICTURE), PAGE)) == TEXTS


@pytest.mark.parametrize(
    "texts",
    [
        ("Straße", "naïve", "Ӧтувъя", "Ωμέγα", "𝒜€"),
        ("(a)", "b\\c", "<d>", "0012", "=1+1"),
        ("Łodzi", "doğrudan", "Příliš", "ținută", "ŐŰĲŋ"),
        ("Việt", "Nguyễn", "đường", "Ỹẳặ"),
        ("Їжак", "Ђорђе", "съёмка", "ἀρχή", "ΐς"),
        ("한국어", "단어"),
    ],
)
def test_any_character_comes_back(words_in, texts):
    assert words_in(searchable(scanned(BLANK), line_of(*texts))) == list(texts)


def test_chinese_words_get_no_spaces(words_in):
    assert words_in(searchable(scanned(BLANK), line_of("发票", "号码", step=60, width=60))) == [
        "发票号码"
    ]


@pytest.mark.parametrize("texts", [("שלום", "עולם", "טוב"), ("مرحبا", "بالعالم")])
def test_right_to_left_words_can_be_searched(words_in, texts):
    words = line_of(*reversed(texts)).words[::-1]
    assert sorted(words_in(searchable(scanned(BLANK), Page(640, 400, words)))) == sorted(texts)


def test_words_whose_boxes_touch_get_a_real_gap(words_in):
    data = searchable(scanned(BLANK), line_of("one", "two", step=90))
    assert words_in(data) == ["one", "two"]
    assert where_shown(data, "two")[0] - where_shown(data, "one")[2] >= 6


@pytest.mark.parametrize("degrees", [-8, 3])
def test_words_on_a_tilted_page_stay_whole(words_in, degrees):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    words = tuple(
        replace(word, quad=tuple((x * cos - y * sin, x * sin + y * cos) for x, y in word.quad))
        for word in PAGE.words
    )
    assert sorted(words_in(searchable(scanned(BLANK), Page(640, 400, words)))) == sorted(TEXTS)


def test_a_slanting_stamp_stays_whole(words_in):
    stamp = Word("CONFIDENTIAL-COPY", ((100, 280), (400, 80), (420, 110), (120, 310)), 0.9)
    data = searchable(scanned(BLANK), Page(640, 400, (stamp,)))
    assert words_in(data) == [stamp.text]
    assert where_shown(data, stamp.text) == pytest.approx(stamp.box, abs=4)


def test_a_code_that_ends_its_line_with_a_hyphen_is_not_joined_to_the_next(words_in):
    below = Word("9557", quad_of(20, 85, 110, 115), 0.9, line=1)
    page = Page(640, 400, (*line_of("USG-99-").words, below))
    assert words_in(searchable(scanned(BLANK), page)) == ["USG-99-", "9557"]


@given(st.lists(st.text(max_size=8), max_size=5))
def test_no_text_breaks_the_file(texts):
    with pikepdf.open(io.BytesIO(searchable(scanned(BLANK), line_of(*texts)))) as document:
        assert document.check_pdf_syntax() == []


@pytest.mark.parametrize("rotate", TURNS)
@pytest.mark.parametrize("angle", TURNS)
def test_every_turn_of_a_cropped_shifted_page_ends_upright_under_its_words(angle, rotate):
    source = scanned(
        PICTURE.rotate(angle, expand=True), rotate=rotate, origin=(-50, 120), margin=15
    )
    data = searchable(source, replace(PAGE, rotation=(angle - rotate) % 360))
    assert difference(shown(data), PICTURE) == 0
    assert by_pdfium(data).split() == TEXTS
    assert_words_sit_on_their_pixels(data)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_goes_in_upright_untouched_and_without_its_location(orientation):
    photo = photographed(PICTURE, orientation)
    data = searchable(photo + b"a motion photo's video", PAGE)
    assert difference(shown(data), imaging.decode(photo)) < 1
    assert images_in(data)[0].endswith(photo[photo.index(b"\xff\xdb") :])
    assert PLACE.encode() in photo
    assert PLACE.encode() not in data
    assert_words_sit_on_their_pixels(data)


@pytest.mark.parametrize(
    ("mode", "kind", "loss"),
    [
        ("L", "PNG", 0),
        ("1", "TIFF", 0),
        ("RGBA", "PNG", 0),
        ("CMYK", "JPEG", 6),
        ("RGB", "WEBP", 2),
        ("RGB", "AVIF", 2),
        ("RGB", "BMP", 0),
        ("P", "GIF", 0),
    ],
)
def test_an_image_looks_the_same_as_a_pdf(mode, kind, loss):
    tinted = Image.merge("RGB", [PICTURE, PICTURE, PICTURE.point(lambda value: value * 0.9)])
    source = saved(tinted.convert(mode), kind)
    assert difference(shown(searchable(source, PAGE)), imaging.decode(source)) <= loss


def test_each_frame_of_a_tiff_gets_its_own_words():
    source = saved(PICTURE, "TIFF", save_all=True, append_images=[BLANK, BLANK], dpi=(200, 200))
    document = pdfium.PdfDocument(searchable(source, replace(line_of("third"), number=3), PAGE))
    assert [page.get_textpage().get_text_range().split() for page in document] == [
        TEXTS,
        [],
        ["third"],
    ]
    assert document[0].get_size() == pytest.approx((230.4, 144))


def test_a_scan_is_not_encoded_again():
    source = scanned(PICTURE.convert("1"))
    assert images_in(searchable(source, PAGE)) == images_in(source)


def test_a_second_pass_adds_nothing_and_corrections_replace(words_in):
    once = searchable(scanned(PICTURE), PAGE)
    assert words_in(searchable(once, PAGE)) == TEXTS
    corrected = replace(PAGE, words=(replace(PAGE.words[0], text="Coroner"), *PAGE.words[1:]))
    assert words_in(searchable(once, corrected)) == ["Coroner", *TEXTS[1:]]


def test_a_stray_character_does_not_stop_the_rest(words_in):
    source = scanned(PICTURE, text=b"BT /F 9 Tf 300 10 Td (x) Tj ET")
    assert sorted(words_in(searchable(source, PAGE))) == sorted([*TEXTS, "x"])


@pytest.mark.parametrize("place", [{}, {"Rect": [0, 0]}])
def test_a_note_without_a_place_does_not_stop_the_page(place):
    source = io.BytesIO()
    with pikepdf.open(io.BytesIO(scanned(PICTURE))) as document:
        note = pikepdf.Dictionary(Subtype=pikepdf.Name.FreeText, Contents="Seen", **place)
        document.pages[0].Annots = [note]
        document.save(source)
    assert by_pdfium(searchable(source.getvalue(), PAGE)).split() == TEXTS


def test_drawing_state_left_unbalanced_does_not_move_the_words():
    assert_words_sit_on_their_pixels(searchable(scanned(PICTURE, text=b"q 3 0 0 3 9 9 cm q"), PAGE))


def test_pages_that_share_resources_keep_their_own_words():
    source = io.BytesIO()
    with pikepdf.open(io.BytesIO(scanned(BLANK, BLANK))) as document:
        shared = document.make_indirect(document.pages[0].Resources)
        document.pages[0].Resources = document.pages[1].Resources = shared
        document.save(source)
    data = searchable(source.getvalue(), line_of("first"), replace(line_of("second"), number=2))
    assert by_pdfium(data).split() == ["first", "second"]


def test_an_owners_restrictions_are_kept():
    data = searchable(scanned(PICTURE, encryption=pikepdf.Encryption(owner="x")), PAGE)
    assert by_pdfium(data).split() == TEXTS
    assert pikepdf.open(io.BytesIO(data)).is_encrypted


def test_the_same_words_give_the_same_bytes():
    assert searchable(saved(PICTURE, "PNG"), PAGE) == searchable(saved(PICTURE, "PNG"), PAGE)


@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_a_plain_png_goes_in_as_it_is_stored(mode):
    png = saved(PICTURE.convert(mode), "PNG", compress_level=9)
    data = searchable(png + b"something after the end", PAGE)
    assert images_in(data)[0] in png
    assert difference(shown(data), PICTURE) == 0


def test_a_long_document_never_runs_out_of_glyphs(monkeypatch):
    monkeypatch.setattr(font, "MAX_CODE", 12)
    texts = "abcde", "fghij", "klmno"
    pages = (replace(line_of(text), number=number) for number, text in enumerate(texts, 1))
    assert by_pdfium(searchable(scanned(BLANK, BLANK, BLANK), *pages)).split() == list(texts)
