"""What is timed. The sizes in the names are the usual ones."""

import io
import shutil
import zipfile
from collections.abc import Iterable
from itertools import cycle, islice
from pathlib import Path
from random import Random

from django.core.files.base import ContentFile
from django.urls import reverse
from django.utils import timezone
from PIL import Image

from benchmarks.growth import filling
from benchmarks.growth.stage import Stage
from dropturk.accounts.pools import create_pool
from dropturk.base.work import Status
from dropturk.datasets.models import Dataset, Label
from dropturk.label_import.models import LabelImport
from dropturk.scans.models import Scan
from dropturk.workflows import retention
from ocr_bridge.formats import table


def upload_of(path: Path) -> ContentFile:
    return ContentFile(path.read_bytes(), path.name)


def zip_of(paths: Iterable[Path]) -> ContentFile:
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for path in paths:
            archive.write(path, path.name)
    return ContentFile(content.getvalue(), "batch.zip")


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


def scans(stage: Stage) -> None:
    images = [page.image for page in stage.material.pages[: 2 * stage.size]]
    first, *rest = map(Image.open, images)
    first.save(pdf := io.BytesIO(), "PDF", save_all=True, append_images=rest, resolution=100)
    stage.upload("scans", file=upload_of(images[0]))  # This loads the model.
    with stage.timing("Read 2 scans", "page", grows=True):
        stage.submit("scans:list", uploads=[*map(upload_of, images)])
    with stage.timing("Read a PDF of 2 pages", "API", grows=True):
        pk = stage.upload("scans", file=ContentFile(pdf.getvalue(), "batch.pdf"))["id"]
    page = Scan.objects.get(pk=pk, status=Status.DONE).pages.earliest("number")
    with stage.timing("Correct a word and rewrite that PDF", "API", grows=True):
        stage.post(f"scan-pages/{page.pk}/correct", position=0, text="Corrected")
    with stage.timing("Download it as ALTO", "API", grows=True):
        stage.send("get", f"/api/v1/scans/{pk}/download", {"format": "alto"})
    stage.time_page("View one of its pages", "scans:detail", pk)


def search(stage: Stage) -> None:
    vocabulary = stage.material.vocabulary
    filling.add_scanned_pages(stage.user, 1000 * stage.size, vocabulary, Random(0))
    filling.analyse()
    common = max(sorted(set(vocabulary)), key=lambda word: word.isalpha() * vocabulary.count(word))
    stage.time_page("Search 1,000 pages for a common word", "scans:search", q=common)
    stage.time_list("Search them for a number", "scans/search", q="1234")
    stage.time_page("List scans", "scans:list")
    stage.time_list("List scans", "scans")
    stage.time_list("List scanned pages", "scan-pages")
    with stage.timing("Delete a scan", "page"):
        stage.submit("scans:delete", stage.user.scans.latest("pk").pk)


def invitations(stage: Stage) -> None:
    pool = create_pool(stage.user, f"Invited {stage.size}")
    addresses = [f"annotator-{stage.size}-{n}@example.com" for n in range(100 * stage.size)]
    sheet = ContentFile("\n".join(["email", *addresses]).encode(), "people.csv")
    with stage.timing("Invite 100 people from a table", "API", grows=True):
        stage.upload(f"pools/{pool.pk}/invite", file=sheet)
    stage.time_page("Show their pool", "people:pool", pool.pk)
    stage.time_page("List people", "people:index")
    stage.time_list("List invitations", "invitations")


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


def lists(stage: Stage) -> None:
    dataset = stage.labelled
    stage.time_page("List data sets", "datasets:list")
    stage.time_page("Show a data set of 10,000 words", "datasets:detail", dataset.pk)
    stage.time_list("Count its words", f"datasets/{dataset.pk}/counts")
    stage.time_page("Show a document", "datasets:document", dataset.documents.latest("pk").pk)
    for kind in "documents", "pages", "crops", "labels":
        stage.time_list(f"List its {kind}", kind, dataset=dataset.pk)
    stage.time_list("List its tasks", "tasks", job=dataset.jobs.get().pk)
    stage.time_list("List its unlabelled crops: none", "crops", dataset=dataset.pk, unlabelled=True)


def audit(stage: Stage) -> None:
    document = stage.labelled.documents.latest("pk")
    stage.time_page("Show an audit log of 10,000 events", "audit:log")
    stage.time_page("Search it", "audit:log", q="launched")
    stage.time_page("Ask who has seen a document", "audit:document", document.pk)
    with stage.timing("Download the log", "page", grows=True):
        stage.send("get", reverse("audit:export"))


def backups(stage: Stage) -> None:
    assert stage.labelled
    with stage.timing("Back all of it up", "command", grows=True):
        stage.command("backup", stage.folder / "backup.zip")
    with stage.timing("Restore it", "command", grows=True):
        stage.command("restore", stage.folder / "backup.zip", "--replace")
    filling.analyse()


def removals(stage: Stage) -> None:
    dataset = stage.labelled
    with stage.timing("Tighten the data set's class", "API"):
        stage.post(f"datasets/{dataset.pk}/reclassify", privacy="internal")
    first, second = dataset.documents.order_by("pk")[:2]
    with stage.timing("Withdraw a document, and its exports", "page"):
        stage.submit("datasets:withdraw", first.pk)
    with stage.timing("Withdraw a document", "API"):
        stage.send("delete", f"/api/v1/documents/{second.pk}")
    stage.post(
        f"datasets/{dataset.pk}/set-expiry", expires_at=timezone.now().isoformat(), erase_now=True
    )
    with stage.timing("Empty the expired data set", "schedule", grows=True):
        retention.erase_withdrawn()
    assert not dataset.documents.exists()


GROUPS = [
    page_imports,
    crop_imports,
    scans,
    search,
    invitations,
    exports,
    lists,
    audit,
    backups,
    removals,
]
