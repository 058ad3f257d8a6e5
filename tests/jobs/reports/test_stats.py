from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dropturk.accounts.models import User
from dropturk.jobs.models import HourlyWork, Job, JobTotals, WorkerRecord
from dropturk.jobs.reports.attention import concerns
from dropturk.jobs.reports.mistakes import slips
from dropturk.jobs.reports.progress import final_cost, forecast
from dropturk.jobs.reports.records import WorkerSummary
from dropturk.jobs.reports.timeline import timeline
from tests.factories import make_page
from tests.jobs.crew import start

NOW = datetime(2026, 6, 10, 12, tzinfo=UTC)
HOUR = timedelta(hours=1)


@pytest.fixture
def job(dataset):
    make_page(dataset)
    job, _ = start(dataset, 1)
    job.created_at = NOW - 1000 * HOUR
    return job


def worked(job, hours_ago, **counts):
    worker = job.pool.members.get()
    HourlyWork.objects.create(job=job, worker=worker, hour=NOW - hours_ago * HOUR, **counts)


def unsaved_job(done=200, confidence=0.995, spent=2, **fields):
    job = Job(created_at=NOW - 100 * HOUR, **fields)
    job.progress = JobTotals(tasks=400, done=done, confidence=done * confidence, spent=spent)
    return job


def test_time_left_goes_by_the_last_day_nights_included(job):
    job.progress = JobTotals(tasks=1000, done=600)
    worked(job, 100, closed=500, milliseconds=1_000_000)
    worked(job, 3, closed=100, answers=240, milliseconds=200_000)

    ahead = forecast(job, NOW)

    assert (ahead.time_left, ahead.answers_an_hour) == (timedelta(days=4), 10)
    assert ahead.work_left == timedelta(seconds=800)


def test_a_job_that_began_late_is_timed_from_its_first_answers(job):
    job.progress = JobTotals(tasks=300, done=100)
    worked(job, 2, closed=100)

    assert forecast(job, NOW).time_left == 4 * HOUR


def test_an_idle_job_promises_no_end(job):
    worked(job, 30, closed=1)

    assert forecast(job, NOW).time_left is None


def test_words_that_the_model_labelled_do_not_cheapen_the_projection():
    progress = JobTotals(tasks=1000, done=800, model_labelled=700, spent=Decimal(5))

    assert final_cost(progress) == 15
    assert final_cost(JobTotals(tasks=10)) is None


def test_a_short_job_is_charted_by_the_hour_with_its_gaps(job):
    worked(job, 10, answers=5)
    worked(job, 2, answers=7)

    history = timeline(job.hourly_work.all(), until=NOW + HOUR / 2)

    assert history.unit == "hour"
    assert [step.answers for step in history.steps] == [5, *[0] * 7, 7, 0, 0]


def test_a_long_job_is_charted_by_the_local_day(job, settings):
    settings.TIME_ZONE = "Pacific/Auckland"  # NOW is midnight there.
    for hours_ago in (72, 49, 1, 0):
        worked(job, hours_ago, answers=1, pay=Decimal("0.10"))

    steps = timeline(job.hourly_work.all()).steps

    assert [(step.start.day, step.answers) for step in steps] == [(8, 2), (9, 0), (10, 1), (11, 1)]
    assert steps[0].pay == Decimal("0.20")


@pytest.mark.parametrize(
    ("job", "expected"),
    [
        (unsaved_job(budget=4), []),
        (unsaved_job(budget=3), ["over_budget"]),
        (unsaved_job(confidence=0.95), ["under_target"]),
        (unsaved_job(confidence=0.95, overlap=3), []),
        (unsaved_job(done=5, confidence=0.5, budget=3), []),
        (unsaved_job(budget=3, is_paused=True), ["paused"]),
        (unsaved_job(done=400, is_paused=True), []),
    ],
)
def test_a_job_needs_attention_only_for_cause(job, expected):
    assert list(concerns(job, NOW, NOW)) == expected


def test_a_day_without_answers_needs_attention():
    assert list(concerns(unsaved_job(), NOW - 26 * HOUR, NOW)) == ["idle"]
    assert list(concerns(unsaved_job(), None, NOW)) == ["idle"]


@pytest.mark.parametrize(
    ("usual", "lately", "is_slipping"),
    [(0.97, 0.8, True), (0.97, 0.9, False), (0.7, 0.56, False), (0.7, 0.4, True)],
)
def test_a_worker_is_slipping_only_beyond_chance(usual, lately, is_slipping):
    standing = WorkerRecord(right=usual * 1000, judged=1000, recent_accuracy=lately)

    assert WorkerSummary(User(), standing, [standing]).is_slipping == is_slipping


@pytest.mark.parametrize(
    ("right", "typed", "expected"),
    [
        ("modern", "rnodern", [("m", "rn")]),
        ("10.50", "1O.5O", [("0", "O"), ("0", "O")]),
        ("Total:", "Total", [(":", "")]),
        ("Total", "asdf", []),
        ("Total", "", []),
    ],
)
def test_only_near_misses_count_as_confusions(right, typed, expected):
    assert list(slips(right, typed)) == expected


@given(st.text("abc", max_size=8), st.text("abc", max_size=8))
def test_a_confusion_is_two_different_stretches_of_the_two_texts(right, typed):
    for was, became in slips(right, typed):
        assert was != became
        assert was in right
        assert became in typed
