from django.utils import timezone

from dropturk.accounts.privacy import Privacy
from dropturk.demo.history import add_history
from dropturk.jobs.models import Alert, JobTotals
from dropturk.jobs.reports.timeline import timeline
from tests.factories import make_dataset, make_page, make_pool, sign_nda
from tests.jobs.crew import assert_consistent, start, words


def test_a_week_of_simulated_work_leaves_something_for_every_page(manager):
    sign_nda(manager)
    dataset = make_dataset(manager, privacy=Privacy.CONFIDENTIAL)
    make_page(dataset, words(600))
    job, _ = start(dataset, pool=make_pool())
    truth = dict(job.tasks.order_by("pk").values_list("crop", "crop__reading")[1:])

    add_history(job, truth)

    progress = JobTotals.objects.get(job=job)
    assert 0.2 < progress.open / progress.tasks < 0.45
    assert progress.in_review
    assert progress.flags["bad_crop"]
    assert job.alerts.filter(kind=Alert.Kind.SUSPECT_GOLD).exists()
    assert len(timeline(job.hourly_work.all()).steps) >= 7
    assert not job.answers.filter(answered_at__gt=timezone.now()).exists()
    assert not job.answers.filter(worker__is_simulated=False).exists()
    assert_consistent(job)
