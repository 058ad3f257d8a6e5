"""Looking at a data set's labels, and taking them out."""

import json

from django.core.files.base import ContentFile

from benchmarks.growth.stage import Stage
from dropturk.base.work import Status
from dropturk.datasets.models import Crop
from dropturk.jobs.kinds.stock import stock_template
from dropturk.jobs.models import FieldDecision
from ocr_bridge.formats.writers import FORMATS


def exports(stage: Stage) -> None:
    dataset = stage.labelled
    with stage.timing("Export 10,000 labels as JSON Lines", "page", grows=True):
        form = {"format": "jsonl", "min_confidence": 0, "origins": "blind"}
        stage.submit("exports:new", dataset.pk, **form)
    with stage.timing("Export them with images as Parquet", "API", grows=True):
        stage.post("exports", datasets=[dataset.pk], format="parquet")
    with stage.timing("Export their pages as ICDAR", "command", grows=True):
        stage.command("export", dataset, "--format", "icdar", "--out", stage.folder / "icdar.zip")
    assert dataset.exports.filter(status=Status.DONE).count() == 3
    stage.time_page("List exports", "exports:list")
    stage.time_list("List exports", "exports")


def formats(stage: Stage) -> None:
    dataset = stage.small
    for name in FORMATS:
        with stage.timing(f"Export 1,000 labels as {name}", "API", grows=True):
            stage.post("exports", datasets=[dataset.pk], format=name)
    assert not dataset.exports.exclude(status=Status.DONE).exists()


def lists(stage: Stage) -> None:
    dataset = stage.labelled
    stage.time_page("List data sets", "datasets:list")
    stage.time_page("Show a data set of 10,000 words", "datasets:detail", dataset.pk)
    stage.time_list("Count its words", f"datasets/{dataset.pk}/counts")
    stage.time_page("Show its settings", "datasets:settings", dataset.pk)
    stage.time_page("Show the form for a new job", "jobs:new", dataset.pk)
    stage.time_page("Show the form for an export", "exports:new", dataset.pk)
    stage.time_list("Suggest a palette for it", "templates/palette", dataset=dataset.pk)
    stage.time_page("Show a document", "datasets:document", dataset.documents.latest("pk").pk)
    for kind in "documents", "pages", "crops", "labels":
        stage.time_list(f"List its {kind}", kind, dataset=dataset.pk)
    stage.time_list("List its unlabelled crops: none", "crops", dataset=dataset.pk, unlabelled=True)


def label_search(stage: Stage) -> None:
    dataset = stage.labelled
    last = Crop.objects.filter(document__dataset=dataset).latest("pk")
    with stage.timing("Correct a label", "API"):
        stage.post(f"crops/{last.pk}/correct", text="Quixotic")
    stage.time_page("Show all labels", "review:search", dataset.pk)
    stage.time_page("Search them for a common word", "review:search", dataset.pk, q="the")
    stage.time_page("Search them for a rare word", "review:search", dataset.pk, q="quixot")
    stage.time_list("Search them for a rare word", "labels", dataset=dataset.pk, q="quixot")
    stage.time_page("Show the disputed ones", "review:search", dataset.pk, only="disputed")
    stage.time_page("Show the flagged ones: none", "review:search", dataset.pk, flag="blank")
    stage.time_page("Show the least sure first", "review:search", dataset.pk, order="confidence")
    stage.time_page("Trace a label", "review:label", last.pk)
    with stage.timing("Take the correction back", "page"):
        stage.submit("review:take_back", last.decisions.get().pk)


def fields(stage: Stage) -> None:
    dataset, template = stage.labelled, stock_template("fields")
    api = f"field-templates/{template.pk}"
    documents = dataset.documents.order_by("pk")[: 40 * stage.size]
    values = [
        {"field": field, "text": text, "box": [0, 25 * row, 36, 25 * row + 20]}
        for row, (field, text) in enumerate([("vendor", "Mill"), *[("price", "4.20")] * 9])
    ]
    labels = json.dumps({document.name: values for document in documents}).encode()
    with stage.timing("Import the fields of 40 pages", "API", grows=True):
        stage.upload(f"{api}/upload", dataset=dataset.pk, file=ContentFile(labels, "fields.json"))
    stage.time_page("Show their template", "fields:detail", template.pk)
    stage.time_page("List the labelled pages", "fields:labels", template.pk, dataset.pk)
    stage.time_list("List the labelled pages", f"{api}/labels", dataset=dataset.pk)
    page = FieldDecision.objects.latest("pk").page_id
    stage.time_page("Show a page's fields", "fields:page", template.pk, page)
    with stage.timing("Correct them", "API"):
        stage.post(f"{api}/decide", page=page, values=values[:5])
    with stage.timing("Export the fields of 40 pages", "API", grows=True):
        stage.send("get", f"/api/v1/{api}/export", {"dataset": dataset.pk})
    with stage.timing("Start a job on the other 10", "API", grows=True):
        job = stage.post("jobs", name="Fields", dataset=dataset.pk, template=template.pk, pool=None)
    with stage.timing("Lease a page of it", "page"):
        assert stage.lease(job["id"], 1)
