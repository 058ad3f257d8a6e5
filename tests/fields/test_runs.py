import io
import sys
import zipfile
from types import SimpleNamespace

import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.base import ContentFile

from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from dropturk.base.errors import Refused
from dropturk.base.work import Status
from dropturk.datasets.models import Split
from dropturk.field_models.models import FieldModel
from dropturk.field_models.serving import find_values, model_at, model_for_scan
from dropturk.fields import actions, gate, provenance, rollout, running
from dropturk.jobs.actions import fields as review
from dropturk.jobs.dispatch import lease
from dropturk.jobs.field_labels import read_page
from dropturk.registry.models import Stage
from dropturk.scans import field_values
from dropturk.scans.actions import add_scan
from dropturk.workflows.reclassify import reclassify
from dropturk.workflows.retention import withdraw_document
from ocr_bridge.fields.labels import LabelledDocument
from ocr_bridge.fields.schema import USUAL, Value
from ocr_bridge.metrics import Matches
from tests.factories import make_page, make_user
from tests.fields.helpers import add_form, finished_field_run, png_of, start

BRIEFLY = (
    "from ocr_bridge.train import field_training as t; t.MIN_STEPS, t.EPOCHS = 80, 1; "
    "from dropturk.fields.trainer import main; main()"
)


def label_forms(manager, template, dataset, numbers, split):
    for number in numbers:
        review.decide(manager, template, *add_form(dataset, number, split))


def test_labels_become_a_model_that_suggests_and_reads_scans(
    manager, engineer, dataset, template, background, monkeypatch, true_suggestions
):
    pytest.importorskip("torch")
    monkeypatch.setattr(running, "TRAINER", (sys.executable, "-c", BRIEFLY))
    label_forms(manager, template, dataset, range(12), Split.TRAIN)
    with background():
        run = actions.start_run(engineer, template, [dataset])
    run.refresh_from_db()
    assert (run.status, run.report["pages"], run.documents.count()) == (Status.DONE, 12, 12)
    with pytest.raises(Refused, match="label 5 more held-out pages"):
        rollout.promote(engineer, run, Stage.LIVE)

    label_forms(manager, template, dataset, range(20, 25), Split.TEST)
    with background():
        comparison = actions.start_comparison(engineer, run)
    comparison.refresh_from_db()
    assert comparison.result.challenger.overall.f1 > 60 > comparison.result.incumbent.overall.f1
    rollout.promote(engineer, run, Stage.LIVE)

    _, values = add_form(dataset, 30)
    substances = {value.text for value in values if value.field == "substance"}
    job, (worker,) = start(manager, dataset, template, 1)
    assert substances <= {value["text"] for value in lease(worker, job, 1).items[0]["values"]}

    actions.use_for_scans(engineer, template)
    with background():
        scan = add_scan(make_user(Role.SCAN_USER), ContentFile(png_of(30), "report.png"))
    scan.refresh_from_db()
    items = field_values.record_for(scan).plain()["measurement"]
    assert (scan.field_model, {item["substance"] for item in items}) == (run.model, substances)
    folder = zipfile.ZipFile(io.BytesIO(provenance.download_model(engineer, run).getvalue()))
    assert sorted(folder.namelist()) == ["fields.json", "fields.onnx"]


def test_a_run_needs_training_pages(manager, engineer, dataset, template):
    pytest.importorskip("torch")
    label_forms(manager, template, dataset, range(5), Split.TEST)
    with pytest.raises(Refused, match="there are 0"):
        actions.start_run(engineer, template, [dataset])


def test_a_rollback_restores_what_was_live_unless_its_data_was_withdrawn(
    manager, engineer, dataset, template
):
    page, _ = add_form(dataset, 1)
    first = finished_field_run(engineer, template, dataset)
    second = finished_field_run(engineer, template, dataset, page.document)
    third = finished_field_run(engineer, template, dataset)
    with pytest.raises(Refused, match="not been compared with the rules"):
        rollout.promote(engineer, first, Stage.LIVE)
    for run in (first, second, third):
        rollout.promote(engineer, run, Stage.LIVE, override=True)
    withdraw_document(manager, page.document)
    rollout.roll_back(engineer, third)
    assert model_at(template.name, Stage.LIVE) == first.model
    rollout.roll_back(engineer, first)
    assert model_at(template.name, Stage.LIVE) is None


def test_a_canary_serves_its_share(engineer, dataset, template):
    run = finished_field_run(engineer, template, dataset)
    rollout.promote(engineer, run, Stage.CANARY, 30, override=True)
    assert 15 < sum(model_for_scan(template.name, key) == run.model for key in range(100)) < 45


@pytest.mark.privacy
def test_a_model_takes_on_the_stricter_class_of_its_data(manager, engineer, dataset, template):
    run = finished_field_run(engineer, template, dataset, add_form(dataset, 1)[0].document)
    run.documents.update(uploader=manager)
    reclassify(manager, dataset, Privacy.CONFIDENTIAL)
    run.model.refresh_from_db()
    assert run.model.privacy == Privacy.CONFIDENTIAL
    with pytest.raises(PermissionDenied):
        provenance.download_model(engineer, run)


def test_the_gate_refuses_a_gain_that_costs_one_field_or_may_be_luck():
    def scores(total, item):
        by_field = {"total": Matches(total, 50, 50), "item": Matches(item, 500, 500)}
        return gate.Scores(Matches(total + item, 550, 550), by_field, 0, 0)

    result = gate.Result(50, scores(30, 480), scores(48, 400), noise=2)
    assert [check.name for check in result.checks if not check.passed] == ["fields"]
    one_lucky_page = [(Matches(10, 10, 10), Matches(0, 10, 10))]
    one_lucky_page += [(Matches(8, 10, 10), Matches(8, 10, 10))] * 9
    assert gate.noise(one_lucky_page) > 10


def test_the_rules_fill_in_for_a_model_only_where_they_agreed_with_its_labels(dataset, monkeypatch):
    read = read_page(make_page(dataset, ["Date 14/03/2026", "Total 12.50"]))
    labels = [Value("total", "12.50"), Value("date", "1 May")]
    assert [value.field for value in find_values(None, USUAL, [read])] == ["date", "total"]

    known = running.fields_that_rules_know(USUAL, [LabelledDocument([read], labels)])

    finds_nothing = SimpleNamespace(values=lambda *_: [])
    monkeypatch.setattr("dropturk.field_models.serving._loaded", lambda _: finds_nothing)
    found = find_values(FieldModel(backed_by_rules=known), USUAL, [read])
    assert [(value.field, value.text) for value in found] == [("total", "12.50")]
