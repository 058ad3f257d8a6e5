import csv
import io
import json
from dataclasses import replace
from pathlib import PurePath

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree, html
from markdown_it import MarkdownIt

from ocr_bridge.outputs.catalogue import FORMATS
from ocr_bridge.outputs.names import distinct_stems
from ocr_bridge.page import Cell, Page, Table, Word, quad_of


def set_in_type(*lines):
    """Words 20 pixels high, from lines of left, top and text, and perhaps another height."""
    words = []
    for number, (left, top, text, *height) in enumerate(lines):
        size = height[0] if height else 20
        for part in text.split():
            right = left + len(part) * size / 2
            words.append(Word(part, quad_of(left, top, right, top + size), 0.98, number))
            left = right + size / 2
    return tuple(words)


def cell(row, column, row_span=1, column_span=1):
    left, top = 40 + 200 * column, 400 + 40 * row
    box = left, top, left + 200 * column_span, top + 40 * row_span
    return Cell(row, column, row_span, column_span, box)


CELLS = cell(0, 0, 1, 2), cell(0, 2), cell(1, 0, 2), cell(1, 1), cell(1, 2), cell(2, 1), cell(2, 2)
REPORT = Page(
    1000,
    600,
    set_in_type(
        (40, 20, "Harbour report", 40),
        (40, 100, "The board met on Tuesday to discuss the nor-"),
        (40, 126, "thern wall, which the winter storms have hit."),
        (40, 200, "1. Mend the wall"),
        (40, 226, "2. Dredge the basin"),
        (50, 410, "Costs | fees"),
        (450, 410, "=1+1"),
        (50, 450, "Rent"),
        (450, 450, "0012"),
        (250, 490, "-5.2"),
        (450, 490, "#N/A"),
    ),
    tables=(Table((40, 400, 640, 520), CELLS),),
)
GRID = [["Costs | fees", "", "=1+1"], ["Rent", "", "0012"], ["", "-5.2", "#N/A"]]


def dumps(kind, *pages):
    return FORMATS[kind].dumps(pages, "a.png")


def rendered(page):
    markup = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return html.fragment_fromstring(markup.render(dumps("markdown", page).decode()), "div")


def test_text_has_blocks_apart_words_whole_and_tabs_in_tables():
    assert dumps("text", REPORT, Page(9, 9)).decode().split("\n") == [
        "Harbour report",
        "",
        "The board met on Tuesday to discuss the northern",
        "wall, which the winter storms have hit.",
        "",
        "1. Mend the wall",
        "2. Dredge the basin",
        "",
        *map("\t".join, GRID),
        "\f",
        "",
    ]


@pytest.mark.parametrize("kind", ["text", "markdown"])
def test_a_word_broken_at_the_foot_of_a_column_is_whole(kind):
    words = set_in_type((40, 500, "the end of the nor-"), (540, 40, "thern wall"))
    assert dumps(kind, Page(1000, 600, words)).split()[-3:] == [b"the", b"northern", b"wall"]


def test_markdown_has_headings_paragraphs_lists_and_tables():
    heading, paragraph, items, table = rendered(REPORT)
    assert (heading.tag, heading.text) == ("h1", "Harbour report")
    assert "discuss the northern wall, which" in paragraph.text
    assert (items.tag, [item.text for item in items]) == (
        "ol",
        ["Mend the wall", "Dredge the basin"],
    )
    assert [[place.text or "" for place in row] for row in table.iter("tr")] == GRID


@given(
    st.lists(st.text("a1.)#*_`<>&;[](!|~=+-\\:", min_size=1, max_size=6), min_size=1, max_size=4)
)
def test_nothing_on_a_page_becomes_markup(texts):
    words = set_in_type(*((40, 40 + 26 * number, text) for number, text in enumerate(texts)))
    page = rendered(Page(1000, 600, tuple(replace(word, text=f"{word.text}.") for word in words)))
    assert {element.tag for element in page.iter()} <= {"div", "p", "br"}
    assert page.text_content().split() == [f"{text}." for text in texts]


@pytest.mark.parametrize("line", ["---", "===", "+ a", "> a", "1999. A year", "<b>a</b>", "&amp;"])
def test_a_line_that_looks_like_markdown_stays_text(line):
    page = rendered(Page(1000, 600, set_in_type((40, 40, "Above"), (40, 66, line))))
    assert page.text_content().split() == ["Above", *line.split()]


def test_csv_keeps_empty_cells_and_runs_nothing():
    rows = list(csv.reader(io.StringIO(dumps("csv", REPORT, REPORT).decode("utf-8-sig"))))
    guarded = [["Costs | fees", "", "'=1+1"], *GRID[1:]]
    assert rows == [*guarded, [], *guarded]


