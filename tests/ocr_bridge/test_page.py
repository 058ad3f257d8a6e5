import numpy as np
import pytest

from ocr_bridge import imaging
from ocr_bridge.page import box_of, quad_of, turned


@pytest.mark.parametrize("degrees", [0, 90, 180, 270, -90])
def test_a_turned_quad_follows_its_pixels(degrees):
    image = np.zeros((30, 50), np.uint8)
    image[4:9, 10:22] = 1
    left, top, right, bottom = box_of(turned(quad_of(10, 4, 22, 9), degrees, 50, 30))
    assert imaging.turn(image, degrees)[top:bottom, left:right].sum() == image.sum()
