"""What a PDF says of itself, in a signature or as PDF/A, must be true of the copy too."""

import io
import subprocess

import pikepdf
import pytest
from pikepdf import Name, pdfa
from PIL import Image

from ocr_bridge import imaging
from ocr_bridge.errors import BadFile
from ocr_bridge.page import Page, Word
from tests.ocr_bridge.documents import difference, needs, printed, saved, scanned
from tests.ocr_bridge.pdf.readers import by_pdfium, searchable, written
from tests.ocr_bridge.pdf.signing import signed

PICTURE, READ = printed()
PAGE = Page(READ.width, READ.height, (*READ.words[:-1], Word("Łódź", READ.words[-1].quad, line=4)))
TINTED = Image.merge("RGB", [PICTURE, PICTURE, PICTURE.point(lambda value: value * 0.7)])
SOURCES = {
    "pdf": scanned(PICTURE),
    "fax": saved(PICTURE.convert("1"), "TIFF"),
    "png": saved(TINTED, "PNG"),
    "cmyk": saved(TINTED.convert("CMYK"), "JPEG"),
}
STAMPED = scanned(PICTURE, text=b"BT /F 9 Tf 280 10 Td (Stamp) Tj ET")


def claim_of(data):
    with pikepdf.open(io.BytesIO(data)) as document:
        return document.open_metadata().pdfa_status


def claiming(data, part, level):
    with pikepdf.open(io.BytesIO(data)) as document:
        pdfa.prepare(document, f"{part}b")
        with document.open_metadata(set_pikepdf_as_editor=False, update_docinfo=False) as metadata:
            metadata["pdfaid:conformance"] = level
        document.save(out := io.BytesIO(), **pdfa.resolve_save_kwargs(f"{part}b"))
    return out.getvalue()


@pytest.mark.parametrize("kind", SOURCES)
def test_pdfa_looks_and_reads_like_the_plain_pdf(kind):
    data, notes = written(SOURCES[kind], PAGE, pdfa=True)
    assert (claim_of(data), notes) == ("2B", [])
    assert by_pdfium(data).split() == PAGE.text.split()
    pixels = (imaging.open_document(io.BytesIO(each)).pixels(0) for each in (data, SOURCES[kind]))
    assert difference(*pixels) < 1


@needs("verapdf")
def test_verapdf_agrees(tmp_path):
    outputs = [written(source, PAGE, pdfa=True)[0] for source in SOURCES.values()]
    outputs += [searchable(claiming(SOURCES["pdf"], part, "B"), PAGE) for part in (1, 2, 3)]
    for number, data in enumerate(outputs):
        (tmp_path / f"{number}.pdf").write_bytes(data)
    command = ["verapdf", "--format", "text", *sorted(tmp_path.iterdir())]
    lines = subprocess.run(command, capture_output=True, text=True, check=False).stdout.splitlines()
    verdicts = [(line.split()[0], line.split()[-1]) for line in lines]
    assert verdicts == [("PASS", level) for level in ["2b"] * len(SOURCES) + ["1b", "2b", "3b"]]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (STAMPED, "not embedded"),
        (scanned(PICTURE, encryption=pikepdf.Encryption(owner="x")), "owner"),
    ],
    ids=["font", "restrictions"],
)
def test_a_file_that_cannot_be_pdfa_says_why(source, reason):
    with pytest.raises(BadFile, match=reason):
        written(source, PAGE, pdfa=True)


def test_a_plain_pdf_claims_nothing():
    assert claim_of(searchable(SOURCES["png"], PAGE)) == ""


@pytest.mark.parametrize("level", ["A", "B"])
def test_pdfa_1_keeps_its_version_and_claims_no_tags(level):
    data, notes = written(claiming(SOURCES["pdf"], 1, level), PAGE)
    assert (data[:8], claim_of(data), notes) == (b"%PDF-1.4", "1B", [])
    assert pdfa.validate_written(io.BytesIO(data), "1b").passed


def test_a_claim_that_does_not_hold_is_withdrawn_and_said_so():
    data, (note,) = written(claiming(STAMPED, 1, "B"), PAGE)
    assert claim_of(data) == ""
    assert "PDF/A" in note


def test_the_copy_of_a_signed_scan_has_no_broken_signature_and_says_so():
    data, (note,) = written(signed(SOURCES["pdf"]), PAGE)
    assert "signature" in note
    with pikepdf.open(io.BytesIO(data)) as document:
        assert not document.acroform.fields


def test_a_signed_file_that_needs_no_words_keeps_its_signature():
    source = signed(SOURCES["pdf"])
    assert written(source, Page(640, 400)) == (source, [])


def test_a_field_that_waits_for_a_signature_stays():
    with pikepdf.open(io.BytesIO(signed(SOURCES["pdf"]))) as document:
        del document.Root.AcroForm.Fields[0].V
        document.save(source := io.BytesIO())
    data, notes = written(source.getvalue(), PAGE)
    assert notes == []
    with pikepdf.open(io.BytesIO(data)) as document:
        assert Name.Sig == document.Root.AcroForm.Fields[0].FT
