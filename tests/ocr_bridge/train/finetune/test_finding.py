import numpy as np

from ocr_bridge.page import Page, Word, quad_of
from ocr_bridge.train.finetune.corpus import WholePage
from ocr_bridge.train.finetune.finding import lesson_of


def word(text, left, right, confidence=1.0, margin=0):
    return Word(text, quad_of(left - margin, 20 - margin, right + margin, 40 + margin), confidence)


def lesson(labels, found):
    return lesson_of(WholePage(np.zeros((60, 600), np.uint8), labels, ()), Page(600, 60, found))


def test_a_word_that_is_read_keeps_its_box_and_a_missed_one_takes_the_label():
    missed = word("7", 300, 312)
    taught = lesson([word("Total", 10, 90, margin=6), missed], (word("Total", 10, 90),))
    assert [each.box for each in taught.page.words] == [(12, 20, 88, 40), missed.box]


def test_a_word_that_is_cut_short_takes_the_label():
    label = word("Balance", 10, 150)
    assert [each.box for each in lesson([label], (word("Bal", 10, 70),)).page.words] == [label.box]


def test_print_that_nobody_labelled_is_not_taught_as_background_but_a_scrawl_is():
    heading, scrawl = word("INVOICE", 200, 300), word("~w", 400, 500, confidence=0.1)
    taught = lesson([word("Total", 10, 90)], (heading, scrawl))
    assert taught.ignored == [heading.quad]
    assert [each.text for each in taught.page.words] == ["Total"]


def test_boxes_around_whole_lines_stay_as_they_are():
    line = word("Total due", 10, 200)
    taught = lesson([line], (word("Total", 12, 90), word("due", 110, 198)))
    assert (taught.loose, taught.page.words[0].box) == (True, line.box)
