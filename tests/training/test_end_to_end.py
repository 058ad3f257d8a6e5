"""With the real trainer, readers and general set."""

import io
import shutil

import pytest
from PIL import Image, ImageDraw, ImageFont

from dropturk.base.errors import Refused
from dropturk.datasets.models import Crop, CropImage, Split
from dropturk.registry.folders import add_engine, upload_model
from dropturk.registry.models import Stage
from dropturk.registry.serving import live_model, shadow_model
from dropturk.training import actions, comparing, rollout, running, tasks
from ocr_bridge.model_folder import ModelFolder
from ocr_bridge.synth.fonts import ASSETS
from tests.factories import make_page
from tests.jobs import crew
from tests.training.helpers import labelled_page, worse_files, zipped

# Drawn here as an hourglass, so that no font which a model learnt from can have shown it.
SIGN = "⧗"


def loose_crops(dataset, texts, split):
    """Crops with no page, which the simulated annotator will type as they are given here."""
    page = make_page(dataset, texts, split=split)
    font = ImageFont.truetype(ASSETS / "DejaVuSansCondensed.ttf", 26)
    for crop in page.crops.all():
        before, after = crop.reading.split(SIGN)
        left = 4 + font.getlength(before)
        image = Image.new("L", (int(left + 28 + font.getlength(after)), 32), 255)
        pen, png = ImageDraw.Draw(image), io.BytesIO()
        pen.text((4, 0), before, 0, font)
        pen.polygon([(left, 5), (left + 20, 5), (left, 24), (left + 20, 24)], fill=0)
        pen.text((left + 22, 0), after, 0, font)
        image.save(png, "PNG")
        CropImage.objects.filter(crop=crop).update(data=png.getvalue())
    Crop.objects.filter(page=page).update(page=None, quad=None)


def test_answers_lead_to_a_run_the_gate_shadow_and_live(engineer, dataset, background, monkeypatch):
    """The team's documents use a sign that the bundled model cannot write."""
    assert SIGN not in ModelFolder.open().manifest.alphabet
    monkeypatch.setattr(running, "TRAINER", (*running.TRAINER, "--steps", "80"))
    words = ["Invoice", "Purchase order", "Account", "Delivery", "Customer", "Receipt", "Policy"]
    loose_crops(dataset, [f"{words[n % 7]} {SIGN} {n}" for n in range(100, 200)], Split.TRAIN)
    loose_crops(dataset, [f"{words[n % 7]} {SIGN} {n}" for n in range(500, 600)], Split.TEST)
    actions.create_rule(
        engineer, [dataset], every_labels=100, promotes=True, trial_hours=0, rereads=True
    )
    job, [annotator] = crew.start(dataset, people=1, overlap=1)
    while crew.answer(annotator, job, count=50):
        pass

    with background():
        tasks.follow_rules()
    model = dataset.runs.get().model
    assert rollout.objections(model) == []
    result = model.comparisons.get().result
    assert result.incumbent.accuracy < 0.7 < 0.9 < result.challenger.accuracy
    dataset.refresh_from_db()
    assert shadow_model() == dataset.model == model
    for stage in (Stage.CANARY, Stage.LIVE):
        tasks.follow_rules()
        model.refresh_from_db()
        assert model.stage == stage
    assert dataset.runs.count() == 1


def test_a_deliberately_worse_model_is_refused(engineer, dataset, background):
    labelled_page(dataset, ["Date", "Name", "Balance", "12.50"] * 50, split=Split.TEST)
    worse = upload_model(engineer, "Worse", zipped(worse_files()))
    with background():
        actions.start_comparison(engineer, worse, live_model(), [dataset])
    with pytest.raises(Refused, match=r"Not better.*Regressed on the general set"):
        rollout.promote(engineer, worse, Stage.LIVE)
    assert live_model().name == "Bundled"


def test_a_model_that_has_lost_some_greek_is_refused(engineer, dataset, background, monkeypatch):
    monkeypatch.setattr(comparing, "GENERAL_SET", comparing.GENERAL_SET / "01.txt")
    worse = upload_model(engineer, "Worse", zipped(worse_files("αε")))
    with background():
        actions.start_comparison(engineer, worse, live_model(), [dataset])
    assert [check.name for check in rollout.objections(worse)] == ["enough", "languages"]


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")
def test_another_engine_can_be_the_incumbent(engineer, dataset, background, monkeypatch):
    monkeypatch.setattr(comparing, "GENERAL_SET", comparing.GENERAL_SET / "01.txt")
    monkeypatch.setattr(comparing, "LANGUAGE_SET", comparing.LANGUAGE_SET / "fr.txt")
    labelled_page(dataset, ["Date", "Balance"], split=Split.TEST)
    bundled, tesseract = live_model(), add_engine(engineer, "tesseract")
    rollout.promote(engineer, tesseract, Stage.LIVE, override=True)
    with background():
        actions.start_comparison(engineer, bundled, live_model(), [dataset])
    assert bundled.comparisons.get(incumbent=tesseract).result.incumbent.accuracy == 1
