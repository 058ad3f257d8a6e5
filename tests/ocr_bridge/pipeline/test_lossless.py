import numpy as np
import pytest
from PIL import Image

from ocr_bridge import imaging, pipeline
from ocr_bridge.page import quad_of

NOISE = np.random.default_rng(0).integers(0, 256, (60, 200, 3), np.uint8)


@pytest.mark.parametrize("suffix", ["png", "tif", "bmp"])
def test_exact_pixels_stay_exact_when_cleaned_cut_and_turned(tmp_path, suffix):
    Image.fromarray(NOISE).save(path := tmp_path / f"a.{suffix}")
    cleaned = pipeline.clean_image(path)
    assert np.array_equal(imaging.decode(cleaned), NOISE)
    (crop,) = pipeline.cut_crops(cleaned, [quad_of(10, 10, 190, 50)])
    assert np.array_equal(imaging.decode(crop), NOISE[2:58, 2:198])
    assert np.array_equal(imaging.decode(pipeline.turn_crop(cleaned, 180)), NOISE[::-1, ::-1])


@pytest.mark.parametrize(("suffix", "options"), [("jpg", {}), ("tif", {"compression": "jpeg"})])
def test_a_photograph_stays_small(tmp_path, suffix, options):
    Image.fromarray(NOISE).save(path := tmp_path / f"a.{suffix}", **options)
    assert imaging.media_type(pipeline.clean_image(path)) == "image/jpeg"
