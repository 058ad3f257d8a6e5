from datetime import timedelta
from decimal import Decimal

import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.audit.models import Event
from dropturk.base.errors import Refused
from dropturk.datasets.actions import add_document
from dropturk.datasets.models import Crop, Document
from dropturk.exports.actions import download, freeze, start_export
from dropturk.exports.models import Export
from dropturk.jobs.actions import create_job
from dropturk.jobs.answers import submit
from dropturk.jobs.dispatch import lease, renew
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.kinds.stock import word_transcription
from dropturk.workflows import retention
from dropturk.workflows.checking import differences
from dropturk.workflows.retention import erase_withdrawn, set_expiry, withdraw_document
from tests.factories import make_page, make_pool
from tests.jobs.crew import add_gold, answer, assert_consistent, start, take, words
from tests.samples import scan, upload, zip_of
from tests.sql import recorded_sql

pytestmark = pytest.mark.privacy


def everything_stored():
    with connection.cursor() as cursor:
        rows = []
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            rows += cursor.fetchall()
    return repr(rows)


@pytest.fixture
def page(manager, dataset):
    return make_page(dataset, ["Hush"], uploader=manager)


@pytest.fixture
def job(manager, dataset, annotator, page):
    """A finished job, in which the annotator typed a secret and earned five cents."""
    pool = make_pool(annotator, pay_per_answer=Decimal("0.05"))
    job = create_job(manager, dataset, word_transcription(), pool, name="Words", overlap=1)
    [item] = lease(annotator, job, 1).items
    submit(annotator, job, [Reply(item["lease"], "Hushhush")])
    return job


def test_a_withdrawn_document_leaves_nothing_but_the_log_and_the_pay(
    manager, engineer, dataset, page, job, background
):
    with background():
        export = start_export(engineer, [dataset], "jsonl")
    export.refresh_from_db()
    files = [page.image.name, page.document.file.name, export.file.name]
    assert "Hushhush" in everything_stored()

    with background():
        withdraw_document(manager, page.document)

    assert "Hush" not in everything_stored()
    assert page.document.name not in everything_stored()
    assert not any(map(default_storage.exists, files))
    assert not Export.objects.exists()
    assert Event.objects.filter(action="withdrew", actor=manager).exists()
    assert job.worker_records.get().pay == Decimal("0.05")


def test_an_engineer_cannot_withdraw_what_somebody_else_uploaded(engineer, page):
    with pytest.raises(PermissionDenied):
        withdraw_document(engineer, page.document)


def test_a_data_set_is_emptied_at_its_time_and_not_before(manager, dataset, job):
    set_expiry(manager, dataset, timezone.now() + timedelta(hours=1))
    erase_withdrawn()
    assert dataset.documents.exists()

    set_expiry(manager, dataset, timezone.now())
    erase_withdrawn()
    assert "Hush" not in everything_stored()


def test_an_expired_data_set_is_closed_before_it_is_emptied(manager, engineer, dataset, page, job):
    export = freeze(engineer, [dataset], "jsonl")
    set_expiry(manager, dataset, timezone.now())
    dataset.refresh_from_db()
    erase_withdrawn(seconds=0)

    assert dataset.documents.exists()
    assert not Document.objects.visible_to(manager).exists()
    with pytest.raises(PermissionDenied):
        download(engineer, export)
    with pytest.raises(Refused, match="expired"):
        freeze(User.objects.operator(), [dataset], "jsonl")


def test_everything_agrees_at_each_step_of_emptying_a_data_set(manager, dataset, monkeypatch):
    monkeypatch.setattr(retention, "NEIGHBOURS_A_STEP", 3)
    make_page(dataset, words(4, "Hush"))
    add_gold(dataset, ["Hush gold"])
    job, (worker,) = start(dataset, 1, overlap=1)
    answer(worker, job, count=4)
    set_expiry(manager, dataset, timezone.now())

    while dataset.documents.exists():
        erase_withdrawn(seconds=0)
        assert differences(dataset) == []

    assert (job.tasks.count(), job.worker_records.get().answers) == (0, 4)
    assert "Hush" not in everything_stored()


def test_a_withdrawn_zip_takes_the_files_that_came_only_in_it(manager, dataset, background):
    with background():
        earlier, _ = add_document(manager, dataset, upload("a.png", scan("Payment")))
        content = zip_of({"a.png": scan("Payment"), "b.png": scan("Hush")})
        archive, _ = add_document(manager, dataset, upload("batch.zip", content))
    assert "Hush" in everything_stored()
    withdraw_document(manager, archive)
    assert list(dataset.documents.all()) == [earlier]
    assert "Hush" not in everything_stored()


@pytest.mark.privacy
def test_a_large_document_is_hidden_at_once_and_erased_in_steps(manager, dataset, monkeypatch):
    monkeypatch.setattr(retention, "CROPS_A_STEP", 2)
    monkeypatch.setattr(retention, "STEPS_IN_A_REQUEST", 1)
    large = make_page(dataset, words(12, "secret"))
    add_gold(dataset, ["gold"])
    make_page(dataset, ["other"])
    job, (worker, newcomer, _) = start(dataset, overlap=1)
    answer(worker, job, count=3)
    held = [each for each in take(worker, job, 6) if each.task.crop.page == large]

    withdraw_document(manager, large.document)

    assert large.crops.count() == 10
    assert not Crop.objects.visible_to(manager).filter(page=large).exists()
    assert renew(worker, job, [each.pk for each in held]) == []
    assert all(each.task.crop.page != large for each in take(newcomer, job, 20))
    assert_consistent(job)
    erase_withdrawn()
    assert not Document.objects.filter(pk=large.document_id).exists()
    assert_consistent(job)


def test_a_longer_document_takes_no_more_queries_to_erase(manager, dataset):
    short, long, _ = (make_page(dataset, words(count)) for count in (2, 12, 1))
    job, (worker, *_) = start(dataset, overlap=1)
    answer(worker, job, count=15)
    withdraw_document(manager, make_page(dataset).document)  # The first also orders a scrub.
    counts = []
    for page in short, long:
        with recorded_sql() as queries:
            withdraw_document(manager, page.document)
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert_consistent(job)
