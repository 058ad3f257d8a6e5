import random
from datetime import timedelta

import pytest
from django.utils import timezone

from dropturk.base.errors import Refused
from dropturk.datasets.models import Flag, Label, Origin, Split
from dropturk.demo.simulation import simulate, simulated_workers, tempting
from dropturk.jobs import actions
from dropturk.jobs.actions import review
from dropturk.jobs.answers import submit
from dropturk.jobs.dispatch import Supply, lease, renew
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.models import Alert, JobTotals, Task
from dropturk.jobs.outcomes import pauses
from dropturk.jobs.upkeep import keep_up
from dropturk.jobs.workers import Workforce, gold
from tests.factories import give_label, make_page, make_pool
from tests.jobs.crew import (
    add_gold,
    answer,
    assert_consistent,
    label_of,
    record_of,
    start,
    take,
    words,
)


@pytest.fixture(autouse=True)
def _seeded():
    gold.chance.seed(0)


MISDEEDS = {
    Alert.Kind.JUNK: lambda held: Reply(held.pk, "asdf"),
    Alert.Kind.FLAGGING: lambda held: Reply(held.pk, flag=Flag.UNREADABLE),
    Alert.Kind.RUBBER_STAMPING: lambda held: Reply(held.pk, held.suggestion),
    Alert.Kind.SPEED: lambda held: Reply(held.pk, held.task.crop.reading, milliseconds=40),
}


@pytest.mark.parametrize("misdeed", MISDEEDS)
def test_a_bad_worker_is_paused_within_thirty_answers(dataset, misdeed):
    make_page(dataset, words(40))
    add_gold(dataset, words(20, "gold"))
    job, (worker, *_) = start(dataset, suggests=misdeed == Alert.Kind.RUBBER_STAMPING)
    for _ in range(6):
        submit(worker, job, [MISDEEDS[misdeed](held) for held in take(worker, job, 5)])
    assert record_of(worker, job).pause_reason == job.alerts.get().kind == misdeed
    assert lease(worker, job, 1).supply == Supply.PAUSED
    assert not Label.objects.filter(is_gold=False).exists()
    assert_consistent(job)


def test_two_plants_let_stand_bring_more_until_one_is_caught(dataset):
    make_page(dataset, words(80))
    job, (worker, *_) = start(dataset, suggests=True, pauses_workers=False)
    answer(worker, job, count=1)
    while record_of(worker, job).failed_lately < gold.SUSPECTED:
        submit(worker, job, [Reply(held.pk, held.suggestion) for held in take(worker, job, 1)])
    hand = take(worker, job, 8)
    assert all(held.is_planted for held in hand)

    submit(worker, job, [Reply(held.pk, held.task.crop.reading) for held in hand])
    assert not all(held.is_planted for held in take(worker, job, 8))


def test_a_planted_suggestion_never_becomes_a_label(dataset):
    make_page(dataset, words(20))
    job, (worker, *_) = start(dataset, kind="verify", overlap=1, pauses_workers=False)
    held = take(worker, job, 20)
    submit(worker, job, [Reply(one.pk, one.suggestion) for one in held])
    planted = sum(one.is_planted for one in held)
    assert planted == record_of(worker, job).planted == job.progress.open > 0
    assert all(label.text == label.crop.reading for label in Label.objects.all())


def test_an_honest_worker_is_not_blamed_for_a_confidently_wrong_model(dataset):
    make_page(dataset, words(80), confidence=0.99)
    job, (worker, *_) = start(dataset)
    while answer(worker, job, "Итого", count=10):
        pass
    assert not job.alerts.exists()


def test_labels_that_leaned_on_a_paused_worker_reopen_until_the_pause_is_undone(
    manager, dataset, monkeypatch
):
    monkeypatch.setattr(pauses, "REWEIGH_AT_A_TIME", 2)
    make_page(dataset, words(5), confidence=0.99)
    job, (worker, *_) = start(dataset, target=0.98)
    answer(worker, job, count=5)
    for act, labels in (actions.pause_worker, 0), (actions.resume_worker, 5):
        act(manager, record_of(worker, job))
        keep_up(job)
        assert Label.objects.count() == labels
        assert_consistent(job)


