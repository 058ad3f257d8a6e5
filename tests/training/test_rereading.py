"""A model that is trained during a job, and reads again what is left of it."""

import msgspec
import pytest

from dropturk.datasets.models import Crop, Dataset
from dropturk.jobs.actions import add_new_words
from dropturk.jobs.models import Task
from dropturk.registry.models import Stage
from dropturk.registry.serving import live_model
from dropturk.training import actions, automation, gate, provenance, rereading, rollout
from dropturk.training.models import Rereading
from tests.factories import make_page
from tests.jobs import crew
from tests.training.helpers import finished_run, scores

BETTER, SAME = scores(950), scores(900)


@pytest.fixture
def job(dataset, manager):
    make_page(dataset, ["Total", "Date", "Name"])
    return crew.start(dataset)[0]


@pytest.fixture
def run(engineer, dataset, job):
    run = finished_run(engineer, dataset, rereads=True)
    actions.queue_scoring(run, run.model)
    return run


@pytest.fixture
def score(background):
    """Finish a run's first comparison, in which the incumbent gets 900 words right."""

    def score(run, challenger=BETTER):
        comparison = run.model.comparisons.order_by("pk").first()
        comparison.figures = msgspec.to_builtins(gate.Result(challenger, SAME, noise=0.02))
        comparison.save()
        with background():
            automation.begin_rereading(comparison)

    return score


def readers():
    return list(Crop.objects.order_by("pk").values_list("read_by", flat=True))


def specialist():
    return Dataset.objects.get().model


@pytest.mark.parametrize(
    ("challenger", "takes_over"),
    [
        (BETTER, True),
        (scores(950, general=0.5), True),
        (scores(905), False),
        (scores(100, words=100), False),
    ],
)
def test_only_a_model_that_is_better_beyond_noise_rereads(run, score, challenger, takes_over):
    score(run, challenger)
    assert (specialist() == run.model) == takes_over
    assert readers() == [(run.model if takes_over else live_model()).pk] * 3
    assert live_model().name == "Bundled"


def test_words_that_it_may_have_learnt_and_audits_keep_their_reading(job, run, score):
    [answered] = crew.answer(job.pool.members.first(), job, "Sum")
    audit, waiting = job.tasks.exclude(pk=answered.task_id)
    Task.objects.filter(pk=audit.pk).update(is_audit=True)
    score(run)
    assert list(Crop.objects.filter(read_by=run.model)) == [waiting.crop]
    crew.assert_consistent(job)


def test_giving_the_data_set_back_restores_the_readings(engineer, dataset, run, score, background):
    score(run)
    with background():
        rollout.assign(engineer, dataset, None)
    assert readers() == [live_model().pk] * 3


def test_words_that_join_a_job_later_are_read_again_too(manager, job, run, score, background):
    make_page(job.dataset, ["Late"])
    score(run)
    add_new_words(manager, job)
    assert readers()[-1] == live_model().pk
    with background():
        rereading.catch_up()
    assert readers() == [run.model.pk] * 4
    rereading.catch_up()
    assert Rereading.objects.get().is_finished


def test_long_work_goes_on_in_slices(run, score, monkeypatch):
    monkeypatch.setattr(rereading, "CROPS_AT_A_TIME", 1)
    monkeypatch.setattr(rereading, "SLICE_SECONDS", -1)
    score(run)
    assert readers() == [run.model.pk] * 3


@pytest.mark.parametrize(("challenger", "takes_over"), [(BETTER, True), (SAME, False)])
def test_the_next_model_has_to_beat_the_specialist(
    engineer, dataset, run, score, challenger, takes_over
):
    score(run)
    later = finished_run(engineer, dataset, rereads=True)
    actions.queue_scoring(later, later.model)
    incumbents = [each.incumbent for each in later.model.comparisons.order_by("pk")]
    assert incumbents == [run.model, live_model()]
    score(later, challenger)
    assert specialist() == (later.model if takes_over else run.model)


def test_a_model_chosen_or_retired_meanwhile_stays_so(engineer, dataset, run, score):
    chosen = finished_run(engineer, dataset).model
    rollout.assign(engineer, dataset, chosen)
    score(run)
    assert specialist() == chosen
    rollout.assign(engineer, dataset, None)
    rollout.promote(engineer, run.model, Stage.RETIRED)
    score(run)
    assert specialist() is None


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_rule_asks_for_it_only_while_it_stands(engineer, dataset, job, score, is_deleted):
    rule = actions.create_rule(engineer, [dataset], every_labels=1, rereads=True)
    run = finished_run(engineer, dataset, rule=rule)
    actions.queue_scoring(run, run.model)
    if is_deleted:
        actions.delete_rule(engineer, rule)
    score(run)
    assert (specialist() is None) == is_deleted


@pytest.mark.privacy
def test_it_stops_when_its_owner_loses_the_data_set(engineer, dataset, run, score):
    dataset.staff.remove(engineer)
    score(run)
    run.refresh_from_db()
    assert specialist() is None
    assert "could not take over" in run.message


@pytest.mark.privacy
def test_it_stops_when_a_document_that_it_learnt_is_withdrawn(manager, dataset, run, score):
    provenance.forget_documents(manager, dataset.documents.all())
    score(run)
    run.refresh_from_db()
    assert specialist() is None
    assert "withdrawn data" in run.message
