import math

import pytest
from django.utils.html import strip_tags
from hypothesis import given
from hypothesis import strategies as st

from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from dropturk.audit.models import Event
from dropturk.datasets.models import Crop, Label, Origin
from dropturk.jobs.dispatch import release
from dropturk.jobs.models import Task
from dropturk.quality.votes import Reading
from dropturk.web.templatetags.readings import pieces, reading
from tests.factories import give_label, make_dataset, make_page, make_pool, make_user
from tests.jobs.crew import add_gold, answer, start, take, words
from tests.web.managing import disputed_job, downloaded, url

FETCH = {"Sec-Fetch-Dest": "empty"}


@pytest.fixture(autouse=True)
def signed_in(client, manager):
    client.force_login(manager)


def found(client, dataset, **query):
    rows = downloaded(client.get(url("review:search", dataset), {"csv": "labels", **query}))
    return sorted(row["text"] for row in rows)


@given(st.text("ab<é ", min_size=1), st.text("ab<é ", min_size=1))
def test_marking_keeps_the_text_and_marks_only_when_it_differs(text, other):
    stretches = list(pieces(text, other))

    assert "".join(stretch for _, stretch in stretches) == text
    assert any(kind != "same" for kind, _ in stretches) == (text != other)


def test_an_answer_stays_text_when_it_is_marked():
    marked = reading(Reading("<b>{0}"), Reading("<i>{0}"))

    assert "<mark>b</mark>" in marked
    assert strip_tags(marked) == "&lt;b&gt;{0}"


def test_the_queue_marks_differences_and_audits_what_it_shows(client, manager, dataset):
    job, workers = disputed_job(dataset, typed=("Tota1", "Total"), readings=["xyz"])

    page = client.get(url("review:queue", job)).text

    assert "Tota<mark>1</mark>" in page
    assert "Tota<mark>l</mark>" in page
    assert all(worker.name in page for worker in workers)
    assert Event.objects.filter(actor=manager, action="saw").exists()


def test_partly_wrong_answers_are_merged_into_a_first_proposal(client, dataset):
    make_page(dataset, ["zzzzzzzzzzzz"], confidence=0.01)
    job, workers = start(dataset, 3, target=0.9999)
    for worker, text in zip(workers, ["1nvoice", "Inv0ice", "Invoioe"], strict=True):
        answer(worker, job, text)

    [dispute] = client.get(url("review:queue", job)).context["disputes"]

    assert dispute.candidates[0].text == "Invoice"


def test_a_decision_is_final_and_shows_in_the_labels_trace(client, manager, dataset):
    job, workers = disputed_job(dataset)
    task = job.tasks.get()

    first = client.post(url("review:decide", task), {"text": "0012"}, headers=FETCH)
    second = client.post(url("review:decide", task), {"text": "other"}, headers=FETCH)
    trace = client.get(url("review:label", task.crop)).text

    assert (first.status_code, second.status_code) == (204, 400)
    assert Label.objects.values_list("text", "origin").get() == ("0012", Origin.REVIEWED)
    assert f"<dt>Decided</dt><dd>By {manager}" in trace
    assert all(worker.name in trace for worker in workers)


@pytest.mark.parametrize(
    "sent",
    [{}, {"text": "a", "flag": "blank"}, {"flag": "misoriented"}, {"text": "a\0"}, {"turn": 45}],
)
def test_a_verdict_that_makes_no_sense_is_refused(client, dataset, sent):
    job, _ = disputed_job(dataset)

    response = client.post(url("review:decide", job.tasks.get()), sent, headers=FETCH)

    assert response.json()["error"]
    assert not Label.objects.exists()


def test_skipped_disputes_are_offered_again_at_the_end(client, dataset):
    job, _ = disputed_job(dataset)

    page = client.get(url("review:queue", job), {"after": job.tasks.get().pk}).text

    assert "1 is still undecided" in page


def test_every_dispute_goes_back_to_a_pool_that_has_grown(client, dataset, annotator):
    job, _ = disputed_job(dataset, words(3))
    job.pool.members.add(annotator)

    page = client.post(url("review:ask_all_again", job), follow=True).text

    assert "3 sent back" in page
    assert len(take(annotator, job, 10)) == 3


def test_a_page_that_everyone_skipped_can_be_asked_again(client, dataset):
    make_page(dataset)
    job, [worker] = start(dataset, 1, kind="page")
    release(worker, job, [lease.pk for lease in take(worker, job)], skip=True)
    take(worker, job)
    assert "Page 1 of" in client.get(url("review:queue", job)).text

    client.post(url("review:decide", job.tasks.get()), {"ask_again": "true"})

    assert job.tasks.get().state == Task.State.OPEN


def test_labels_are_found_by_any_part_in_any_case_and_script(client, dataset):
    crops = add_gold(dataset, ["Итого", "Straße", "50%", "500", "a.c", "é.c", "éxc"])
    add_gold(make_dataset(*dataset.staff.all()), ["500 elsewhere"])

    assert found(client, dataset, q="итог") == ["Итого"]
    assert found(client, dataset, q="0%") == ["50%"]
    assert found(client, dataset, q="E\N{COMBINING ACUTE ACCENT}.") == ["é.c"]
    assert len(found(client, dataset, q=crops[0].document.name)) == 7
    assert found(client, dataset, origin="no such origin") == []


