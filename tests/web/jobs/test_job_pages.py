from decimal import Decimal

import pytest

from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from dropturk.datasets.models import Dataset
from dropturk.demo.history import add_history
from dropturk.jobs.models import Alert, Answer, Job, JobTotals
from tests.api.client import Api
from tests.factories import make_dataset, make_page, make_pool, make_user
from tests.jobs.crew import answer, record_of, start, take, words
from tests.jobs.kinds.helpers import start_job
from tests.sql import recorded_sql
from tests.web.managing import disputed_job, downloaded, url


@pytest.fixture(autouse=True)
def signed_in(client, manager):
    client.force_login(manager)


@pytest.fixture
def job(dataset):
    """Four words at five cents an answer. One is labelled and one flagged."""
    make_page(dataset, words(4))
    worker = make_user(Role.ANNOTATOR, name="=1+1")
    job, _ = start(dataset, pool=make_pool(worker, pay_per_answer=Decimal("0.05")), overlap=1)
    answer(worker, job, milliseconds=3000)
    answer(worker, job, flag="blank", milliseconds=1000)
    return job


def test_the_job_page_shows_progress_cost_and_each_workers_pace(client, job):
    page = client.get(url("jobs:detail", job)).text

    assert "2</strong> of 4 words done" in page
    assert "Cost so far</span><strong>0.10 USD" in page
    assert "0.20\xa0USD projected" in page
    assert "2.0 s" in page


def test_every_table_downloads_and_no_name_runs_as_a_formula(client, job):
    def table(name):
        return downloaded(client.get(url("jobs:detail", job), {"csv": name}))

    [worker], [listed] = table("workers"), downloaded(client.get(url("jobs:list"), {"csv": ""}))

    assert (worker["worker"], worker["answers"], worker["pay"]) == ("'=1+1", "2", "0.10")
    assert {"flag": "blank", "labels": "1", "share": "0.5"} in table("flags")
    assert sum(int(step["answers"]) for step in table("throughput")) == 2
    assert downloaded(client.get(url("jobs:overview"), {"csv": ""})) == table("throughput")
    assert (listed["status"], listed["tasks"], listed["labelled"]) == ("running", "4", "2")


def test_a_paused_job_hands_out_nothing_until_it_is_resumed(client, job):
    worker = job.pool.members.get()

    client.post(url("jobs:pause", job))
    assert take(worker, Job.objects.get()) == []
    assert "The job is paused" in client.get(url("jobs:overview")).text

    client.post(url("jobs:resume", job))
    assert take(worker, Job.objects.get())


def test_a_spent_budget_is_shown_until_the_cap_is_raised(client, job):
    client.post(url("jobs:settings", job), {"priority": 3, "budget": "0.10"})
    job.refresh_from_db()
    assert take(job.pool.members.get(), job) == []
    assert "Out of budget" in client.get(url("jobs:list")).text

    page = client.post(url("jobs:settings", job), {"priority": 3, "budget": "5"}, follow=True)

    job.refresh_from_db()
    assert (job.priority, job.budget) == (3, 5)
    assert "Out of budget" not in page.text


@pytest.mark.parametrize("query", [{}, {"latest": ""}])
def test_newly_imported_words_are_offered_and_added(client, job, query):
    assert not client.get(url("jobs:new_words", job), query).text.strip()
    make_page(job.dataset, words(3))
    assert "3 words that no job asks about" in client.get(url("jobs:new_words", job), query).text

    page = client.post(url("jobs:new_words", job), follow=True)

    assert "of 7 words done" in page.text


def test_a_junk_typist_heads_the_overview_and_the_pause_can_be_undone(client, dataset):
    make_page(dataset, words(40))
    job, (junk, *honest) = start(dataset, 3, overlap=3)
    for worker in honest:
        answer(worker, job, count=40, milliseconds=2000)
    answer(junk, job, "asdf", count=30, milliseconds=2000)

    page = client.get(url("jobs:overview")).text
    assert "Mostly wrong answers" in page
    assert url("workers:resume", junk, job) in page

    client.post(url("workers:resume", junk, job))
    assert not record_of(junk, job).is_paused
    assert "None at the moment" in client.get(url("jobs:overview")).text


