import pytest

from dropturk.accounts.privacy import Privacy
from dropturk.audit.models import Event
from dropturk.base.errors import Refused
from dropturk.jobs.actions import create_job
from dropturk.jobs.dispatch import lease, renew
from dropturk.jobs.kinds.stock import word_transcription
from dropturk.jobs.models import Job
from dropturk.workflows.reclassify import reclassify
from tests.factories import make_page, make_pool

pytestmark = pytest.mark.privacy


def test_loosening_takes_an_admin_and_a_reason(manager, admin, dataset):
    with pytest.raises(Refused, match="Only an admin"):
        reclassify(manager, dataset, Privacy.PUBLIC, "It was published.")
    with pytest.raises(Refused, match="reason"):
        reclassify(admin, dataset, Privacy.PUBLIC, " ")

    reclassify(admin, dataset, Privacy.PUBLIC, "It was published.")

    logged = Event.objects.get(action="reclassified").detail
    assert logged == {"old": "internal", "new": "public", "reason": "It was published."}


def test_tightening_ends_live_leases(manager, annotator, dataset):
    make_page(dataset)
    job = create_job(manager, dataset, word_transcription(), make_pool(annotator), name="Words")
    [item] = lease(annotator, job, 1).items

    reclassify(manager, dataset, Privacy.CONFIDENTIAL)

    job = Job.objects.get(pk=job.pk)
    assert renew(annotator, job, [item["lease"]]) == []
    assert lease(annotator, job, 1).items == []
