import pytest
from django.core.exceptions import PermissionDenied

from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from dropturk.audit.models import Event
from dropturk.base.errors import Refused
from dropturk.datasets.models import Flag, Label, Origin
from dropturk.jobs.actions import review
from dropturk.jobs.answers import submit
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.models import Task
from tests.factories import give_label, make_page, make_user
from tests.jobs.crew import answer, assert_consistent, label_of, record_of, start


@pytest.fixture
def dispute(dataset):
    make_page(dataset, ["Totai"])
    job, workers = start(dataset, 2)
    for worker, text in zip(workers, ["Total", "Tidal"], strict=True):
        answer(worker, job, text)
    return job.tasks.get(state=Task.State.REVIEW)


def test_a_decision_is_final_audited_and_credits_the_workers(manager, dispute):
    review.decide(manager, dispute, " Total ")
    right, wrong = dispute.answers.order_by("pk")
    assert (right.credit, wrong.credit) == (1, 0)
    submit(right.worker, dispute.job, [Reply(right.lease_id, "Tidal", revision=1)])
    label = label_of(dispute.crop)
    assert (label.text, label.origin, label.is_gold) == ("Total", Origin.REVIEWED, True)
    assert Event.objects.filter(action="decided", actor=manager).count() == 1
    with pytest.raises(Refused, match="decided already"):
        review.decide(manager, dispute, "Other")
    assert_consistent(dispute.job)


@pytest.mark.parametrize(("text", "flag"), [("", ""), ("x", Flag.BLANK), ("", "odd")])
def test_a_decision_is_a_text_or_a_flag(manager, dispute, text, flag):
    with pytest.raises(Refused):
        review.decide(manager, dispute, text, flag)


def test_a_reviewer_can_have_a_crop_turned_and_asked_again(manager, dispute):
    review.decide(manager, dispute, "", Flag.MISORIENTED, {"turn": 180})
    assert (label_of(dispute.crop), dispute.job.progress.open) == (None, 1)
    assert_consistent(dispute.job)


@pytest.mark.parametrize("all_at_once", [False, True])
def test_a_dispute_can_go_back_to_a_larger_pool(manager, dispute, all_at_once):
    dispute.job.pool.members.add(third := make_user(Role.ANNOTATOR))
    if all_at_once:
        assert review.ask_all_again(manager, dispute.job) == 1
    else:
        review.ask_again(manager, dispute)
    assert answer(third, dispute.job, "Total")
    assert_consistent(dispute.job)


def test_a_correction_changes_the_label_and_the_workers_record(manager, dataset):
    crop = make_page(dataset, ["Totai"]).crops.get()
    job, (worker,) = start(dataset, 1, overlap=1)
    answer(worker, job, "Totai")
    review.correct(manager, crop, "Total")
    assert (label_of(crop).text, record_of(worker, job).accuracy) == ("Total", 0)
    assert_consistent(job)


def test_only_reviewed_and_imported_labels_become_gold(manager, dataset):
    crops = make_page(dataset, ["a", "b", "c"]).crops.all()
    for crop, origin in zip(crops, [Origin.IMPORTED, Origin.BLIND], strict=False):
        give_label(crop, crop.reading, origin=origin)
    job, _ = start(dataset)
    assert review.set_gold(manager, Label.objects.all(), True) == job.gold.count() == 1


@pytest.mark.privacy
def test_deciding_and_correcting_need_the_right_to_see_the_crop(dataset, dispute):
    stranger, unsigned = make_user(Role.MANAGER), make_user(Role.MANAGER)
    dataset.staff.add(unsigned)
    dataset.privacy = Privacy.CONFIDENTIAL
    dataset.save()
    for actor in stranger, unsigned, dispute.answers.first().worker:
        with pytest.raises(PermissionDenied):
            review.decide(actor, dispute, "Total")
        with pytest.raises(PermissionDenied):
            review.correct(actor, dispute.crop, "Total")
