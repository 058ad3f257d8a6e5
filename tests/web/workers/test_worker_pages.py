from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from dropturk.audit.models import Event
from dropturk.jobs.actions.review import decide
from dropturk.jobs.answers import submit
from dropturk.jobs.kinds.protocol import Reply
from dropturk.web.workers.forms import usual_periods
from tests.factories import make_dataset, make_page, make_pool, make_user
from tests.jobs.crew import record_of, start, take, words
from tests.web.managing import disputed_job, downloaded, url


@pytest.fixture(autouse=True)
def signed_in(client, manager):
    client.force_login(manager)


def work(worker, job, at, count, milliseconds=2000):
    replies = [Reply(x.pk, "word", milliseconds=milliseconds) for x in take(worker, job, count)]
    submit(worker, job, replies, at)


def paid_job(dataset, *workers):
    make_page(dataset, words(20))
    pool = make_pool(*workers, pay_per_answer=Decimal("0.10"), pay_per_hour=18)
    return start(dataset, pool=pool, overlap=1, pauses_workers=False)[0]


def comparison(client, **query):
    return downloaded(client.get(url("workers:list"), {"csv": "workers", **query}))


def test_pay_owed_covers_whole_days_in_the_sites_time_zone(client, dataset, annotator, settings):
    settings.TIME_ZONE = "America/New_York"
    job = paid_job(dataset, annotator)
    work(annotator, job, datetime(2026, 3, 1, 4, 59, tzinfo=UTC), 1)  # Still February there.
    work(annotator, job, datetime(2026, 3, 1, 5, 0, tzinfo=UTC), 2)
    work(annotator, job, datetime(2026, 4, 1, 3, 59, tzinfo=UTC), 4)
    work(annotator, job, datetime(2026, 4, 1, 4, 0, tzinfo=UTC), 8)

    [march] = comparison(client, first="2026-03-01", last="2026-03-31")

    assert (march["answers"], march["pay"]) == ("6", "0.66")
    assert float(march["hours"]) == pytest.approx(12 / 3600)


def test_a_worker_is_summed_over_the_managers_own_jobs_only(client, manager, dataset, annotator):
    now = datetime.now(UTC)
    first, second = paid_job(dataset, annotator), paid_job(make_dataset(manager), annotator)
    foreign = paid_job(make_dataset(make_user(Role.MANAGER)), annotator)
    for job, count in ((first, 1), (second, 2), (foreign, 4)):
        work(annotator, job, now, count)

    by_job = downloaded(client.get(url("workers:detail", annotator), {"csv": "jobs"}))

    assert comparison(client)[0]["answers"] == "3"
    assert comparison(client, job=second.pk)[0]["answers"] == "2"
    assert [row["answers"] for row in by_job] == ["2", "1"]
    assert client.get(url("workers:list"), {"job": foreign.pk, "csv": ""}).status_code == 400


def test_the_comparison_sorts_by_any_column_either_way(client, dataset):
    quick, slow = make_user(Role.ANNOTATOR, name="quick"), make_user(Role.ANNOTATOR, name="Slow")
    job = paid_job(dataset, quick, slow)
    work(quick, job, datetime.now(UTC), 3, milliseconds=1000)
    work(slow, job, datetime.now(UTC), 1, milliseconds=9000)

    def first(order):
        return comparison(client, order=order)[0]["worker"]

    assert [first(order) for order in ("", "name", "pace", "-pay")] == ["quick"] * 4
    assert [first(order) for order in ("answers", "-name", "-pace", "-hours")] == ["Slow"] * 4


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"first": "2026-02-30"}, "Enter a valid date"),
        ({"last": "9999-12-31"}, "less than or equal"),
        ({"first": "2026-03-02", "last": "2026-03-01"}, "ends before it begins"),
    ],
)
def test_a_period_that_makes_no_sense_shows_no_pay(client, query, message):
    page = client.get(url("workers:list"), query).text

    assert message in page
    assert "paid or not" not in page


def test_last_month_reaches_into_last_year():
    assert usual_periods(date(2027, 1, 2))["Last month"] == ("2026-12-01", "2026-12-31")


def test_mistakes_stand_beside_their_crops_with_the_slip_marked(client, manager, dataset):
    job, (worker, _) = disputed_job(dataset, ["Total", "Total"])
    for task in list(job.tasks.all()):
        decide(manager, task, "Total")

    page = client.get(url("workers:detail", worker)).text
    confusions = downloaded(client.get(url("workers:detail", worker), {"csv": "confusions"}))
    mistakes = downloaded(client.get(url("workers:detail", worker), {"csv": "mistakes"}))

    assert page.count("Tota<mark>1</mark>") == page.count("data:image") == 2
    assert confusions == [{"right": "l", "typed": "1", "times": "2"}]
    assert [(row["answer"], row["label"]) for row in mistakes] == [("Tota1", "Total")] * 2
    logged = Event.objects.filter(actor=manager, subject_type="document")
    assert set(logged.values_list("action", flat=True)) == {"saw", "exported"}


@pytest.mark.privacy
def test_without_the_nda_a_manager_sees_counts_but_no_mistakes(client, manager):
    uploader = make_user(Role.MANAGER)
    secret = make_dataset(manager, uploader, privacy=Privacy.CONFIDENTIAL)
    pool = make_pool(*(make_user(Role.ANNOTATOR, signed=True) for _ in range(2)))
    job, (worker, _) = disputed_job(secret, uploader=uploader, pool=pool)
    decide(uploader, job.tasks.get(), "Total")

    page = client.get(url("workers:detail", worker)).text

    assert "over 1 answer" in page
    assert "Tota" not in page
    assert "data:image" not in page
    for table in ("mistakes", "confusions"):
        assert downloaded(client.get(url("workers:detail", worker), {"csv": table})) == []


@pytest.mark.privacy
def test_only_a_manager_of_the_job_sees_or_pauses_its_worker(client, manager, dataset):
    job, (worker, _) = disputed_job(dataset)

    client.force_login(make_user(Role.MANAGER))
    assert client.get(url("workers:detail", worker)).status_code == 404
    assert client.post(url("workers:pause", worker, job)).status_code == 404

    client.force_login(manager)
    assert "Undo the pause" in client.post(url("workers:pause", worker, job), follow=True).text
    assert record_of(worker, job).is_paused
