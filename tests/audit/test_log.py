import pytest
from django.db import IntegrityError, connection, transaction

from dropturk.audit.actions import record, record_seen
from dropturk.audit.models import Event

pytestmark = pytest.mark.privacy


@pytest.mark.parametrize(
    "statement", ["UPDATE audit_event SET action = 'nothing'", "DELETE FROM audit_event"]
)
def test_the_database_refuses_to_change_history(admin, statement):
    record(admin, "signed in", admin)
    with pytest.raises(IntegrityError, match="append-only"), transaction.atomic():
        connection.cursor().execute(statement)
    assert Event.objects.get().action == "signed in"


def test_looking_at_a_document_all_hour_is_one_event(admin):
    for _ in range(3):
        record_seen(admin, [7, 7, 8])
    assert sorted(Event.objects.values_list("subject_id", flat=True)) == [7, 8]