def test_second_opinions_go_to_good_workers_before_weak_ones(dataset):
    make_page(dataset, words(4))
    job, (first, weak, good) = start(dataset)
    [disputed] = answer(first, job, "different")
    job.worker_records.create(worker=weak, right=70, judged=100)
    assert take(weak, job)[0].task != disputed.task
    assert take(good, job)[0].task == disputed.task


def test_a_label_that_others_bear_out_survives_a_pause(manager, dataset):
    crop = make_page(dataset, ["Total"], confidence=0.99).crops.get()
    job, workers = start(dataset, 4, target=0.98)
    for worker, text in zip(workers, ["asdf", "Total", "Total"], strict=False):
        answer(worker, job, text)
    actions.pause_worker(manager, record_of(workers[0], job))
    assert label_of(crop).text == "Total"


def test_what_a_paused_worker_had_in_hand_goes_to_others(manager, dataset):
    make_page(dataset, ["Total"])
    job, (worker, other, _) = start(dataset, overlap=1)
    [held] = take(worker, job)
    actions.pause_worker(manager, record_of(worker, job))
    submit(worker, job, [Reply(held.pk, "asdf")])
    assert (job.answers.get().slot, renew(worker, job, [held.pk])) == (None, [])
    assert take(other, job)


def test_gold_looks_like_any_task_and_is_not_repeated_even_in_another_job(dataset):
    add_gold(dataset, words(4, "gold"))
    pool, met = None, []
    for _ in range(2):
        make_page(dataset, words(20))
        job, (worker,) = start(dataset, 1, pool=pool, overlap=1, pauses_workers=False)
        pool = job.pool
        items = lease(worker, job, 10).items
        assert len({tuple(item) for item in items}) == 1
        ids = [item["lease"] for item in items]
        assert set(renew(worker, job, ids)) == set(ids)
        submit(worker, job, [Reply(pk, "x") for pk in ids])
        answer(worker, job, count=10)
        met += job.answers.filter(task__state=Task.State.GOLD).values_list("task__crop", flat=True)
    assert len(met) == len(set(met)) == 4


@pytest.mark.parametrize("does_well", [True, False])
def test_the_qualification_round_gives_feedback_and_decides(dataset, does_well):
    make_page(dataset, ["Total"])
    add_gold(dataset, ["same"] * 3)
    job, (worker, *_) = start(dataset, qualification=3)
    items = lease(worker, job, 10).items
    assert [item["practice"] for item in items] == [True] * 3
    assert lease(worker, job, 10).supply == Supply.HELD
    receipts = submit(worker, job, [Reply(i["lease"], "same" if does_well else "x") for i in items])
    assert {r.feedback for r in receipts} == {"Right." if does_well else "It says “same”."}
    assert lease(worker, job, 10).supply == (Supply.MORE if does_well else Supply.PAUSED)


def test_a_qualification_round_needs_gold(dataset):
    make_page(dataset, ["Total"])
    with pytest.raises(Refused, match="needs as many gold labels"):
        start(dataset, qualification=3)


def test_gold_that_good_workers_keep_failing_is_suspect_until_corrected(manager, dataset):
    make_page(dataset, words(50))
    [crop] = add_gold(dataset, ["Total"])
    give_label(crop, "Wrong", is_gold=True)
    job, workers = start(dataset, 4)
    for worker in workers:
        answer(worker, job, count=10)
    assert (job.gold.get().asked, job.alerts.get().kind) == (3, Alert.Kind.SUSPECT_GOLD)
    assert not job.answers.mistakes().exists()
    review.correct(manager, crop, "Total")
    assert job.alerts.get().closed_at
    assert record_of(workers[0], job).gold_right == 1
    assert_consistent(job)


