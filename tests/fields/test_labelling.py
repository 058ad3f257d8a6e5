import msgspec
import pytest
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.field_forms import SCHEMA, form
from dropturk.accounts.models import User
from dropturk.accounts.privacy import Privacy
from dropturk.base.errors import Refused
from dropturk.datasets.models import Origin, Page, Split
from dropturk.jobs import field_labels
from dropturk.jobs.actions import create_job, pause_worker
from dropturk.jobs.actions import fields as review
from dropturk.jobs.actions.templating import revise_template
from dropturk.jobs.dispatch import lease
from dropturk.jobs.kinds.stock import stock_template
from dropturk.jobs.models import FieldDecision, Task
from dropturk.jobs.workers import gold
from dropturk.quality.fields import agree, share_right
from dropturk.workflows.checking import differences, repair
from dropturk.workflows.retention import withdraw_document
from ocr_bridge.fields.schema import Value
from ocr_bridge.page import box_of
from tests.factories import make_page
from tests.fields.helpers import add_form, answer, changed, label_of, start
from tests.jobs.crew import assert_consistent, record_of


def test_three_people_who_each_slip_once_agree_on_the_whole_page(manager, dataset, template):
    page, values = add_form(dataset, 1)
    job, people = start(manager, dataset, template, overlap=3)
    slips = [("site", "Nowhere"), ("result", "99.9"), ("collected", "")]
    for worker, slip in zip(people, slips, strict=True):
        answer(worker, job, changed(values, *slip))
    assert set(label_of(template, page).values) == set(values)
    assert all(0.8 < record_of(worker, job).right < 1 for worker in people)
    assert job.answers.get(worker=people[0]).pay == 1
    assert_consistent(job)


def test_a_tie_is_disputed_decided_and_taken_back(manager, dataset, template, client):
    page, values = add_form(dataset, 1)
    job, (first, second) = start(manager, dataset, template, 2, overlap=2)
    answer(first, job, values)
    answer(second, job, changed(values, "site", "Nowhere"))
    assert (job.tasks.get().state, label_of(template, page)) == (Task.State.REVIEW, None)
    client.force_login(manager)
    assert f"</bdi></button> {second}" in client.get(f"/fields/{template.pk}/pages/{page.pk}/").text

    review.decide(manager, template, page, values, seen=0)
    review.decide(manager, template, page, values, seen=0)
    assert label_of(template, page).origin == Origin.REVIEWED
    assert record_of(first, job).right == 1 > record_of(second, job).right
    assert_consistent(job)
    with pytest.raises(Refused, match="has changed"):
        review.decide(manager, template, page, [], seen=0)

    review.take_back(manager, template, page, FieldDecision.objects.get().pk)
    assert (job.tasks.get().state, record_of(first, job).judged) == (Task.State.REVIEW, 0)
    assert_consistent(job)


def test_an_undo_or_a_pause_takes_an_answer_out_of_the_label(manager, dataset, template):
    page, values = add_form(dataset, 1)
    job, (worker, _) = start(manager, dataset, template, 2, overlap=1)
    item, _ = answer(worker, job, [])
    assert label_of(template, page).values == []
    answer(worker, job, values, item, revision=1)
    assert set(label_of(template, page).values) == set(values)
    pause_worker(manager, record_of(worker, job))
    assert (label_of(template, page), job.tasks.get().state) == (None, Task.State.OPEN)
    assert_consistent(job)


def test_without_a_fixed_overlap_people_are_asked_until_the_target(manager, dataset, template):
    page, values = add_form(dataset, 1)
    job, people = start(manager, dataset, template, 5, target=0.95)
    answer(people[0], job, values)
    assert label_of(template, page) is None
    answer(people[1], job, values)
    assert label_of(template, page).origin == Origin.SUGGESTED
    assert_consistent(job)


def test_a_gold_page_tests_a_newcomer_and_says_what_was_wrong(manager, dataset, template):
    page, values = add_form(dataset, 1)
    add_form(dataset, 2)
    review.decide(manager, template, page, values, is_gold=True)
    job, (worker,) = start(manager, dataset, template, 1, qualification=1)
    item, receipt = answer(worker, job, changed(values, "site", "Nowhere"))
    site = next(value.text for value in values if value.field == "site")
    assert (item["values"], receipt.feedback) == ([], f"On that page, site is “{site}”.")
    assert (record_of(worker, job).gold_asked, job.progress.tasks) == (1, 1)
    assert_consistent(job)


