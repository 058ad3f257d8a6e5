import pypdfium2
import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage

from dropturk.accounts.models import Role
from dropturk.base.work import Status
from dropturk.registry.models import OcrModel, Stage
from dropturk.registry.serving import live_model
from dropturk.scans.actions import add_scan, correct_word
from dropturk.scans.models import Scan
from dropturk.scans.results import RESULTS, download
from dropturk.scans.search import search
from dropturk.workflows.retention import delete_scan
from tests.factories import make_user
from tests.samples import scan, upload


def pdf_words(found):
    found.refresh_from_db()
    with default_storage.open(found.pdf.name) as stored:
        return pypdfium2.PdfDocument(stored.read())[0].get_textpage().get_text_range().split()


def test_a_scan_comes_back_searchable_with_its_fields(receipt):
    assert (receipt.status, receipt.model) == (Status.DONE, live_model())
    assert pdf_words(receipt) == ["Corner", "Bakery", "Date", "03/04/2026", "Total", "12.50"]
    assert receipt.fields["total"]["value"] == "12.50"
    assert receipt.fields["date"]["value"] == "2026-04-03"
    assert receipt.fields["date"]["ambiguous"]


@pytest.mark.parametrize("result", ["text", "markdown", "json", "hocr", "alto"])
def test_every_result_holds_the_words(receipt, result):
    assert b"Bakery" in download(receipt, RESULTS[result]).getvalue()


def test_a_file_that_cannot_be_read_says_why(owner, background):
    with background():
        add_scan(owner, upload("letter.pdf", b""))
    assert Scan.objects.values_list("status", "message").get() == ("failed", "The file is empty.")


def test_a_correction_reaches_the_pdf_the_index_and_the_fields(owner, receipt, background):
    old_pdf = receipt.pdf.name
    with background():
        correct_word(owner, receipt.pages.get(), 5, "72.50")
        correct_word(owner, receipt.pages.get(), 0, "")

    assert pdf_words(receipt) == ["Bakery", "Date", "03/04/2026", "Total", "72.50"]
    assert receipt.fields["total"]["value"] == "72.50"
    assert search(owner, "72.50")
    assert not search(owner, "12.50")
    assert not default_storage.exists(old_pdf)


def test_a_shadow_model_changes_no_result(owner, background):
    shadow = OcrModel.objects.create(name="Next", stage=Stage.SHADOW)
    with background():
        added = add_scan(owner, upload("a.png", scan("Payment received")))
    added.refresh_from_db()
    assert added.model == live_model()
    assert shadow.shadow_tallies.values_list("pages", "differing").get() == (1, 0)


def test_deleting_a_scan_leaves_no_file_or_index_entry(owner, receipt, background):
    names = [receipt.file.name, receipt.pdf.name, receipt.pages.get().image.name]
    with background():
        delete_scan(owner, receipt)
    assert not any(map(default_storage.exists, names))
    assert not search(owner, "bakery")


@pytest.mark.privacy
def test_no_role_opens_somebody_elses_scan(receipt):
    stranger = make_user(*Role, signed=True)
    assert not Scan.objects.visible_to(stranger)
    assert not search(stranger, "bakery")
    with pytest.raises(PermissionDenied):
        correct_word(stranger, receipt.pages.get(), 0, "Mine")
