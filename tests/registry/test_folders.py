import json
import shutil
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from dropturk.accounts.privacy import Privacy
from dropturk.base.errors import Refused
from dropturk.registry.folders import add_engine, labelled_zip, upload_model
from dropturk.registry.models import OcrModel
from dropturk.registry.serving import folder_of
from ocr_bridge.jail import UNTRUSTED_MARK
from ocr_bridge.model_folder import FILES, ModelFolder
from tests.training.helpers import bundled_files, zipped


@pytest.mark.privacy
def test_a_downloaded_folder_works_and_comes_back_with_its_class(engineer, tmp_path):
    as_macos_zips = {f"My model/{name}": data for name, data in bundled_files().items()}
    extras = {"__MACOSX/My model/._model.json": b"x", "My model/weights.pkl": b"x"}
    model = upload_model(engineer, "Mine", zipped(as_macos_zips | extras), Privacy.INTERNAL)
    assert model.scripts == ["Cyrl", "Grek", "Latn"]
    assert {path.name for path in folder_of(model).iterdir()} == {*FILES, UNTRUSTED_MARK}

    download = labelled_zip(model).read()
    (tmp_path / "model.zip").write_bytes(download)
    zipfile.ZipFile(tmp_path / "model.zip").extractall(tmp_path)
    assert ModelFolder.open(tmp_path).manifest == ModelFolder.open().manifest
    assert json.loads((tmp_path / "privacy.json").read_text())["privacy"] == "internal"

    again = upload_model(engineer, "Again", SimpleUploadedFile("m.zip", download), Privacy.PUBLIC)
    assert (again.privacy, again.parent) == (Privacy.INTERNAL, model)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"recognizer.onnx": b"not a network"}, "recognizer.onnx is damaged"),
        ({"model.json": b'{"format": 1, "alphabet": "abc"}'}, "does not match"),
        ({"detector.onnx": None}, "has no detector.onnx"),
        ({"other/model.json": b"{}"}, "model.json twice"),
        ({"privacy.json": b'{"privacy": "secret"}'}, "privacy"),
    ],
)
def test_a_broken_folder_is_refused_with_the_reason(engineer, changes, reason):
    files = {name: data for name, data in (bundled_files() | changes).items() if data}
    with pytest.raises(Refused, match=reason) as refusal:
        upload_model(engineer, "Broken", zipped(files))
    assert "/tmp" not in str(refusal.value)
    assert not OcrModel.objects.filter(name="Broken")


def test_a_file_that_is_no_zip_is_refused(engineer):
    with pytest.raises(Refused, match="not a zip of a model folder"):
        upload_model(engineer, "Broken", SimpleUploadedFile("model.zip", b"hello"))


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")
def test_an_installed_engine_is_added_once(engineer):
    assert add_engine(engineer, "tesseract").name == "Tesseract"
    with pytest.raises(Refused, match="not in the list yet"):
        add_engine(engineer, "tesseract")
