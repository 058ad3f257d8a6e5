import io
import zipfile

import pytest
from django.urls import reverse

from dropturk.accounts.models import Role
from dropturk.exports import actions
from dropturk.exports.models import Export
from tests.exports.helpers import labelled_page
from tests.factories import make_user

FORM = {"format": "jsonl", "origins": ["blind"], "images": "on", "name": "<b>May</b>"}


def test_an_engineer_exports_labels_with_their_crops(client, engineer, dataset, background):
    crop = labelled_page(dataset, "Total").crops.get()
    client.force_login(engineer)
    new = reverse("exports:new", args=[dataset.pk])
    assert new in client.get(reverse("exports:list")).text
    assert "Hugging Face Parquet" in client.get(new).text
    with background():
        detail = client.post(new, FORM).url
        assert "Building" in client.get(detail).text
    export = Export.objects.get()
    page = client.get(detail).text
    assert export.sha256 in page
    assert "<b>May" not in page + client.get(reverse("exports:list")).text
    response = client.get(reverse("exports:download", args=[export.pk]))
    archive = zipfile.ZipFile(io.BytesIO(response.getvalue()))
    (image,) = [name for name in archive.namelist() if name.startswith(f"train/word_{crop.pk}")]
    assert archive.read(image) == bytes(crop.image.data)
    client.post(reverse("exports:delete", args=[export.pk]))
    assert not Export.objects.exists()


def test_an_export_with_nothing_in_it_says_why(client, engineer, dataset, background):
    labelled_page(dataset, None)
    client.force_login(engineer)
    with background():
        detail = client.post(reverse("exports:new", args=[dataset.pk]), FORM).url
    assert "no label yet" in client.get(detail).text


@pytest.mark.privacy
@pytest.mark.parametrize("route", ["detail", "download", "delete"])
def test_an_engineer_of_other_data_sets_finds_nothing(client, engineer, dataset, route):
    labelled_page(dataset, "Total")
    export = actions.freeze(engineer, [dataset], name="Payroll")
    client.force_login(make_user(Role.ENGINEER, signed=True))
    assert client.post(reverse(f"exports:{route}", args=[export.pk])).status_code == 404
    assert "Payroll" not in client.get(reverse("exports:list")).text
