"""Documents, labels and predictions coming in."""

import shutil
from itertools import cycle, islice

from django.core.files.base import ContentFile

from benchmarks.growth.inputs import upload_of, zip_of
from benchmarks.growth.receiver import receiver
from benchmarks.growth.stage import Stage
from dropturk.datasets.models import Dataset, Label
from dropturk.label_import.models import LabelImport
from dropturk.predictions.models import Prediction
from ocr_bridge.formats import table


def require_labels(dataset: Dataset) -> None:
    assert Label.objects.filter(crop__document__dataset=dataset).exists(), f"{dataset} has none"


def page_imports(stage: Stage) -> None:
    folder = stage.folder / "pages"
    folder.mkdir()
    images = [page.image for page in stage.material.pages[: 2 * stage.size]]
    texts = [image.with_suffix(".txt") for image in images]
    for path in *images, *texts:
        shutil.copy(path, folder)
    by_page, by_api, by_command = map(stage.new_dataset, ["By page", "By API", "By command"])
    warming = stage.new_dataset("Loading the model")
    stage.upload("documents", dataset=warming.pk, file=upload_of(images[0]))

    name = "Import 2 pages"
    with stage.timing(name, "page", grows=True):
        stage.submit("datasets:upload", by_page.pk, uploads=[*map(upload_of, images)], kind="pages")
    with stage.timing(name, "API", grows=True):
        stage.upload("documents", dataset=by_api.pk, file=zip_of(images))
    with stage.timing(name, "command", grows=True):
        stage.command("import", folder, "--dataset", by_command)

    name = "Import their boxes and labels"
    with stage.timing(name, "page", grows=True):
        files = [*map(upload_of, texts)]
        stage.submit("label_import:new", by_page.pk, label_files=files, use="labels", whole_pages=1)
        stage.submit("label_import:confirm", LabelImport.objects.latest("pk").pk)
    with stage.timing(name, "API", grows=True):
        upload = stage.upload("label-imports", dataset=by_api.pk, files=zip_of(texts))
        stage.post(f"label-imports/{upload['id']}/confirm")
    with stage.timing(name, "command", grows=True):
        stage.command("labels", folder, "--dataset", by_command)
    for dataset in by_page, by_api, by_command:
        require_labels(dataset)


def crop_imports(stage: Stage) -> None:
    folder, dataset = stage.folder / "crops", stage.new_dataset("Crops")
    folder.mkdir()
    rows = []
    for n, (text, image) in enumerate(islice(cycle(stage.material.samples), 200 * stage.size)):
        (folder / f"{n}.png").write_bytes(image)
        rows.append((f"{n}.png", text))
    with stage.timing("Import 200 ready-cut crops", "command", grows=True):
        stage.command("import", folder, "--crops", "--dataset", dataset)
    sheet = ContentFile(b"".join(table.csv_chunks(("file", "text"), rows)), "labels.csv")
    with stage.timing("Import a table of their labels", "API", grows=True):
        upload = stage.upload("label-imports", dataset=dataset.pk, files=sheet)
        stage.post(f"label-imports/{upload['id']}/confirm")
    require_labels(dataset)


def predictions(stage: Stage) -> None:
    dataset = stage.small
    stored = Prediction.objects.filter(crop__document__dataset=dataset)
    export = stage.folder / "predicted.zip"
    stage.command("export", dataset, "--format", "jsonl", "--no-images", "--out", export)
    with stage.timing("Import 1,000 predictions", "command", grows=True):
        stage.command("labels", export, "--dataset", dataset, "--use", "predictions")
    assert stored.count() == 1000 * stage.size
    stage.time_list("List them", "predictions", dataset=dataset.pk)

    dataset = stage.filled("Read by URL", pages=stage.size)
    with receiver() as url:
        endpoint = {"url": url, "served_name": "mock", "highest_privacy": "public"}
        model = stage.post("endpoints", name=f"Mock {stage.size}", protocol="openai", **endpoint)
        with stage.timing("Have a model by URL read 200 words", "API", grows=True):
            stage.post("prereadings", dataset=dataset.pk, first=model["id"], second=None)
    assert Prediction.objects.filter(model=model["id"]).count() >= 160 * stage.size
    stage.time_page("Show who reads a data set", "models:prereading", stage.labelled.pk)
