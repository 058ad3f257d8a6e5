"""Writing a PDF in this process, and reading its text back with three other programs."""

import io
import re
import subprocess

import pypdfium2 as pdfium
from pdfminer.high_level import extract_text

from ocr_bridge.page import Page, Word, quad_of
from ocr_bridge.pdf import writer
from ocr_bridge.pdf.report import Note


def written(data, *pages, pdfa=False):
    """The PDF, and the notes on it."""
    out = io.BytesIO()
    events = list(writer.write(io.BytesIO(data), pages, out, pdfa))
    return out.getvalue(), [event.text for event in events if isinstance(event, Note)]


def searchable(data, *pages):
    return written(data, *pages)[0]


def by_poppler(data, *options):
    command = ["pdftotext", *options, "-", "-"]
    done = subprocess.run(command, input=data, capture_output=True, check=True)
    assert not done.stderr
    return re.sub("[\u202a-\u202e]", "", done.stdout.decode())


def by_pdfium(data):
    return " ".join(page.get_textpage().get_text_range() for page in pdfium.PdfDocument(data))


def by_pdfminer(data):
    return extract_text(io.BytesIO(data))


def line_of(*texts, step=110, width=90):
    boxes = (quad_of(20 + step * n, 50, 20 + step * n + width, 80) for n in range(len(texts)))
    return Page(
        640, 400, tuple(Word(text, box, 0.9) for text, box in zip(texts, boxes, strict=True))
    )
