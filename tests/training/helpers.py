import io
import json
import zipfile

import msgspec
from django.core.files.uploadedfile import SimpleUploadedFile

from dropturk.base.work import Status
from dropturk.datasets.models import Label, Origin, Split
from dropturk.registry.models import OcrModel
from dropturk.registry.serving import live_model
from dropturk.training import gate
from dropturk.training.models import Comparison, Run
from ocr_bridge import model_folder
from tests.factories import make_page, serial


def scores(right, words=1000, general=0.9, pages=None):
    return gate.Scores(words, right, 0.9, 0.9, 0.05, 1000, pages, general, 0.1)


def labelled_page(dataset, texts=("Total", "12.50"), origin=Origin.BLIND, **options):
    page = make_page(dataset, texts, **options)
    Label.objects.bulk_create(
        Label(crop=crop, text=crop.reading, origin=origin) for crop in page.crops.all()
    )
    return page


def finished_run(owner, dataset, parent=None, **fields):
    """A run that has learnt from the data set's documents, without the wait."""
    parent = parent or live_model()
    model = OcrModel.objects.create(
        name=f"Model {next(serial)}", parent=parent, maker=owner, privacy=dataset.privacy
    )
    run = Run.objects.create(
        owner=owner,
        parent=parent,
        minutes=1,
        privacy=dataset.privacy,
        model=model,
        status=Status.DONE,
        due_at=None,
        **fields,
    )
    run.datasets.add(dataset)
    run.documents.set(dataset.documents.filter(pages__split=Split.TRAIN))
    return run


def scored(run, right=950):
    """A comparison with the live model, which gets 900 of 1,000 words right."""
    result = gate.Result(scores(right), scores(900), noise=0.02)
    comparison = Comparison.objects.create(
        owner=run.owner,
        challenger=run.model,
        incumbent=live_model(),
        figures=msgspec.to_builtins(result),
        status=Status.DONE,
        due_at=None,
    )
    comparison.datasets.set(run.datasets.all())
    return comparison


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return SimpleUploadedFile("model.zip", content.getvalue())


def bundled_files():
    return {name: (model_folder.BUNDLED / name).read_bytes() for name in model_folder.FILES}


def worse_files(letters="ae"):
    """The bundled model, but it writes each of two letters for the other."""
    files = bundled_files()
    manifest = json.loads(files["model.json"])
    manifest["alphabet"] = manifest["alphabet"].translate(str.maketrans(letters, letters[::-1]))
    return files | {"model.json": json.dumps(manifest)}
