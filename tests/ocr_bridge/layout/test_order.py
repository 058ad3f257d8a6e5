import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ocr_bridge import layout
from ocr_bridge.layout.arrange import arrange
from ocr_bridge.page import Page, Word, quad_of

PAPER = np.full((1000, 1000), 255, np.uint8)


def ordered(runs):
    """The lines of a page. A run is its name, left, top and width, and has words 50 pixels wide."""
    words = [
        Word(name, quad_of(x, top, min(x + 48, left + width), top + 10), line=number)
        for number, (name, left, top, width) in enumerate(reversed(runs))
        for x in range(left, left + width, 50)
    ]
    page = arrange(Page(1000, 1000, tuple(words)), PAPER)
    assert not page.tables
    return [" ".join(dict.fromkeys(word.text for word in line)) for line in page.lines]


def columns(count, rows=6, top=50):
    return [
        (f"text{column}{row}", 220 * column, top + 13 * row, 200)
        for column in range(count)
        for row in range(rows)
    ]


def names(runs):
    return [name for name, *_ in runs]


def test_a_receipt_reads_across():
    head = [(f"Shop{row}", 50, 15 * row, 100) for row in range(4)]
    items = [run for y in range(60, 150, 15) for run in (("Item", 0, y, 150), ("2.40", 250, y, 30))]
    assert ordered(head + items) == names(head) + 6 * ["Item 2.40"]


@pytest.mark.parametrize("count", [2, 3])
def test_prose_reads_down_each_column_between_its_title_and_its_footer(count):
    runs = [("Title", 0, 0, 220 * count), *columns(count), ("Foot", 0, 200, 220 * count)]
    assert ordered(runs) == names(runs)


def test_a_short_heading_under_both_columns_comes_after_both():
    runs = [*columns(2), ("Heading", 0, 140, 60), ("More", 0, 153, 420)]
    assert ordered(runs) == names(runs)


def test_a_running_head_and_a_page_number_are_in_neither_column():
    runs = [("Left", 0, 0, 40), ("Right", 380, 0, 40), *columns(2), ("7", 0, 300, 10)]
    assert ordered(runs) == ["Left Right", *names(runs[2:])]


def test_the_longer_column_keeps_its_last_paragraph():
    left, right = columns(1, rows=12), columns(2, rows=4)[4:]
    runs = [*left, ("Last", 0, 218, 80), *right]
    assert ordered(runs) == names(runs)


places = st.integers(0, 900)
scattered = st.tuples(
    st.sampled_from(["a", "B:", "12", "-", "$"]), places, places, st.integers(0, 300)
)


@settings(derandomize=True, deadline=None)
@given(st.lists(scattered, max_size=40), st.sampled_from([1, 30, 100]))
def test_any_words_come_back_once_each_in_whole_grids(runs, grain):
    words = tuple(
        Word(text, quad_of(x - x % grain, y // 4, x + width, y // 4 + 12), line=number)
        for number, (text, x, y, width) in enumerate(runs)
    )
    ruled = PAPER.copy()
    ruled[::40] = ruled[:, ::100] = 0
    for image in (PAPER, ruled):
        page = arrange(Page(1000, 1000, words), image)
        kept = [word for block in layout.blocks(page) for word in block.words]
        assert sorted((w.text, w.quad) for w in kept) == sorted((w.text, w.quad) for w in words)
        for table in page.tables:
            covered = [
                (row, column)
                for cell in table.cells
                for row in range(cell.row, cell.row + cell.row_span)
                for column in range(cell.column, cell.column + cell.column_span)
            ]
            assert sorted(covered) == list(np.ndindex(*np.max(covered, 0) + 1))
