"""Whatever erases asks first, and says how much goes and what stays."""

import pytest

from dropturk.datasets.actions import add_document
from dropturk.datasets.models import Dataset, Document
from tests.api.client import Api
from tests.exports.helpers import labelled_page
from tests.factories import picture
from tests.samples import upload, zip_of
from tests.web.managing import url

HOLDS = "1 file, 1 page, 2 words and 1 label"


@pytest.fixture(autouse=True)
def signed_in(client, manager):
    client.force_login(manager)


@pytest.fixture
def two_zips(manager, dataset, background):
    def send(kind):
        both = {"a.png": picture("Total")}
        for name, files in ("may.zip", both), ("june.zip", both | {"b.png": picture("Due")}):
            with background():
                yield add_document(manager, dataset, upload(name, zip_of(files)), kind)[0]

    return lambda kind: list(send(kind))


def test_withdrawing_says_how_much_before_and_after(client, dataset):
    address = url("datasets:withdraw", labelled_page(dataset, "Total", None).document)
    assert HOLDS in client.get(address).text
    assert Document.objects.current().exists()
    assert HOLDS in client.post(address, follow=True).text
    assert not Document.objects.current().exists()


@pytest.mark.parametrize(("kind", "holder"), [("pages", "a.png"), ("crops", "may.zip")])
def test_what_also_came_in_another_zip_is_said_both_ways(client, two_zips, kind, holder):
    may, june = two_zips(kind)
    assert "june.zip" in client.get(url("datasets:withdraw", may)).text.partition("leaves these")[2]
    assert holder in client.get(url("datasets:withdraw", june)).text.partition("and stays")[2]
    result = client.post(url("datasets:withdraw", june), follow=True).text
    assert "in common with 1 earlier upload is still here" in result


def test_the_api_says_what_stays(manager, two_zips):
    may, june = two_zips("crops")
    response = Api(manager).send("delete", f"documents/{june.pk}")
    assert response.json()["stays"] == [{"document": may.pk, "name": "may.zip", "crops": 1}]
    assert Api(manager).send("delete", f"documents/{may.pk}").status_code == 204


@pytest.mark.parametrize(
    ("typed", "asks"), [("2020-01-01T00:00", "now?"), ("2100-01-01T00:00", "in")]
)
def test_an_expiry_is_set_only_once_it_is_confirmed(client, dataset, typed, asks):
    labelled_page(dataset, "Total", None)
    address = url("datasets:settings", dataset) + "?save=expiry"
    question = client.post(address, {"expires_at": typed})
    assert f"Erase everything {asks}" in question.text
    assert HOLDS in question.text
    assert Dataset.objects.get().expires_at is None
    client.post(address, {"expires_at": question.context["typed"], "confirmed": 1})
    assert Dataset.objects.get().expires_at.year == int(typed[:4])


def test_the_api_takes_a_past_expiry_only_when_told_to_erase_now(manager, dataset):
    labelled_page(dataset, "Total", None)
    api, path = Api(manager), f"datasets/{dataset.pk}/set-expiry"
    assert HOLDS in api.refusal(path, expires_at="2020-01-01T00:00Z")
    assert not Dataset.objects.get().has_expired
    api.post(path, expires_at="2020-01-01T00:00Z", erase_now=True)
    assert Dataset.objects.get().has_expired


def test_cutting_crops_as_pages_says_how_many_go(client, two_zips, background):
    may, _ = two_zips("crops")
    assert "Remove its ready-cut crops (1), and" in client.get(url("datasets:document", may)).text
    with background():
        client.post(url("datasets:cut_as_pages", may))
    assert may.members.get().page_count == 1
