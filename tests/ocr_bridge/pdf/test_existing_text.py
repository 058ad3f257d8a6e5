"""PDFs that come with text: visible, hidden by another program, or hidden by this one."""

import io
from dataclasses import replace

import pikepdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pikepdf import Dictionary, Name
from PIL import Image

from ocr_bridge import imaging
from ocr_bridge.page import Page, Word, quad_of, turned
from ocr_bridge.pdf import writer
from ocr_bridge.pdf.merging import OwnText, overlay
from ocr_bridge.pdf.report import PageWritten
from tests.ocr_bridge.documents import difference, printed, scanned
from tests.ocr_bridge.pdf.readers import by_pdfium, line_of, searchable

PICTURE, PAGE = printed()
TEXTS = [word.text for word in PAGE.words]
BLANK = Image.new("L", PICTURE.size, "white")
TWO_WORDS = b"/F 15 Tf 10 162 Td (Typed) Tj 55 0 Td (words) Tj"
TYPED = scanned(BLANK, text=b"BT %s ET" % TWO_WORDS)


def changed(data, change):
    with pikepdf.open(io.BytesIO(data)) as document:
        change(document, document.pages[0])
        document.save(out := io.BytesIO(), fix_metadata_version=False)
    return out.getvalue()


def in_a_form(document, page):
    form = document.make_stream(b"BT %s ET" % TWO_WORDS, Subtype=Name.Form, BBox=[0, 0, 320, 200])
    page.Resources.XObject.Old = form
    page.contents_add(b"q 3 Tr /Old Do Q")


def transparent(document, page):
    page.Resources.ExtGState = Dictionary(Clear=Dictionary(ca=0))
    page.contents_add(b"/Clear gs BT %s ET" % TWO_WORDS)


def under_the_scan(document, page):
    page.contents_add(b"BT %s ET " % TWO_WORDS, prepend=True)


def invisible(document, page):
    page.contents_add(b"BT 3 Tr %s ET" % TWO_WORDS)


def merged(data, page):
    file = io.BytesIO(data)
    return OwnText(file, imaging.open_document(file)).merged_into(page)


def corrected(page, **texts):
    words = (
        replace(word, text=texts[word.text], confidence=1) if word.text in texts else word
        for word in page.words
    )
    return replace(page, words=tuple(words))


def shown(data):
    return imaging.open_document(io.BytesIO(data)).pixels(0)


@pytest.mark.parametrize("hide", [invisible, in_a_form, transparent, under_the_scan])
def test_another_programs_hidden_text_is_replaced(words_in, hide):
    source = changed(scanned(BLANK), hide)
    assert by_pdfium(source).split() == ["Typed", "words"]
    page = corrected(line_of("Typed", "words", "too"), Typed="Type", words="")
    assert merged(source, page).text == "Type too"
    assert words_in(searchable(source, page)) == ["Type", "too"]


def test_visible_text_stays_where_it_was_when_hidden_text_around_it_goes(words_in):
    text = b"BT /F 12 Tf 14 TL 10 100 Td 3 Tr (gone) Tj 1 0.5 (too) \" 0 Tr (Stamp) ' ET"
    source = scanned(BLANK, text=text)
    data = searchable(source, line_of("new"))
    assert sorted(words_in(data)) == ["Stamp", "new"]
    assert difference(shown(data), shown(source)) == 0


def test_text_under_an_image_that_it_shows_through_stays():
    def under_a_mask(document, page):
        under_the_scan(document, page)
        page.Resources.XObject.Im.Mask = [255, 255]

    source = changed(scanned(BLANK), under_a_mask)
    assert by_pdfium(searchable(source, line_of("Typed", "wards"))).split() == ["Typed", "words"]


def test_a_form_that_another_page_shows_keeps_its_text_there():
    def shared(document, page):
        in_a_form(document, page)
        document.pages[1].Resources = page.Resources = document.make_indirect(page.Resources)
        document.pages[1].contents_add(b"/Old Do")

    data = searchable(changed(scanned(BLANK, BLANK), shared), line_of("first"))
    assert by_pdfium(data).split() == ["first", "Typed", "words"]


def test_visible_text_is_what_is_read_and_the_file_stays_as_it_is():
    page = merged(TYPED, line_of("Tvped", "wards"))
    assert [(word.text, word.confidence) for word in page.words] == [("Typed", 1), ("words", 1)]
    out = io.BytesIO()
    assert list(writer.write(io.BytesIO(TYPED), [page], out)) == [PageWritten(1, (0, 1), True)]
    assert out.getvalue() == TYPED


def test_visible_text_that_the_ocr_ran_together_or_missed_is_read_in_its_place():
    together = Page(640, 400, (Word("Typedwords", quad_of(20, 50, 215, 80), 0.5),))
    assert merged(TYPED, together).text == "Typed words"
    assert merged(TYPED, line_of("Typed")).text == "Typed words"
    assert merged(TYPED, Page(640, 400)).text == "Typed words"


