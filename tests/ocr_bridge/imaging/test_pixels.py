import subprocess
import sys
from contextlib import suppress

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from ocr_bridge import imaging
from ocr_bridge.errors import BadFile
from ocr_bridge.page import quad_of
from tests.ocr_bridge.documents import difference, printed, saved

PICTURE, PAGE = printed()
IMAGE = np.asarray(PICTURE)
small_images = arrays(np.uint8, st.tuples(st.integers(1, 30), st.integers(1, 30)))


def test_turning_is_clockwise():
    assert imaging.turn(np.array([[1, 2]], np.uint8), 90).tolist() == [[1], [2]]


def test_a_tall_narrow_crop_is_not_laid_on_its_side():
    assert np.array_equal(imaging.cut(IMAGE, quad_of(40, 40, 48, 90)), IMAGE[40:90, 40:48])


def test_the_margin_is_a_share_of_the_height_and_survives_the_page_edge():
    assert imaging.cut(IMAGE, quad_of(0, 0, 100, 20), margin=0.25).shape == (30, 110)


@pytest.mark.parametrize("degrees", [30, 90, 180])
def test_a_turned_box_is_cut_level(degrees):
    quad = PAGE.words[7].quad
    matrix = cv2.getRotationMatrix2D((199.5, 199.5), degrees, 1)
    turned = cv2.warpAffine(IMAGE, matrix, (640, 400))
    corners = cv2.transform(np.array([quad], float) - 0.5, matrix)[0] + 0.5
    crop = imaging.cut(turned, tuple(map(tuple, corners)))
    assert difference(crop, imaging.cut(IMAGE, quad)) < 22  # Two resamplings blur.


@given(small_images, st.tuples(*[st.tuples(st.floats(-40, 70), st.floats(-40, 70))] * 4))
def test_any_quad_gives_a_crop(image, quad):
    assert imaging.cut(image, quad, margin=0.2).size


@given(small_images)
def test_small_crops_are_encoded_exactly(image):
    assert np.array_equal(imaging.decode(imaging.encode(image)), image)


def test_a_colour_page_is_encoded_faithfully_for_browsers():
    image = np.dstack([IMAGE, IMAGE // 2, IMAGE // 4])
    data = imaging.encode(image)
    assert imaging.media_type(data) == "image/jpeg"
    assert np.abs(imaging.decode(data).astype(int) - image).mean() < 2


@given(st.sampled_from(["JPEG", "PNG", "TIFF", "WEBP"]), st.integers(0, 200), st.binary(max_size=4))
@pytest.mark.filterwarnings("ignore")
def test_damaged_bytes_are_decoded_or_refused(kind, position, noise):
    data = saved(PICTURE.reduce(8), kind)
    with suppress(BadFile):
        assert imaging.decode(data[:position] + noise + data[position + 2 :]).dtype == np.uint8


def test_importing_loads_no_pdf_or_heic_library():
    check = "import sys, ocr_bridge.imaging; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", check], text=True).split()
    assert not {"pikepdf", "pypdfium2", "pillow_heif"} & set(loaded)


def test_a_picture_that_loses_no_edge_keeps_its_brightness():
    image = np.full((60, 80, 3), 255, np.uint8)
    image[:, 10:40:4], image[:, 50:70:4] = (200, 0, 0), (0, 0, 160)
    assert np.array_equal(imaging.decolorize(image), imaging.to_grey(image))
