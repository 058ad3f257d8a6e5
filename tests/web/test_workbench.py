import json
from uuid import UUID, uuid4

import msgspec
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from dropturk.accounts.models import Pool, Role, Signature
from dropturk.accounts.privacy import Privacy
from dropturk.jobs.dispatch.renewing import RENEW_EVERY
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Task
from dropturk.web.workbench import protocol
from dropturk.web.workbench.screen import Wiring, render_workbench
from ocr_bridge.fields.schema import PRESETS
from tests.factories import give_label, make_dataset, make_page, make_user, sign_nda
from tests.jobs.kinds.helpers import start_job
from tests.sql import recorded_sql

RECEIPT = msgspec.to_builtins(PRESETS["receipt"])


@pytest.fixture
def job(client, annotator, manager):
    dataset = make_dataset(manager, privacy=Privacy.CONFIDENTIAL)
    make_page(dataset, ["Total", "12.50", "Cash"])
    sign_nda(annotator)
    client.force_login(annotator)
    return start_job(dataset, annotator)


def post(client, job, **request):
    return client.post(f"/work/{job.pk}/sync", request, "application/json")


def sync(client, job, **request):
    return post(client, job, **request).json()


def leases(answer):
    return [item["lease"] for item in answer["items"]]


def test_one_request_answers_renews_and_leases(client, job):
    first, second = leases(sync(client, job, want=2))
    replies = [{"lease": first, "text": "0012", "milliseconds": -5}]

    answer = sync(client, job, replies=replies, renew=[second], want=5)

    assert [receipt["refusal"] for receipt in answer["receipts"]] == [""]
    assert (answer["held"], len(answer["items"])) == ([second], 1)
    assert sync(client, job, replies=replies)["standing"]["answers"] == 1
    assert job.answers.get().text == "0012"


def test_a_refused_answer_does_not_hold_up_the_others(client, job):
    empty, both, good = leases(sync(client, job, want=3))
    replies = [
        {"lease": empty},
        {"lease": both, "text": "Total", "flag": "blank"},
        {"lease": str(uuid4()), "text": "Total"},
        {"lease": good, "text": "Total"},
    ]
    receipts = sync(client, job, replies=replies)["receipts"]
    assert [bool(receipt["refusal"]) for receipt in receipts] == [True, True, True, False]
    assert job.answers.count() == 1


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"\xff",
        b"[]",
        b'{"want": -1}',
        b'{"replies": [{"lease": "1"}]}',
        pytest.param(json.dumps({"renew": [str(UUID(int=1))] * 101}), id="too many"),
        json.dumps({"replies": [{"lease": str(UUID(int=1)), "revision": 99_999}]}),
    ],
)
def test_a_malformed_request_is_refused_in_words(client, job, body):
    response = client.post(f"/work/{job.pk}/sync", body, "application/json")
    assert response.status_code == 400
    assert response.json()["error"]


def test_answers_queued_by_another_account_are_left_in_its_queue(client, job):
    assert post(client, job, worker="0", replies=[{"lease": str(uuid4())}]).status_code == 401


@pytest.mark.privacy
def test_the_list_says_why_a_job_is_barred_and_links_to_the_remedy(client, job):
    assert "Start Receipts" in client.get("/work/").text
    Pool.objects.update(mfa=Pool.Mfa.ALWAYS)
    assert "Set up two-factor sign-in" in client.get("/work/").text
    Signature.objects.all().delete()
    page = client.get("/work/").text
    assert "Read and sign the NDA" in page
    assert "Start Receipts" not in page


@pytest.mark.privacy
@pytest.mark.parametrize(
    "bar", [lambda job: Signature.objects.all().delete(), lambda job: job.pool.members.clear()]
)
def test_someone_barred_gets_no_more_pixels_but_may_hand_in_their_work(client, job, bar):
    answered, open_ = leases(sync(client, job, want=2))
    bar(job)
    replies = [{"lease": answered, "text": "Total"}]
    answer = sync(client, job, replies=replies, resume=[open_], want=5)
    assert (answer["items"], answer["held"], answer["supply"]) == ([], [], "barred")
    assert job.answers.count() == 1


