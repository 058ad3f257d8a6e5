from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocr_bridge import layout
from ocr_bridge.page import Cell, Page, Table, Word, quad_of

FULL = "the council met on a wet evening to talk about"


def typed(text):
    """A page in a fixed-width font. A line that begins with # is twice as large."""
    words, top = [], 0
    for number, line in enumerate(text.split("\n")):
        size, left = 40 if line.startswith("#") else 20, 0
        for part in line.removeprefix("#").split(" "):
            right = left + len(part) * size / 2
            if part:
                words.append(Word(part, quad_of(left, top, right, top + size), line=number))
            left = right + size / 2
        top += 1.3 * size
    return Page(1000, 1000, tuple(words))


def outline(page):
    return [(block.kind, block.text) for block in layout.blocks(page)]


def test_headings_paragraphs_and_lists():
    page = typed(
        f"#Annual Report\n{FULL}\n{FULL}\nthe harbour.\n\nNext Steps\n\n{FULL}\nthese:\n"
        f"• Mend the wall\n• {FULL}\n  the roof\nThat was all."
    )
    assert outline(page) == [
        ("heading", "Annual Report"),
        ("paragraph", f"{FULL} {FULL} the harbour."),
        ("heading", "Next Steps"),
        ("paragraph", f"{FULL} these:"),
        ("list_item", "Mend the wall"),
        ("list_item", f"{FULL} the roof"),
        ("paragraph", "That was all."),
    ]
    assert [block.level for block in layout.blocks(page) if block.level] == [1, 3]


def test_an_indent_begins_a_paragraph():
    page = typed(f"{FULL}\nthe harbour.\n   {FULL}\n{FULL}")
    assert [text for _, text in outline(page)] == [f"{FULL} the harbour.", f"{FULL} {FULL}"]


def test_a_number_that_wraps_to_the_start_of_a_line_makes_no_list():
    assert outline(typed(f"{FULL}\n12. {FULL}")) == [("paragraph", f"{FULL} 12. {FULL}")]


def test_an_address_and_a_receipt_keep_their_lines():
    assert outline(typed("Ada Marlow\n12 Quay Street\nLeith")) == [
        ("paragraph", "Ada Marlow\n12 Quay Street\nLeith")
    ]
    receipt = typed("Bread                    2.40\nMilk                     1.10")
    assert outline(receipt) == [("paragraph", "Bread 2.40\nMilk 1.10")]


@pytest.mark.parametrize(
    ("end", "start", "expected"),
    [
        ("har-", "bour.", "harbour."),
        ("HAR-", "BOUR", "HARBOUR"),
        ("пят¬", "ницу", "пятницу"),
        ("Anglo-", "Saxon", "Anglo-Saxon"),
        ("self-", "made", "self-made"),
        ("up-to-", "date", "up-to-date"),
        ("long-", "term or long-term", "long-term or long-term"),
        ("pre-", "and post-war", "pre- and post-war"),
        ("1790-", "1865", "1790- 1865"),
        ("-", "and", "- and"),
    ],
)
def test_a_broken_word_is_made_whole(end, start, expected):
    assert (
        " ".join(layout.text_lines(typed(f"{FULL} {end}\n{start}").words)) == f"{FULL} {expected}"
    )


def test_a_whole_word_knows_its_parts():
    assert layout.whole_words(typed("the har-\nbour wall").words)[1] == ("harbour", (1, 2))


def test_a_table_is_filled_with_the_words_as_they_now_stand():
    cells = (
        Cell(0, 0, 1, 2, (0, 24, 200, 50)),
        Cell(1, 0, 1, 1, (0, 50, 100, 76)),
        Cell(1, 1, 1, 1, (100, 50, 200, 76)),
    )
    page = replace(typed("Above\nAll costs\nRent\nBelow"), tables=(Table((0, 24, 200, 76), cells),))
    above, table, below = layout.blocks(page)
    assert (above.text, below.text) == ("Above", "Below")
    assert [cell.text for cell in table.cells] == ["All costs", "Rent", ""]


@given(st.text("ab1.-• #\n", max_size=80))
def test_every_word_is_in_one_block(text):
    page = typed(text)
    assert tuple(word for block in layout.blocks(page) for word in block.words) == page.words
