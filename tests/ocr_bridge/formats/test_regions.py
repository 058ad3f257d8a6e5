from dataclasses import replace

import pytest
from lxml import etree

from ocr_bridge.formats import readers
from ocr_bridge.formats.records import ExportPage
from ocr_bridge.formats.regions import lines_of
from ocr_bridge.formats.source import Source
from ocr_bridge.page import Page, Word, quad_of
from tests.ocr_bridge.formats.archive_pages import PAGE, TEXTS
from tests.ocr_bridge.formats.test_writers import zipped

ARCHIVE_FORMATS = ["page", "transkribus", "alto"]
# Total due 12.50 EUR, with a word that nobody could read in the middle.
GAPPED = tuple(
    Word(text, quad_of(40 * n, 10, 40 * n + 30, 30))
    for n, text in enumerate(["Total", "due", "", "12.50", "EUR"])
)


def read(xml):
    return readers.read(Source("a.xml", xml if isinstance(xml, bytes) else xml.encode()))


def written(name, boxes, regions=(), whole_lines=()):
    out = ExportPage(1, Page(200, 176, tuple(boxes)), b"")
    out.regions, out.whole_lines = regions, frozenset(whole_lines)
    archive = zipped(name, "pages", [out])
    return next(archive.read(file) for file in archive.namelist() if file.endswith(".xml"))


@pytest.fixture
def page():
    return read(PAGE).pages[0]


def test_regions_and_lines_come_in_their_stated_order_with_their_types(page):
    assert [word.text for word in page.words] == TEXTS
    assert [(r.id, r.kind, r.type) for r in page.regions] == [
        ("body", "Text", "paragraph"),
        ("note", "Text", "Margin note"),
        ("seal", "Image", "Seal"),
    ]
    assert lines_of(page.regions)[1].baseline == ((6, 92), (90, 95), (190, 94))
    assert page.complete


@pytest.mark.parametrize("name", ARCHIVE_FORMATS)
def test_a_page_comes_back_as_it_was_filed(page, name):
    stored = tuple(region.without_text() for region in page.regions)
    assert read(written(name, page.boxes, stored, range(3))).pages[0].regions == page.regions


@pytest.mark.parametrize("name", ARCHIVE_FORMATS)
def test_a_redrawn_line_stays_in_its_region_and_loses_its_old_outline(page, name):
    first, second, third = page.boxes
    boxes = second, third, replace(first, quad=quad_of(6, 8, 120, 44))
    (back,) = read(written(name, boxes, page.regions, range(3))).pages
    assert [word.text for word in back.words] == TEXTS
    assert back.regions[0].lines[0].polygon == quad_of(6, 8, 120, 44)
    assert back.regions[0].lines[1] == page.regions[0].lines[1]


@pytest.mark.parametrize("name", ARCHIVE_FORMATS)
def test_no_line_claims_the_text_around_an_unreadable_word_as_all_that_it_says(name):
    lines = lines_of(read(written(name, GAPPED)).pages[0].regions)
    assert [([word.text for word in line.words], line.polygon) for line in lines] == [
        (["Total", "due"], quad_of(0, 10, 70, 30)),
        ([""], quad_of(80, 10, 110, 30)),
        (["12.50", "EUR"], quad_of(120, 10, 190, 30)),
    ]


def test_words_can_be_taken_as_lines():
    page = read(written("page", GAPPED[:2])).pages[0].in_lines()
    assert [(box.text, box.box) for box in page.boxes] == [("Total due", (0, 10, 70, 30))]


@pytest.mark.parametrize("name", ARCHIVE_FORMATS)
def test_the_schema_is_named_as_escriptorium_expects(name):
    root = etree.fromstring(written(name, GAPPED))
    namespace, schema = root.xpath("string(@*[local-name()='schemaLocation'])").split(" ")
    assert namespace == root.nsmap[None]
    assert schema.endswith(
        {
            "page": "2019-07-15/pagecontent.xsd",
            "transkribus": "2013-07-15/pagecontent.xsd",
            "alto": "v4/alto-4-2.xsd",
        }[name]
    )


def test_alto_points_are_plain_numbers_as_escriptorium_reads_them():
    line = next(etree.fromstring(written("alto", GAPPED)).iter("{*}TextLine"))
    assert line.get("BASELINE") == "0 30 70 30"


def test_transkribus_finds_its_files_in_a_page_folder():
    archive = zipped("transkribus", "pages", [ExportPage(1, Page(200, 176, GAPPED), b"")])
    assert archive.namelist()[:2] == ["train/img_1.png", "train/page/img_1.xml"]


def test_a_line_with_only_a_baseline_is_as_tall_as_its_neighbours():
    labels = read(PAGE.replace('<Coords points="6,8 90,6 190,8 190,44 6,44"/>', ""))
    assert (labels.pages[0].words[0].box, labels.skipped) == ((6, 8, 190, 48), [])


def test_a_line_with_no_place_at_all_is_named_and_leaves_the_page_incomplete():
    xml = PAGE.replace('<Coords points="6,8 90,6 190,8 190,44 6,44"/>', '<Coords points=""/>')
    labels = read(xml.replace('<Baseline points="6,38 190,38"/>', ""))
    assert labels.skipped == ["a.xml, line 19: a line has no outline, so it cannot be cut out."]
    assert [word.text for word in labels.pages[0].words] == TEXTS[1:]
    assert not labels.pages[0].complete