def test_a_dismissed_alert_goes_and_the_manager_stays_on_this_site(client, job):
    alert = Alert.objects.create(job=job, kind=Alert.Kind.AUDIT, message="Look at this.")

    page = client.post(
        url("jobs:dismiss", alert), headers={"Referer": "https://example.com/"}, follow=True
    )

    assert page.redirect_chain == [(url("jobs:overview"), 302)]
    assert "Look at this." not in page.text


def test_a_job_that_nobody_may_work_on_says_so(client, manager):
    secret = make_dataset(manager, privacy=Privacy.CONFIDENTIAL)
    make_page(secret)
    job, _ = start(secret, 2)

    assert "None of the 2 members" in client.get(url("jobs:detail", job)).text


@pytest.mark.privacy
def test_another_managers_job_is_neither_listed_nor_steerable(client, dataset):
    job, _ = disputed_job(dataset)
    alert = Alert.objects.create(job=job, kind=Alert.Kind.AUDIT, message="Look at this.")
    client.force_login(make_user(Role.MANAGER))

    for name in ("jobs:overview", "jobs:list", "review:list", "workers:list"):
        assert dataset.name not in client.get(url(name)).text
    for name in ("jobs:detail", "jobs:settings", "jobs:new_words", "review:queue", "review:gold"):
        assert client.get(url(name, job)).status_code == 404
    for address in (url("jobs:pause", job), url("jobs:resume", job), url("jobs:dismiss", alert)):
        assert client.post(address).status_code == 404


def test_a_job_of_whole_pages_claims_no_accuracy(client, dataset):
    make_page(dataset)
    job = start_job(dataset, make_user(Role.ANNOTATOR), kind="page")
    JobTotals.objects.update(done=1, confidence=1)
    for page in url("jobs:detail", job), url("jobs:list"):
        assert "100.0%" not in client.get(page).text
    assert [row["estimated_accuracy"] for row in downloaded(client.get("/jobs/?csv"))] == [""]
    assert Api(job.owner).get(f"jobs/{job.pk}")["progress"]["estimated_accuracy"] is None


def test_each_page_takes_a_fixed_number_of_queries(client, dataset):
    make_page(dataset, words(300))
    job, _ = start(dataset, pool=make_pool(pay_per_answer=Decimal("0.02")))
    add_history(job, dict(job.tasks.values_list("crop", "crop__reading")))
    disputed, _ = disputed_job(make_dataset(job.owner), words(5))
    mistake = Answer.objects.mistakes().filter(job=job, task__state="done").first()
    dashboards = {
        url("jobs:overview"): 10,
        url("jobs:list"): 5,
        url("jobs:detail", job): 12,
        url("workers:list"): 5,
    }
    others = {
        url("workers:detail", mistake.worker): 9,
        url("jobs:settings", job): 9,
        url("review:list"): 5,
        url("review:queue", disputed): 12,
        url("review:gold", job): 11,
        url("review:search", dataset): 12,
        url("review:label", mistake.task.crop): 9,
    }

    queries = {}
    for address in dashboards | others:
        with recorded_sql() as queries[address]:
            assert client.get(address).status_code == 200

    assert {address: len(sql) for address, sql in queries.items()} == dashboards | others
    read_by_dashboards = " ".join(sql for address in dashboards for sql in queries[address])
    for growing in ("jobs_task", "jobs_answer", "jobs_answerslot", "jobs_lease", "datasets_crop"):
        assert f'"{growing}"' not in read_by_dashboards


def test_a_job_on_lines_speaks_of_lines(client, dataset):
    Dataset.objects.update(unit="lines")
    make_page(dataset, ["A whole line"])
    assert "Answers for each line" in client.get(url("jobs:new", dataset)).text
    job, _ = start(dataset)
    assert "Answers per line" in client.get(url("jobs:detail", job)).text