def test_xlsx_keeps_spans_and_text_stays_text():
    book = openpyxl.load_workbook(io.BytesIO(dumps("xlsx", REPORT, replace(REPORT, number=2))))
    assert book.sheetnames == ["Page 1, table 1", "Page 2, table 1"]
    sheet = book.worksheets[0]
    assert [[value or "" for value in row] for row in sheet.values] == GRID
    assert {place.data_type for row in sheet.rows for place in row if place.value} == {"s"}
    assert sorted(map(str, sheet.merged_cells.ranges)) == ["A1:B1", "A2:A3"]


def test_json_has_blocks_and_tables():
    (page,) = json.loads(dumps("json", REPORT))["pages"]
    kinds = [block["kind"] for block in page["blocks"]]
    assert kinds == ["heading", "paragraph", "list_item", "list_item", "table"]
    first = {"row": 0, "column": 0, "row_span": 1, "column_span": 2, "text": "Costs | fees"}
    assert page["tables"][0]["cells"][0].items() >= first.items()


def test_hocr_holds_each_page_block_and_word_for_an_html_parser():
    empty, page = html.fromstring(dumps("hocr", Page(9, 9), replace(REPORT, number=2))).find_class(
        "ocr_page"
    )
    assert len(empty) == 0
    assert page.get("title") == 'bbox 0 0 1000 600; ppageno 1; image "a.png"'
    assert [area[0].tag for area in page] == ["h1", "p", "p", "p", "table"]
    words = page.find_class("ocrx_word")
    assert [word.text for word in words] == [word.text for word in REPORT.words]
    assert words[0].get("title") == "bbox 40 20 180 60; x_wconf 98"
    assert [len(row) for row in page.iter("tr")] == [2, 3, 2]


def test_alto_holds_blocks_cells_and_the_whole_of_a_broken_word():
    root = etree.fromstring(dumps("alto", REPORT))
    kinds = [block.get("TAGREFS") for block in root.find(".//{*}PrintSpace")]
    assert kinds == ["heading", "paragraph", "list_item", "list_item", "table"]
    assert len(root.find(".//{*}ComposedBlock")) == len(CELLS)
    strings = list(root.iter("{*}String"))
    assert [string.get("CONTENT") for string in strings] == [word.text for word in REPORT.words]
    halves = [
        string.get("CONTENT") for string in strings if string.get("SUBS_CONTENT") == "northern"
    ]
    assert halves == ["nor-", "thern"]


@pytest.mark.parametrize(
    ("rotation", "size", "box"),
    [
        (90, (600, 1000), (20, 820, 60, 960)),
        (180, (1000, 600), (820, 540, 960, 580)),
        (270, (600, 1000), (540, 40, 580, 180)),
    ],
)
def test_hocr_and_alto_of_a_turned_scan_fit_the_file_they_name(rotation, size, box):
    page = replace(REPORT, rotation=rotation)
    hocr = html.fromstring(dumps("hocr", page))
    sheet, line, word = (
        hocr.find_class(c)[0].get("title") for c in ("ocr_page", "ocr_line", "ocrx_word")
    )
    assert sheet.startswith("bbox 0 0 {} {};".format(*size))
    assert line.endswith(f"textangle {rotation}")
    assert word.startswith("bbox {} {} {} {};".format(*box))
    alto = etree.fromstring(dumps("alto", page))
    sheet, block, word = (alto.find(f".//{{*}}{tag}") for tag in ("Page", "TextBlock", "String"))
    left, top, width, height = (int(word.get(name)) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))
    assert (int(sheet.get("WIDTH")), int(sheet.get("HEIGHT"))) == size
    assert (left, top, left + width, top + height) == box
    assert block.get("ROTATION") == str(rotation)


@pytest.mark.parametrize("kind", FORMATS)
def test_a_control_character_or_an_empty_page_breaks_no_writer(kind):
    words = tuple(replace(word, text="a\x0bb") for word in REPORT.words)
    assert dumps(kind, replace(REPORT, words=words), Page(9, 9, number=2))


def test_files_that_differ_only_in_suffix_or_case_keep_apart():
    names = ["a.png", "A.jpg", "b.png", "sub/a.png", "c.png", "c.png"]
    stems = ["a.png", "A.jpg", "b", "sub/a", "c.png", "c.png (2)"]
    assert distinct_stems(map(PurePath, names)) == stems


@given(st.lists(st.from_regex(r"[aA](\.png|\.pdf| \(2\)){1,2}", fullmatch=True)))
def test_no_two_results_share_a_name(names):
    assert len({stem.lower() for stem in distinct_stems(map(PurePath, names))}) == len(names)
