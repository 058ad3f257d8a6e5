import pytest

from tests.ocr_bridge.documents import needs
from tests.ocr_bridge.pdf.readers import by_pdfium, by_pdfminer, by_poppler


@pytest.fixture(params=[by_pdfium, by_pdfminer, pytest.param(by_poppler, marks=needs("pdftotext"))])
def words_in(request):
    return lambda data: request.param(data).split()
