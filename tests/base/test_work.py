import errno
from datetime import timedelta
from unittest.mock import Mock

import pytest
from botocore.exceptions import ClientError, EndpointConnectionError, NoCredentialsError
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import OperationalError, transaction
from django.utils import timezone

from dropturk.base import work
from dropturk.base.errors import Refused
from dropturk.base.files import erase_files, retry_failed_erasures, storing
from dropturk.base.models import Erasure
from dropturk.base.work import Status, perform
from dropturk.datasets.models import Document


@pytest.fixture
def row(db):
    return Erasure.objects.create(names=[])


def s3_error(status, code):
    return ClientError(
        {"Error": {"Code": code}, "ResponseMetadata": {"HTTPStatusCode": status}}, ""
    )


def status_of(row):
    row.refresh_from_db()
    return row.status


def test_a_repeated_message_does_the_work_once(row):
    runs = []
    perform(Erasure, row.pk, runs.append)
    perform(Erasure, row.pk, runs.append)
    assert (len(runs), status_of(row)) == (1, Status.DONE)


def test_work_in_live_hands_is_left_alone(row):
    second = []
    perform(Erasure, row.pk, lambda _: perform(Erasure, row.pk, second.append))
    assert second == []


def test_a_silent_worker_loses_its_work(row):
    overdue = timezone.now() - timedelta(seconds=1)
    Erasure.objects.update(status=Status.RUNNING, due_at=overdue)
    perform(Erasure, row.pk, lambda _: None)
    assert status_of(row) == Status.DONE


def test_a_refusal_fails_the_row_with_its_message(row):
    def refuse(_):
        raise Refused("Not today.")

    perform(Erasure, row.pk, refuse)
    assert (status_of(row), row.message) == (Status.FAILED, "Not today.")


def test_a_fault_is_retried_and_at_last_given_up(row):
    for _ in range(work.MAX_ATTEMPTS):
        with pytest.raises(ZeroDivisionError):
            perform(Erasure, row.pk, lambda _: 1 / 0)
        assert status_of(row) == Status.WAITING
    perform(Erasure, row.pk, lambda _: 1 / 0)
    assert status_of(row) == Status.FAILED


@pytest.mark.parametrize(
    "outage",
    [
        OSError(errno.ENOSPC, "Full"),
        OperationalError(),
        EndpointConnectionError(endpoint_url=""),
        s3_error(503, "SlowDown"),
        s3_error(400, "RequestTimeout"),
    ],
)
def test_work_waits_out_an_outage_of_any_length(row, outage):
    for _ in range(work.MAX_ATTEMPTS + 1):
        with pytest.raises(type(outage)):
            perform(Erasure, row.pk, Mock(side_effect=outage))
    assert (status_of(row), row.message) == (Status.WAITING, work.OUTAGE)
    perform(Erasure, row.pk, lambda _: None)
    assert (status_of(row), row.message) == (Status.DONE, "")


@pytest.mark.parametrize(
    ("error", "named"),
    [
        (s3_error(403, "AccessDenied"), "AccessDenied"),
        (s3_error(404, "NoSuchBucket"), "NoSuchBucket"),
        (NoCredentialsError(), "NoCredentialsError"),
        (PermissionError(), "may not read or write"),
    ],
)
def test_an_error_that_waiting_cannot_cure_fails_the_row_and_is_named(row, error, named):
    with pytest.raises(type(error)):
        perform(Erasure, row.pk, Mock(side_effect=error))
    assert status_of(row) == Status.FAILED
    assert named in row.message


def test_an_erasure_that_failed_is_carried_out_once_the_storage_is_mended(db, background):
    name = default_storage.save("doomed", ContentFile(b"private"))
    Erasure.objects.create(names=[name], status=Status.FAILED, due_at=None)
    with background():
        retry_failed_erasures()
    assert not default_storage.exists(name)


def test_a_worker_who_was_given_up_on_is_stopped(row):
    steps = []

    def slow(claimed):
        claimed.require_claim()
        steps.append("first")
        claimed.restart()
        claimed.require_claim()
        steps.append("second")

    perform(Erasure, row.pk, slow)
    assert (steps, status_of(row)) == (["first"], Status.WAITING)


def test_work_that_is_restarted_has_not_finished(row):
    perform(Erasure, row.pk, lambda _: None)
    row.restart()
    row.refresh_from_db()
    assert (row.status, row.finished_at) == (Status.WAITING, None)


def test_a_restart_outlives_the_run_it_interrupted(row):
    perform(Erasure, row.pk, Erasure.restart)
    assert status_of(row) == Status.WAITING


def test_the_sweep_sends_a_lost_message_again(db, background):
    name = default_storage.save("doomed", ContentFile(b"private"))
    erase_files([name])  # Outside `background`, so its message goes nowhere.
    assert default_storage.exists(name)
    with background():
        work.resend_overdue()
    assert not default_storage.exists(name)


def test_a_file_whose_row_was_not_saved_does_not_stay(db):
    document = Document()
    names = []

    def store():
        with storing(document.file, ContentFile(b"private")):
            names.append(document.file.name)
            raise Refused("No room.")

    with pytest.raises(Refused):
        store()
    assert not default_storage.exists(names[0])


def test_a_file_whose_writer_was_killed_is_erased_later(db, background):
    document = Document()
    with pytest.raises(SystemExit), storing(document.file, ContentFile(b"private")):
        raise SystemExit
    with background():
        work.resend_overdue()
    assert default_storage.exists(document.file.name)

    Erasure.objects.update(due_at=timezone.now())
    with background():
        work.resend_overdue()
    assert not default_storage.exists(document.file.name)


def test_a_file_stays_when_only_the_news_of_its_commit_was_lost(transactional_db):
    document = Document()
    with pytest.raises(OperationalError), storing(document.file, ContentFile(b"private")):
        transaction.on_commit(Mock(side_effect=OperationalError))
    assert default_storage.exists(document.file.name)
    assert not Erasure.objects.exists()
