"""Corrections and downloads of PDFs that come with text, a signature or tables."""

import io

import msgspec
import openpyxl
import pikepdf
import pytest

from dropturk.base.errors import Refused
from dropturk.scans import reading
from dropturk.scans.actions import add_scan, correct_word, restore_word
from dropturk.scans.models import PageLayout, Scan
from dropturk.scans.results import RESULTS, download
from dropturk.scans.search import search
from ocr_bridge.page import Cell, Table
from tests.ocr_bridge.documents import printed, scanned
from tests.ocr_bridge.pdf.readers import by_pdfium
from tests.ocr_bridge.pdf.signing import signed
from tests.samples import upload

PICTURE, _ = printed(["Corner Bakery Ltd"])
EARLIER_OCR = b"BT 3 Tr /F 15 Tf 20 165 Td (Comer Bakery Ltd) Tj ET "
STAMP = b"BT 0 Tr /F 15 Tf 20 100 Td (Received) Tj ET"


@pytest.fixture
def read(owner, background):
    def read(content):
        with background():
            added = add_scan(owner, upload("bill.pdf", content))
        return Scan.objects.get(pk=added.pk)

    return read


def result(scan, name):
    return download(Scan.objects.get(pk=scan.pk), RESULTS[name]).getvalue()


def test_corrections_replace_earlier_ocr_and_survive_another_upload(owner, read, background):
    first = read(scanned(PICTURE, text=EARLIER_OCR))
    with background():
        correct_word(owner, first.pages.get(), 1, "Bake")
        correct_word(owner, first.pages.get(), 2, "")
    assert by_pdfium(result(first, "pdf")).split() == ["Corner", "Bake"]
    second = read(result(first, "pdf"))
    assert result(second, "text") == b"Corner Bake\n"
    assert by_pdfium(result(second, "pdf")).split() == ["Corner", "Bake"]


def test_visible_text_is_searched_but_not_offered_for_correction(owner, read, client):
    added = read(scanned(PICTURE, text=STAMP))
    assert search(owner, "received")
    with pytest.raises(Refused, match="real text"):
        correct_word(owner, added.pages.get(), 3, "Refused")
    client.force_login(owner)
    page = client.get(f"/scans/{added.pk}/").text
    assert ('data-key="2"' in page, 'data-key="3"' in page, "Received" in page) == (
        True,
        False,
        True,
    )


def test_a_word_comes_back_whoever_removed_it_and_however_often_it_is_asked(owner, receipt):
    receipt.pages.update(labels={"1": "", "2": "Dated"})
    correct_word(owner, receipt.pages.get(), 0, "")
    correct_word(owner, receipt.pages.get(), 2, "Day")
    assert [word.text for word in receipt.pages.get().removed_words.values()] == [
        "Corner",
        "Bakery",
    ]
    for position in (0, 1, 2) * 2:
        restore_word(owner, receipt.pages.get(), position)
    assert receipt.pages.get().reading.text.startswith("Corner Bakery\nDated")
    assert search(owner, "corner bakery")


def test_a_signed_scan_says_so_and_offers_the_original(owner, read, client):
    added = read(original := signed(scanned(PICTURE)))
    client.force_login(owner)
    assert "digital signature" in client.get("/scans/").text
    assert "Download the original" in client.get(f"/scans/{added.pk}/").text
    assert result(added, "original") == original


def test_pdfa_is_given_where_it_passes_and_refused_with_the_reason(read):
    data = result(read(scanned(PICTURE, text=EARLIER_OCR)), "pdfa")
    assert by_pdfium(data).split() == ["Corner", "Bakery", "Ltd"]
    with pikepdf.open(io.BytesIO(data)) as document:
        assert document.open_metadata().pdfa_status == "2B"
    with pytest.raises(Refused, match="not embedded"):
        result(read(scanned(PICTURE, text=STAMP)), "pdfa")


def test_tables_and_unread_ink_are_offered_only_where_they_are(owner, receipt, client, background):
    client.force_login(owner)
    page = client.get(f"/scans/{receipt.pk}/").text
    assert ("Excel" in page, "could not be read" in page) == (False, False)
    with pytest.raises(Refused, match="No table"):
        result(receipt, "csv")

    table = Table((0, 0, 640, 240), (Cell(0, 0, 1, 1, (0, 0, 640, 240)),))
    receipt.pages.update(layout=msgspec.to_builtins(PageLayout((table,), ((1, 2, 30, 40),))))
    with background():
        correct_word(owner, receipt.pages.get(), 0, "=Yard")
    page = client.get(f"/scans/{receipt.pk}/").text
    assert ("Excel" in page, "could not be read" in page) == (True, True)
    sheet = openpyxl.load_workbook(io.BytesIO(result(receipt, "xlsx"))).active
    assert sheet["A1"].value.startswith("=Yard Bakery")


def test_a_scan_of_the_first_release_gets_its_corrections_and_index(owner, read):
    old = read(scanned(PICTURE, text=EARLIER_OCR))
    old.pages.update(corrections={"2": ""}, terms="", layout=None, typeset=None)
    Scan.objects.update(notes=None)
    reading.renew_old_scans()
    assert by_pdfium(result(old, "pdf")).split() == ["Corner", "Bakery"]
    assert search(owner, "bakery")
    assert Scan.objects.get().notes == []