@pytest.mark.parametrize("query", [{}, {"q": "word1"}, {"origin": "imported"}, {"order": "text"}])
def test_the_pages_of_a_search_list_what_its_download_does(client, dataset, monkeypatch, query):
    monkeypatch.setattr("dropturk.jobs.reports.search.FIRST_PART", 1)
    monkeypatch.setattr("dropturk.datasets.summaries.FEW_DOCUMENTS", 2)
    monkeypatch.setattr("dropturk.web.review.labels.LABELS_A_PAGE", 4)
    monkeypatch.setattr("dropturk.web.paging.PAGES_COUNTED_AHEAD", 2)
    for _ in range(6):
        add_gold(dataset, words(2))
    address = url("review:search", dataset)
    expected = [int(row["crop"]) for row in downloaded(client.get(address, {"csv": "", **query}))]

    numbers = range(1, math.ceil(len(expected) / 4) + 1)
    pages = [client.get(address, {"page": n, **query}).context["page"] for n in numbers]

    assert len(pages) > 1
    assert [label.pk for page in pages for label in page] == expected
    assert [page.has_next() for page in pages] == [n < len(pages) for n in numbers]


def test_labels_are_narrowed_to_those_that_someone_disagreed_with(client, dataset):
    add_gold(dataset, ["agreed"])
    Label.objects.update(is_gold=False)
    job, _ = disputed_job(dataset)
    client.post(url("review:decide", job.tasks.get()), {"text": "Tota1"})

    assert found(client, dataset, only="disputed") == ["Tota1"]
    assert found(client, dataset, only="misread") == ["Tota1"]


def test_a_label_is_disputed_only_while_an_answer_differs_from_it(client, dataset):
    [crop, _] = make_page(dataset, ["Total", "Sum"]).crops.order_by("position")
    job, (worker,) = start(dataset, 1, overlap=1)
    answer(worker, job, count=2)
    assert found(client, dataset, only="disputed") == []

    client.post(url("review:label", crop), {"text": "Tota1"})
    assert found(client, dataset, only="disputed") == ["Tota1"]
    assert found(client, dataset, only="disputed", q="sum") == []

    client.post(url("review:take_back", crop.decisions.get()))
    assert found(client, dataset, only="disputed") == []


def test_a_wrong_answer_to_gold_disputes_its_label(client, dataset):
    add_gold(dataset, ["Total"])
    make_page(dataset, ["Sum"])
    job, (worker,) = start(dataset, 1, overlap=1, qualification=1)
    assert found(client, dataset, only="disputed") == []

    answer(worker, job, "Tota1")

    assert found(client, dataset, only="disputed") == ["Total"]


def test_an_engineer_corrects_any_label(client, engineer, dataset):
    [crop] = add_gold(dataset, ["Tota1"])
    client.force_login(engineer)

    refused = client.post(url("review:label", crop), {"text": "Total", "flag": "blank"})
    client.post(url("review:label", crop), {"text": "Total"})

    assert "but not both" in refused.text
    assert Label.objects.values_list("text", "origin").get() == ("Total", Origin.REVIEWED)


def test_ticked_labels_or_a_whole_search_become_gold(client, dataset):
    crops = add_gold(dataset, ["one", "two", "three"])
    address = url("review:set_gold", dataset)

    client.post(address, {"everything": "on", "is_gold": "false"})
    client.post(address, {"crops": [crops[0].pk], "is_gold": "true"})
    assert found(client, dataset, only="gold") == ["one"]

    client.post(f"{address}?q=tw", {"everything": "on", "is_gold": "true"})
    assert found(client, dataset, only="gold") == ["one", "two"]


def test_a_label_that_nobody_reviewed_cannot_be_gold(client, dataset):
    [crop] = add_gold(dataset, ["one"])
    Label.objects.update(origin=Origin.BLIND, is_gold=False)

    page = client.post(url("review:set_gold", dataset), {"crops": crop.pk, "is_gold": "true"})

    assert "Only reviewed and imported labels can be gold" in page.text


def test_suspect_gold_comes_first_and_can_be_vouched_for(client, dataset):
    make_page(dataset)
    add_gold(dataset, words(3))
    job, _ = start(dataset)
    suspect = job.gold.last()
    job.gold.filter(pk=suspect.pk).update(asked=4, failed=4, is_suspect=True)

    rows = downloaded(client.get(url("review:gold", job), {"csv": "gold"}))
    assert [row["suspect"] for row in rows] == ["True", "False", "False"]
    assert "It is right" in client.get(url("review:gold", job)).text

    assert "It is right" not in client.post(url("review:trust_gold", suspect), follow=True).text


@pytest.mark.privacy
def test_without_the_nda_a_manager_neither_sees_nor_changes_a_word(client, manager):
    uploader = make_user(Role.MANAGER)
    secret = make_dataset(manager, uploader, privacy=Privacy.CONFIDENTIAL)
    pool = make_pool(*(make_user(Role.ANNOTATOR, signed=True) for _ in range(2)))
    job, _ = disputed_job(secret, uploader=uploader, pool=pool)
    task = job.tasks.get()
    crop = make_page(secret, ["Tota"], uploader=uploader).crops.get()
    give_label(crop, "Tota")
    client.force_login(uploader)
    client.post(url("review:set_gold", secret), {"everything": "on", "is_gold": "true"})
    client.force_login(manager)

    for address in (
        url("review:queue", job),
        url("review:gold", job),
        url("review:search", secret),
    ):
        page = client.get(address).text
        assert "needs a signature on the current NDA" in page
        assert "Tota" not in page + client.get(address, {"csv": ""}).getvalue().decode()
        assert "data:image" not in page
    for address in (
        url("review:decide", task),
        url("review:label", crop),
        url("review:trust_gold", job.gold.get()),
    ):
        assert client.post(address, {"text": "changed"}).status_code == 404
    client.post(url("review:set_gold", secret), {"everything": "on", "is_gold": "false"})
    assert Crop.objects.get(label__is_gold=True) == crop