@pytest.mark.parametrize(("split", "suggested"), [(Split.TRAIN, ["12.50"]), (Split.TEST, [])])
def test_the_rules_fill_in_all_but_held_out_pages(
    manager, dataset, true_suggestions, split, suggested
):
    make_page(dataset, ["Total 12.50"], split=split)
    job, (worker,) = start(manager, dataset, stock_template("fields"), 1)
    (item,) = lease(worker, job, 1).items
    assert [value["text"] for value in item["values"]] == suggested
    assert [word["text"] for word in item["words"]] == ["Total", "12.50"]


@pytest.mark.privacy
def test_confidential_pages_reach_nobody_without_the_nda(manager, dataset, template):
    add_form(dataset, 1)
    job, (worker,) = start(manager, dataset, template, 1)
    dataset.privacy = Privacy.CONFIDENTIAL
    dataset.save()
    assert lease(worker, job, 1).items == []


def test_a_new_field_asks_again_with_the_old_values_filled_in(manager, dataset, template):
    page, values = add_form(dataset, 1)
    review.decide(manager, template, page, values)
    fewer = revise_template(manager, template, schema={"fields": [{"name": "site"}]})
    assert [value.field for value in label_of(fewer, page).values] == ["site"]
    schema = {"fields": [*msgspec.to_builtins(SCHEMA)["fields"], {"name": "order"}]}
    more = revise_template(manager, fewer, schema=schema, shows_suggestion=True)
    assert label_of(more, page) is None
    job, (worker,) = start(manager, dataset, more, 1)
    assert len(lease(worker, job, 1).items[0]["values"]) == len(values)


def test_a_job_of_fields_and_one_of_pages_share_a_page(manager, dataset, template):
    add_form(dataset, 1)
    start(manager, dataset, template)
    assert create_job(manager, dataset, stock_template("page"), None, name="Words").tasks.count()
    with pytest.raises(Refused, match="already in a job"):
        start(manager, dataset, template)


@pytest.mark.parametrize(
    ("value", "refusal"),
    [
        (Value("price", "1"), "no field “price”"),
        (Value("site", "a\x00"), "control characters"),
        (Value("site", "a", (5000, 0, 5001, 9)), "not on the page"),
    ],
)
def test_a_bad_value_is_refused(manager, dataset, template, value, refusal):
    add_form(dataset, 1)
    job, (worker,) = start(manager, dataset, template, 1)
    assert refusal in answer(worker, job, [value])[1].refusal


def test_the_check_finds_and_mends_a_result_that_nobody_gave(manager, dataset, template):
    page, values = add_form(dataset, 1)
    job, (worker,) = start(manager, dataset, template, 1, overlap=1)
    answer(worker, job, values)
    job.tasks.update(text='[{"field": "site", "text": "Nowhere"}]')
    assert len(differences(dataset)) == 1
    repair(manager, dataset)
    assert (differences(dataset), set(label_of(template, page).values)) == ([], set(values))


def test_withdrawal_erases_values_and_keeps_the_pay(manager, dataset, template):
    page, values = add_form(dataset, 1)
    job, (worker,) = start(manager, dataset, template, 1, overlap=1)
    answer(worker, job, values)
    review.decide(manager, template, page, values, is_gold=True)
    withdraw_document(manager, page.document)
    assert [rows.count() for rows in (FieldDecision.objects, job.tasks, job.answers)] == [0] * 3
    assert (record_of(worker, job).pay, differences(dataset)) == (1, [])


def test_a_single_value_that_is_printed_twice_is_agreed_wherever_it_was_picked():
    here, there = Value("site", "Old Well", (0, 0, 9, 9)), Value("site", "Old Well", (0, 50, 9, 59))
    (verdict,) = agree(SCHEMA, [[here], [there], [here, there]], [0.9] * 3)
    assert (verdict.value, verdict.has_majority) == (here, True)


VALUES = form(1)[2]


@given(st.sets(st.sampled_from(VALUES)), st.permutations(VALUES))
def test_two_who_agree_outvote_any_third(third, shuffled):
    verdicts = agree(SCHEMA, [list(third), VALUES, shuffled], [0.9] * 3)
    assert share_right(SCHEMA, [each.value for each in verdicts if each.value], VALUES) == 1


