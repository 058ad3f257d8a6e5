import csv
from datetime import timedelta

import pytest
from django.utils import timezone

from dropturk.accounts.models import Role
from dropturk.audit.actions import Action, record, record_seen
from dropturk.audit.models import Event
from dropturk.datasets.models import Dataset
from tests.factories import make_page, make_user

pytestmark = pytest.mark.privacy


@pytest.fixture
def document(dataset, manager, annotator, engineer):
    document = make_page(dataset).document
    record(manager, Action("uploaded"), document, dataset=dataset.pk)
    record_seen(annotator, [document.pk])
    record_seen(engineer, [document.pk], "downloaded")
    record(manager, Action("reclassified"), dataset, reason="=SUM(A1) <b>déjà vu</b>")
    return document


@pytest.mark.parametrize(
    ("search", "actions"),
    [
        ({}, ["reclassified", "downloaded", "saw", "uploaded"]),
        ({"q": "ANNOTATOR saw"}, ["saw"]),
        ({"q": "déjà"}, ["reclassified"]),
        ({"subject_type": "Data set"}, ["reclassified"]),
        ({"until": "2001-01-01"}, []),
        ({"since": "0001-01-01", "until": "9999-12-31", "q": "saw"}, ["saw"]),
        ({"subject_id": "9" * 30}, []),
    ],
)
def test_the_log_is_searched(client, admin, document, search, actions):
    client.force_login(admin)
    response = client.get("/audit/", search)
    assert [event.action for event in response.context["page"]] == actions
    assert "<b>" not in response.text


def test_an_export_holds_what_was_searched_and_is_itself_logged(client, admin, annotator, document):
    client.force_login(admin)
    text = client.get("/audit/log.csv", {"q": "saw"}).getvalue().decode("utf-8-sig")
    (row,) = csv.DictReader(text.splitlines())
    assert (row["actor"], row["subject_id"]) == (annotator.email, str(document.pk))
    assert Event.objects.latest("pk").action == "exported the audit log"


def test_who_has_seen_a_document_is_known_even_after_its_withdrawal(
    client, admin, manager, annotator, engineer, document
):
    url = f"/audit/documents/{document.pk}/"
    client.force_login(make_user(Role.MANAGER))
    assert client.get(url).status_code == 404
    client.force_login(manager)
    assert annotator.email in client.get(url).text
    client.force_login(admin)
    assert document.name not in client.get(url).text
    document.delete()
    seen_by = {row["actor__email"] for row in client.get(url).context["page"]}
    assert seen_by == {manager.email, annotator.email, engineer.email}


def found(client, words):
    return {event.action for event in client.get("/audit/", {"q": words}).context["page"]}


def test_a_files_name_is_shown_only_to_an_admin_who_may_see_it(client, admin, dataset, document):
    about_it = {"uploaded", "saw", "downloaded"}
    client.force_login(admin)
    page = client.get("/audit/").text
    assert f"document {document.pk} in “{dataset}”" in page
    assert document.name not in page
    assert found(client, document.name.upper()) == about_it
    assert found(client, document.name[:-4]) == set()

    cleared = make_user(Role.ADMIN, Role.MANAGER)
    dataset.staff.add(cleared)
    client.force_login(cleared)
    assert f"{document.name} in “{dataset}”" in client.get("/audit/").text
    assert found(client, document.name[:-4]) == about_it


def test_a_data_sets_name_finds_its_documents_even_once_withdrawn(client, admin, dataset, document):
    Dataset.objects.filter(pk=dataset.pk).update(name="Payroll")
    number = document.pk
    document.delete()
    client.force_login(admin)
    assert found(client, "payroll") == {"uploaded", "saw", "downloaded", "reclassified"}
    assert f"document {number} in “Payroll”" in client.get(f"/audit/documents/{number}/").text


def test_latest_is_the_last_sighting_and_not_the_first_of_its_hour(
    client, admin, dataset, annotator, monkeypatch
):
    document = make_page(dataset).document
    client.force_login(admin)
    first = timezone.now().replace(minute=5)
    for time in (first, first + timedelta(minutes=40)):
        monkeypatch.setattr(timezone, "now", lambda time=time: time)
        record_seen(annotator, [document.pk])
    (row,) = client.get(f"/audit/documents/{document.pk}/").context["page"]
    assert (row["first"].minute, row["last"].minute) == (5, 45)
