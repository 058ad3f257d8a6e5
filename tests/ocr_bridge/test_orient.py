from ocr_bridge.detect.lines import Line
from ocr_bridge.orient import find_rotation, turn_for

RIGHT, DOWN, LEFT = (Line((0, 0), axis, 200, 10) for axis in ((1, 0), (0, 1), (-1, 0)))


def legible_after(turn):
    return lambda lines: [20.0 * (turn_for(line) == turn) for line in lines]


def test_an_upright_page_costs_no_reading():
    assert find_rotation([RIGHT] * 9 + [DOWN], None) == find_rotation([], None) == 0


def test_text_that_runs_down_the_page_needs_three_quarter_turns():
    assert find_rotation([DOWN] * 5, legible_after(270)) == 270


def test_reading_overrules_the_detector():
    assert find_rotation([LEFT] * 5, legible_after(0)) == 0
    assert find_rotation([DOWN] * 5, legible_after(90)) == 90


def test_a_page_that_reads_no_way_is_left_as_it_is():
    assert find_rotation([LEFT] * 5, legible_after(None)) == 0
