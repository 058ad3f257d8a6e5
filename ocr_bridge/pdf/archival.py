"""PDF/A. A file claims it only after pikepdf's validator has approved it."""

import zlib
from typing import BinaryIO

import pikepdf
from pikepdf import Name, pdfa

from ocr_bridge.errors import BadFile
from ocr_bridge.pdf.report import Note

FLAVOUR = "2b"
CHECKABLE_PARTS = ("1", "2", "3")
PRIVATE_KEYS = {"/DocChecksum", "/PieceInfo", "/Thumb"}
PDFA_ID, PDFUA_ID = "{http://www.aiim.org/pdfa/ns/id/}", "{http://www.aiim.org/pdfua/ns/id/}"


def save(pdf: pikepdf.Pdf, out: BinaryIO) -> list[Note]:
    """Write PDF/A-2b or raise `BadFile`. `out` is read back, so it must be open for that too."""
    if pdf.is_encrypted:
        raise BadFile("It cannot be made PDF/A, which forbids the restrictions its owner has set.")
    _drop_private_data(pdf)
    if Name.OpenAction in pdf.Root:  # It may run a script, and otherwise only picks the first view.
        del pdf.Root.OpenAction
    _convert_cmyk_images(pdf)
    changes = pdfa.prepare(pdf, FLAVOUR)
    # Not `pdfa.save`, which needs a temporary file, and the jail allows none.
    pdf.save(out, **pdfa.resolve_save_kwargs(FLAVOUR, deterministic_id=True))
    out.seek(0)
    if findings := pdfa.validate_written(out, FLAVOUR).findings:
        raise BadFile(f"It does not pass the check for PDF/A: {findings[0].message}.")
    return [Note(f"{text}.") for level, text in changes.messages() if level == "warning"]


def save_if_still_conforming(pdf: pikepdf.Pdf, part: str, out: BinaryIO) -> bool:
    """Write a changed PDF/A file as level B of the same part, if the validator approves."""
    if part not in CHECKABLE_PARTS or pdf.is_encrypted:
        return False
    with pdf.open_metadata(set_pikepdf_as_editor=False, update_docinfo=False) as metadata:
        # Level A promises tags on all text, and the hidden layer has none. So does PDF/UA.
        metadata[f"{PDFA_ID}conformance"] = "B"
        metadata.pop(f"{PDFUA_ID}part", None)
    _drop_private_data(pdf)
    report = pdfa.check(pdf, f"{part}b", deterministic_id=True)
    if report.passed:
        pdf.save(out, **report.save_kwargs)
    return report.passed


def withdraw_claims(pdf: pikepdf.Pdf) -> None:
    metadata = pdf.open_metadata(set_pikepdf_as_editor=False, update_docinfo=False)
    if claims := [key for key in metadata if key.startswith((PDFA_ID, PDFUA_ID))]:
        with metadata:
            for key in claims:
                del metadata[key]


def _drop_private_data(pdf: pikepdf.Pdf) -> None:
    """The validator approves only what it knows. None of this is part of the document."""
    pdf.remove_unreferenced_resources()
    for holder in pdf.trailer, pdf.Root, *(page.obj for page in pdf.pages):
        for key in holder.keys() & PRIVATE_KEYS:
            del holder[key]
    if Name.AcroForm in pdf.Root and not pdf.Root.AcroForm.get(Name.Fields):
        del pdf.Root.AcroForm


def _convert_cmyk_images(pdf: pikepdf.Pdf) -> None:
    """The file declares sRGB as its output, beside which PDF/A allows no unprofiled CMYK."""
    for page in pdf.pages:
        for image in page.get_images().values():
            if isinstance(image, pikepdf.Stream) and image.get(Name.ColorSpace) == Name.DeviceCMYK:
                pixels = pikepdf.PdfImage(image).as_pil_image(apply_mask=False).convert("RGB")
                image.write(zlib.compress(pixels.tobytes()), filter=Name.FlateDecode)
                image.ColorSpace, image.BitsPerComponent = Name.DeviceRGB, 8
                if Name.Decode in image:
                    del image.Decode