@pytest.mark.privacy
def test_nobody_can_resume_another_persons_lease_or_open_another_pools_job(client, job):
    held = leases(sync(client, job, want=3))
    assert sorted(leases(sync(client, job, resume=held))) == sorted(held)
    other = make_user(Role.ANNOTATOR, signed=True)
    client.force_login(other)
    assert client.get(f"/work/{job.pk}/").status_code == 404
    assert post(client, job, want=1).status_code == 404
    job.pool.members.add(other)
    assert sync(client, job, resume=held)["items"] == []


@pytest.mark.privacy
@pytest.mark.parametrize("kind", KINDS)
def test_the_browser_learns_no_name_or_id_and_cannot_tell_gold(client, manager, annotator, kind):
    dataset = make_dataset(manager)
    page = make_page(dataset, [f"word{number}" for number in range(30)])
    for crop in page.crops.all()[:10]:
        give_label(crop, crop.reading, origin="reviewed", is_gold=True)
    job = start_job(
        dataset, annotator, kind=kind, **({"schema": RECEIPT} if kind == "fields" else {})
    )
    client.force_login(annotator)

    response = post(client, job, want=20)

    pages = response.text + client.get(f"/work/{job.pk}/").text + client.get("/work/").text
    assert page.document.name not in pages
    assert dataset.name not in pages
    assert "no-store" in response["Cache-Control"]
    shapes = {tuple(item) for item in response.json()["items"]}
    if kind == "page":
        assert shapes == {("lease", "image", "width", "height", "words")}
        keys = {key for word in response.json()["items"][0]["words"] for key in word}
        assert keys == {"quad", "text", "reviewed"}
    elif kind == "fields":
        assert shapes == {("lease", "image", "width", "height", "words", "values")}
    else:
        assert shapes == {("lease", "image", "suggestion")}
        assert annotator.leases.filter(task__state=Task.State.GOLD).exists()


def test_page_and_protocol_serve_a_worker_who_has_no_session(rf, manager):
    dataset, outsider = make_dataset(manager, privacy=Privacy.PUBLIC), make_user(is_outside=True)
    make_page(dataset)
    job = start_job(dataset, outsider)
    wiring = Wiring("/crowd/sync", "w1", {"Authorization": "signed"}, finished_url="/crowd/done")

    page = render_workbench(rf.get("/"), job.template, wiring, "Words").text

    assert '"Authorization": "signed"' in page
    assert "/work/" not in page
    assert len(protocol.exchange(outsider, job, protocol.parse(b'{"want": 5}'))["items"]) == 2


def test_a_request_takes_a_bounded_number_of_queries(
    client, job, django_assert_max_num_queries, monkeypatch
):
    """At its dearest, when it looks for gold too. Otherwise that is left to chance."""
    monkeypatch.setattr("dropturk.jobs.workers.gold.tests_among", lambda *_: 1)
    first, second = leases(sync(client, job, want=2))
    with django_assert_max_num_queries(42):
        sync(client, job, replies=[{"lease": first, "text": "Total"}], renew=[second], want=1)


def test_a_lease_is_extended_only_once_it_has_aged(client, job):
    held = leases(sync(client, job, want=1))
    slot = job.slots.get(holder=held[0])
    assert sync(client, job, renew=held)["held"] == held
    assert job.slots.get(pk=slot.pk).free_at == slot.free_at

    job.slots.filter(pk=slot.pk).update(free_at=slot.free_at - 2 * RENEW_EVERY)
    assert sync(client, job, renew=held)["held"] == held
    assert job.slots.get(pk=slot.pk).free_at > slot.free_at


def test_a_check_of_access_writes_nothing_and_takes_few_queries(client, job):
    held = leases(sync(client, job, want=2))
    with recorded_sql() as statements:
        answer = sync(client, job, renew=held, standing=False)
    assert (sorted(answer["held"]), "standing" in answer) == (sorted(held), False)
    assert [sql.split()[0] for sql in statements] == ["SELECT"] * 5


def test_guidelines_and_questions_add_no_query_to_an_ordinary_request(client, job):
    held = leases(sync(client, job, want=1))
    counts = []
    for extra in ({}, {"guidelines": 1, "questions": [], "reclaim": False}):
        with CaptureQueriesContext(connection) as queries:
            assert "guidelines" not in sync(client, job, renew=held, **extra)
        counts.append(len(queries))
    assert counts[0] == counts[1]
