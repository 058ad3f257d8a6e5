from datetime import UTC, datetime, timedelta

import pytest
from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from dropturk.accounts import audited
from dropturk.audit.actions import Action, record, record_seen
from dropturk.audit.models import Event

pytestmark = pytest.mark.privacy


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE audit_event SET action = 'nothing'",
        "UPDATE audit_event SET is_safe_to_undo = FALSE",
        "UPDATE audit_event SET last_at = NULL",
        "UPDATE audit_event SET last_at = '2001-01-01'",
        "DELETE FROM audit_event",
    ],
)
def test_the_database_refuses_to_change_history(admin, statement):
    record_seen(admin, [7])
    before = list(Event.objects.values())
    with pytest.raises(IntegrityError, match="append-only"), transaction.atomic():
        connection.cursor().execute(statement)
    assert list(Event.objects.values()) == before


def test_looking_at_a_document_all_hour_is_one_event_with_its_first_and_latest_time(
    admin, monkeypatch
):
    nine = datetime(2026, 3, 2, 9, tzinfo=UTC)
    for minutes in (5, 40, 20):
        monkeypatch.setattr(timezone, "now", lambda m=minutes: nine + timedelta(minutes=m))
        record_seen(admin, [7, 7, 8])
    events = Event.objects.order_by("subject_id")
    assert [(e.subject_id, e.at.minute, e.last_at.minute) for e in events] == [
        (7, 5, 40),
        (8, 5, 40),
    ]


def test_an_action_is_unsafe_to_undo_unless_it_is_marked(admin):
    record(admin, Action("did something new"), admin)
    record(admin, audited.SIGNED_IN, admin)
    assert [event.is_safe_to_undo for event in Event.objects.order_by("pk")] == [False, True]