def test_someone_who_confirms_everything_is_caught_and_gives_no_wrong_label(manager, dataset):
    pages = [make_page(dataset, ["Total 12.50"], confidence=1) for _ in range(40)]
    template = stock_template("fields")
    job, (careful, lazy) = start(manager, dataset, template, 2, overlap=1)
    gold.chance.seed(0)

    def confirm(worker, **mended):
        for item in lease(worker, job, 1).items:
            values = [Value(**value | mended) for value in item["values"]]
            answer(worker, job, values, item)

    for _ in range(15):
        confirm(careful, text="12.50")
        confirm(lazy)

    caught, missed = record_of(careful, job), record_of(lazy, job)
    assert (caught.is_paused, missed.pause_reason) == (False, "rubber_stamping")
    assert caught.planted == caught.planted_caught > 0
    labels = filter(None, (label_of(template, page) for page in pages))
    assert {value.text for label in labels for value in label.values} == {"12.50"}
    assert_consistent(job)


@pytest.mark.parametrize(("typed", "line"), [("63.90", 1), ("1.50", 0)], ids=["moved", "mended"])
def test_a_value_retyped_as_other_words_of_the_page_moves_to_them(
    manager, dataset, client, typed, line
):
    page, template = make_page(dataset, ["1.00", "63.90"]), stock_template("fields")
    boxes = [box_of(crop.quad) for crop in page.crops.order_by("line")]
    shown = msgspec.json.encode(Value("total", "1.00", boxes[0])).decode()
    client.force_login(manager)
    client.post(
        f"/fields/{template.pk}/pages/{page.pk}/", {"value": shown, "text": typed, "seen": 0}
    )
    assert label_of(template, page).values == [Value("total", typed, boxes[line])]


def test_a_refused_label_comes_back_with_what_the_reviewer_typed(manager, dataset, client):
    page, template = make_page(dataset, ["63.90"]), stock_template("fields")
    address = f"/fields/{template.pk}/pages/{page.pk}/"
    form = {"new_field": ["total", "vendor"], "new_text": ["63.90", "Caf\ufffd"], "is_gold": "on"}
    client.force_login(manager)
    shown = client.post(address, form | {"seen": 0}).text
    assert label_of(template, page) is None
    for kept in "Type the real one", 'value="63.90"', 'value="Caf\ufffd"', '"is_gold" checked':
        assert kept in shown

    review.decide(manager, template, page, [Value("total", "1.00")])
    late = client.post(address, form | {"new_text": ["63.90", "Café"], "seen": 0})
    assert "has changed" in late.text
    assert [value.text for value in label_of(template, page).values] == ["1.00"]


def test_a_finished_job_leads_to_a_field_run(manager, dataset, template, client):
    _, values = add_form(dataset, 1)
    job, (worker,) = start(manager, dataset, template, 1, overlap=1)
    answer(worker, job, values)
    User.objects.filter(pk=manager.pk).update(roles=["manager", "engineer"])
    client.force_login(manager)
    shown = client.get(f"/jobs/{job.pk}/").text
    assert (f"/fields/{template.pk}/runs/new/" in shown, "Retrain" in shown) == (True, False)


def test_a_value_with_an_unread_character_is_not_suggested(manager, dataset, template, monkeypatch):
    _, values = add_form(dataset, 1)
    found = changed(values, "site", "Ea\ufffdt Pier")
    monkeypatch.setattr("dropturk.jobs.kinds.fields.find_values", lambda *_: found)
    job, (worker,) = start(manager, dataset, template, 1)
    [item] = lease(worker, job, 1).items
    assert {value["field"] for value in item["values"]} == {v.field for v in values} - {"site"}


def test_nobody_can_store_a_value_with_an_unread_character(manager, dataset, template):
    page, values = add_form(dataset, 1)
    unmended = changed(values, "site", "Ea\ufffdt Pier")
    job, (worker,) = start(manager, dataset, template, 1)
    answer(worker, job, unmended)
    assert not job.answers.exists()
    with pytest.raises(Refused, match=r"“site” has .* Type the real one"):
        review.decide(manager, template, page, unmended)


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL plans by its statistics.")
def test_each_pages_decisions_are_found_by_the_page(template):
    plan = field_labels.labelled_pages(template, Page.objects.all()).explain()
    searches = [line for line in plan.splitlines() if "template_id=" in line]
    assert searches
    assert all("page_id=" in line for line in searches)
