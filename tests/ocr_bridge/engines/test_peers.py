import sys

import numpy as np
import pytest

from ocr_bridge import engines, imaging
from ocr_bridge.errors import NotInstalled, OcrError
from ocr_bridge.pipeline import Reader
from tests.ocr_bridge.documents import LINES, needs, printed, saved, write

PICTURE, PAGE = printed()
IMAGE = np.asarray(PICTURE)


@pytest.fixture(params=[pytest.param("tesseract", marks=needs("tesseract")), "ppocr"])
def name(request):
    if request.param == "ppocr":
        pytest.importorskip("rapidocr")
    return request.param


def test_a_peer_turns_and_reads_a_page_in_the_jail(name, tmp_path):
    (cut,) = Reader(name).cut(write(tmp_path, saved(PICTURE.rotate(270, expand=True), "PNG")))
    assert (cut.page.rotation, cut.page.text.splitlines()[:4]) == (270, list(LINES[:4]))


def test_a_peer_gives_one_reading_for_each_crop(name):
    first, last = (imaging.cut(IMAGE, PAGE.words[index].quad, 0.3) for index in (0, -1))
    readings = engines.load(name).recognize([first, np.full((30, 60), 255, np.uint8), last])
    assert [reading.text for reading in readings[::2]] == ["Corner", "12.50"]


def test_a_peer_says_what_its_model_folder_lacks(name, tmp_path):
    with pytest.raises(OcrError, match=r"traineddata|onnx"):
        engines.load(name, tmp_path)


@pytest.mark.parametrize("engine", ["tesseract", "ppocr"])
def test_a_missing_engine_says_how_to_install_it(engine, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    with pytest.raises(NotInstalled, match=r"(apt|pip) install"):
        engines.load(engine)


def test_an_unknown_engine_lists_the_known_ones():
    with pytest.raises(OcrError, match="native, tesseract, ppocr"):
        engines.load("other")
