import io
import json
import zipfile

import msgspec
import pytest
from django.core.files.base import ContentFile

from dropturk.base.errors import Refused
from dropturk.datasets.models import Origin, Split
from dropturk.fields.exporting import export_labels
from dropturk.fields.importing import import_labels
from dropturk.jobs.actions import fields as review
from dropturk.jobs.models import FieldDecision, Task
from ocr_bridge.fields.labels import load_labels, load_schema
from ocr_bridge.fields.schema import Value
from tests.factories import make_dataset
from tests.fields.helpers import add_form, label_of, start
from tests.jobs.crew import assert_consistent


def file_of(content):
    return ContentFile(msgspec.json.encode(content), "labels.json")


def exported(*arguments):
    return zipfile.ZipFile(io.BytesIO(export_labels(*arguments).getvalue()))


@pytest.mark.parametrize(
    ("form", "name"), [("json", "test-fields.json"), ("labelstudio", "tasks.json")]
)
def test_labels_come_back_from_an_export_as_they_were(manager, dataset, template, form, name):
    page, values = add_form(dataset, 1, Split.TEST, drawn=True)
    values = [*values, Value("site", "=1+1"), Value("sample", "0012")]
    review.decide(manager, template, page, values)
    labels = exported(manager, template, dataset, form).read(name)

    other = make_dataset(manager)
    copy, _ = add_form(other, 1, drawn=True)
    assert import_labels(manager, template, other, ContentFile(labels, name)).labelled == 1
    assert label_of(template, copy).values == values
    assert import_labels(manager, template, other, ContentFile(labels, name)).unchanged == 1


def test_an_export_is_what_learn_fields_takes(manager, dataset, template, tmp_path):
    page, values = add_form(dataset, 1, drawn=True)
    review.decide(manager, template, page, values)
    exported(manager, template, dataset, "json").extractall(tmp_path)
    assert list(load_labels(tmp_path / "train", tmp_path / "train-fields.json").values()) == [
        values
    ]
    assert load_schema(str(tmp_path / "schema.json")) == template.field_schema


def test_a_region_that_was_only_labelled_takes_the_words_under_it(manager, dataset, template):
    page, values = add_form(dataset, 1)
    site = next(value for value in values if value.field == "site")
    left, top, right, _ = site.box
    place = {"x": left / 11, "y": top / 10 - 0.5, "width": (right - left) / 11, "height": 3}
    result = {"id": "a", "type": "rectanglelabels", "original_width": 550, "original_height": 500}
    result["value"] = place | {"rectanglelabels": ["site"]}
    task = {"data": {"image": "/upload/1/0a1b2c3d-001.png"}, "annotations": [{"result": [result]}]}
    import_labels(manager, template, dataset, file_of([task]))
    assert [value.text for value in label_of(template, page).values] == [site.text]


def test_an_import_closes_tasks_and_spares_a_reviewers_label(manager, dataset, template):
    (first, values), (second, _) = add_form(dataset, 1), add_form(dataset, 2)
    review.decide(manager, template, second, [])
    job, _ = start(manager, dataset, template)
    labels = {"001.png": values, "002.png": {"site": "Old Well"}, "003.png": {}}
    report = import_labels(manager, template, dataset, file_of(labels), as_gold=True)
    assert (report.labelled, report.reviewed, len(report.unmatched)) == (1, 1, 1)
    assert label_of(template, first).origin == Origin.IMPORTED
    assert sorted(job.tasks.values_list("state", flat=True)) == [Task.State.DONE, Task.State.GOLD]
    assert_consistent(job)


@pytest.mark.parametrize(
    ("content", "refusal"),
    [
        ('{"001.png": {"site": "M\ufffdhle"}}', "001.png: .* wrong encoding"),
        (json.dumps({"001.png": {"site": "a"}, "002.png": {"Total": "1"}}), "002.png.*“Total”"),
        (json.dumps({"001.png": [{"field": "site", "text": "a", "page": 2}]}), "no page 2"),
        (json.dumps({"009.png": {"site": "a"}}), "no image named 009.png"),
        ('[{"id": 1}]', "JSON-MIN"),
        ("{", "truncated"),
        (b"PK\x03\x04\xff", "Unpack a zip"),
    ],
)
def test_a_bad_file_imports_nothing(manager, dataset, template, content, refusal):
    add_form(dataset, 1), add_form(dataset, 2)
    file = ContentFile(content if isinstance(content, bytes) else content.encode(), "labels.json")
    with pytest.raises(Refused, match=refusal):
        import_labels(manager, template, dataset, file)
    assert not FieldDecision.objects.exists()
