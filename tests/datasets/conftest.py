import pytest

from dropturk.datasets.actions import add_document
from dropturk.datasets.models import Document
from tests.samples import upload


@pytest.fixture
def add(manager, dataset, background):
    def add(name, content, kind=Document.Kind.PAGES):
        with background():
            document, _ = add_document(manager, dataset, upload(name, content), kind)
        document.refresh_from_db()
        return document

    return add