def test_a_correction_never_stands_beside_visible_text(words_in):
    page = corrected(line_of("Typed", "words"), words="swords")
    assert words_in(searchable(TYPED, page)) == ["Typed", "words"]


def test_text_that_a_font_garbles_does_not_replace_what_the_page_shows():
    garbled = b"BT /F 15 Tf 10 162 Td (Xzqjk) Tj 55 0 Td (qqzxv) Tj 55 0 Td (jjkzq) Tj ET"
    source, page = scanned(BLANK, text=garbled), line_of("Three", "plain", "words")
    assert merged(source, page) == page
    assert "plain" in by_pdfium(searchable(source, page))


def test_a_watermark_does_not_take_the_place_of_the_words_under_it():
    source = scanned(PICTURE, text=b"BT /F 110 Tf 0 70 Td (COPY) Tj ET")
    assert [word.text for word in merged(source, PAGE).words if word.text != "COPY"] == TEXTS


def test_hidden_text_in_a_script_that_the_model_lacks_is_kept():
    source = searchable(scanned(BLANK), line_of("한국어", "Totel"))
    again = merged(source, line_of("zt=o", "Total"))
    assert by_pdfium(searchable(source, again)).split() == ["한국어", "Total"]


@pytest.mark.parametrize("rotation", [0, 90])
def test_corrections_survive_being_read_and_written_again_and_again(rotation):
    mended = corrected(PAGE, Corner="Łódź", Ltd="", coffee="cof fee")
    data = searchable(
        scanned(PICTURE.rotate(rotation, expand=True)), replace(mended, rotation=rotation)
    )
    for _ in range(2):
        again = merged(data, PAGE)
        assert again.words == tuple(word for word in mended.words if word.text)
        data = searchable(data, again)
    assert by_pdfium(data).split() == mended.text.split()


def test_a_word_that_nobody_corrected_is_read_anew():
    misread = replace(PAGE, words=(replace(PAGE.words[0], text="Comer"), *PAGE.words[1:]))
    assert merged(searchable(scanned(PICTURE), misread), PAGE) == PAGE


def test_known_words_on_a_sideways_line_keep_its_direction():
    def sideways(page):
        return [replace(word, quad=turned(word.quad, 270, 640, 400)) for word in page.words]

    read = sideways(Page(640, 400, (Word("onetwo", quad_of(20, 50, 220, 80), 0.5),)))
    known = sideways(line_of("one", "two"))
    level = [replace(word, quad=quad_of(*word.box)) for word in known]
    assert overlay(read, level) == tuple(known)


@given(st.sets(st.integers(0, len(TEXTS) - 1)), st.sets(st.integers(0, len(TEXTS) - 1)))
def test_every_word_comes_once_whichever_side_knows_it(read, known):
    words = overlay([PAGE.words[n] for n in sorted(read)], [PAGE.words[n] for n in sorted(known)])
    assert sorted(word.text for word in words) == sorted(TEXTS[n] for n in read | known)


def form_that_draws_itself(document, page):
    form = document.make_stream(b"/Loop Do", Subtype=Name.Form, BBox=[0, 0, 9, 9])
    page.Resources.XObject.Loop = form
    page.contents_add(b" /Loop Do")


def form_without_a_box(document, page):
    page.Resources.XObject.Bare = document.make_stream(b"", Subtype=Name.Form)
    page.contents_add(b" /Bare Do")


ODDITIES = [
    form_that_draws_itself,
    form_without_a_box,
    lambda _, page: page.contents_add(b" Q Q /Gone Do /Gone gs 1 2 cm (x) Tr Do"),
    lambda _, page: page.contents_add(b" BI /W 1 /H 1 /BPC 8 /CS /G ID \xff EI BT 3 Tr (x) Tj ET"),
    lambda _, page: setattr(page.Resources, "XObject", 7),
    lambda _, page: setattr(page.obj, "Annots", 7),
    lambda document, _: setattr(document.Root, "AcroForm", 7),
    lambda document, _: setattr(document.Root, "Metadata", document.make_stream(b"<broken")),
    lambda document, _: setattr(document.trailer, "Info", 7),
]


@pytest.mark.parametrize("oddity", ODDITIES)
def test_a_sloppy_pdf_that_viewers_show_is_read_and_written_twice(oddity):
    data = changed(scanned(BLANK, text=b"BT /F 9 Tf 280 10 Td (Stamp) Tj ET"), oddity)
    for _ in range(2):
        data = searchable(data, merged(data, line_of("one", "two")))
    assert sorted(by_pdfium(data).split()) == ["Stamp", "one", "two"]
