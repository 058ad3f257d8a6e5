import pytest

from dropturk.audit.models import Event
from dropturk.base.errors import Refused
from dropturk.datasets.models import Crop, Dataset, Split
from dropturk.jobs.models import Job, Task, Template
from dropturk.registry.models import OcrModel, Stage
from dropturk.registry.serving import live_model
from dropturk.training import actions, automation, provenance, rollout
from dropturk.training.models import Run
from tests.factories import make_page
from tests.training.helpers import finished_run, labelled_page, scored


@pytest.fixture
def run(engineer, dataset):
    return finished_run(engineer, dataset)


def test_an_unscored_model_may_read_in_shadow_only(engineer, run):
    rollout.promote(engineer, run.model, Stage.SHADOW)
    for stage in (Stage.CANARY, Stage.LIVE):
        with pytest.raises(Refused, match="not been compared"):
            rollout.promote(engineer, run.model, stage, 10)


def test_an_override_is_audited_with_what_failed(engineer, run):
    scored(run, right=800)
    rollout.promote(engineer, run.model, Stage.LIVE, override=True)
    assert live_model() == run.model
    event = Event.objects.get(action="overrode the gate for")
    assert (event.actor, event.detail) == (engineer, {"failed": ["better"]})


def test_beating_yesterdays_live_model_is_not_enough(engineer, dataset, run):
    rival = finished_run(engineer, dataset)
    scored(run)
    scored(rival)
    rollout.promote(engineer, rival.model, Stage.LIVE)
    with pytest.raises(Refused, match="not been compared"):
        rollout.promote(engineer, run.model, Stage.LIVE)


def test_a_new_live_model_rereads_waiting_words_but_no_blind_one(
    engineer, dataset, run, background
):
    make_page(dataset, ["Total", "Done", "Imported", "Drift"])
    make_page(dataset, ["Test"], split=Split.TEST)
    template = Template.objects.create(name="Words")
    job = Job.objects.create(name="Job", dataset=dataset, template=template, owner=engineer)
    for crop in Crop.objects.all():
        Task.objects.create(job=job, crop=crop, state="done" if crop.reading == "Done" else "open")
    Crop.objects.filter(reading="Imported").update(read_by=None)
    Crop.objects.filter(reading="Drift").update(is_drift_sample=True)
    Crop.objects.update(reading="stale")
    with background():
        rollout.promote(engineer, run.model, Stage.LIVE, override=True)
    fresh = Crop.objects.exclude(reading="stale")
    assert list(fresh.values_list("reading", "read_by")) == [("Total", run.model.pk)]


def test_a_rule_starts_one_run_for_each_batch_of_labels(engineer, dataset):
    actions.create_rule(engineer, [dataset], every_labels=4)
    for runs in (0, 1, 1):
        labelled_page(dataset)
        automation.start_due_runs()
        assert Run.objects.count() == runs
    actions.cancel_run(engineer, Run.objects.get())
    labelled_page(dataset)
    automation.start_due_runs()
    assert Run.objects.count() == 2


@pytest.mark.privacy
def test_a_rule_loses_its_owners_rights_with_them(engineer, dataset):
    actions.create_rule(engineer, [dataset], every_labels=1)
    labelled_page(dataset, uploader=engineer)
    dataset.staff.remove(engineer)
    automation.start_due_runs()
    assert not Run.objects.exists()


@pytest.mark.parametrize(
    ("promotes", "right", "stage"),
    [(False, 950, Stage.CANDIDATE), (True, 905, Stage.CANDIDATE), (True, 950, Stage.SHADOW)],
)
def test_promotion_is_automatic_only_if_asked_for_and_earned(
    engineer, dataset, promotes, right, stage
):
    rule = actions.create_rule(engineer, [dataset], 1, promotes=promotes, trial_hours=1)
    run = finished_run(engineer, dataset, rule=rule)
    scored(run, right)
    automation.begin_trial(run.model)
    automation.advance_trials()
    run.model.refresh_from_db()
    assert run.model.stage == stage


def test_a_model_that_a_person_rolled_back_stays_out(engineer, dataset):
    rule = actions.create_rule(engineer, [dataset], 1, promotes=True, trial_hours=0)
    run = finished_run(engineer, dataset, rule=rule)
    scored(run)
    automation.begin_trial(run.model)
    rollout.roll_back(engineer, run.model)
    automation.advance_trials()
    run.model.refresh_from_db()
    assert run.model.stage == Stage.CANDIDATE


def test_a_comparison_still_under_way_leaves_the_verdict_as_it_was(engineer, dataset, run):
    scored(run)
    actions.start_comparison(engineer, run.model, live_model(), [dataset])
    assert rollout.objections(run.model) == []


@pytest.fixture
def marked(engineer, dataset):
    """A model that was live, and then had a document withdrawn from under it."""
    document = labelled_page(dataset).document
    model = finished_run(engineer, dataset).model
    rollout.promote(engineer, model, Stage.LIVE, override=True)
    provenance.forget_documents(engineer, [document])
    return model


@pytest.mark.privacy
def test_going_back_to_withdrawn_data_takes_an_audited_overrule(client, engineer, marked):
    newer = OcrModel.objects.create(name="Newer")
    rollout.promote(engineer, newer, Stage.LIVE, override=True)
    client.force_login(engineer)
    assert f"Go back to {marked} anyway" in client.get("/models/").text
    assert "since been withdrawn" in client.get(f"/models/{newer.pk}/").text

    assert "withdrawn data" in client.post(f"/models/{newer.pk}/roll-back/").text
    assert live_model() == newer
    client.post(f"/models/{newer.pk}/roll-back/", {"override": "on"})
    assert live_model() == marked
    overrule = Event.objects.filter(action="overrode the gate for").latest("pk")
    assert (overrule.subject_id, overrule.detail) == (marked.pk, {"failed": ["withdrawn"]})


@pytest.mark.privacy
def test_a_specialist_with_withdrawn_data_takes_an_overrule_too(engineer, dataset, marked):
    with pytest.raises(Refused, match="withdrawn data"):
        rollout.assign(engineer, dataset, marked)
    assert Dataset.objects.get(pk=dataset.pk).model is None
    rollout.assign(engineer, dataset, marked, override=True)
    assert Dataset.objects.get(pk=dataset.pk).model == marked


@pytest.mark.privacy
def test_a_scan_may_name_only_what_passed_the_gate_or_is_in_service(engineer, dataset):
    passed, refused, unscored, specialist, marked = (
        finished_run(engineer, dataset) for _ in range(5)
    )
    for run, right in ((passed, 950), (refused, 950), (refused, 800), (marked, 950)):
        scored(run, right)
    OcrModel.objects.filter(run=marked).update(has_withdrawn_data=True)
    rollout.assign(engineer, dataset, specialist.model)
    assert set(rollout.models_on_offer()) == {passed.model, specialist.model}
    with pytest.raises(Refused, match="has not passed the gate"):
        rollout.require_on_offer(unscored.model)


def test_retiring_a_specialist_releases_its_data_sets(engineer, dataset, run):
    rollout.assign(engineer, dataset, run.model)
    rollout.promote(engineer, run.model, Stage.RETIRED)
    assert Dataset.objects.get(pk=dataset.pk).model is None


def test_a_specialist_that_is_replaced_as_the_live_model_is_not_retired(engineer, dataset, run):
    bundled = live_model()
    rollout.assign(engineer, dataset, bundled)
    rollout.promote(engineer, run.model, Stage.LIVE, override=True)
    specialist = Dataset.objects.get(pk=dataset.pk).model
    assert (specialist, specialist.stage) == (bundled, Stage.CANDIDATE)