def test_proven_readings_pass_as_model_labelled_but_for_audits_and_test_samples(dataset):
    crop = make_page(dataset, words(40), confidence=0.999).crops.first()
    make_page(dataset, ["test"], confidence=0.999, split=Split.TEST)
    job, (first, second, _) = start(dataset, lets_model_pass=True)
    keep_up(job)
    assert not Label.objects.exists()

    band = f"{crop.read_by_id}/8"
    JobTotals.objects.update(bands={band: [999, 1000]})
    keep_up(job)
    assert Label.objects.filter(origin=Origin.MODEL).count() == job.progress.model_labelled == 38
    for worker in first, second:
        answer(worker, job, count=10)
    assert (job.progress.audits, job.progress.audits_failed, job.progress.open) == (2, 0, 0)

    JobTotals.objects.update(bands={band: [980, 1000]})
    keep_up(job)
    assert (job.progress.open, job.alerts.get().kind) == (38, Alert.Kind.AUDIT)
    assert not Label.objects.filter(origin=Origin.MODEL).exists()
    # Take out the record that this test made up, which leaves the two audits.
    audits = job.tasks.filter(is_audit=True).values_list("model_credit", flat=True)
    JobTotals.objects.update(bands={band: [sum(audits), 2]})
    assert_consistent(job)


def test_simulated_workers_are_not_tempted_by_a_reading_that_would_be_refused():
    assert tempting("Total", "Totai") == "Totai"
    assert tempting("Total", "Tot\ufffdl") == tempting("Total", "Total") != "Total"


def test_a_job_without_gold_finds_the_junk_typist_and_meets_its_target(dataset):
    texts = words(400)
    readings = [text if n % 8 else "misread" for n, text in enumerate(texts)]
    crops = make_page(dataset, readings, confidence=0.95).crops.order_by("position")
    truth = {crop.pk: text for crop, text in zip(crops, texts, strict=True)}
    workers = simulated_workers(pool := make_pool())
    job, _ = start(dataset, pool=pool)
    simulate(job, workers, truth, rng=random.Random(0))

    [paused] = job.worker_records.exclude(paused_at=None)
    assert (paused.worker.name, job.progress.open) == ("Simulated junk", 0)
    wrong = sum(label.text != truth[label.pk] for label in Label.objects.all())
    assert wrong <= 8
    assert job.progress.answers < 1.8 * len(texts)
    assert_consistent(job)


def test_a_pause_for_junk_holds_in_the_pools_other_jobs_until_it_is_undone(manager, dataset):
    make_page(dataset, words(40))
    job, (culprit, *_) = start(dataset, limit=30)
    other, _ = start(dataset, pool=job.pool)
    answer(culprit, job, count=30, milliseconds=10)
    assert lease(culprit, other, 1).supply == Supply.PAUSED
    assert culprit not in Workforce(other).cleared()
    actions.resume_worker(manager, record_of(culprit, job))
    assert take(culprit, other)


def test_a_browser_cannot_claim_more_time_than_has_passed(dataset):
    make_page(dataset, words(30))
    job, (script, *_) = start(dataset)
    submit(script, job, [Reply(x.pk, "word", milliseconds=60_000) for x in take(script, job, 30)])
    standing = record_of(script, job)
    assert standing.milliseconds < 60_000
    assert standing.pause_reason == Alert.Kind.SPEED


def test_time_that_did_pass_is_booked_once(dataset):
    make_page(dataset, words(2))
    job, (worker, *_) = start(dataset)
    first, second = take(worker, job, 2)
    worker.leases.update(leased_at=timezone.now() - timedelta(seconds=50))
    for held in first, first, second:
        submit(worker, job, [Reply(held.pk, "word", milliseconds=40_000)])
    booked = list(job.answers.order_by("pk").values_list("milliseconds", flat=True))
    assert booked[0] == 40_000
    assert 10_000 <= booked[1] < 40_000
