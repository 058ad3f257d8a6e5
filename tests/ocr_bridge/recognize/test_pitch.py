import numpy as np
import pytest

from ocr_bridge.recognize.pitch import ROOMY, PagePitch, Pitch


def path_with(frames_a_letter, letters=(1, 2)):
    return np.concatenate([[letter, *[0] * (frames_a_letter - 1)] for letter in letters * 6])


def test_a_cramped_crop_is_read_again_and_changes_nothing_for_the_next():
    pitch = Pitch()
    assert pitch.observe(path_with(2)) == pytest.approx(0.5 / ROOMY)
    assert pitch.observe(path_with(5)) is None
    assert pitch.stretch == 1


@pytest.mark.parametrize(("frames", "stretch"), [(8, PagePitch.narrowest), (2, PagePitch.widest)])
def test_the_lines_of_a_page_follow_those_before_them(frames, stretch):
    pitch = PagePitch()
    pitch.observe(path_with(frames))
    assert pitch.stretch == stretch


def test_a_run_of_one_letter_needs_more_room():
    assert Pitch().observe(path_with(4)) is None
    assert Pitch().observe(path_with(4, letters=(1, 1))) == pytest.approx(0.5 / ROOMY)
