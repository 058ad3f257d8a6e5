"""Scans, batches, tables and search."""

import io
import shutil
from random import Random

from django.core.files.base import ContentFile
from django.urls import reverse
from PIL import Image

from benchmarks.growth import filling
from benchmarks.growth.inputs import ruled_table, upload_of, zip_of
from benchmarks.growth.stage import Stage
from dropturk.base.work import Status
from dropturk.jobs.kinds.stock import stock_template
from dropturk.scans.models import Scan
from ocr_bridge import cli as ocr_bridge_cli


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
    with stage.timing("Download it as PDF/A", "API", grows=True):
        stage.send("get", f"/api/v1/scans/{pk}/download", {"format": "pdfa"})
    stage.time_page("View one of its pages", "scans:detail", pk)


def batches(stage: Stage) -> None:
    images = [page.image for page in stage.material.pages[: 2 * stage.size]]
    stage.post(f"field-templates/{stock_template('fields').pk}/use-for-scans")
    with stage.timing("Read a zip of 2 scans, with fields", "API", grows=True):
        pk = stage.upload("scan-batches", files=zip_of(images))["id"]
    assert Scan.objects.filter(batch=pk, status=Status.DONE).count() == len(images)
    stage.time_page("Show that batch", "scans:batch", pk)
    stage.time_list("List batches", "scan-batches")
    for name in "pdf", "markdown":
        with stage.timing(f"Download the batch as {name}", "API", grows=True):
            stage.send("get", f"/api/v1/scan-batches/{pk}/download", {"format": name})
    with stage.timing("Download its fields as CSV", "API", grows=True):
        ids = list(Scan.objects.filter(batch=pk).values_list("pk", flat=True))
        stage.send("get", "/api/v1/scans/download-fields", {"scan": ids})
    with stage.timing("Find its fields again", "page", grows=True):
        stage.submit("scans:find_fields", scan=ids, template=stock_template("invoice").pk)
    with stage.timing("Delete the batch", "page", grows=True):
        stage.submit("scans:delete_batch", pk)
    stage.post(f"field-templates/{stock_template('fields').pk}/use-for-scans", is_used=False)


def conversions(stage: Stage) -> None:
    with stage.timing("Read a table of 5 rows", "API", grows=True):
        pk = stage.upload("scans", file=ruled_table(5 * stage.size))["id"]
    with stage.timing("Download it for Excel", "API", grows=True):
        stage.send("get", f"/api/v1/scans/{pk}/download", {"format": "xlsx"})
    (folder := stage.folder / "to convert").mkdir()
    for page in stage.material.pages[: stage.size]:
        shutil.copy(page.image, folder)
    with stage.timing("Convert 1 page to PDF and Markdown", "command", grows=True):
        arguments = folder, stage.folder / "converted", "--to", "pdf,markdown"
        stage.command("convert", *arguments, program=ocr_bridge_cli.group)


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
    with stage.timing("Download the fields of 100 scans", "page", grows=True):
        stage.send("get", reverse("scans:download_fields", args=["csv"]))
    with stage.timing("Delete a scan", "page"):
        stage.submit("scans:delete", stage.user.scans.latest("pk").pk)
