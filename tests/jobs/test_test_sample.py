"""Which words on the test side are typed with no model's help, and what a job learns from them."""

from itertools import product

import pytest

from dropturk.datasets.models import Crop, Origin, Split
from dropturk.jobs.actions import add_new_words, review
from dropturk.jobs.models import JobTotals
from dropturk.jobs.outcomes import sampling
from dropturk.training.labels import for_scoring, for_training
from dropturk.workflows.ending import end_job
from dropturk.workflows.retention import withdraw_document
from tests.factories import make_page
from tests.jobs.crew import add_gold, answer, assert_consistent, start, words


@pytest.fixture(autouse=True)
def small_sample(monkeypatch):
    monkeypatch.setattr(sampling, "ENOUGH_SAMPLES", 5)


def held_out(dataset, count, prefix="word"):
    return make_page(dataset, words(count, prefix), split=Split.TEST, confidence=0.99)


def samples():
    return set(Crop.objects.test_samples())


def test_spare_words_get_the_models_vote_but_are_neither_scored_nor_learnt(manager, dataset):
    held_out(dataset, 20)
    job, (first, second, _) = start(dataset, suggests=True)
    assert len(samples()) == 5
    assert not any(lease.suggestion for lease in answer(first, job, count=20))
    assert {lease.task.crop for lease in answer(second, job, count=20)} == samples()

    assert job.progress.done == 20
    assert {label.crop for label in for_scoring(manager, [dataset])} == samples()
    assert not for_training(manager, [dataset]).exists()
    assert_consistent(job)


def test_a_job_of_fixed_overlap_saves_nothing_so_it_spares_nothing(manager, dataset):
    held_out(dataset, 20)
    end_job(manager, start(dataset)[0])
    start(dataset, overlap=1)
    assert len(samples()) == 20


def test_later_words_give_a_tenth_or_else_make_up_for_withdrawn_samples(manager, dataset):
    first = held_out(dataset, 20)
    job, _ = start(dataset)
    held_out(dataset, 20)
    add_new_words(manager, job)
    assert len(samples()) == 5 + 2

    withdraw_document(manager, first.document)
    last = held_out(dataset, 10)
    add_new_words(manager, job)
    assert last.crops.test_samples().count() == 5 - 2


def test_a_word_that_has_been_answered_is_not_drawn_again(manager, dataset):
    held_out(dataset, 20)
    job, (first, *_) = start(dataset)
    answer(first, job, "different", count=20)
    drawn = samples()
    end_job(manager, job)
    second_job, _ = start(dataset, overlap=2)
    assert samples() == drawn
    assert_consistent(second_job)


def test_a_job_learns_that_its_workers_share_the_models_mistakes(manager, dataset):
    [crop] = held_out(dataset, 1).crops.all()
    job, (first, second, _) = start(dataset)
    usual = job.progress.shared_mistakes
    answer(first, job)
    answer(second, job)
    assert (job.progress.repeats, job.progress.shared_mistakes) == (2, pytest.approx(usual))

    review.correct(manager, crop, "other")
    totals = JobTotals.objects.get(job=job)
    assert (totals.repeats_wrong, crop.label.origin) == (2, Origin.REVIEWED)
    assert totals.shared_mistakes > usual + 0.2
    assert_consistent(job)

    withdraw_document(manager, crop.document)
    assert JobTotals.objects.get(job=job).shared_mistakes == pytest.approx(usual)


def test_gold_shows_it_too_but_a_word_that_the_model_voted_on_does_not(dataset):
    add_gold(dataset, words(10, "gold"))
    make_page(dataset, words(10))
    job, (first, *_) = start(dataset)
    answer(first, job, count=10)
    assert 0 < job.progress.repeats == first.worker_records.get().gold_asked
    assert_consistent(job)


def test_the_database_and_a_loaded_crop_agree_on_what_is_blind(dataset):
    kinds = list(product(Split, [False, True], [False, True]))
    for crop, kind in zip(held_out(dataset, len(kinds)).crops.all(), kinds, strict=True):
        crop.split, crop.is_spare, crop.is_drift_sample = kind
        crop.save()
    assert set(Crop.objects.not_blind()) == {c for c in Crop.objects.all() if not c.is_blind}
