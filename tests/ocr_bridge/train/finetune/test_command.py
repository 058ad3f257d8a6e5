import json

import pytest
from click.testing import CliRunner

from ocr_bridge import formats
from ocr_bridge.cli.train import train
from ocr_bridge.errors import OcrError
from ocr_bridge.model_folder import BUNDLED, FILES, ModelFolder
from ocr_bridge.train.finetune import CHECKPOINT, session
from tests.factories import picture


@pytest.fixture
def data(tmp_path):
    for split, text in (("train", "Secret¶"), ("test", "Total‡")):
        folder = tmp_path / "data" / split
        folder.mkdir(parents=True)
        (folder / "page.png").write_bytes(picture(text))
        (folder / "page.txt").write_text(f"8,10,130,10,130,42,8,42,{text}\n", "utf-8")
    return tmp_path / "data"


def run(*arguments):
    return CliRunner().invoke(train, list(map(str, arguments)), catch_exceptions=False)


def test_a_run_that_crashed_carries_on_and_writes_a_whole_folder(data, tmp_path, monkeypatch):
    out = tmp_path / "model"
    monkeypatch.setattr(session, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(session, "QUICKEST_REPORT", 0)
    settings = session.Settings(steps=3, minutes=0.001)

    def crash(point):
        raise KeyboardInterrupt

    out.mkdir()
    with pytest.raises(KeyboardInterrupt):
        session.Session(ModelFolder.open(), out, settings, 0).run(
            formats.load(data / "train"), report=crash
        )
    assert (out / CHECKPOINT).exists()

    result = run(data, "--out", out, "--steps", 3, "--minutes", 0.001, "--json")
    *curve, record = map(json.loads, result.stdout.splitlines())
    assert [round(3 * point["progress"]) for point in curve] == [2, 3]
    assert (record["resumed"], record["new_characters"], record["pages"]) == (True, "¶", 1)
    assert {path.name for path in out.iterdir()} == set(FILES)
    assert ModelFolder.open(out).lexicon() == ModelFolder.open().lexicon()
    assert "Secret" not in (out / "model.json").read_text("utf-8")
    assert (out / "recognizer.onnx").read_bytes() != (BUNDLED / "recognizer.onnx").read_bytes()


def test_a_folder_in_use_is_not_overwritten(data):
    with pytest.raises(OcrError, match="not empty"):
        run(data, "--out", data)


def test_labels_that_teach_nothing_are_refused_with_the_reason(data, tmp_path):
    (data / "train" / "page.png").write_bytes(b"not an image")
    with pytest.raises(OcrError, match="1 in images that could not be read"):
        run(data, "--out", tmp_path / "model")
