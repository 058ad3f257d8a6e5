"""Pages that Pillow draws, read by the bundled engine."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from ocr_bridge import layout
from ocr_bridge.engines.native import NativeEngine
from tests.ocr_bridge.printing import Sheet

PROSE = (
    "the council met on a wet evening to talk about the harbour wall and what it would cost to mend"
)
COSTS = [
    ["Item", "North", "South", "Total"],
    ["Rent", "413", "1,250", "1,663"],
    ["Wages and fees", "", "576", "576"],
    ["Fuel", "27.5", "-", "27.5"],
    ["Travel", "4", "348", "352"],
]
XS, TOP, PITCH, SIZE = [80, 380, 580, 780, 980], 180, 44, 22


@pytest.fixture(scope="module")
def engine():
    return NativeEngine()


def report(rows, style="none", pitch=PITCH):
    """A table between a caption and prose. Lines of a cell are parted by a slash."""
    sheet, bottom = Sheet(1150, 800), TOP + pitch * len(rows)
    pen, ys = ImageDraw.Draw(sheet.image), range(TOP, bottom + 1, pitch)
    for y in ys[:-1:2] if style == "shaded" else ():
        pen.rectangle((XS[0], y, XS[-1], y + pitch), 225)
    for y in {"grid": ys, "rows": ys, "open": (TOP, TOP + pitch, bottom)}.get(style, ()):
        pen.line((XS[0], y, XS[-1], y), 0)
    for x in XS if style == "grid" else ():
        pen.line((x, TOP, x, bottom), 0)
    for y, row in zip(ys, rows, strict=False):
        for x, cell in zip(XS, row, strict=False):
            for i, line in enumerate(cell.split("/")):
                sheet.write(x + 12, y + 9 + 26 * i, line, SIZE)
    sheet.write(80, 40, PROSE, SIZE).write(80, 66, PROSE, SIZE).write(
        80, 135, "Table 1. Costs", SIZE
    )
    return sheet.write(80, bottom + 30, PROSE, SIZE).write(80, bottom + 56, PROSE, SIZE)


def tables(page):
    return [block for block in layout.blocks(page) if block.kind == "table"]


def rows_of(table):
    return [line.split("\t") for line in table.text.split("\n")]


@pytest.mark.parametrize("style", ["grid", "rows", "open", "shaded", "none"])
def test_a_table_keeps_its_empty_cells_and_its_place_in_the_text(engine, style):
    blocks = layout.blocks(engine.read(report(COSTS, style).pixels))
    assert [block.kind for block in blocks] == ["paragraph", "paragraph", "table", "paragraph"]
    assert rows_of(blocks[2]) == COSTS


@pytest.mark.parametrize("degrees", [-2, 1])
def test_a_table_on_a_crooked_scan(engine, degrees):
    scan = report(COSTS, "grid").image.rotate(degrees, Image.BICUBIC, fillcolor=255)
    assert list(map(rows_of, tables(engine.read(np.asarray(scan))))) == [COSTS]


@pytest.mark.parametrize("style", ["grid", "open", "none"])
def test_cells_of_several_lines(engine, style):
    rows = [
        ["Item", "North/side", "South", "Total"],
        ["Rent of the/town hall", "1", "2", "3"],
        *COSTS[3:],
    ]
    [table] = tables(engine.read(report(rows, style, pitch=68).pixels))
    assert rows_of(table) == [[cell.replace("/", " ") for cell in row] for row in rows]


def test_cells_that_span_rows_and_columns(engine):
    sheet = report([["Item", "Region", "", "Total"], ["", *COSTS[0][1:3], ""], *COSTS[1:]], "grid")
    pen = ImageDraw.Draw(sheet.image)
    pen.line((XS[2], TOP + 1, XS[2], TOP + PITCH - 1), 255)
    for left, right in (XS[:2], XS[3:]):
        pen.line((left + 1, TOP + PITCH, right - 1, TOP + PITCH), 255)
    [table] = tables(engine.read(sheet.pixels))
    spans = [(c.text, c.row_span, c.column_span) for c in table.cells if c.row < 2]
    assert spans == [
        ("Item", 2, 1),
        ("Region", 1, 2),
        ("Total", 2, 1),
        ("North", 1, 1),
        ("South", 1, 1),
    ]


def test_a_heading_on_its_side_is_in_its_cell(engine):
    sheet = report([["Item", "", "South", "Total"], *COSTS[1:]], "grid", pitch=90)
    page = engine.read(sheet.write(XS[1] + 40, TOP + 15, "North", SIZE, 90).pixels)
    assert list(map(rows_of, tables(page))) == [COSTS]


def test_years_that_count_down_are_no_axis(engine):
    rows = [["Year", "Cost"], ["2024", "31"], ["2023", "17"], ["2022", "58"], ["2021", "26"]]
    assert list(map(rows_of, tables(engine.read(report(rows).pixels)))) == [rows]


def test_a_ruled_table_on_a_narrow_page_of_short_lines(engine):
    sheet = report(COSTS, "grid")
    for row in range(8):
        sheet.write(80, 520 + 30 * row, "Checked and signed", SIZE)
    picture = sheet.pixels[TOP - 10 :, : XS[3] + 4]
    picture[5 * PITCH + 20 : 330] = 255
    assert list(map(rows_of, tables(engine.read(picture)))) == [[row[:3] for row in COSTS]]


def test_a_picture_of_nothing_but_a_narrow_table(engine):
    picture = report([row[:3] for row in COSTS]).pixels[TOP - 10 : TOP + 5 * PITCH + 10, :720]
    assert list(map(rows_of, tables(engine.read(picture)))) == [[row[:3] for row in COSTS]]


@pytest.mark.parametrize(
    "rows",
    [
        [[title, "", "", str(3 + 4 * i)] for i, (title, *_) in enumerate(COSTS)],
        [[f"{label}:", value] for label, _, _, value in COSTS],
        [[str(50 - 10 * i), *["", "", "", "37"][i % 3 :]] for i in range(6)],
    ],
    ids=["contents", "form", "chart"],
)
def test_what_only_looks_like_a_table(engine, rows):
    assert not engine.read(report(rows).pixels).tables


def test_a_receipt_is_no_table(engine):
    sheet = Sheet(520, 520, "Cousine-Regular")
    lines = ["   CORNER BAKERY", "   12 Quay Street", "03/04/2026"]
    lines += [
        f"{item:<14}{n}   {n * 1.2:6.2f}"
        for n, item in enumerate(["Rolls", "Tea", "Jam", "Milk"], 1)
    ]
    for row, line in enumerate([*lines, "TOTAL              12.00", "   Thank you"]):
        sheet.write(30, 30 + 36 * row, line, 26)
    page = engine.read(sheet.pixels)
    assert not page.tables
    assert "Tea 2 2.40" in page.text.splitlines()
