import csv

import pytest

from dropturk.accounts.models import Role
from dropturk.audit.actions import record, record_seen
from dropturk.audit.models import Event
from tests.factories import make_page, make_user

pytestmark = pytest.mark.privacy


@pytest.fixture
def document(dataset, manager, annotator, engineer):
    document = make_page(dataset).document
    record(manager, "uploaded", document, dataset=dataset.pk)
    record_seen(annotator, [document.pk])
    record_seen(engineer, [document.pk], "downloaded")
    record(manager, "reclassified", dataset, reason="=SUM(A1) <b>déjà vu</b>")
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
