from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from dropturk.accounts.models import Role, User
from dropturk.base.errors import Refused
from dropturk.base.work import Status
from dropturk.datasets.actions import create_dataset
from dropturk.datasets.models import Dataset, Document
from dropturk.demo import sample_data, seeding
from dropturk.jobs.models import FieldDecision, Job
from dropturk.scans.models import Scan
from dropturk.workflows import checking

STILL_FILLING = "The sample receipts are being read"


@pytest.fixture
def visitor(transactional_db, settings, tmp_path, monkeypatch, client):
    """The manager, signed in to a small demo that has no sample data yet."""
    settings.IS_DEMO, settings.HOME = True, tmp_path
    for name, count in {"RECEIPTS": 2, "FIELDS_LEFT_OPEN": 1, "SCANS": 1}.items():
        monkeypatch.setattr(sample_data, name, count)
    seeding.begin()
    client.force_login(User.objects.get(email=seeding.email_of(Role.MANAGER)))
    return client


@pytest.mark.privacy
def test_the_demo_adds_no_account_to_a_home_that_holds_real_data(db):
    create_dataset(User.objects.operator(), "Payslips")
    with pytest.raises(Refused, match="in real use"):
        seeding.begin()
    assert not User.objects.people().exists()


def test_a_demo_that_was_stopped_halfway_is_completed_by_the_next_start(visitor, monkeypatch):
    def press_ctrl_c(*_):
        raise KeyboardInterrupt

    password = seeding.password()
    with monkeypatch.context() as patch:
        patch.setattr(sample_data, "start_field_job", press_ctrl_c)
        with pytest.raises(KeyboardInterrupt):
            sample_data.add()
    Document.objects.update(status=Status.RUNNING, due_at=timezone.now() + timedelta(minutes=1))
    assert not Job.objects.exists()
    assert STILL_FILLING in visitor.get("/").text

    seeding.begin()
    sample_data.add()

    assert seeding.password() == password
    assert [Document.objects.count(), Scan.objects.count()] == [2, 1]
    assert Job.objects.get(name="Receipt words").answers.exists()
    assert Job.objects.get(name="Receipt fields").tasks.count() == 1
    assert {"vendor", "item", "total"} < {v["field"] for v in FieldDecision.objects.get().values}
    assert not checking.differences(Dataset.objects.get(name="Sample receipts"))
    assert STILL_FILLING not in visitor.get("/").text


def test_the_demo_promises_nothing_more_once_a_visitor_has_got_in_its_way(visitor):
    Dataset.objects.get(name="Sample receipts").staff.clear()
    with pytest.raises(PermissionDenied):
        sample_data.add()
    assert not seeding.is_unfinished()
    assert STILL_FILLING not in visitor.get("/").text
