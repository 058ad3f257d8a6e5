import pytest
from django.core.files.base import ContentFile
from django.utils.encoding import force_bytes

from dropturk.label_import import actions as imports
from dropturk.label_import.models import LabelImport
from dropturk.label_import.terms import Options


@pytest.fixture
def preview(manager, dataset, background):
    def run(files, into=dataset, actor=manager, **options):
        uploads = [ContentFile(force_bytes(text), name) for name, text in files.items()]
        with background():
            started = imports.start_import(actor, into, uploads, Options(**options))
        return LabelImport.objects.get(pk=started.pk)

    return run


@pytest.fixture
def bring(preview, background):
    def run(files, **options):
        upload = preview(files, **options)
        with background():
            imports.confirm_import(upload.owner, upload)
        upload.refresh_from_db()
        return imports.report_of(upload.owner, upload)

    return run
