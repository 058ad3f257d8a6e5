import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ocr_bridge.detect.lines import Line, mended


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


def test_a_line_broken_in_two_is_mended_and_its_neighbours_are_not():
    first, second, far, below = (
        run(0, 50, 100),
        run(104, 50, 60),
        run(200, 50, 40),
        run(165, 62, 20),
    )
    whole, *others = mended([second, first, far, below])
    assert (whole.origin, whole.length) == (pytest.approx((0, 50)), pytest.approx(164))
    assert others == [far, below]
