import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from dropturk.datasets.models import Label
from dropturk.label_import.models import LabelImport
from tests.factories import make_page


@pytest.fixture
def previewed(client, manager, dataset, background):
    name = make_page(dataset).document.name
    file = SimpleUploadedFile("labels.csv", f"file,text\n{name},<b>x\n<i>.png,y".encode())
    client.force_login(manager)
    new = reverse("label_import:new", args=[dataset.pk])
    assert "Label files" in client.get(new).text
    with background():
        detail = client.post(new, {"label_files": [file], "use": "gold"}).url
        assert "Reading the files" in client.get(detail).text
    return detail


def test_a_manager_previews_labels_and_then_imports_them(client, previewed, background):
    page = client.get(previewed).text
    assert "&lt;b&gt;x" in page
    assert "no image named &lt;i&gt;.png" in page
    assert not Label.objects.exists()
    with background():
        client.post(previewed + "confirm/")
    assert "import is done" in client.get(previewed).text
    assert list(Label.objects.values_list("text", "is_gold")) == [("<b>x", True)]


def test_a_discarded_preview_leaves_nothing(client, previewed):
    client.post(previewed + "discard/")
    assert not LabelImport.objects.exists()
    assert not Label.objects.exists()


@pytest.mark.privacy
@pytest.mark.parametrize("route", ["", "confirm/", "discard/"])
def test_a_preview_is_its_owner_s_alone(client, engineer, previewed, route):
    client.force_login(engineer)
    assert client.post(previewed + route).status_code == 404
