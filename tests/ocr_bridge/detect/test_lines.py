import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ocr_bridge.detect.lines import Line
from ocr_bridge.detect.order import reading_order


def run(left, top, length):
    return Line((left, top), (1, 0), length, 10)


@settings(derandomize=True, max_examples=30)
@given(st.floats(-math.pi, math.pi), st.floats(-8, 8))
def test_a_line_follows_a_curve_at_any_angle_from_either_end(angle, sag):
    axis = math.cos(angle), math.sin(angle)
    curve = Line((300, 200), axis, 200, 10, (sag / 1e4, -sag / 50, 0))
    points = np.stack(curve.at(np.linspace(0, 200, 21)), 1)
    line = Line.through(points, axis, 10)
    assert line.at(50) == pytest.approx(points[5], abs=0.1)
    assert line.reversed().at(50) == pytest.approx(points[15], abs=0.1)


def test_cutting_a_level_line_gives_its_own_pixels():
    grey = np.random.default_rng(0).integers(0, 256, (60, 90), np.uint8)
    assert np.array_equal(run(10, 30, 64).cut(grey, 0, 64, 32, 32), grey[14:46, 10:74])


def test_a_receipt_reads_across():
    lines = [
        run(left, 15 * row, width) for row in range(6) for left, width in ((0, 150), (300, 30))
    ]
    assert reading_order(lines) == [[i, i + 1] for i in range(0, 12, 2)]


@pytest.mark.parametrize("columns", [2, 3])
def test_prose_reads_down_each_column_between_its_heading_and_its_footer(columns):
    body = [run(220 * column, 30 + 15 * row, 200) for column in range(columns) for row in range(6)]
    lines = [run(0, 0, 220 * columns), *body, run(0, 200, 220 * columns)]
    assert reading_order(lines) == [[i] for i in range(len(lines))]
