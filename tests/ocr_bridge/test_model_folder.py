import shutil

import pytest

from ocr_bridge.engines.native import NativeEngine
from ocr_bridge.errors import BadFile
from ocr_bridge.model_folder import BUNDLED, FILES
from ocr_bridge.pipeline import Reader
from tests.ocr_bridge.printing import printed


def test_the_bundled_folder_holds_the_listed_files_in_under_40_megabytes():
    assert sorted(path.name for path in BUNDLED.iterdir()) == sorted(FILES)
    assert sum(path.stat().st_size for path in BUNDLED.iterdir()) < 40_000_000


def test_a_language_is_read_in_the_sandbox_with_a_model_from_another_folder(tmp_path):
    text = "Пожалуйста, сохраните этот документ до конца года"
    with Reader(model=shutil.copytree(BUNDLED, tmp_path / "model")) as reader:
        [page] = reader.read(printed([text], size=30))
    assert page.text == text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("detector.onnx", None, "has no detector.onnx"),
        ("recognizer.onnx", b"junk", "recognizer.onnx is damaged"),
        ("lexicon.txt.gz", b"junk", "lexicon.txt.gz is damaged"),
        ("western.onnx", b"junk", "western.onnx is damaged"),
        ("words.pack", b"junk", "words.pack is damaged"),
        ("model.json", b"[", "model.json is damaged"),
        ("model.json", b'{"format": 1}', "alphabet"),
        ("model.json", b'{"format": 2}', "has format 2"),
        ("model.json", b'{"format": 1, "alphabet": "abc"}', "does not match"),
    ],
)
def test_a_broken_folder_is_refused_with_the_cause(tmp_path, name, content, message):
    folder = shutil.copytree(BUNDLED, tmp_path / "model")
    (folder / name).unlink()
    if content:
        (folder / name).write_bytes(content)
    with pytest.raises(BadFile, match=message):
        NativeEngine(folder)
