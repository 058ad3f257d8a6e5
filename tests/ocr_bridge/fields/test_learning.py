import json
import shutil
import subprocess
import sys

import pytest

from benchmarks.field_forms import SCHEMA, form, write_forms
from ocr_bridge.cli import main
from ocr_bridge.errors import BadFile
from ocr_bridge.fields.extractor import LearnedExtractor
from ocr_bridge.fields.labels import LabelledDocument
from ocr_bridge.fields.scoring import FieldTally
from ocr_bridge.page import Page
from tests.ocr_bridge.fields.typed import page_of

field_learning = pytest.importorskip("ocr_bridge.train.field_learning")
field_training = pytest.importorskip("ocr_bridge.train.field_training")


def documents(numbers):
    return [LabelledDocument([page], values) for _, page, values in map(form, numbers)]


@pytest.fixture(scope="module", autouse=True)
def short_training():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(field_training, "MIN_STEPS", 20)
        patch.setattr(field_training, "EPOCHS", 16)
        yield


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    field_learning.learn(documents(range(30)), SCHEMA, folder)
    return folder


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as ended:
        main(list(map(str, arguments)))
    return ended.value.code or 0, *capsys.readouterr()


def test_the_fields_of_a_form_are_learnt_and_sure_values_are_right(model):
    extractor, tally = LearnedExtractor.open(model), FieldTally(SCHEMA)
    for document in documents(range(100, 120)):
        tally.add(document.values, extractor.values(document.pages))
    scores = tally.scores()
    assert scores["f1"] > 85
    assert scores["sure"] > 30
    assert scores["sure_precision"] > 95


def test_pages_with_little_or_nothing_on_them_are_safe(model):
    pages = [Page(10, 10), page_of("."), page_of("\ud800 1.00")]
    assert LearnedExtractor.open(model).values(pages, 0.9) == []


def test_a_model_holds_no_text_of_its_pages(model):
    assert all(b"nitrate" not in file.read_bytes().lower() for file in model.iterdir())


def test_reading_gives_values_without_pytorch(model, tmp_path):
    image, _, values = form(100)
    image.save(tmp_path / "form.png")
    program = "import sys; sys.modules['torch'] = None; from ocr_bridge.cli import main; main()"
    command = [sys.executable, "-c", program, "fields", tmp_path / "form.png", "--model", model]
    line = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    substances = [value.text for value in values if value.field == "substance"]
    assert [item["substance"] for item in line["record"]["measurement"]] == substances
    assert all(value.keys() >= {"field", "text", "box", "confidence"} for value in line["values"])


def test_the_commands_learn_and_score(capsys, tmp_path):
    labels = write_forms(tmp_path / "pages", range(6))
    learning = ["learn-fields", tmp_path / "pages", labels, "--out", tmp_path / "model"]
    status, out, _ = run(capsys, *learning)
    assert (status, "on 6 pages" in out) == (0, True)
    status, out, _ = run(capsys, "evaluate", tmp_path / "pages", "--model", learning[-1], "--json")
    assert json.loads(out)["fields"]["result"]["recall"] > 50
    status, _, error = run(capsys, *learning)
    assert (status, "is not empty" in error) == (1, True)


def test_too_few_pages_are_refused(tmp_path):
    with pytest.raises(BadFile, match="needs 5 pages"):
        field_learning.learn(documents(range(4)), SCHEMA, tmp_path)


@pytest.mark.parametrize("name", ["fields.json", "fields.onnx"])
def test_a_damaged_model_is_named(model, tmp_path, name):
    shutil.copytree(model, tmp_path, dirs_exist_ok=True)
    (tmp_path / name).write_bytes((model / name).read_bytes()[:100])
    with pytest.raises(BadFile, match=f"{name} is damaged"):
        LearnedExtractor.open(tmp_path)
